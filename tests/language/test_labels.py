"""Whole reports, in the styles of many hospitals. All text here was written for the tests."""

import pytest

from cxrdraft.language import label_report

SHORT = {
    "effusion": "pleural_effusion",
    "ptx": "pneumothorax",
    "opacity": "lung_opacity",
    "lesion": "lung_lesion",
    "heart": "cardiomegaly",
    "mediastinum": "enlarged_cardiomediastinum",
    "devices": "support_devices",
    "low": "low_lung_volumes",
    "aorta": "aortic_abnormality",
    "spine": "spine_degeneration",
}
LABELS = {"+": "present", "-": "absent", "?": "uncertain"}

# The text, then every label that it gets.
CASES = """
No consolidation effusion or pneumothorax | -consolidation -opacity -effusion -ptx
no edema pneumothorax atelectasis | -edema -ptx -atelectasis
Neither an effusion nor a pneumothorax can be seen. | -effusion -ptx
Effusion, edema or pneumothorax is not identified. | -effusion -edema -ptx
Edema and effusions are absent. | -edema -effusion
The film does not show a pneumothorax. | -ptx
There isn't any effusion. | -effusion
NEGATIVE FOR FRACTURE OR PTX | -fracture -ptx
No opacity that would be worrisome for pneumonia. | -opacity -pneumonia
Pneumonia is not suspected. | -pneumonia -opacity
No nodule, mass or small effusion. | -lesion -effusion
Pneumothorax: none | -ptx
PNEUMOTHORAX: NO. | -ptx
Pneumothorax - negative | -ptx
Pneumothorax? No. | -ptx
Pneumothorax: no convincing evidence. | -ptx
Pleural effusion: not present | -effusion
Effusion/pneumothorax: None. | -effusion -ptx
Edema, effusion: absent | -edema -effusion
Effusion: none on the right, small on the left. | +effusion
Pleural effusion: no pleural effusion. | -effusion
Pleural effusion: small, left. | +effusion
Pneumothorax: |
Pneumothorax: not assessed. |
Lines and tubes: None. | -devices
Lungs: clear Heart: enlarged Pneumothorax: none Effusion: small | -opacity +heart -ptx +effusion
Pneumothorax: none, Effusion: present | -ptx +effusion
Pneumothorax: no; edema: yes | -ptx +edema
Lungs: No edema. Pleura: Trace fluid in the pleural space. | -edema +effusion
Pneumonia cannot be excluded | ?pneumonia ?opacity
An underlying nodule is not entirely ruled out. | ?lesion
Pneumonia has not been excluded. | ?pneumonia ?opacity
Edema isn't excluded. | ?edema
I would not exclude edema. | ?edema
Little effusion, if any. | ?effusion
No reduction in the effusion. | +effusion
No acute fracture, old rib fractures. | +fracture
No pneumothorax - small effusion. | -ptx +effusion
No effusion on the left; moderate on the right. | +effusion
No big effusion or sizeable pneumothorax. |
Can't rule out a tiny pneumothorax. | ?ptx
It is difficult to exclude edema. | ?edema
Cardiomegaly, and an effusion cannot be excluded. | +heart ?effusion
Cardiomegaly, effusion not excluded. | +heart ?effusion
Basal opacity, atelectasis versus pneumonia. | +opacity ?atelectasis ?pneumonia
Hazy opacity which may reflect edema. | +opacity ?edema
Hazy opacity in keeping with edema. | +opacity +edema
Basal scarring or atelectasis. | +atelectasis
Edema is possible. | ?edema
?effusion | ?effusion
Pneumonia should be considered. | ?pneumonia ?opacity
Possible effusion, no pneumothorax. | ?effusion -ptx
No pneumothorax, probable effusion. | -ptx ?effusion
A fracture can be seen. | +fracture
No change in the effusion | +effusion
There has been no significant interval change in the cardiomegaly or edema. | +heart +edema
No change in the size of the nodule or the effusion. | +lesion +effusion
The pneumothorax has not changed. | +ptx
The effusion is not significantly changed. | +effusion
The effusion has not increased. | +effusion
The effusion is no larger. | +effusion
No increase in the left pneumothorax. | +ptx
The effusion has not resolved. | +effusion
Near complete resolution of the edema. | +edema
The effusion is not loculated. | +effusion
A nodule, not seen on the prior film. | +lesion
The pneumothorax has resolved. | -ptx
Resolved effusion. | -effusion
The earlier effusion is no longer visible. | -effusion
The chest tube has been removed and a small pneumothorax remains. | -chest_tube -devices +ptx
Removal of the drain with no residual pneumothorax. | -devices -ptx
No pneumothorax after placement of a chest tube. | -ptx +chest_tube +devices
No pneumothorax but a small effusion | -ptx +effusion
No pneumothorax; large effusion. | -ptx +effusion
No pneumothorax, small effusion. | -ptx +effusion
No pneumothorax, effusion unchanged. | -ptx +effusion
No pneumothorax, however there is edema. | -ptx +edema
No pneumothorax is evident and cardiomegaly is noted. | -ptx +heart
No effusion and the heart looks enlarged. | -effusion +heart
Although there is no effusion, there is atelectasis. | -effusion +atelectasis
No abnormality apart from a granuloma. | +granuloma
Effusion without pneumothorax. | +effusion -ptx
Cardiomegaly is present, edema is not. | +heart -edema
Mild cardiomegaly, effusion or edema is not seen. | +heart -effusion -edema
No large effusion |
No large effusion. A small one may be there. Trace effusion. | +effusion
No effusion on the right, small on the left. | +effusion
1. Edema. 2. Effusion. | +edema +effusion
1) no edema 2) effusion | -edema +effusion
effusion.No pneumothorax | +effusion -ptx
no pneumothorax.effusion | +effusion -ptx
No nodule over 2.5 cm or effusion. | -lesion -effusion
The heart does not look enlarged. | -heart
Heart of normal size. | -heart
HEART SIZE IS MODERATELY INCREASED | +heart
The heart is unchanged but remains enlarged. | +heart
Heart normal lungs hyperinflated | -heart +hyperinflation
Enlarged heart, lungs and mediastinum are normal. | +heart -opacity -mediastinum
A large hernia lies behind the heart. | +hernia
The heart border is hidden by a large effusion. | +effusion
A calcified node lies beside the aortic arch. | +calcified_nodes
Unfolded, calcified aorta. | +aorta
The mediastinum is widened. | +mediastinum
The volumes are low. | +low
Degenerative change affects the dorsal spine. | +spine
Degenerative change of both shoulders. | +arthritis
Pericardial effusion and subcutaneous emphysema. | +subcutaneous_emphysema +pericardial_effusion
Oedema and a right hydropneumothorax. | +edema +ptx +effusion
Apical pleural thickening. | +pleural_other
A dual chamber pacemaker. | +pacemaker +devices
If a fracture is a concern, obtain rib views. |
History of emphysema. |
Nothing acute: no active cardiopulmonary process. | +no_finding
No acute chest disease. Small granuloma. | +granuloma
INDICATION: pneumonia, effusion. FINDINGS: No edema. | -edema
history: pneumothorax comparison: effusion last year findings: edema impression: edema | +edema
COMPARISON: None. Small effusion. IMPRESSION: No edema. | +effusion -edema
FINDINGS: Compared with the prior study: new effusion. | +effusion
FINDINGS: Edema. NOTICES: [Open findings: pneumothorax.] | +edema
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
@pytest.mark.parametrize("style", [str, str.upper, str.lower])
def test_labels(case, style):
    text, labels = case.split("|")
    expected = {SHORT.get(label[1:], label[1:]): LABELS[label[0]] for label in labels.split()}
    assert label_report(style(text)) == expected


def test_sweeping_denials_are_shown_on_request():
    text = "Nothing to add. No active disease in the chest."
    assert label_report(text) == {"no_finding": "present"}
    assert label_report(text, sweeping=True)["pleural_effusion"] == "absent"


def test_a_wrapped_report_keeps_its_negation_across_lines():
    text = """                 FINAL REPORT
 EXAMINATION:  CHEST (PORTABLE AP)

 INDICATION:  ___ year old with fever  // ?pneumonia

 COMPARISON:  ___

 A right PICC ends in the low SVC.  There is no sign on this film of any edema,
 effusion or
 pneumothorax.

 IMPRESSION:

 Retrocardiac atelectasis.
"""
    assert label_report(text) == {
        "pneumothorax": "absent",
        "edema": "absent",
        "pleural_effusion": "absent",
        "atelectasis": "present",
        "central_line": "present",
        "support_devices": "present",
    }


def test_lines_without_full_stops_are_read_apart():
    assert label_report("No pneumothorax\nCardiomegaly\r\n- no edema\n- effusion") == {
        "pneumothorax": "absent",
        "edema": "absent",
        "pleural_effusion": "present",
        "cardiomegaly": "present",
    }


def test_typography_changes_nothing():
    fancy = "\ufeffNo\u00a0pneumo\u00adthorax. Can\u2019t exclude e\ufb00usion."
    assert label_report(fancy) == {"pneumothorax": "absent", "pleural_effusion": "uncertain"}
