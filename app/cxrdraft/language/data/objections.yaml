# Why a sentence cannot be quoted about another patient. A word that no file lists bars a sentence
# too, so this file only gives the reason its name, and shields phrases that look like a finding.

objection:
  prior study:
    - (stable|stability|again|persistent|persistently|persists|persist|persisting|new|newly|remain|remains|interval|interim|unchanged|changed)
    - (resolved|resolving|resolution|cleared|removed|withdrawn|discontinued|gone|improved|improving|improvement|worse|worsened|worsening)
    - (prior|previous|previously|since|compared|comparison|similar|continued|continues|residual|recurrent|now|still|today|earlier|before)
    - (increasing|decreasing|increase|decrease|larger|smaller|developing|developed|development|progression|redemonstrated|redemonstration)
    - (was|were|been|no longer|change|changes|recurrence|reaccumulation|return)
    - (resolution|clearing|clearance|removal) of
    - (increased|decreased) (in size|)
    - increase in
    - lower lung volumes
    - (prior|previous) granulomatous (disease|infection|process|change|changes|sequela|sequelae|calcification|calcifications|)
  redaction: [_, "[", "]", "*", "<", ">"]
  person: [i, we, dr, doctor, mr, mrs, ms, patient, physician, radiologist, nurse, he, she, his, her, discussed, notified, communicated, telephone]
  date: [(january|february|march|april|june|july|august|september|october|november|december), yesterday, (day|week|month|year)(s|), ago, dated]
  history: [in the (appropriate|right|correct|proper) clinical (setting|context), history, known, clinical(ly|), status post, s / p, post, following, after, despite, post( |)(operative|surgical), for (patient|the patient's|) age]
  recommendation: [recommend(ed|s|ation|), follow( |)up, correlat(e|ion), consider, (should|could|may|might|must|to) (also|) be (considered|excluded|ruled out), advised, should, please, further]
  number: [cm, mm, centimeter(s|), millimeter(s|), measur(es|ing|e), (one|two|three|four|five|six|seven|eight|nine|ten),
           (first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth), (st|nd|rd|th), (t|l) (1|2|3|4|5), t (6|7|8|9|10|11|12)]
  device position: [tip(s|), terminat(es|ing|e), position(ed|), in place, placement, carina, svc, cavoatrial, cours(es|ing)]
  view or technique: [lateral, view(s|), pa, ap, frontal, ct, mri, portable, supine, upright, technique, rotated, rotation, lordotic,
                      radiographs, films, images, limited, not (well|optimally) (seen|visualized|visualised|demonstrated), retrosternal, posterior(ly|), anterior(ly|),
                      (poor|shallow|limited|suboptimal) (inspiration|inspiratory effort)]
  dangling reference: [only, just, (only|just) a, because, otherwise, this, these, those, it, they, also, additional(ly|), remainder, remaining, other, another, above, below,
                       elsewhere, however, specifically, other than, (aside|apart) from, except (for|)]
  not assessed: [(lymph|)adenopathy, non( |)obstruct(ive|ed), midline, (is|lies) central, non( |)enlarged]
  asserts something else:
    - mass (effect|index)
    - vascular pedicle
    - (side|proximal|distal) port
    - different ages
    - (respiratory|hardware|device|multiorgan|multi organ) failure
    - failure (to|of)
    - (patient collapsed|patient has collapsed|collapsed at home)
    - (bowel|gastric|colonic|stomach) (air|gas)
    - (icd 9|icd 10|x ray tube|port (chest|cxr|ap|film))
    - pleural (and|or) pericardial effusion(s|)
    - (pneumatosis|granulomatosis|consolidate|infiltrative)
    - atelectasis (or|/|and / or) (mild|minimal|linear|chronic|) (scar|scarring|fibrosis)
    - (scar|scarring|fibrosis) (or|/|and / or) (mild|minimal|linear|subsegmental|discoid|chronic|) atelectasis
    - (scapular|scapula|spinous) tip(s|)
    - tip(s|) of the (scapula|scapulae)
    - (near|behind|by|from|adjacent to|given|around)
    - (chest|thoracic|abdominal|peritoneal|glenoid) cavity
    - blunt (trauma|injury|chest trauma|force)
    - (multiple|systemic|tuberous) sclerosis
    - (flat|flattened|flattening|wider|broad|broader|broadened)
    - (cervical|lumbar) spine
    - aortic valve
  # With the shorthand that does not belong in a report's prose.
  garbled: ["(", ")", "?", +, "yes", (l|r|sm|min|mod|lg|nl|dz|cardiopulm|nad|napd|nacpd|nacp|nacd|naa|ncpd|wo|neg|poss|prob|susp), (w|c|d|e|s|b) / (o|w|t|l), w /]

# Other homes of a finding's name. "Thyroid nodule" and "collapse of a vertebra" are no findings of
# the lung, and a "fractured wire" is none of the bones.
elsewhere:
  organ:
    - (pericardial|pericardium|peritoneal|abdomen|abdominal|pelvic|pelvis|liver|hepatic|spleen|splenic|renal|kidney|adrenal|pancreas|pancreatic|bowel|colon|colonic|gastric|gallbladder|ovarian)
    - (thyroid|neck|cervical|laryngeal|glottic|nasal|sinus|cerebral|brain|breast|breasts|nipple|axilla|axillary|skin|cutaneous|subcutaneous|chest wall|wound|muscle|fatty)
    - soft tissue(s|)
    - (joint|knee|suprapatellar|elbow|shoulder|glenohumeral|hip|ankle|leg|legs|limb|limbs|arm|extremity|extremities|pedal|pitting|facial|bowel wall)
    - (urinary|urinary tract|upper respiratory|upper respiratory tract|viral upper respiratory|metallic|metal|surgical|thoracotomy|mastectomy|fat|radiopaque)
  mediastinum: [(upper|superior|) mediastin(um|al), paratracheal]
  bone:
    - (thoracic|) (vertebra|vertebrae|vertebral|vertebral body|vertebral bodies)
    - (marrow|bone marrow|humerus|humeral|humeral head|scapula|clavicle|sternum|t|bone|bony|osseous|wedge|end plate|endplate|osteoporotic)
    - (t|l) (1|2|3|4|5)
    - t (6|7|8|9|10|11|12)
  hardware:
    - (ekg|ecg|telemetry) (lead|leads|wires|electrodes|device|devices)
    - (oxygen|o2|ventilator|external) tubing
    - (wire|wires|lead|screw|screws|rod|rods|stent|hardware)
    - (sternal|sternotomy) wire(s|)
