"""What every DICOM object of ours shares: its patient, study and time, and how it is written."""

from io import BytesIO

from pydicom import DataElement, Dataset, config
from pydicom.charset import python_encoding
from pydicom.datadict import dictionary_VR
from pydicom.valuerep import CUSTOMIZABLE_CHARSET_VR, DA, TM

from cxrdraft.exchange.document import Document
from cxrdraft.exchange.text import one_line
from cxrdraft.exchange.uids import is_uid
from cxrdraft.imaging.radiograph import Identity

MAKER = "cxrdraft"
UTF_8 = "ISO_IR 192"
ATTRIBUTES = {
    "PatientID": "patient_id",
    "IssuerOfPatientID": "issuer",
    "PatientName": "patient_name",
    "PatientBirthDate": "birth_date",
    "PatientSex": "sex",
    "StudyInstanceUID": "study_uid",
    "StudyID": "study_id",
    "StudyDate": "study_date",
    "StudyTime": "study_time",
    "AccessionNumber": "accession",
    "ReferringPhysicianName": "referring_physician",
}


def write(document: Document, dataset: Dataset) -> bytes:
    """A Part 10 file, filed under the document's patient. Each call gives the same bytes."""
    # Local time, as the study's is: an offset would apply to the study's time as well.
    created = document.created.astimezone()
    dataset.ContentDate = dataset.InstanceCreationDate = dataset.SeriesDate = DA(created.date())
    time = TM(f"{created:%H%M%S}")
    dataset.ContentTime = dataset.InstanceCreationTime = dataset.SeriesTime = time
    for equipment in dataset.get("ContributingEquipmentSequence", ()):
        equipment.pop("ContributionDateTime", None)
    _add_identity(dataset, document.identity)
    file = BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


def put(dataset: Dataset, keyword: str, value: str | bytes) -> None:
    """Set a value even where it breaks the standard, as the image's may: a PACS matches on it."""
    dataset.add(DataElement(keyword, dictionary_VR(keyword), value, validation_mode=config.IGNORE))


def long_string(text: str) -> str:
    """As one value of VR LO."""
    return one_line(text).replace("\\", "/")[:64] or "unknown"


def _add_identity(dataset: Dataset, identity: Identity) -> None:
    """The image's own bytes under its own declaration, as long as all other text is ASCII.

    Other text needs UTF-8. A name is then converted if its character set is declared; if it is
    not, its spelling is a guess, and its bytes stay.
    """
    own = {k: identity.source_bytes.get(field) for k, field in ATTRIBUTES.items()}
    for keyword, field in ATTRIBUTES.items():
        put(dataset, keyword, "" if own[keyword] else getattr(identity, field))
    is_ascii = all(
        str(element.value).isascii()
        for element in dataset.iterall()
        if element.VR in CUSTOMIZABLE_CHARSET_VR
    )
    terms = identity.character_set.split("\\")
    declared = any(terms) and terms != ["ISO_IR 6"] and all(t in python_encoding for t in terms)
    if any(own.values()) and is_ascii:
        del dataset.SpecificCharacterSet
        if declared:
            dataset.SpecificCharacterSet = terms
    for keyword, source in own.items():
        if source:
            converted = declared and not is_ascii
            spelt = getattr(identity, ATTRIBUTES[keyword])
            put(dataset, keyword, spelt if converted else bytes.fromhex(source))
    if not identity.issuer:
        del dataset.IssuerOfPatientID
    if is_uid(identity.issuer_oid):
        qualifiers = Dataset()
        qualifiers.UniversalEntityID, qualifiers.UniversalEntityIDType = identity.issuer_oid, "ISO"
        dataset.IssuerOfPatientIDQualifiersSequence = [qualifiers]
