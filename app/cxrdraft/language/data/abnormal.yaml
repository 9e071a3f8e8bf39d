# What the catalogue of findings lacks, by the part of the chest that it belongs to. A sentence that
# reports any of it is not normal. So is one that reports what no list has: this only says where.
abnormal:
  lungs:
    - (bronchitis|bronchiolitis|sarcoid|sarcoidosis|asbestosis|silicosis|pneumoconiosis|ards|cystic fibrosis|lymphangitis|lymphangitic)
    - (post primary|tuberculosis|tuberculous|tb|ptb|koch's|kochs|miliary|aspergilloma|mycetoma|contusion|contusions|infarct|aspiration)
    - (airless|no air in the left lung|no air in the right lung)
    - (peribronchial|bronchial wall) (cuffing|thickening)
    - (volume loss|loss of volume|pneumatocele|covid|lung abscess|pulmonary hemorrhage|pulmonary haemorrhage|reactive airway disease|reactive airways disease)
  pleura: [mesothelioma, deep sulcus, tension physiology, "(no|absent|absence of|loss of|devoid of|without) (peripheral|) (lung|pulmonary) markings"]
  heart: [pneumopericardium, dextrocardia, situs inversus, tamponade]
  mediastinum:
    - (lymphoma|thymoma|goiter|goitre|dissection|transection|achalasia|mediastinitis)
    - (lymph|)adenopathy
    - pulmonary (arterial|artery|) hypertension
    - (aortic|great vessel) (injury|rupture)
    - (right|right sided|double) aortic arch
    - (mediastinal|periaortic) (hematoma|haematoma)
  bones: [dislocat(ed|ion), subluxation, myeloma, osteomyelitis]
  # Or wherever the sentence puts it.
  other:
    - (malignancy|malignant|neoplasm|neoplastic|cancer|metastasis|metastases|metastatic|abscess|lesion|lesions)
    - (embolism|embolus|emboli|hematoma|haematoma|rupture|ruptured|perforation|perforated|volvulus|torsion)
    - (air fluid level|air fluid levels|bowel obstruction|portal venous gas|rigler sign|rigler's sign|non accidental injury|nonaccidental injury)

gravity:
  urgent: [dissection, transection, (aortic|great vessel) injury, aortic rupture, ruptur(e|ed), perforat(ion|ed), volvulus, torsion, tamponade, pneumopericardium,
           embol(ism|us|i), (mediastinal|periaortic) (hematoma|haematoma), deep sulcus, tension physiology, flail (chest|segment), leaking, portal venous gas,
           rigler('s|) sign, non( |)accidental injury, magnets, retained (surgical|) (guidewire|guide wire|swab|sponge|instrument|needle)]
  # These keep a sentence in the impression, however old its finding is.
  worrying: [(suspicious|suspicion|concern|concerning|worrisome|worrying) (for|of), suspicious, reactivation, malignan(t|cy), retained, pathologic(al|)]
  harmless: [incidental(ly|), incidental note is made of, benign, (normal|anatomic|anatomical) variant, of no (clinical|) (significance|consequence), age related,
             azyg(os|ous) (lobe|fissure), cervical rib(s|), nipple shadow(s|), skin fold(s|), (breast|) (implants|prosthesis|prostheses), cabg, cholecystectomy,
             post( |)(operative|surgical) change(s|), (ekg|ecg|telemetry|monitor|monitoring) (lead|leads|wires|electrodes), arthroplasty,
             art(i|e)fact(s|ual|), (vascular|arterial|carotid) calcification(s|), (prior|previous) (chest|thoracic|) surgery, thoracotomy, vertebroplasty, obese, obesity,
             (degenerative|arthritic|osteoarthritic|senescent) (change|changes|disease|), djd, osteophyt(e|es|osis), spurring]

# Words that report nothing by themselves.
neutral: [agree, preliminary, final, attending, resident, signed, reviewed, interpreted, dictated, tension, procedure, satisfactor(y|ily), adequate(ly|), good, appropriate(ly|), maintained, expected, usual, stable, smooth, symmetric(al|ally|), aligned, alignment, height(s|), aerated, aeration,
          inflated, inflation, expansion, well, limit(s|), range, age, portion(s|), aspect(s|), level(s|), position(ed|), space(s|), disc, disk, marking(s|), pattern, margin(s|), border(s|),
          visuali(z|s)ation, evaluation, assessment, appreciably, significantly, relatively, generally, largely, fairly, as, than, its, all, else, rest, remainder, remaining,
          see, thank you, thanks, end, report, note, comment(s|), lines, hardware, bowel gas, airway(s|), made, given, accounting, allowing, considering, magnified, magnification]
