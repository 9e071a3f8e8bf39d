"""What a DICOM header says of the patient and the film. Tags may refuse; they never accept."""

import re

from pydicom import Dataset, uid

from cxrdraft.dates import read_day
from cxrdraft.errors import RefusalError
from cxrdraft.imaging.header import items, number, raw, text
from cxrdraft.imaging.radiograph import Identity, Instance
from cxrdraft.imaging.refusals import refusal
from cxrdraft.reports.report import Caution

_IDENTITY = {
    "patient_id": "PatientID",
    "issuer": "IssuerOfPatientID",
    "patient_name": "PatientName",
    "birth_date": "PatientBirthDate",
    "sex": "PatientSex",
    "study_uid": "StudyInstanceUID",
    "study_id": "StudyID",
    "study_date": "StudyDate",
    "study_time": "StudyTime",
    "accession": "AccessionNumber",
    "referring_physician": "ReferringPhysicianName",
}
_INDICATIONS = (
    "ReasonForStudy",
    "ReasonForTheRequestedProcedure",
    "ReasonForTheImagingServiceRequest",
    "AdmittingDiagnosesDescription",
)
_REPORT_CLASSES = "1.2.840.10008.5.1.4.1.1.88."
# Only terms that rule a chest film out. Sites invent their own, which are left to the pixels.
_OTHER_MODALITY = re.compile("BMD|CT|ECG|ES|GM|IO|IVUS|MG|MR|NM|OCT|OPT?|PT|PX|RT.+|SEG|SM|US|XA")
_OTHER_PART = re.compile(
    "ABDOMEN|ANKLE|ARM|BRAIN|BREAST|[CL]S?SPINE|ELBOW|EXTREMITY|FEMUR|FINGER|FOOT|FOREARM|HAND|HEAD"
    "|HIP|HUMERUS|JAW|KNEE|LEG|NECK|PELVIS|SHOULDER|SKULL|THIGH|THUMB|TOE|WRIST"
)
_LATERAL = re.compile("LL|RL|LAT|LATERAL")
# In SNOMED CT and the older SNOMED RT.
_VIEW_CODES = {"399348003": "AP", "R-10206": "AP", "272479007": "PA", "R-10214": "PA"}
_PER_YEAR = {"D": 365.25, "W": 52.18, "M": 12, "Y": 1, "": 1}
_ADULT = 18
_REMEDY = "Send a PA or AP chest radiograph or, if this is one, correct the tag."

_CHILD = Caution(
    code="child",
    message="The patient is under 18, and the model knows only adults. Nothing was judged: every "
    "line is a default.",
    unfamiliar=True,
)
_AP = Caution(
    code="ap_projection",
    message="This is an AP film, which magnifies the heart and mediastinum and may hide an "
    "effusion or a pneumothorax.",
)


def identity_of(dataset: Dataset) -> Identity:
    """The patient, the study and this one object."""
    stored = {name: raw(dataset, keyword) for name, keyword in _IDENTITY.items()}
    instance = Instance(
        series_uid=text(dataset, "SeriesInstanceUID"),
        sop_class_uid=text(dataset, "SOPClassUID"),
        sop_uid=text(dataset, "SOPInstanceUID"),
        rows=int(number(dataset, "Rows")),
        columns=int(number(dataset, "Columns")),
        view_position=_view_position(dataset),
        manufacturer=text(dataset, "Manufacturer"),
        model=text(dataset, "ManufacturerModelName"),
        station=text(dataset, "StationName"),
    )
    fields = {name: text(dataset, keyword) for name, keyword in _IDENTITY.items()}
    return Identity(
        **fields,
        issuer_oid=issuer_oid_of(dataset),
        placer_order=_requested(dataset, "PlacerOrderNumberImagingServiceRequest"),
        indication=_requested(dataset, *_INDICATIONS),
        age=_age(dataset),
        character_set=text(dataset, "SpecificCharacterSet"),
        source_bytes={
            name: value.hex()
            for name, value in stored.items()
            if not value.isascii() or b"\x1b" in value
        },
        instances=(instance,),
    )


def issuer_oid_of(dataset: Dataset) -> str:
    """Some sites name the issuer of a patient ID only in this way."""
    qualifiers = items(dataset, "IssuerOfPatientIDQualifiersSequence")
    return text(qualifiers[0], "UniversalEntityID") if qualifiers else ""


def check_tags(dataset: Dataset) -> None:
    """Refuse what says of itself that it is no chest radiograph."""
    sop_class, modality = text(dataset, "SOPClassUID"), text(dataset, "Modality").upper()
    if sop_class.startswith(_REPORT_CLASSES) or modality == "SR":
        raise refusal("structured_report")
    if sop_class == uid.EncapsulatedPDFStorage:
        raise refusal("pdf_document")
    if _OTHER_MODALITY.fullmatch(modality):
        raise refusal("wrong_modality")
    if _OTHER_PART.fullmatch(text(dataset, "BodyPartExamined").upper()):
        raise RefusalError("not_chest", f"The file says that it shows another body part. {_REMEDY}")


def check_view(dataset: Dataset) -> None:
    """Refuse what says of itself that it is a lateral."""
    if _LATERAL.fullmatch(text(dataset, "ViewPosition").upper()):
        raise RefusalError("lateral_view", f"The file says that it is a lateral view. {_REMEDY}")


def cautions_of(identity: Identity) -> tuple[Caution, ...]:
    """Warnings for the films on which a draft deserves less trust."""
    applies = {
        _CHILD: identity.age is not None and identity.age < _ADULT,
        _AP: any(one and one.view_position.startswith("AP") for one in identity.instances),
    }
    return tuple(caution for caution, is_so in applies.items() if is_so)


def _requested(dataset: Dataset, *keywords: str) -> str:
    """The first of these that has a value, at the top or in the request that the image answers."""
    places = (dataset, *items(dataset, "RequestAttributesSequence"))
    return next(filter(None, (text(place, k) for k in keywords for place in places)), "")


def _age(dataset: Dataset) -> float | None:
    """A scanner that was not told the age writes 000Y, so the dates overrule an age of 0."""
    age = re.fullmatch(r"([0-9]{1,3}) ?([DWMY]?)", text(dataset, "PatientAge").upper())
    if age and int(age[1]):
        return round(int(age[1]) / _PER_YEAR[age[2]], 2)
    born, seen = (read_day(text(dataset, k)) for k in ("PatientBirthDate", "StudyDate"))
    if born and seen and born <= seen:
        return seen.year - born.year - ((seen.month, seen.day) < (born.month, born.day))
    return 0 if age and age[2] in ("D", "W", "M") else None


def _view_position(dataset: Dataset) -> str:
    if position := text(dataset, "ViewPosition").upper():
        return position
    if views := items(dataset, "ViewCodeSequence"):
        return _VIEW_CODES.get(text(views[0], "CodeValue"), "")
    words = set(re.findall("[A-Z]+", text(dataset, "SeriesDescription").upper()))
    return "PA" if "PA" in words else "AP" if words & {"AP", "PORTABLE", "SUPINE"} else ""
