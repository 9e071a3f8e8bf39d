"""The coded concepts of every format. What no standard names is in the private scheme."""

from pydicom.sr.coding import Code

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.reports.finding import Instance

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
RECOMMENDATIONS = Code("18783-1", "LN", "Recommendations")
ADDENDUM = Code("55107-7", "LN", "Addendum")
STATUS = private("status", "Draft Status")
SIGNATURE = private("status", "Report Status")
NOTICES = private("notices", "Notices")
ASSESSMENT = private("assessment", "Assessment")
SOURCES = private("sources", "Sources")
MODEL = private("model", "Model")
DOCUMENT = private("document", "Document UID")
REPLACES = private("replaces", "Replaces")

STATES = {
    "present": Code("52101004", "SCT", "Present"),
    "indeterminate": private("indeterminate", "Indeterminate: review"),
    "absent": Code("2667000", "SCT", "Absent"),
}
POSSIBLE = private("indeterminate", "Possible")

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
LOBES = {
    "upper": Code("45653009", "SCT", "Upper lobe of lung"),
    "middle": Code("72481006", "SCT", "Middle lobe of right lung"),
    "lower": Code("90572001", "SCT", "Lower lobe of lung"),
    "lingula": private("lingula", "Lingula"),
}
LOBE = Code("31094006", "SCT", "Lobe of lung")
LENGTH = Code("410668003", "SCT", "Length")
MILLIMETRES = Code("mm", "UCUM", "mm")
DECIDED_BY = private("decided_by", "Decided by")
LATERALITY = Code("272741003", "SCT", "Laterality")
DETECTOR = private("detector", "Detector")

CHEST = Code("816094009", "SCT", "Chest")
_SITES = {
    "lungs": Code("39607008", "SCT", "Lung"),
    "pleura": Code("3120008", "SCT", "Pleura"),
    "heart": Code("80891009", "SCT", "Heart"),
    "mediastinum": Code("72410000", "SCT", "Mediastinum"),
}


def site(name: str) -> Code:
    """The anatomy in which a finding lies."""
    return _SITES.get(CATALOGUE[name].topic, CHEST) if name in CATALOGUE else CHEST


def details(instance: Instance) -> dict[Code, Code]:
    """What is known of an instance beyond its state and its length."""
    coded = {}
    if instance.side:
        coded[LATERALITY] = SIDES[instance.side]
    if instance.lobe:
        coded[LOBE] = LOBES[instance.lobe]
    if instance.size:
        coded[worded("size")] = SIZES[instance.size]
    own = {
        "level": None if instance.lobe else instance.level,  # a lobe does not say which zone
        "kind": instance.kind,
        "change": instance.change,
        "age": "old" if instance.old else None,
    }
    return coded | {worded(name): worded(value) for name, value in own.items() if value}


def finding(name: str) -> Code:
    """The concept of a finding, whichever a model declares."""
    if name in CATALOGUE and (snomed := CATALOGUE[name].snomed):
        return Code(snomed[0], "SCT", snomed[1])
    return worded(name)


def worded(name: str) -> Code:
    """A concept of our own, by its name."""
    return private(name.replace(" ", "_"), name.replace("_", " ").capitalize()[:64])
