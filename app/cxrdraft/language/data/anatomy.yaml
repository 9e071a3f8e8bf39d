# Parts of the chest. The catalogue of findings says what it means when a quality (qualities.yaml)
# is said of one. "No acute abnormality" of a part is its quality `not_acute`, and "no abnormality"
# is `normal`. A quality under `overall` makes the sentence one about the whole chest.

heart:
  topics: [heart]
  phrases: [heart, cardiac, cardiac (silhouette|shadow|contour|contours|outline), heart (silhouette|shadow|outline), cardio( |)thoracic (ratio|index), (ct|c / t) ratio, ctr, cardiopericardial]

cardiomediastinum:
  topics: [heart, mediastinum]
  phrases: [cardio( |)mediastinal, cardiomediastinum]

mediastinum:
  topics: [mediastinum]
  phrases: [(upper|superior|) mediastin(um|al), paratracheal]

aorta:
  topics: [mediastinum]
  phrases: [(ascending|descending|ascending and descending|) (thoracic|) (aorta|aortic), aortic (arch|knob|knuckle)]

hila:
  topics: [mediastinum]
  phrases: [(pulmonary|) (hila|hilum|hilus|hilar), bihilar]

pulmonary_arteries:
  topics: [mediastinum]
  phrases: [pulmonary (artery|arteries|arterial|trunk)]

nodes:
  topics: [mediastinum]
  phrases: [lymph (node|nodes|), node(s|), nodal, (peri|pre)tracheal, (sub|infra)carinal]

trachea:
  topics: [mediastinum]
  phrases: [trachea(l|)]

interstitium:
  topics: [lungs]
  phrases: [(pulmonary|) interstiti(um|al)]

vessels:
  topics: [lungs]
  phrases:
    - (pulmonary|) (vascularity|vasculature|vasculatures|vessels|vascular)
    - (pulmonary|) vascular (markings|pattern)

lungs:
  topics: [lungs]
  phrases: [lung(s|), lung (field|fields|parenchyma), pulmonary (parenchyma|)]
  overall: [not_acute]

volumes:
  topics: [lungs]
  phrases: [(lung|pulmonary|inspiratory) volume(s|), volumes, lung (expansion|inflation)]

pleura:
  topics: [pleura]
  phrases: [pleura(e|l|), pleural (space|spaces|surface|surfaces|cavity|cavities|recess|recesses)]

costophrenic_angles:
  topics: [pleura]
  phrases: [(costophrenic|costo phrenic) (angle|angles|sulcus|sulci|recess|recesses|), (cp|c p|c . p .) angle(s|), cpa(s|)]

diaphragm:
  topics: [other]
  phrases: [(hemi|hemi |)diaphragm(s|), dome(s|) of (the|) diaphragm, (hemi|)diaphragmatic]

abdomen:
  topics: [other]
  phrases: [(upper|) abdom(en|inal)]

soft_tissues:
  topics: [other]
  phrases: [soft tissue(s|), chest wall]

shoulders:
  topics: [bones]
  phrases: [shoulder(s|), (acromioclavicular|glenohumeral|ac) (joint|joints|), clavicle(s|), humer(us|al), humeral head(s|)]

bones:
  topics: [bones]
  phrases: [bone(s|), bony, osseous, skeletal, skeleton, (bony|osseous) (thorax|cage|thoracic cage|structures of the thorax|structures of the chest)]

ribs:
  topics: [bones]
  phrases: [rib(s|), rib cage]

spine:
  topics: [bones]
  phrases:
    - (thoracic|thoracolumbar|dorsal|midthoracic|t|) spine
    - (thoracic|) (vertebra|vertebrae|vertebral|vertebral body|vertebral bodies)
    - (upper|mid|lower) thoracic spine
    - spinal
    - (t|l) (1|2|3|4|5)
    - t (6|7|8|9|10|11|12)
    - (cervical|lumbar) spine
    - thoracolumbar
    - thoracolumbar junction
    - end( |)plate(s|)

heart_and_lungs:
  topics: [overall]
  phrases: [cardio( |)pulmonary, cardiopulm, cardiorespiratory, intrathoracic]

# Also the part that is meant where none is named: "No acute disease."
chest:
  topics: [overall]
  phrases: [chest, (hemi|)thorax, hemithoraces, thoracic, (chest|) (x ray|xray|radiograph|film|exam|examination|study), cxr]
