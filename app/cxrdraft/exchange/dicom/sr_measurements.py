"""A report as a viewer draws it: DICOM SR, TID 1500, with boxes and probabilities."""

from typing import Any

import highdicom as hd
import numpy as np
from pydicom.sr.coding import Code

from cxrdraft.errors import RefusalError
from cxrdraft.exchange import codes
from cxrdraft.exchange.assessments import Assessment
from cxrdraft.exchange.dicom.envelope import MAKER
from cxrdraft.exchange.dicom.sr_envelope import encode, observer
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.uids import analysed, derive_uid
from cxrdraft.imaging.radiograph import Instance
from cxrdraft.reports.finding import Region

_UNIT = Code("1", "UCUM", "no units")
_EVALUATIONS = Code("C0034375", "UMLS", "Qualitative Evaluations")


def measurement_sr(document: Document) -> bytes:
    """One measurement group for each instance of a finding, boxed unless it is absent."""
    instances = analysed(document.report, document.identity)
    if not instances:
        raise RefusalError(
            "no_dicom_image",
            "A TID 1500 object draws on a DICOM image, and none was sent. Use format=sr.",
        )
    uid = _uid(document.uid)
    groups = [
        _group(document, found, instances, derive_uid("finding", uid, str(number)))
        for number, found in enumerate(document.assessments)
    ]
    root = hd.sr.MeasurementReport(
        observation_context=observer(document),
        procedure_reported=codes.PROCEDURE,
        imaging_measurements=groups or [_placeholder(uid)],
    )[0]
    if not groups:
        root.ContentSequence.pop()
    text = hd.sr.ContainerContentItem(
        _EVALUATIONS, is_content_continuous=False, relationship_type="CONTAINS"
    )
    text.ContentSequence = hd.sr.ContentSequence(
        [
            hd.sr.TextContentItem(heading, "\r\n".join(passage.lines), "CONTAINS")
            for heading, passages in document.sections.items()
            for passage in passages
        ]
    )
    root.ContentSequence.append(text)
    return encode(
        document,
        root,
        uid=uid,
        predecessor=_uid(document.predecessor) if document.predecessor else None,
        series_number=9002,
        title="chest X-ray findings",
    )


def _uid(narrative_uid: str) -> str:
    return derive_uid("measurements", narrative_uid)


def _placeholder(uid: str) -> Any:
    """highdicom insists on a group, and the template does not."""
    return hd.sr.MeasurementsAndQualitativeEvaluations(hd.sr.TrackingIdentifier(uid, "none"))


def _group(document: Document, found: Assessment, instances: dict[int, Instance], uid: str) -> Any:
    concept, state, details = found.concept, found.state_code, found.details
    side = details.pop(codes.LATERALITY, None)
    numbers = {
        (codes.PROBABILITY, _UNIT): found.probability,
        (codes.LENGTH, codes.MILLIMETRES): found.instance.millimetres,
    }
    measurements = [
        hd.sr.Measurement(name, value, unit)
        for (name, unit), value in numbers.items()
        if value is not None
    ]
    shared: dict[str, Any] = {
        "tracking_identifier": hd.sr.TrackingIdentifier(
            uid, f"{concept.meaning} ({state.meaning})"
        ),
        # A viewer that knows no negation would show any finding named here as found.
        "finding_type": concept if found.is_seen else None,
        "algorithm_id": _algorithm(document, found),
        "finding_sites": [hd.sr.FindingSite(codes.site(found.name), side)],
        "measurements": measurements or None,
        "qualitative_evaluations": [
            hd.sr.QualitativeEvaluation(name, value)
            for name, value in {concept: state, **details}.items()
        ],
    }
    region = found.region
    if found.is_seen and region and region.image in instances:
        return hd.sr.PlanarROIMeasurementsAndQualitativeEvaluations(
            referenced_region=_box(region, instances[region.image]), **shared
        )
    sources = [
        hd.sr.SourceImageForMeasurementGroup(instance.sop_class_uid, instance.sop_uid)
        for instance in instances.values()
    ]
    return hd.sr.MeasurementsAndQualitativeEvaluations(source_images=sources, **shared)


def _algorithm(document: Document, found: Assessment) -> hd.sr.AlgorithmIdentification | None:
    if detector := found.detector:
        return hd.sr.AlgorithmIdentification(detector, detector)
    by_model = found.decided_by == "model"
    return hd.sr.AlgorithmIdentification(MAKER, document.model) if by_model else None


def _box(region: Region, instance: Instance) -> hd.sr.ImageRegion:
    """A closed polyline in (column, row) of the stored image, whose far corner is its size."""
    x0, y0, x1, y1 = region.box
    corners = np.clip([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], 0, 1)
    source = hd.sr.SourceImageForRegion(instance.sop_class_uid, instance.sop_uid)
    return hd.sr.ImageRegion("POLYLINE", corners * (instance.columns, instance.rows), source)
