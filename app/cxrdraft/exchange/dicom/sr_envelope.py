"""What both SRs share: observers, equipment, flags and evidence."""

import highdicom as hd
from pydicom import Dataset
from pydicom.sr.coding import Code
from pydicom.uid import EnhancedSRStorage

from cxrdraft.errors import RefusalError
from cxrdraft.exchange import codes
from cxrdraft.exchange.dicom.envelope import ATTRIBUTES, MAKER, UTF_8, long_string, put, write
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.uids import analysed, derive_uid, series_uid


def observer(document: Document) -> hd.sr.ObservationContext:
    """The model, as the device that made the observations, and the reader who signed them."""
    versions = document.report.versions
    device = hd.sr.DeviceObserverIdentifyingAttributes(
        uid=derive_uid("device", versions.model, versions.index),
        name=MAKER,
        manufacturer_name=MAKER,
        model_name=document.model,
    )
    context = hd.sr.ObserverContext(hd.sr.CodedConcept("121007", "DCM", "Device"), device)
    reader = None
    if document.signed:
        person = hd.sr.PersonObserverIdentifyingAttributes(_person_name(document.signed.author))
        reader = hd.sr.ObserverContext(hd.sr.CodedConcept("121006", "DCM", "Person"), person)
    return hd.sr.ObservationContext(observer_person_context=reader, observer_device_context=context)


def encode(
    document: Document,
    content: Dataset,
    *,
    uid: str,
    predecessor: str | None,
    series_number: int,
    title: str,
) -> bytes:
    """A Part 10 file of an Enhanced SR, in a series of its own."""
    identity, versions, signed = document.identity, document.report.versions, document.signed
    if not identity.study_uid:
        raise RefusalError(
            "no_identity",
            "An SR belongs to a study, and the image names none. Send the form field study_uid.",
        )
    instances = analysed(document.report, identity).values()
    cited = [_cite(i.series_uid, i.sop_class_uid, i.sop_uid, identity.study_uid) for i in instances]
    previous = None
    if predecessor:
        previous = [
            _cite(series_uid(predecessor), EnhancedSRStorage, predecessor, identity.study_uid)
        ]
    software = [long_string(text) for text in (versions.service, versions.model, versions.index)]
    algorithm = hd.ContributingEquipment(
        purpose_of_reference=Code("109102", "DCM", "Processing Equipment"),
        manufacturer=MAKER,
        manufacturer_model_name=software[1],
        software_versions=software,
    )
    sr = hd.sr.EnhancedSR(
        # highdicom insists on evidence, which a PNG cannot give: it gets a stand-in, removed below.
        evidence=cited or [_cite(uid, EnhancedSRStorage, uid, identity.study_uid)],
        content=content,
        series_instance_uid=series_uid(uid),
        series_number=series_number,
        sop_instance_uid=uid,
        instance_number=1,
        manufacturer=MAKER,
        manufacturer_model_name=MAKER,
        software_versions=software[0],
        series_description=f"{document.mark}: {title}",
        previous_versions=previous,
        contributing_equipment=[algorithm],
        coding_schemes=[hd.coding_schemes.CodingSchemeIdentificationItem(codes.PRIVATE, MAKER)],
        specific_character_set=UTF_8,
        is_complete=signed is not None,
        is_final=signed is not None,
        is_verified=signed is not None,
        verifying_observer_name=_person_name(signed.author) if signed else None,
        verifying_organization=long_string(signed.organization or "") if signed else None,
    )
    if not cited:
        del sr.CurrentRequestedProcedureEvidenceSequence
    for verifier in sr.get("VerifyingObserverSequence", ()):
        verifier.VerificationDateTime = f"{document.created.astimezone():%Y%m%d%H%M%S%z}"
    return write(document, sr)


def _person_name(author: str) -> str:
    """highdicom takes a name without a caret for a mistake."""
    name = long_string(author)
    return name if "^" in name else f"{name[:63]}^"


def _cite(series: str, sop_class_uid: str, sop_uid: str, study_uid: str) -> Dataset:
    """An object as highdicom wants it. The patient is blank, since its warnings quote values."""
    dataset = Dataset()
    for keyword in ATTRIBUTES:
        put(dataset, keyword, "")
    put(dataset, "StudyInstanceUID", study_uid)
    put(dataset, "SeriesInstanceUID", series)
    put(dataset, "SOPClassUID", sop_class_uid)
    put(dataset, "SOPInstanceUID", sop_uid)
    return dataset
