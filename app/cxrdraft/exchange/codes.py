"""The coded concepts of every format. What no standard names is in the private scheme."""

from pydicom.sr.coding import Code

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.reports.finding import Finding

PRIVATE = "99CXRDRAFT"


def private(value: str, meaning: str) -> Code:
    """A concept of our own."""
    return Code(value, PRIVATE, meaning)


REPORT = Code("18748-4", "LN", "Diagnostic Imaging Report")
PROCEDURE = Code("30745-4", "LN", "XR Chest Views")
STUDY = Code("113014", "DCM", "Study")
FINDING = Code("121071", "DCM", "Finding")
COMMENT = Code("121106", "DCM", "Comment")
PROBABILITY = Code("122157", "DCM", "Probability")

INDICATION = Code("18785-6", "LN", "Indications for Procedure")
COMPARISON = Code("18834-2", "LN", "Previous Findings")
TECHNIQUE = Code("55111-9", "LN", "Current Procedure Descriptions")
FINDINGS = Code("59776-5", "LN", "Findings")
IMPRESSIONS = Code("19005-8", "LN", "Impressions")
STATUS = private("status", "Draft Status")
SIGNATURE = private("status", "Report Status")
NOTICES = private("notices", "Notices")
ASSESSMENT = private("assessment", "Assessment")
SOURCES = private("sources", "Sources")
MODEL = private("model", "Model")
REPLACES = private("replaces", "Replaces")

STATES = {
    "present": Code("52101004", "SCT", "Present"),
    "indeterminate": private("indeterminate", "Indeterminate: review"),
    "not_assessed": private("not_assessed", "Not assessed"),
    "absent": Code("2667000", "SCT", "Absent"),
}

SIDES = {
    "left": Code("7771000", "SCT", "Left"),
    "right": Code("24028007", "SCT", "Right"),
    "bilateral": Code("51440002", "SCT", "Bilateral"),
}

SIZES = {
    "small": Code("255507004", "SCT", "Small"),
    "moderate": Code("6736007", "SCT", "Moderate"),
    "large": Code("255509001", "SCT", "Large"),
}
LATERALITY = Code("272741003", "SCT", "Laterality")
DETECTOR = private("detector", "Detector")

CHEST = Code("816094009", "SCT", "Chest")
_SITES = {
    "lungs": Code("39607008", "SCT", "Lung"),
    "pleura": Code("3120008", "SCT", "Pleura"),
    "heart": Code("80891009", "SCT", "Heart"),
    "mediastinum": Code("72410000", "SCT", "Mediastinum"),
}


def state(found: Finding) -> Code:
    """A reader's "possible" is as indeterminate as a question, but asks for no review."""
    hedged = found.state == "indeterminate" and found.settled
    return private("indeterminate", "Possible") if hedged else STATES[found.state]


def site(name: str) -> Code:
    """The anatomy in which a finding lies."""
    return _SITES.get(CATALOGUE[name].topic, CHEST) if name in CATALOGUE else CHEST


def details(found: Finding) -> dict[Code, Code]:
    """What is known of a finding beyond its state, and who decided it unless the model did."""
    coded = {}
    if found.side:
        coded[LATERALITY] = SIDES[found.side]
    if found.size:
        coded[_worded("size")] = SIZES[found.size]
    decided_by = None if found.decided_by == "model" else found.decided_by
    own = {"level": found.level, "kind": found.kind, "change": found.change}
    for name, value in (own | {"decided_by": decided_by}).items():
        if value:
            coded[_worded(name)] = _worded(value)
    return coded


def finding(name: str) -> Code:
    """The concept of a finding, whichever a model declares."""
    if name in CATALOGUE and (snomed := CATALOGUE[name].snomed):
        return Code(snomed[0], "SCT", snomed[1])
    return _worded(name)


def _worded(name: str) -> Code:
    return private(name.replace(" ", "_"), name.replace("_", " ").capitalize()[:64])
