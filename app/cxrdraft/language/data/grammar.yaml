# Negation, doubt, and the small words between the clinical ones.

cue:
  # These reach forward to the end of the clause, or back where nothing follows them.
  denies: ["no", not, without, w / o, wo, sans, neither, never, (negative|neg) for, neg, (clear|free|devoid) of, free from, (absence|lack) of, no longer,
           rather than, instead of, as opposed to, (resolution|clearing|clearance|removal|disappearance|discontinuation|explantation) of, nothing,
           (fails|failed|fail) to (show|demonstrate|reveal|identify), (cannot|could not|unable to) (see|identify|detect|find|appreciate|demonstrate),
           (excludes|rules out), (argues|argue|evidence) against]
  doubts: [may, maybe, might, could, can, possibl(e|y), poss, poss ., prob, prob ., susp, susp ., possibility of, probabl(e|y), (most|more|less|) likely, unlikely, perhaps,
           questionabl(e|y), question (of|), query, equivocal, presum(ed|ably|ptive), suspect(ed|), favor(s|ed|ing|), favour(s|ed|ing|), potential(ly|),
           (favored|favoured|likely|thought|felt) to (represent|reflect|be), doubt(ful|), whether, s / o, f / s / o, d / d, ddx,
           (suspicious|suspicion|concern|concerning|worrisome|worrying) (for|of), suggest(s|ing|ed|), (suggestive|suggestion) of,
           (cannot|could not|difficult to|hard to|unable to|impossible to|not|not possible to) (entirely|completely|definitely|definitively|fully|totally|confidently|) (exclude|rule out),
           (cannot|unable to) r / o, can be seen (in|with), consider, (may|might) or (may|might) not, indeterminate for,
           not (sure|certain|clear) (if|whether), (unclear|uncertain) (if|whether), (do|does|would) not (exclude|rule out),
           (not|cannot) (permit|allow) (the|) exclusion of, (precludes|prevents|limits) (the|) exclusion of,
           differential, consideration(s|), "?"]
  ignores: [history of, hx (of|), h / o, k / c / o, (denies|denied), (mother|father|sister|brother) (had|has|with), should (a|an|there), (evaluate|evaluation|eval|assess|assessment|evaluated|screening|screen|pleurodesis|monitor|watch|look|check|observe|workup|treated|referred|requested|surveillance) for,
            rule out, r / o, if, in case of, in the event of, (sensitive|insensitive|sensitivity) (for|to), detection of, for (further|) (evaluation|assessment) of,
            to (exclude|rule out|detect|prevent|avoid), correlate (clinically|) for, (risk|prevention) (of|for), clinical (concern|suspicion|question) (for|of),
            mimic(s|king|), simulat(e|es|ing), masquerading as, (mistaken|confused) (for|with), in the hope that, hopefully]
  # These reach back, or forward where nothing precedes them.
  denied:
    - (none|nil|absent|lacking|resolved|cleared|removed|withdrawn|discontinued|ruled out|excluded|gone|disappeared|subsided|evacuated|explanted|removal|pulled|pulled out|taken out)
    - (is|are) (now|) out
    - (completely|fully) (drained|absorbed|resorbed|reabsorbed)
    - (not|no longer|cannot be|can no longer be|could not be|not been) (definitely|definitively|clearly|convincingly|currently|radiographically|reliably|confidently|)
      (seen|identified|present|visible|visualized|visualised|evident|appreciated|appreciable|demonstrated|demonstrable|detected|detectable|discernible|perceptible|apparent|noted|observed|found|shown|confirmed)
    - not (recurred|reaccumulated|re accumulated|returned|a feature|reproduced)
    - no longer (in place|in situ)
    - (reported|described|dictated|stated|entered) in error
    - (is|was|been) (an error|erroneous|incorrect|overcalled)
    - nowhere (to be|) (seen|evident|visible)
    - (is|was|represents|proved to be|proves to be|corresponds to) (in fact|actually|only|just|due to|) (a|an|the|) (skin fold|skinfold|artifact|artefact|artifactual|artefactual|nipple shadow)
  doubted:
    - (cannot|could not|not|not yet) (be|been|) (entirely|completely|definitely|definitively|totally|fully|confidently|) (excluded|ruled out)
    - cannot (entirely|completely) be (excluded|ruled out)
    - (difficult|hard|impossible) to be excluded
    - (a|) possibility
    - if any
    - exclusion of
    - in the differential
    - (should|could|may|might|must|to|needs to) (also|) be (considered|excluded|ruled out)
    - in the (appropriate|right|correct|proper) clinical (setting|context)
    - not (well|optimally) (seen|visualized|visualised|demonstrated)
    - (uncertain|indeterminate|projectional)
  ignored: [(may|might) not be (seen|visible|demonstrated|evident|apparent|detected), (may|can|could) be (occult|missed|radiographically occult),
            not applicable, n / a,
            (protocol|precautions|screening|prophylaxis|vaccination)]
  # These look like a denial and are none: what follows is present. So is any denial of a change.
  keeps:
    - (partial|partially|partly|incomplete|incompletely|near|nearly|almost|largely|mostly|not|not yet|slight|some|further|slow) (complete|completely|fully|entirely|total|interval|) (resolution of|clearing of|clearance of|resolved|cleared)
    - (no|without) (complete|) (resolution|clearing) of
    - (failed|fails|failure|yet) to (resolve|clear|improve)
    - (not|not yet) been (removed|withdrawn|pulled)
    - (should|could|must|can|to) be (removed|withdrawn|pulled|pulled back)
    - (pulled|withdrawn) (back|by|slightly|to|into|approximately)
    - (placement|insertion) of
    - (slightly|partially|partly) (withdrawn|pulled back)
    - not (seen|present|visible|visualized|visualised|identified|evident) (on|in) (the|) (prior|previous|earlier|last)
    - (no|without) (further|interval) enlargement (of|in)
    - not (previously seen|seen previously|present previously|previously present|only|new)
    - (without|no) (prior|priors|comparison|comparisons|contrast|doubt|question of)

joint:
  comma: [",", "(", ")"]
  and: [and, as well as, "&", plus, +]
  or: [or, nor, and / or, /, versus, alternatively, vs, vs .]
  with: [with, leaving, w /, following, after, status post, s / p, post, despite, accompanied by, associated with, along with, together with, causing, resulting in]
  link: [(consistent|compatible|in keeping) with, c / w, represent(s|ing|), reflect(s|ing|), (due|secondary|related|owing|attributable) to, d / t,
         indicat(e|es|ing), indicative of, to (suggest|indicate), which, that, specifically]
  stop: [;, but, however, although, though, yet, whereas, while, whilst, except (for|), (aside|apart) from, other than, besides, with the exception of,
         save for, otherwise, because, (only|just) (a|)]

role:
  verb: [can be (seen|identified|appreciated), is, are, was, were, appear(s|), (appears|appear) to be, has, have, show(s|), demonstrate(s|), reveal(s|), remain(s|), persist(s|),
         seem(s|), look(s|), lie(s|), project(s|), overlie(s|), involve(s|), affect(s|), occup(y|ies), contain(s|), exhibit(s|)]
  colon: [":", "-", –, —, "="]
  opener: [there, there (is|are) now]
  article: [the, a, an]
  preposition: [of, in, within, at, "on", to, along, involving, affecting, occupying, over, overlying, (projecting|projected) over, throughout, through, across,
                under, beneath, underneath, near, behind, by, for, from, adjacent to, given, about, around]
  seen: [seen, noted, identified, present, visualized, visualised, visible, demonstrated, evident, appreciated, observed, detected,
         apparent, shown, found, depicted, appreciable, discernible, detectable, perceptible, located, situated, "yes", positive]
  acute: [acute(ly|), active]
  # A denial with one of these denies only more of the finding.
  more: [new, other, additional, worsening, increasing, enlarging, progressive]
  aspect: [size(d|), contour(s|), silhouette(s|), configuration, appearance(s|), caliber, calibre, shape, width, structure(s|), outline(s|), shadow(s|), diameter, dimensions, morphology]
  filler: [be, either, appearing, grossly, otherwise, essentially, overall, definite(ly|), obvious, convincing, discrete, gross,
           any, some, radiographic(ally|), radiologic(al|ally|), evidence, e / o, sign(s|), feature(s|) of, area(s|), region(s|), (focus|foci|patch|patches|degree|element|component) of,
           (recurrence|reaccumulation|return|visualization|demonstration), typical findings, suspicious, imaged, included, positive for, presence of, note is made of, incidental note is made of, incidental(ly|),
           for (patient|the patient's|) age, change(s|) of, finding(s|) of, sequela(e|) of, associated, accompanying, adjacent, underlying, definitive, demonstrable, does, do,
           (finding|findings|changes|features|appearances) (are|) (consistent|compatible|in keeping) with]
