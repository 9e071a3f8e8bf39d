# A site's lexicon. The catalogue has since gained the first two names.
findings:
  hilar_enlargement:
    topic: mediastinum
    has_side: true
    has_level: false
    phrases: [hilar (lymph|)adenopathy]
    lies_in: [hila]
    affirmed_by: [hila (enlarged|prominent)]
    denied_by: [hila normal]
  scoliosis:
    topic: bones
    words: scoliosis
    phrases: [scoliosis, crooked spine]
    in_impression: false
  lung_torsion: {topic: lungs, phrases: [lobar torsion], urgent: true}
  atelectasis: {phrases: [dystelectasis]}
words:
  spot(less|lessly): clear
