"""A patient's earlier chest studies in the PACS, and their reports."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pydicom import Dataset

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.dicom.envelope import MAKER
from cxrdraft.exchange.dicom.incoming import NARRATIVE, read_sr
from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.patients import names_issuer, same_patient
from cxrdraft.exchange.registration import Registration
from cxrdraft.exchange.transport.dicomweb import DicomWeb
from cxrdraft.exchange.uids import is_uid
from cxrdraft.imaging.header import items, read_header, text
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.imaging.tags import issuer_oid_of

_RADIOGRAPHY = {"CR", "DX", "RG"}
_CHEST = re.compile(r"chest|thorax|t[oó]rax|torace|lung|\bcxr|胸部", re.IGNORECASE)
_DEVICE_OBSERVER = "121007"
_MAX_SR_BYTES = 8 * 1024 * 1024
_ISSUER = ("issuer", "issuer_oid")
_UNCHANGED = Registration()
_FIELDS = {
    "patient_id": "PatientID",
    "issuer": "IssuerOfPatientID",
    "patient_name": "PatientName",
    "sex": "PatientSex",
    "birth_date": "PatientBirthDate",
    "study_uid": "StudyInstanceUID",
    "accession": "AccessionNumber",
    "study_date": "StudyDate",
    "study_time": "StudyTime",
}


@dataclass(frozen=True)
class FiledReport:
    """A person's report, from an SR."""

    text: str = field(repr=False)
    sop_uid: str | None
    patient: Identity  # its ID and issuer alone


def taken(study: Identity) -> tuple[str, str]:
    """Sorts conformed studies by date and time."""
    return study.study_date, study.study_time[:6].ljust(6, "0")


def precedes(other: Identity, study: Identity) -> bool:
    """Whether `other` is known to be an earlier study of this patient."""
    timed = other.study_date < study.study_date or bool(other.study_time)
    earlier = bool(other.study_date) and timed and taken(other) < taken(study)
    return earlier and other.study_uid != study.study_uid and same_patient(other, study)


async def earlier_radiographs(
    pacs: DicomWeb, study: Identity, known: Registration = _UNCHANGED
) -> list[tuple[Identity, str]]:
    """This patient's earlier studies that may hold a film, each described; the latest first."""
    matches = [
        match
        for number in known.numbers(study)
        for match in await pacs.search_studies(PatientID=number)
    ]
    listed = [(known.of(_identity(match)), match) for match in matches]
    study = _as_listed(study, [other for other, _ in listed])
    found = [
        (other, text(match, "StudyDescription"))
        for other, match in listed
        if is_uid(other.study_uid) and precedes(other, study) and _may_hold_film(match)
    ]
    return sorted(found, key=lambda entry: taken(entry[0]), reverse=True)


def shows_chest(series: Sequence[Dataset], description: str) -> bool | None:
    """Whether a study's labels say that it has a chest film; None if they are all blank."""
    films = [one for one in series if text(one, "Modality") in _RADIOGRAPHY]
    labels = [
        text(one, "BodyPartExamined") or f"{description} {text(one, 'SeriesDescription')}".strip()
        for one in films
    ]
    return None if films and not any(labels) else any(map(speaks_of_chest, labels))


def speaks_of_chest(words: str) -> bool:
    """Whether a label or a report names the chest."""
    return _CHEST.search(words) is not None


async def filed_report(
    pacs: DicomWeb, study_uid: str, series: Sequence[Dataset], ours: bool = True
) -> FiledReport | None:
    """The study's last verified report or, failing that, the last that no machine wrote.

    Without `ours`, none that was signed here.
    """
    found = []
    for one in series:
        if text(one, "Modality") == "SR":
            with suppress(RefusalError):  # too large for a report
                files = (await pacs.retrieve(study_uid, _MAX_SR_BYTES, one.SeriesInstanceUID)).files
                found += [ranked for file in files if (ranked := _ranked(file, study_uid, ours))]
    return max(found, key=lambda ranked: ranked[0])[1] if found else None


def _ranked(
    file: bytes, study_uid: str, ours: bool
) -> tuple[tuple[bool, float], FiledReport] | None:
    try:
        dataset, report = read_header(file).dataset, read_sr(file)
    except RefusalError:
        return None
    context = [code for item in items(dataset, "ContentSequence") for code in _codes(item)]
    if (is_ours := text(dataset, "Manufacturer") == MAKER) and not ours:
        return None
    by_machine = is_ours or _DEVICE_OBSERVER in context
    narrative = text(dataset, "SOPClassUID") in NARRATIVE and report.text
    if not narrative or report.study_uid != study_uid or (by_machine and not report.signed):
        return None
    rank = report.signed, report.issued or 0
    patient = Identity(**_identity(dataset).model_dump(include={"patient_id", *_ISSUER}))
    return rank, FiledReport(report.text, text(dataset, "SOPInstanceUID")[:64], patient)


def _codes(item: Dataset) -> list[str]:
    return [text(code, "CodeValue") for code in items(item, "ConceptCodeSequence")]


def _as_listed(study: Identity, listed: Sequence[Identity]) -> Identity:
    """The study with its issuer as this archive gives it.

    An archive may leave out either form of the issuer from all its answers. And where a film names
    none, the archive may have filed it under one of its own.
    """
    own = next((other for other in listed if other.study_uid == study.study_uid), Identity())
    issuer = {
        form: (getattr(study, form) or getattr(own, form))
        * any(getattr(other, form) for other in listed)
        for form in _ISSUER
    }
    as_listed = study.model_copy(update=issuer)
    return as_listed if names_issuer(as_listed) or not any(map(names_issuer, listed)) else study


def _identity(match: Dataset) -> Identity:
    values = {name: text(match, keyword) for name, keyword in _FIELDS.items()}
    return conform(Identity.model_validate(values | {"issuer_oid": issuer_oid_of(match)}))


def _may_hold_film(match: Dataset) -> bool:
    modalities = set(re.findall("[A-Z]+", text(match, "ModalitiesInStudy")))
    return not modalities or bool(modalities & _RADIOGRAPHY)
