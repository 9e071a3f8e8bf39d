# What is said of a part (anatomy.yaml) or of a finding.

quality:
  normal: [normal, unremarkable, within (the|) normal (limits|limit|range), within (the|) (limits|range) of normal, wnl, nad, nl, negative, non( |)obstruct(ive|ed), low normal]
  top_normal: [(top|high|upper) normal, (upper|top) limit(s|) (of|) normal, upper normal limit(s|)]
  not_acute: [(nil|nothing) acute, (napd|nacpd|nacp|nacd|naa|ncpd)]
  not_enlarged: [non( |)enlarged]
  midline: [midline, (is|lies) central]
  clear: [clear]
  intact: [intact]
  sharp: [sharp, free, well defined, preserved]
  expanded: [(well|adequately|fully) (expanded|inflated|aerated), expanded]
  normally_expanded: [normally (expanded|inflated|aerated)]
  abnormal: [abnormalit(y|ies), disease, dz, process(es|), pathology, finding(s|)]
  enlarged: [enlarged, enlargement, large, big, (increased|enlarged) in size, above (the|) (upper limit of|upper limits of|) normal, (larger|bigger|greater) than normal]
  borderline: [borderline]
  increased: [increased, high, increase in]
  prominent: [prominent, prominence, bulky, fullness]
  widened: [wide, wider, widened, widening, broad, broader, broadened]
  low: [low, decreased, diminished, reduced, small]
  congested: [congested, engorged, plethoric]
  tortuous: [tortuous, torturous, tortuosity, unfolded, unfolding, uncoiled, elongated, elongation]
  calcified: [calcified, calcification(s|), calcific]
  dilated: [ectatic, ectasia, dilated, dilation, dilatation]
  aneurysm: [aneurysm, aneurysmal]
  thickened: [thickened, thickening]
  degenerative: [(degenerative|osteoarthritic|spondylotic) (change|changes|disease|), degeneration, degenerate(d|), djd]
  elevated: [elevated, elevation, raised, high riding]
  flattened: [flat, flattened, flattening]
  effaced: [effaced, effacement, obliterated, obliteration, blunt, lost, loss of]
  shifted: [shift(s|ed|ing|), deviat(ed|ion), (displaced|pushed|pulled) (to|towards|toward), displacement]
  deformed: [(fracture|) deformit(y|ies), deformed, (contour|cortical|) irregularity, post( |)traumatic change(s|)]
  compressed: [compression(s|), compressed, wedged, height loss, loss of (vertebral|vertebral body|) height]
  curved: [curvature, curve, curved]
  lucent: [lucen(t|cy|cies)]
  coarse: [coarse, coarsened, coarsening, accentuated, accentuation]
  adenopathy: [(lymph|)adenopathy]
  arthritic: [arthritic (change|changes|)]
  osteophytes: [osteophyt(e|es|osis), osteophyte formation, spurring, spurs]

size:
  small: [mild(ly|), minimal(ly|), slight(ly|), small, tiny, trace, small amount of, minor, sm, min, little, modest(ly|), (very|) small volume, very (small|mild|mildly|slight), subtle, borderline, somewhat]
  moderate: [moderate(ly|), mod, moderate (amount of|volume), moderate size(d|), siz(e|)able, medium (size|sized|), (mild|mildly|small) (to|) moderate(ly|)]
  large: [severe(ly|), marked(ly|), large, big, huge, massive(ly|), extensive, advanced, lg, large (amount of|volume), considerabl(e|y), substantial, pronounced, florid, very, moderate(ly|) to (severe|severely|large)]

side:
  left: [left (sided|side|), left (sided|) line, lij (line|catheter|), lt, lt ., l, lul, lll, luz, lmz, llz, lingula(r|)]
  right: [right (sided|side|), right (sided|) line, rij (line|catheter|), rt, rt ., r, rul, rml, rll, ruz, rmz, rlz, middle lobe]
  bilateral: [bilateral(ly|), bilat, bilat ., b / l, both, (both|either|each) side(s|), bibasilar (density|densities|), bibasal, biapical, bihilar, left (and|or) right, right (and|or) left,
              left (greater|more|worse|larger) than right, right (greater|more|worse|larger) than left]

# The side that is meant where none is named.
usual_side:
  left: [retrocardiac (density|densities|)]
  bilateral: [bases, apices, (lower|upper) (lobes|zones|lungs), (pleural|) effusions, pneumothoraces]

level:
  upper: [upper (lobe|lobes|zone|zones|lungs|lung zone|lung zones|), apex, apices, apical, biapical, suprahilar, lul, rul, luz, ruz, upper (lung field|lung fields|field|fields)]
  middle: [(mid|middle) (lobe|lobes|zone|zones|lung zone|lung zones|), mid(lung|lungs|zone|lung zone), (peri|para)hilar, lingula(r|), rml, lmz, rmz, midzones, (mid|middle) (lung field|lung fields|field|fields)]
  lower: [lower (lobe|lobes|zone|zones|lungs|lung zone|lung zones|), base(s|), (bi|)basilar, (bi|)basal, retrocardiac, (retrocardiac|basilar|basal|bibasilar) densit(y|ies), infrahilar, lll, rll, llz, rlz, basally, lower (lung field|lung fields|field|fields)]

lobe:
  upper: [upper lobe(s|), lul, rul]
  middle: [(mid|middle) lobe(s|), rml]
  lower: [lower lobe(s|), lll, rll]
  lingula: [lingula(r|)]

# What is `old` leaves room for "no acute abnormality". What is `past` is also incidental.
age:
  past: [old, healed, remote, (old|remote|healed) granulomatous (disease|infection|process|change|changes), inactive, united]
  old: [chronic(ally|), healing, longstanding, long standing, non( |)acute]

# Claims that no model checks. A sentence without them is preferred.
embellishment:
  shape: [streaky, linear, band( |)like, plate( |)like, discoid, subsegmental, segmental, round(ed|), lobar, curvilinear, irregular, layering,
          plate, band(s|) of, strand(y|s of), wedge shaped, oval, ovoid, lobulated, spiculated, (well|poorly) (defined|circumscribed|marginated), loculated, subpulmonic, free flowing, globular]
  texture: [(patchy|hazy|fluffy|streaky|linear|confluent|ill defined) (shadow|shadows|density|densities|), vague, faint, ill defined, dense, coarse, confluent, focal, calcified, non( |)calcified,
            (in|non|non |)homogen(e|)ous, heterogeneous, fluffy, fine, indistinct, cavitating, (with|containing) air bronchogram(s|)]
  extent: [widespread, generali(z|s)ed, locali(z|s)ed, numerous, innumerable, solitary, single, isolated, partial(ly|), complete(ly|), total, multi( |)lobar,
           (a|)symmetric(al|ally|), predominant(ly|), mainly, subpleural, peripherally, centrally, scattered, diffuse(ly|), multiple, multifocal, multilevel, few, several, central, medial, peripheral,
           marginal, throughout, significant(ly|), early, overt, frank, (non|)displaced,
           left (greater|more|worse|larger) than right, right (greater|more|worse|larger) than left]
  age: [chronic, healing, longstanding, long standing, age related, old, healed, remote, (old|remote|healed|chronic) granulomatous (disease|infection|process|change|changes)]
  cause: [compressive, passive, relaxation, cardiogenic, dependent, benign]
  # Finer than a side and a zone.
  place: [(upper|middle|lower) (lobe|lobes), lingula(r|), (lul|lll|rul|rml|rll), retrocardiac (density|densities|),
          (peri|para|supra|infra)hilar, paracardiac,
          (upper|mid|lower) thoracic spine,
          costophrenic (angle|angles|sulcus|sulci|recess|recesses|)]
  degree: [(top|high|upper) normal, (upper|top) limit(s|) (of|) normal, upper normal limit(s|), borderline, low normal, apparent]

# What is said against a prior study.
change:
  new: [new, newly, developed, developing, (interval|) development of, there (is|are) now, now (seen|present|visible|evident|shows|has)]
  unchanged:
    - (unchanged|stable|similar|persistent|persistently|persists|persist|persisting|again|redemonstrated)
    - (changed|different|difference|alteration|altered|static|as before)
  improved:
    - (improved|improving|improvement|better|smaller|decreased|decreasing|decrease|resolving|clearing|reduction|regression|regressed|regressing|diminishing|shrunk)
    - (decreased|reduced) in size
    - resolution
    - (partial|partially|partly|incomplete|incompletely|near|nearly|almost|largely|mostly|slight|some|further|slow) (complete|completely|fully|entirely|total|interval|) (resolution of|clearing of|clearance of|resolved|cleared)
  worse: [worse, worsened, worsening, larger, bigger, increased, increased in size, increasing, increase, increase in, enlarging, progressed, progression, progressive, growth, grown, deterioration]
  resolved: [resolved, cleared, gone, removed, withdrawn, discontinued, disappeared, pulled, removal, (resolution|clearing|clearance|removal|disappearance) of, no longer,
             no longer (seen|identified|present|visible|visualized|visualised|evident|appreciated|demonstrated|detected|apparent)]
