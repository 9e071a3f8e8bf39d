# The findings, in their order of importance in an impression. Nothing else spells one out.
# docs/contributing.md explains the fields, and how a site adds a finding in a file of its own.
#
# In every list, "(a|b|)" means a, b or nothing; case and hyphens do not matter; and the longest
# phrase wins, so "pericardial effusion" in the lexicon's objections.yaml is no pleural effusion.

pneumothorax:
  words: pneumothorax
  topic: pleura
  urgent: true
  acute: true
  has_side: true
  snomed: [36118008, Pneumothorax]
  mesh: [(hydro|hemo|)pneumothorax]
  phrases: [pneumothora(x|ces|xes), ptx, pnx, pneumo, (visceral|) pleural (line|edge),
            pleural (air|gas) (collection|collections|), (air|gas) (in|within) the (left|right|) pleural (space|cavity)]
  kind_phrases:
    tension: [tension (pneumothorax|ptx)]
    hydropneumothorax: &air_and_fluid ["(hydro|hemo|haemo|pyo)( |)pneumothora(x|ces)"]
  rare_kinds: [tension, hydropneumothorax]
  urgent_kinds: [tension]
  suggested_by: [deep sulcus, tension physiology, "(no|absent|absence of|loss of|devoid of|without) (peripheral|) (lung|pulmonary) markings"]
  lies_in: [pleura, chest]
  denied_by: [pleura (clear|normal)]
  implied_by: [pleura not_acute, heart_and_lungs (not_acute|normal), chest (not_acute|clear|normal)]

free_air:
  words: free air under the diaphragm
  topic: other
  urgent: true
  acute: true
  has_side: true
  has_level: false
  judged_by: []
  mesh: [pneumoperitoneum]
  ruled_out_by: [abdomen normal]
  phrases:
    - pneumoperitoneum
    - free (intraperitoneal|intra abdominal|intraabdominal|abdominal|peritoneal|subdiaphragmatic|subphrenic|) (air|gas)
    - (intraperitoneal|subdiaphragmatic|sub diaphragmatic|subphrenic) (free|) (air|gas)
    - (air|gas) (under|beneath|below) (the|) (right|left|both|) (hemi|)diaphragm(s|)
  lies_in: [diaphragm]

pneumomediastinum:
  words: pneumomediastinum
  topic: mediastinum
  urgent: true
  acute: true
  judged_by: []
  snomed: [16838000, Pneumomediastinum]
  ruled_out_by: [(mediastinum|cardiomediastinum) normal]
  phrases: [pneumomediastinum, mediastinal (free|) (air|gas|emphysema), (free|) (air|gas) (in|within) the mediastinum]

edema:
  words: pulmonary edema
  topic: lungs
  must_not_miss: true
  acute: true
  snomed: [19242006, Pulmonary edema]
  columns: [oedema, pulmonary (edema|oedema)]
  mesh: [pulmonary (edema|congestion)]
  phrases: [(pulmonary|pulm|pulm .|) (edema|oedema), (edematous|oedematous), wet lung(s|)]
  kind_phrases:
    congestion:
      - (pulmonary|) (vascular|venous|) (congestion|engorgement)
      - (pulmonary|) vascular redistribution
      - cephali(z|s)ation
      - (vascular|) congestive changes
      - (kerley|kerley b|kerley's b|septal) lines
      - (pulmonary plethora|pvc)
    interstitial: [interstitial (pulmonary|) (edema|oedema), pulmonary interstitial (edema|oedema)]
    alveolar: [alveolar (pulmonary|) (edema|oedema), pulmonary alveolar (edema|oedema)]
    heart failure: [(congestive|) (heart|cardiac|) failure, (chf|ccf|lvf), left ventricular failure, (cardiac|) decompensation, (fluid|volume) overload]
    venous hypertension: [(pulmonary|) venous hypertension, upper (lobe|zone) (venous|blood|vascular|) diversion]
  plain_kinds: [congestion, interstitial]
  lesser_kinds: [congestion, venous hypertension]
  lies_in: [vessels, lungs, chest]
  kind_affirmed_by:
    congestion: [vessels (congested|prominent|increased), lungs congested]
  denied_by: [vessels normal]
  implied_by: [heart not_acute, (lungs|chest) (clear|normal|not_acute), heart_and_lungs (not_acute|normal)]

pneumonia:
  multiple: true
  words: pneumonia
  topic: lungs
  acute: true
  has_side: true
  judged_by: [lung_opacity]
  kind_of: lung_opacity
  snomed: [233604007, Pneumonia]
  kind_phrases:
    pneumonia: [(broncho|)pneumonia(s|), pna, pneumonic]
    infection: [(chest|lower respiratory tract|) infection, lrti, (infectious|infective) (process|etiology|aetiology|change|changes), pneumonitis]
  lies_in: [lungs, chest]

consolidation:
  multiple: true
  words: consolidation
  topic: lungs
  acute: true
  has_side: true
  judged_by: [lung_opacity]
  kind_of: lung_opacity
  kind_phrases:
    consolidation:
      - (airspace|air space|alveolar|pulmonary|parenchymal|) consolidation(s|)
      - (consol|consolid|hepatization)
      - consolidat(ive|ing|ed) (opacity|opacities|process|change|changes|airspace disease|)
  lies_in: [lungs, chest]

lung_opacity:
  multiple: true
  words: lung opacity
  topic: lungs
  must_not_miss: true
  often_bilateral: true
  acute: true
  has_side: true
  columns: [opacity, consolidation, pneumonia, infiltration, infiltrate]
  mesh: [opacity, airspace disease, infiltrate, consolidation, pneumonia]
  phrases: [(pulmonary|parenchymal|) (opacity|opacities|opacification|opacifications), shadowing, (opac|opacified|haziness), white( |)out, radio( |)opacit(y|ies),
            (patchy|hazy|fluffy|streaky|linear|abnormal|confluent|ill defined|high density|increased density|flaky|dense) shadow(s|),
            (pulmonary|parenchymal|airspace|hazy|patchy|streaky|confluent|retrocardiac|basilar|basal|bibasilar) densit(y|ies)]
  kind_phrases:
    airspace disease:
      - (airspace|air space|alveolar) (shadowing|shadow|shadows|change|changes|filling|pattern|disease|opacity|opacities|opacification|process|infiltrate|infiltrates)
    ground glass: [ground glass (opacity|opacities|opacification|shadow|shadows|shadowing|change|changes|), ggo(s|)]
    infiltrate: [(pulmonary|parenchymal|) infiltrat(e|es|ion|ions), infil, infiltrative (shadow|shadows|opacity|opacities|change|changes|lesion|lesions), exudat(ion|ions), exudative (lesion|lesions|change|changes)]
    interstitial: [(interstitial|reticular|reticulonodular|reticulo nodular) (opacity|opacities|infiltrate|infiltrates|pattern|shadowing|shadow|shadows), reticulation,
                   interstitial (lung|pulmonary|) (change|changes|opacities)]
    nodular: [(nodular|masslike|mass like) (opacity|opacities)]
  plain_kinds: [airspace disease, infiltrate]
  lesser_kinds: [interstitial]
  explained_by: [atelectasis, fibrosis, granuloma, fat_pad, hernia]
  lies_in: [lungs, chest]
  denied_by: [lungs (clear|normal)]
  implied_by: [lungs not_acute, heart_and_lungs (not_acute|normal), chest (not_acute|clear|normal)]

pleural_effusion:
  words: pleural effusion
  topic: pleura
  must_not_miss: true
  often_bilateral: true
  acute: true
  has_side: true
  has_level: false
  snomed: [60046008, Pleural effusion]
  columns: [effusion]
  mesh: [pleural effusion, (hydro|hemo)pneumothorax, hemothorax]
  phrases: [(pleural|pl|pl .|) (effusion|effusions|eff|effs|effn), pleural (fluid collection|fluid collections|fluid|collection|collections), hydrothorax, parapneumonic effusion(s|),
            pleural (and|or) pericardial effusion(s|),
            fluid (in|within) the (left|right|) pleural (space|spaces|cavity), fluid (in|within|tracking into) the (horizontal|minor|major|oblique|) fissure(s|)]
  kind_phrases:
    hemothorax: [(hemo|haemo)thorax]
    empyema: [empyema]
    hydropneumothorax: *air_and_fluid
  rare_kinds: [hemothorax, empyema, hydropneumothorax]
  urgent_kinds: [hemothorax]
  suggested_by: [blunted_angle]
  lies_in: [pleura, costophrenic_angles, chest]
  denied_by: [pleura (clear|normal), costophrenic_angles (clear|normal|sharp)]
  implied_by: [pleura not_acute, heart_and_lungs (not_acute|normal), chest (not_acute|clear|normal)]

lung_lesion:
  multiple: true
  words: lung nodule or mass
  topic: lungs
  never_reassuring: true
  has_side: true
  columns: [nodule, mass, lung nodule]
  mesh: [nodule, mass]
  phrases: [(pulmonary|lung|parenchymal|space occupying|spiculated) lesion(s|), (pulmonary|lung|) (nodule or mass|mass or nodule)]
  kind_phrases:
    nodule: [(pulmonary|) nodule(s|), (coin|nodular) (lesion|lesions|shadow|shadows), nodular densit(y|ies), micronodule(s|), spn]
    mass: [(pulmonary|) mass(es|) (lesion|lesions|shadow|)]
    cavity: [(cavitary|cavitating|cavitatory) lesion(s|), (thick|thin) walled cavit(y|ies)]
    calcified: [calcified (pulmonary|lung|) nodule(s|)]
    tumor: [tumo(u|)r(s|), carcinoma, (lung|pulmonary|cannonball|cannon ball) (cancer|neoplasm|malignancy|metastases|metastasis|mets)]
  rare_kinds: [cavity, calcified]
  old_kinds: [calcified]
  plain_kinds: [nodule]
  lies_in: [lungs, chest]
  implied_by: [(lungs|chest) (clear|normal), heart_and_lungs normal]

mediastinal_shift:
  words: mediastinal shift
  topic: mediastinum
  judged_by: []
  quotable: false
  never_reassuring: true
  mesh: [shift]
  phrases: [midline shift]
  affirmed_by: [(mediastinum|cardiomediastinum|trachea|heart) shifted]
  ruled_out_by: [(mediastinum|cardiomediastinum|trachea) (normal|midline)]

pericardial_effusion:
  words: pericardial effusion
  topic: heart
  judged_by: []
  quotable: false
  acute: true
  mesh: [pericardial effusion]
  phrases: [pericardial (effusion|effusions|fluid|collection), pleural (and|or) pericardial effusion(s|), (hemo|haemo)pericardium]
  ruled_out_by: [(heart|cardiomediastinum) normal]

cavity:
  words: lung cavity
  topic: lungs
  judged_by: []
  quotable: false
  has_side: true
  multiple: true
  never_reassuring: true
  mesh: [cavitation]
  phrases: [lung cavity, cavit(y|ies|ation|ations|ary|ating|ated|atory), (cavitary|cavitating|cavitatory) lesion(s|), (thick|thin) walled cavit(y|ies)]

hilar_enlargement:
  words: hilar enlargement
  topic: mediastinum
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  never_reassuring: true
  mesh: [lung/hilum/(enlarged|prominent), pulmonary artery/(enlarged|prominent)]
  affirmed_by: [hila (enlarged|prominent)]
  kind_affirmed_by:
    adenopathy: [hila adenopathy]
    pulmonary artery: [pulmonary_arteries (enlarged|prominent|dilated)]
  ruled_out_by: [(hila|mediastinum|cardiomediastinum) normal]

fracture:
  multiple: true
  words: fracture
  topic: bones
  acute: true
  has_side: true
  has_level: false
  snomed: [125605004, Fracture of bone]
  columns: [rib fracture]
  mesh: ["fractures, bone"]
  phrases: [fracture(s|d|), fx(s|), fracture deformit(y|ies)]
  kind_phrases:
    rib: [rib (fracture|fractures|fx), broken rib(s|), flail (chest|segment)]
    vertebral: [(compression|wedge|vertebral|vertebral body|burst) fracture(s|)]
    clavicle: [(clavicle|clavicular) fracture(s|)]
  lies_in: [bones, ribs, chest]
  suggested_by: [compress(ion|ions|ed), (wedge|) compression deformit(y|ies), loss of (vertebral|vertebral body|) height, height loss]
  kind_affirmed_by:
    rib: [ribs]
    vertebral: [spine]
  denied_by: [bones (intact|not_acute), ribs (normal|intact|not_acute)]
  implied_by: [(bones|spine|chest) normal]

subcutaneous_emphysema:
  words: subcutaneous emphysema
  topic: other
  acute: true
  has_side: true
  has_level: false
  judged_by: []
  mesh: [subcutaneous emphysema]
  ruled_out_by: [soft_tissues normal]
  phrases: [(subcutaneous|soft tissue|surgical|chest wall|subq|sq) (emphysema|air|gas), (air|gas) (in|within) the (subcutaneous|soft) tissues]

cardiomegaly:
  words: cardiomegaly
  topic: heart
  must_not_miss: true
  snomed: [8186001, Cardiomegaly]
  columns: [enlarged heart]
  mesh: [cardiomegaly, cardiac shadow/(enlarged|borderline), heart/enlarged]
  phrases: [cardiomegaly, cmg, cardiomeg]
  kind_phrases:
    chamber: [(left|right) (ventricular|atrial) enlargement, (cardiac|) chamber enlargement]
  lies_in: [heart]
  affirmed_by: [heart (enlarged|increased|prominent|borderline)]
  denied_by: [(heart|cardiomediastinum) (normal|top_normal|not_enlarged)]
  implied_by: [(heart_and_lungs|chest) normal]

enlarged_cardiomediastinum:
  words: widened mediastinum
  topic: mediastinum
  judged_by: [aortic_abnormality]
  mesh: [mediastinum/(prominent|enlarged|large)]
  kind_affirmed_by:
    widened: [(cardiomediastinum|mediastinum) (enlarged|widened|prominent)]
  denied_by: [cardiomediastinum (normal|top_normal), mediastinum normal]

atelectasis:
  multiple: true
  words: atelectasis
  topic: lungs
  often_bilateral: true
  acute: true
  has_side: true
  snomed: [46621007, Atelectasis]
  mesh: [pulmonary atelectasis]
  phrases: [atelecta(sis|ses), (atx|atel|atelect), atelectatic (change|changes|band|bands|)]
  kind_phrases:
    collapse: [collapse(d|)]
    # One film cannot tell these two apart, so the pair is the usual name of the sight, not a doubt.
    or scarring:
      - atelectasis (or|/|and / or) (mild|minimal|linear|chronic|) (scar|scarring|fibrosis)
      - (scar|scarring|fibrosis) (or|/|and / or) (mild|minimal|linear|subsegmental|discoid|chronic|) atelectasis
  accompanied_by: [volume loss]
  lesser_kinds: [or scarring]
  suggested_by: [volume loss, loss of volume]
  minor: true
  lies_in: [lungs, chest]
  implied_by: [(lungs|chest) (clear|normal), heart_and_lungs normal]

endotracheal_tube:
  words: endotracheal tube
  topic: devices
  urgent_kinds: [right main bronchus, left main bronchus, esophagus]
  has_size: false
  judged_by: [support_devices]
  kind_of: support_devices
  snomed: [26412008, Endotracheal tube]
  phrases: [(endotracheal|endo tracheal|orotracheal|et|breathing|tracheal) tube, ett, intubated,
    (endotracheal|orotracheal) intubation]
  positions:
    well placed: &well_placed
      - (well|appropriately|correctly|satisfactorily|adequately|properly) (placed|positioned|sited|situated|located)
      - (in|) (a|an|the|) (good|satisfactory|appropriate|standard|adequate|correct|expected|proper) (position|positions|location|placement)
    too high: [too high, high (lying|riding|position)]
    too low: [too low, low (lying|position), at the (level of the|) carina]
    right main bronchus: [right (main|mainstem|main stem) bronchus, right (mainstem|main stem)]
    left main bronchus: [left (main|mainstem|main stem) bronchus, left (mainstem|main stem)]
    esophagus: &esophagus ["(upper|mid|lower|distal|proximal|) (o|)esophagus"]

enteric_tube:
  multiple: true
  words: enteric tube
  topic: devices
  urgent_kinds: [airway, esophagus, pharynx]
  has_size: false
  judged_by: [support_devices]
  kind_of: support_devices
  phrases: [(enteric|nasogastric|naso gastric|orogastric|nasoenteric|nasojejunal|gastric|feeding|ng|og|nj|dobhoff|dobbhoff|ryles|ryle's) (tube|tubes|catheter), ngt, ogt, dobhoff]
  positions:
    well placed: *well_placed
    stomach: [stomach, gastric (body|fundus|antrum)]
    duodenum: [duodenum, post( |)pyloric]
    esophagus: *esophagus
    pharynx: [(hypo|oro|naso|)pharynx]
    gastroesophageal junction: [(gastroesophageal|gastro oesophageal|gastro esophageal|ge) junction, goj]
    airway: [airway, (left|right|) (main|mainstem|main stem|lower lobe|) bronchus]

central_line:
  multiple: true
  words: central line
  topic: devices
  urgent_kinds: [malpositioned, artery]
  has_side: true
  has_level: false
  has_size: false
  judged_by: [support_devices]
  kind_of: support_devices
  snomed: [52124006, Central venous catheter]
  phrases:
    - (picc|pic|central|central venous|ij|jugular|internal jugular|subclavian|dialysis|hemodialysis|hickman) (line|lines|catheter|catheters)
    - (picc|cvc|cvl|swan ganz|swan|vascath|permacath|permcath|cordis)
    - (introducer|venous|jugular|ij) sheath
    - (rij|lij|cvp|pa|pulmonary artery|pulmonary arterial|umbilical|tunneled|tunnelled) (line|catheter)
    - (port a cath|portacath|mediport|port)
    - (chest|infusion|venous) port
    - (left|right) (sided|) line
    - central venous (access|access catheter)
  positions:
    well placed: *well_placed
    svc: [(upper|mid|lower|low|distal|proximal|) (svc|superior vena cava)]
    cavoatrial junction: [(superior|) (cavoatrial|cavo atrial|atriocaval) junction]
    right atrium: [right atrium]
    brachiocephalic vein: [(left|right|) (brachiocephalic|innominate) vein]
    right ventricle: [right ventricle]
    azygos vein: [azyg(os|ous) (vein|arch|)]
    inferior vena cava: [ivc, inferior vena cava]
    artery: [(ascending|descending|) aorta, aortic arch, (left|right|) (common|) (carotid|subclavian|brachiocephalic) artery, (intra|) arterial (position|placement)]
    malpositioned: &malpositioned [malpositioned, misplaced, malposition, (directed|passes|courses|coursing) (cranially|cephalad)]

chest_tube:
  multiple: true
  words: chest tube
  topic: devices
  urgent_kinds: [malpositioned]
  has_side: true
  has_size: false
  judged_by: [support_devices]
  kind_of: support_devices
  phrases: [(chest|thoracostomy|pleural|intercostal) (tube|tubes|drain|drains), (pigtail|pleural|pleurx) (catheter|catheters|drain|drains), pigtail]
  positions:
    well placed: *well_placed
    malpositioned: *malpositioned

pacemaker:
  words: pacemaker
  topic: devices
  has_side: true
  has_level: false
  has_size: false
  judged_by: [support_devices]
  kind_of: support_devices
  phrases: [(cardiac|) pacemaker(s|), pacer, ppm, pacing (device|lead|leads|wire|wires), (a|)icd, defibrillator, crt (d|p|device)]
  positions:
    well placed: *well_placed
    right ventricle: [right ventricle, right ventricular apex]
    right atrium and ventricle: [right atrium and (the|) (right|) ventricle]

support_devices:
  multiple: true
  words: support device
  topic: devices
  has_size: false
  columns: [support device, devices]
  mesh: ["catheters, indwelling", "tube, inserted", (implanted|) medical device]
  phrases: [(support|medical|implanted) (device|devices|apparatus), lines (and|/|or) tubes, tubes (and|/|or) lines, support lines,
            tip(s|), tubing, leads, generator, device(s|)]
  kind_phrases:
    catheter: [catheter(s|), (venous|arterial) line(s|), (vp|ventriculoperitoneal) shunt]
    tube: [tube(s|), (mediastinal|) drain(s|)]
    tracheostomy: [(tracheostomy|trach|trachy) (tube|cannula|)]
    valve: [valve (replacement|prosthesis), (prosthetic|mechanical|artificial) (aortic|mitral|heart|cardiac|) valve(s|), aortic valve (replacement|prosthesis)]
    implant: [electronic implant, (neuro|)stimulator, loop recorder, lvad, balloon pump, iabp, impella, ecmo (cannula|cannulae|cannulas)]
  lies_in: [chest]
  implied_by: [chest normal]

fibrosis:
  multiple: true
  words: fibrosis or scarring
  topic: lungs
  has_side: true
  judged_by: []
  mesh: [cicatrix, (pulmonary|) fibrosis]
  phrases: [fibrosis or scarring, scarring or fibrosis]
  kind_phrases:
    fibrosis: [(pulmonary|interstitial|) fibrosis, (fibrotic|fibrocalcific|fibronodular|fibrous) (change|changes|band|bands|streaks|strands|lesion|lesions|), honeycomb(ing|)]
    scarring: [(pulmonary|parenchymal|pleuroparenchymal|pleural parenchymal|) (scar|scars|scarring)]
  lies_in: [lungs, chest]

pleural_other:
  multiple: true
  words: pleural thickening
  topic: pleura
  has_side: true
  judged_by: []
  phrases: [(pleural|pleuroparenchymal|pleural parenchymal) (thickening|plaque|plaques|calcification|calcifications|capping), pleural (scar|scarring), fibrothorax,
            fissural thickening, pleural cap(s|), thickening of the (minor|major|horizontal|oblique|) fissure(s|)]
  mesh: [(thickening|calcinosis)/pleura, pleura]
  ruled_out_by: [pleura (clear|normal)]
  affirmed_by: [pleura thickened]

hernia:
  words: hernia
  topic: other
  judged_by: []
  mesh: [hernia, "hernia, (hiatal|diaphragmatic)"]
  phrases: [hernia(s|ted|tion|)]
  kind_phrases:
    hiatal: [(hiatal|hiatus|paraesophageal|paraoesophageal) hernia, intrathoracic stomach]
    diaphragmatic: [(diaphragmatic|bochdalek|morgagni) hernia]

interstitial_markings:
  words: increased interstitial markings
  topic: lungs
  judged_by: []
  quotable: false
  has_side: true
  mesh: [(markings|lung|opacity|infiltrate)/interstitial, "lung diseases, interstitial"]
  phrases:
    - (interstitial|reticular|reticulonodular|reticulo nodular) (opacity|opacities|infiltrate|infiltrates|pattern|shadowing|shadow|shadows)
    - interstitial (lung|pulmonary|) (marking|markings|change|changes|disease|abnormality|abnormalities|prominence|thickening|opacities)
    - (reticulation|reticular markings|ild)
  affirmed_by: [interstitium (prominent|increased|thickened|coarse)]

bronchiectasis:
  words: bronchiectasis
  topic: lungs
  judged_by: []
  quotable: false
  has_side: true
  mesh: [bronchiectasis]
  phrases: [bronchiecta(sis|ses), bronchiectatic (change|changes|), tram (track|tracks|tracking|lines)]

bulla:
  words: bulla
  topic: lungs
  judged_by: []
  quotable: false
  has_side: true
  multiple: true
  mesh: [blister, bullous emphysema]
  phrases: [bullous (emphysema|disease|change|changes|), bulla(e|s|), bleb(s|)]

blunted_angle:
  words: blunted costophrenic angle
  topic: pleura
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  mesh: [(costophrenic angle|sulcus)/blunted]
  phrases: [blunt(ed|ing)]
  affirmed_by: [costophrenic_angles effaced]
  ruled_out_by: [(costophrenic_angles|pleura) (clear|normal|sharp)]

elevated_diaphragm:
  words: elevated hemidiaphragm
  topic: other
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  mesh: [diaphragm/elevated, diaphragmatic eventration]
  kind_phrases:
    eventration: [eventrat(ion|ions|ed)]
  affirmed_by: [diaphragm elevated]
  ruled_out_by: [diaphragm normal]

bone_lesion:
  words: bone lesion
  topic: bones
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  multiple: true
  never_reassuring: true
  mesh: [sclerosis, expansile bone lesions, lucency/(ribs|humerus|clavicle)]
  phrases: [(bone|bony|osseous|rib|expansile|destructive) (lesion|lesions), (bone|bony|osseous|rib) (destruction|metastasis|metastases)]
  kind_phrases:
    lytic: [(osteo|)lytic (bone|bony|osseous|rib|) (lesion|lesions|focus|foci|metastasis|metastases|)]
    sclerotic: [(sclerotic|blastic|osteoblastic) (bone|bony|osseous|rib|) (lesion|lesions|focus|foci|change|changes|metastasis|metastases|), sclerosis, bone island(s|)]
  kind_affirmed_by:
    lytic: [(bones|ribs|shoulders) lucent]
  ruled_out_by: [(bones|ribs) (normal|intact|not_acute)]

vertebral_deformity:
  words: vertebral deformity
  topic: bones
  judged_by: []
  quotable: false
  multiple: true
  mesh: [deformity/(vertebrae|spine)]
  phrases: [(compression|wedge|wedging|wedge compression|wedge shaped|biconcave|endplate) (deformity|deformities), wedging, vertebra plana]
  affirmed_by: [spine (deformed|compressed)]
  ruled_out_by: [(bones|spine) (normal|intact)]

foreign_body:
  words: foreign body
  topic: other
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  has_size: false
  multiple: true
  mesh: [foreign bodies]
  phrases: [foreign (body|bodies|object|objects|material), (bullet|metal|metallic|ballistic|shrapnel) fragment(s|), bullet(s|), shrapnel, coin, (shotgun|) pellet(s|), piercing(s|), nipple (ring|rings|jewelry)]
  kind_phrases:
    battery: [(button|disc|disk|coin|coin cell) batter(y|ies)]
    swallowed: [(ingested|swallowed) (foreign body|coin|tooth|magnet|magnets|object)]
    inhaled: [(inhaled|aspirated) (foreign body|tooth|object)]
  urgent_kinds: [battery, inhaled]
  ruled_out_by: [soft_tissues normal]

resection:
  words: resection
  topic: other
  judged_by: []
  quotable: false
  has_side: true
  has_size: false
  multiple: true
  mesh: [pneumonectomy, mastectomy]
  phrases: [(wedge|lung|partial lung|) resection, segmentectomy]
  kind_phrases:
    lobectomy: [(bi|post|)lobectomy]
    pneumonectomy: [(post|)pneumonectomy]
    mastectomy: [mastectom(y|ies)]
  in_impression: false

hyperinflation:
  words: hyperinflation
  topic: lungs
  conflicts: [low_lung_volumes]
  mesh: [(pulmonary|bullous|) emphysema, "pulmonary disease, chronic obstructive", "lung, hyperlucent", lung/hyperdistention]
  phrases:
    - (hyper|over)( |)(inflated|inflation|expanded|expansion|aerated|aeration|distended|distention|distension)
  kind_phrases:
    emphysema: [(pulmonary|) emphysema, emphysematous (change|changes|disease|lung disease|)]
    copd: [copd, coad, (chronic|) obstructive (pulmonary|lung|airways|airway) disease]
    hyperlucency: [hyperlucen(t|cy)]
    bullae: [bullous (emphysema|disease|change|changes)]
  accompanied_by: &flat [(flattened|flat) (hemi|)diaphragms, flattening of (the|both) (hemi|)diaphragm(s|), diaphragmatic flattening]
  lies_in: [lungs, volumes, chest]
  affirmed_by: [volumes (increased|enlarged)]
  denied_by: [lungs normally_expanded, volumes normal]
  implied_by: [(heart_and_lungs|chest) normal]

low_lung_volumes:
  words: low lung volumes
  topic: lungs
  conflicts: [hyperinflation]
  columns: [low lung volume]
  mesh: [lung/hypoinflation]
  phrases:
    - (hypo|under)( |)(inflated|inflation|expanded|expansion|aerated|aeration)
    - hypoventilat(ed|ion|ory)
    - (low|reduced) (lung|) volume(s|)
    - poorly (inflated|expanded)
    - lower lung volumes
    - (poor|shallow|limited|suboptimal) (inspiration|inspiratory effort)
  accompanied_by: [(bronchovascular|vascular|) crowding]
  lies_in: [lungs, volumes, chest]
  affirmed_by: [volumes low]
  denied_by: [lungs (expanded|normally_expanded), volumes normal]
  implied_by: [(heart_and_lungs|chest) normal]

aortic_abnormality:
  words: tortuous or atherosclerotic aorta
  has_size: false
  topic: mediastinum
  in_impression: false
  mesh: [aorta, "aorta, thoracic", atherosclerosis, aortic aneurysm]
  phrases: [tortuous or atherosclerotic (thoracic|) aorta]
  kind_phrases:
    calcified: [atherosclerosis, atheroma, (atherosclerotic|atheromatous) (vascular|) (calcification|calcifications|disease|change|changes|)]
  plain_kinds: [tortuous]
  notable_kinds: [aneurysm, dilated]
  lies_in: [aorta]
  kind_affirmed_by:
    tortuous: [aorta tortuous]
    calcified: [aorta calcified]
    dilated: [aorta (dilated|enlarged|widened|prominent)]
    aneurysm: [aorta aneurysm]
  denied_by: [aorta normal]
  implied_by: [chest normal]

granuloma:
  multiple: true
  words: calcified granuloma
  topic: lungs
  has_side: true
  in_impression: false
  columns: [calcified granuloma]
  mesh: [(calcified|) granuloma, granulomatous disease]
  phrases: [granuloma(s|ta|)]
  kind_phrases:
    calcified: [calcified granuloma(s|ta|)]
    granulomatous disease:
      - (old|prior|previous|remote|healed|chronic|) granulomatous (disease|infection|process|change|changes|sequela|sequelae|calcification|calcifications|)
  plain_kinds: [calcified, granulomatous disease]
  lies_in: [lungs, chest]
  implied_by: [chest normal]

spine_degeneration:
  words: degenerative change of the spine
  topic: bones
  in_impression: false
  mesh: [(thoracic vertebrae|spine)/degenerative, spondylosis, osteophyte/(thoracic|spine)]
  phrases: [spondylosis, (spondylotic|endplate) change(s|), thoracic degenerative (change|changes|disease)]
  kind_phrases:
    disc: [degenerative (disc|disk) (disease|change|changes)]
    bridging: [syndesmophytes, diffuse idiopathic skeletal hyperostosis]
  plain_kinds: [osteophytes]
  lies_in: [spine, chest]
  affirmed_by: [spine (degenerative|arthritic)]
  kind_affirmed_by:
    osteophytes: [spine osteophytes]
  denied_by: [spine normal]
  implied_by: [(bones|chest) normal]

flat_diaphragm:
  words: flattened diaphragm
  topic: other
  judged_by: []
  in_impression: false
  mesh: [diaphragm/flattened]
  phrases: *flat
  affirmed_by: [diaphragm flattened]
  ruled_out_by: [diaphragm normal]

calcified_nodes:
  words: calcified lymph nodes
  topic: mediastinum
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  in_impression: false
  multiple: true
  mesh: [calcinosis/(lymph nodes|hilum|mediastinum|paratracheal)]
  phrases: [(peri|para)hilar calcification(s|), calcified (lymph|)adenopathy]
  affirmed_by: [(nodes|hila|mediastinum) calcified]

scoliosis:
  words: scoliosis
  topic: bones
  judged_by: []
  quotable: false
  in_impression: false
  mesh: [scoliosis]
  phrases: [(dextro|levo|kypho|roto|dextroroto|levoroto|)scolio(sis|tic), (dextro|levo)( |)(curvature|convex curvature|convexity)]
  affirmed_by: [spine curved]
  ruled_out_by: [(bones|spine) normal]

kyphosis:
  words: kyphosis
  topic: bones
  judged_by: []
  quotable: false
  in_impression: false
  mesh: [kyphosis]
  phrases: [(hyper|)kypho(sis|tic), kyphotic (curvature|deformity), kyphoscolio(sis|tic), gibbus]
  ruled_out_by: [(bones|spine) normal]

rib_deformity:
  words: rib deformity
  topic: bones
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  in_impression: false
  multiple: true
  mesh: [deformity/ribs]
  affirmed_by: [ribs deformed]
  ruled_out_by: [(bones|ribs) (normal|intact)]

osteopenia:
  words: osteopenia
  topic: bones
  judged_by: []
  quotable: false
  in_impression: false
  mesh: ["bone diseases, metabolic", osteoporosis]
  phrases: [osteop(enia|enic|aenia|orosis), deminerali(z|s)(ation|ed), (decreased|reduced|low) (bone|bone mineral) density]
  ruled_out_by: [(bones|spine) normal]

arthritis:
  words: arthritis
  topic: bones
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  in_impression: false
  mesh: [arthritis, shoulder/degenerative]
  phrases: [(osteo|)arthritis, (osteo|)arthrosis, arthropathy]
  affirmed_by: [shoulders (degenerative|arthritic), bones arthritic]
  ruled_out_by: [(bones|shoulders) normal]

pectus:
  words: pectus deformity
  topic: bones
  judged_by: []
  quotable: false
  in_impression: false
  mesh: [funnel chest, pectus carinatum]
  phrases: [pectus (deformity|)]
  kind_phrases:
    excavatum: [pectus excavatum (deformity|), funnel chest]
    carinatum: [pectus carinatum (deformity|), pigeon chest]
  ruled_out_by: [bones normal]

fat_pad:
  words: pericardial fat pad
  topic: other
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  in_impression: false
  mesh: [epicardial fat]
  phrases: [(epicardial|pericardial|epipericardial|cardiophrenic|cardiac|paracardiac) fat (pad|pads|), fat pad(s|)]

surgical_material:
  words: surgical material
  topic: devices
  judged_by: []
  quotable: false
  has_side: true
  has_level: false
  in_impression: false
  has_size: false
  multiple: true
  mesh: [surgical instruments, sutures, spinal fusion, stents]
  phrases: [surgical (material|hardware)]
  kind_phrases:
    clips: [(surgical|postsurgical|cholecystectomy|vascular|) (clip|clips|staple|staples)]
    sutures: [(surgical|chain|) suture(s|) (line|lines|material|)]
    stent: [stent(s|) (graft|)]
    spinal fusion: [(spinal|spine|cervical|lumbar|thoracic|cervical spine|cervical spinal) (fusion|fixation|hardware), (anterior|posterior|) fusion (hardware|procedure|plate|changes|), acdf]

sternotomy:
  words: sternotomy
  topic: devices
  has_size: false
  in_impression: false
  judged_by: []
  phrases: [(median|midline|) sternotomy (wire|wires|change|changes|sutures|), sternal (wire|wires|sutures|cerclage wires), poststernotomy]

no_finding:
  words: no finding
  topic: overall
  judged_by: []
