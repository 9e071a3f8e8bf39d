# This project's own plain wording. A draft uses it only where the bank has no sentence that says
# the same. A finding that has no entry here is worded from its `words` in the catalogue.

# The lines of a normal report, in order. Each is replaced by the bank's commonest equivalent.
template: |
  FINDINGS:
  Both lungs are clear.
  No pleural effusion.
  No pneumothorax.
  The heart has a normal size.
  The mediastinum appears normal.
  No acute bony abnormality.
  IMPRESSION:
  No acute cardiopulmonary abnormality.

grades: {small: mild, moderate: moderate, large: severe}
levels: {upper: apical, middle: mid zone, lower: basal}
diaphragm:
  left: under the left hemidiaphragm
  right: under the right hemidiaphragm
  bilateral: under both hemidiaphragms
  unknown: under the diaphragm
changes:
  new: ", new"
  unchanged: ", unchanged"
  improved: ", improved"
  worse: ", worse"

# `noun` replaces the catalogue's words, `plural` is for both sides, and `kinds` gives the noun
# for each kind. A `graded` finding is mild or severe, and any other small or large. `says` is a
# pattern of {size}, {side}, {level}, {zone}, {under} and {noun}. `absent` replaces "No ...".
findings:
  free_air:
    noun: free air
    says: "{size} {noun} {under}"
  pneumothorax:
    plural: pneumothoraces
    kinds: {tension: tension pneumothorax, hydropneumothorax: hydropneumothorax}
  edema:
    graded: true
    kinds:
      congestion: pulmonary vascular congestion
      interstitial: interstitial edema
      alveolar: alveolar edema
      heart failure: congestive heart failure
      venous hypertension: pulmonary venous hypertension
  pneumonia:
    graded: true
    kinds: {infection: infection}
  lung_opacity:
    noun: pulmonary opacity
    plural: pulmonary opacities
    absent: No consolidation.
    kinds:
      airspace disease: airspace disease
      ground glass: ground-glass opacity
      infiltrate: infiltrate
      interstitial: interstitial opacity
      nodular: nodular opacity
  consolidation: {}
  pleural_effusion:
    plural: pleural effusions
    kinds: {hemothorax: hemothorax, empyema: empyema, hydropneumothorax: hydropneumothorax}
  lung_lesion:
    noun: pulmonary nodule or mass
    plural: nodules or masses
    absent: No lung lesion.
    kinds: {nodule: nodule, mass: mass, cavity: cavitary lesion, calcified: calcified nodule, tumor: tumor}
  fracture:
    absent: No acute bony abnormality.
    kinds: {rib: rib fracture, vertebral: vertebral fracture, clavicle: clavicle fracture}
  cardiomegaly:
    graded: true
    absent: The heart has a normal size.
    kinds: {chamber: cardiac chamber enlargement}
  enlarged_cardiomediastinum:
    noun: widening of the mediastinum
    graded: true
    absent: The mediastinum appears normal.
    kinds: {widened: widening of the mediastinum}
  atelectasis:
    graded: true
    kinds: {collapse: collapse, or scarring: atelectasis or scarring}
  endotracheal_tube:
    kinds: &tips
      well placed: "{noun} in good position"
      malpositioned: malpositioned {noun}
      too high: "{noun} with its tip too high"
      too low: "{noun} with its tip too low"
      gastroesophageal junction: "{noun} with its tip at the gastroesophageal junction"
      cavoatrial junction: "{noun} with its tip at the cavoatrial junction"
      artery: "{noun} in an arterial position"
      svc: "{noun} with its tip in the SVC"
      right atrium and ventricle: "{noun} with leads in the right atrium and ventricle"
  enteric_tube: {kinds: *tips}
  central_line: {kinds: *tips}
  chest_tube: {kinds: *tips}
  pacemaker: {kinds: *tips}
  support_devices:
    kinds: {catheter: catheter, tube: tube, tracheostomy: tracheostomy tube, valve: prosthetic valve, implant: electronic implant}
  fibrosis:
    graded: true
    kinds: {fibrosis: fibrosis, scarring: scarring}
  hernia:
    kinds: {hiatal: hiatal hernia, diaphragmatic: diaphragmatic hernia}
  hyperinflation:
    graded: true
    kinds: {emphysema: emphysema, copd: COPD, hyperlucency: hyperlucency, bullae: bullous disease}
  low_lung_volumes:
    noun: hypoinflation
    graded: true
    absent: The lungs are well expanded.
  aortic_abnormality:
    absent: The aorta appears normal.
    kinds: {tortuous: tortuous aorta, calcified: calcified aorta, dilated: dilated aorta, aneurysm: aortic aneurysm}
  granuloma:
    kinds: {calcified: calcified granuloma, granulomatous disease: granulomatous disease}
  spine_degeneration:
    graded: true
    absent: No spondylosis.
    kinds: {disc: degenerative disc disease, bridging: syndesmophytes, osteophytes: spinal osteophytes}
  cavity: {noun: cavity, plural: cavities}
  bulla: {plural: bullae}
  hilar_enlargement:
    graded: true
    kinds: {adenopathy: hilar adenopathy, pulmonary artery: pulmonary artery enlargement}
  blunted_angle:
    graded: true
    noun: costophrenic angle blunting
  elevated_diaphragm:
    graded: true
    noun: hemidiaphragm elevation
    kinds: {eventration: hemidiaphragm eventration}
  flat_diaphragm: {graded: true, noun: flattening of the diaphragm}
  pericardial_effusion: {}
  calcified_nodes: {}
  fat_pad: {plural: pericardial fat pads}
  bone_lesion:
    plural: bone lesions
    kinds: {lytic: lytic bone lesion, sclerotic: sclerotic bone lesion}
  foreign_body:
    plural: foreign bodies
    kinds: {battery: button battery, swallowed: swallowed foreign body, inhaled: inhaled foreign body}
  resection:
    kinds: {lobectomy: lobectomy, pneumonectomy: pneumonectomy, mastectomy: mastectomy}
  pectus:
    graded: true
    kinds: {excavatum: pectus excavatum, carinatum: pectus carinatum}
  surgical_material:
    kinds: {clips: surgical clips, sutures: surgical sutures, stent: stent, spinal fusion: spinal fusion}
  sternotomy:
    noun: median sternotomy
