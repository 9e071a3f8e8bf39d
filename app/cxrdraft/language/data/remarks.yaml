# Words that make a clause say something other than what this film shows.

advice:
  # What follows is advice: "Recommend a drain."
  leads: [recommend(s|ing|), advise, please, kindly, (recommendation|recommendations|advice|plan), (would|we|i) (suggest|advise|recommend), correlate,
          requir(e|es|ing), need(s|ing|), warrant(s|ing|), merit(s|ing), necessitat(es|ing), (may|might|would|could) benefit from, attention (on|to|at), await(ing|),
          to (ensure|confirm|document|verify|establish|check|monitor|reassess|follow), until, should (resolve|clear|improve), expected to (resolve|clear|improve)]
  # What came before is advised: "A drain is recommended."
  trails: [recommended, advised, advisable, warranted, required, needed, necessary, requested, planned, arranged, prudent, desirable, (is|are|be|as|if|clinically) indicated,
           (would|may|might|could|will) be (helpful|useful|beneficial|of value|of benefit|of help|reasonable|appropriate), (would|may|might|could) (help|clarify),
           (would|could|will) (better|further|) (characterize|characterise|evaluate|assess|define|delineate), will (return|undergo|need|require|have),
           (should|could|can|may|must|to|needs to|will) be (obtained|performed|done|inserted|placed|sited|repeated|undertaken|attempted)]
  # What came before is on the film: "The tube should be withdrawn."
  acts: ["(should|could|can|must|to|needs to) be (removed|withdrawn|pulled|pulled back|retracted|advanced|repositioned|replaced|resited|drained|followed|evaluated|assessed|
          investigated|correlated|further evaluated|further assessed|further characterized|biopsied|monitored|confirmed|compared|reviewed)", (should|must) not be used, do not (use|feed)]
  # Advice where it opens a clause that shows nothing: "Repeat film in six weeks."
  opens: [follow( |)up, f / u, repeat, recheck, refer(ral|), correlation, further (evaluation|imaging|assessment|workup|work up|investigation), obtain, insert, advance, withdraw, retract,
          reposition, pull back, remove, ensure, confirm]
  # Advice, unless it is a disease that is suggested: "Consider a drain", but "Consider pneumonia".
  offers: [consider, suggest(ed|), (should|could|may|might|must|to|needs to) (also|) be considered]

says:
  call: [discussed, discussion with, communicated, notified, informed, telephoned, phoned, called (to|with|at|in), relayed, conveyed, paged, alerted, aware, read back, acknowledged,
         spoke (to|with), (reported|given|sent|faxed|handed over) to (dr|the ward|the team|the referrer|the referring|the clinician|the nurse), contacted, notification, told, escalated,
         (reported|dictated|signed|authorised|authorized|verified) by (dr|doctor|prof|professor), electronically signed]
  earlier: [prior, previous(ly|), earlier, last, yesterday('s|), old (film|films|study), outside, ct, preceding, formerly, ago]
  past: [was, were, had, showed, revealed, (study|film|ct|radiograph|exam|examination|report) (demonstrated|described|reported)]
  today: [now, today('s|), current(ly|), again, also, still, compared, comparison, since, than]
  shows: [show(s|ing), demonstrat(es|e|ing), reveal(s|ing|)]
  patient: [cough, fever, dyspn(ea|oea), pain, shortness of breath, smoker, year old, presents, presenting, complains, admitted, fall, symptoms]
  technique: [pa, ap, frontal, lateral, view(s|), projection(s|), portable, mobile, supine, upright, erect, semi( |)(erect|upright), lordotic, technique, rotated, rotation, radiographs, films,
              image(s|), obtained, submitted, acquired, (under|over|)( |)(penetrated|exposed), penetration, exposure, motion, habitus, (adequate|good|satisfactory) (inspiration|inspiratory effort), shielded, decubitus, oblique, quality, limited, technically, suboptimal, comparison(s|), compared]
  rest: [otherwise, remainder, remaining, rest of, elsewhere, else, other, others, additional, further, other than, (aside|apart) from, except (for|), besides, with the exception of]
  unreadable: [non( |)diagnostic, not of diagnostic quality, uninterpretable, unreadable, (technically|diagnostically) inadequate, cannot be (interpreted|reported|read),
               (inadequate|insufficient|unsuitable) for (interpretation|diagnosis|reporting), (study|film|exam|examination|radiograph|image) is (inadequate|not diagnostic),
               too (poor|dark|blurred|rotated|underexposed|overexposed) to (read|report|interpret),
               inadequate (study|film|exam|examination|radiograph|image)]

# What the film cannot show. `ignores` reaches forward and `ignored` back, as in grammar.yaml.
hidden:
  ignores:
    - (limits|limiting|precludes|precluding|prevents|preventing) (the|accurate|) (evaluation|assessment) (of|for)
    - (cannot|could not|unable to|difficult to|not possible to|impossible to) (accurately|reliably|adequately|) (assess|evaluate|comment on) (for|)
    - (non diagnostic|nondiagnostic|inadequate|insufficient) for
  ignored:
    - (not|cannot be|could not be) (be|) (accurately|reliably|adequately|well|fully|) (assessed|evaluated|assessable|evaluable|commented on|commented upon|determined|judged|measured)
    - (is|are) (difficult|impossible|hard) to (assess|evaluate|judge|determine)
    - (not|incompletely) (fully|completely|entirely|) (included|imaged|covered)
    - (excluded from|outside|outside of|out of|beyond) (the|) (field of view|field|view|film|image|radiograph)
    - size is (obscured|masked)
    - (cut off|clipped|collimated off|unassessable)
