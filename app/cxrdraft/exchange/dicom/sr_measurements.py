"""A report as a viewer draws it: DICOM SR, TID 1500, with boxes and probabilities."""

from typing import Any

import highdicom as hd
import numpy as np
from pydicom.sr.coding import Code

from cxrdraft.errors import RefusalError
from cxrdraft.exchange import codes
from cxrdraft.exchange.dicom.envelope import MAKER
from cxrdraft.exchange.dicom.sr_envelope import encode, observer
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.uids import analysed, derive_uid
from cxrdraft.imaging.radiograph import Instance
from cxrdraft.reports.finding import Finding, Region

_UNIT = Code("1", "UCUM", "no units")
_EVALUATIONS = Code("C0034375", "UMLS", "Qualitative Evaluations")


def measurement_sr(document: Document) -> bytes:
    """One measurement group for each finding, boxed if it is present or to be reviewed."""
    instances = analysed(document.report, document.identity)
    if not instances:
        raise RefusalError(
            "no_dicom_image",
            "A TID 1500 object draws on a DICOM image, and none was sent. Use format=sr.",
        )
    uid = _uid(document.uid)
    root = hd.sr.MeasurementReport(
        observation_context=observer(document),
        procedure_reported=codes.PROCEDURE,
        imaging_measurements=[_group(document, f, instances, uid) for f in document.findings],
    )[0]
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


def _group(document: Document, finding: Finding, instances: dict[int, Instance], uid: str) -> Any:
    concept, state = codes.finding(finding.name), codes.state(finding)
    chance, details = document.probability(finding), codes.details(finding)
    side = details.pop(codes.LATERALITY, None)
    seen = finding.state in ("present", "indeterminate")
    shared: dict[str, Any] = {
        "tracking_identifier": hd.sr.TrackingIdentifier(
            derive_uid("finding", uid, finding.name), f"{concept.meaning} ({state.meaning})"
        ),
        # A viewer that knows no negation would show any finding named here as found.
        "finding_type": concept if seen else None,
        "algorithm_id": _algorithm(document, finding),
        "finding_sites": [hd.sr.FindingSite(codes.site(finding.name), side)],
        "measurements": (
            None if chance is None else [hd.sr.Measurement(codes.PROBABILITY, chance, _UNIT)]
        ),
        "qualitative_evaluations": [
            hd.sr.QualitativeEvaluation(name, value)
            for name, value in {concept: state, **details}.items()
        ],
    }
    region = finding.region
    if seen and region and region.image in instances:
        return hd.sr.PlanarROIMeasurementsAndQualitativeEvaluations(
            referenced_region=_box(region, instances[region.image]), **shared
        )
    sources = [
        hd.sr.SourceImageForMeasurementGroup(instance.sop_class_uid, instance.sop_uid)
        for instance in instances.values()
    ]
    return hd.sr.MeasurementsAndQualitativeEvaluations(source_images=sources, **shared)


def _algorithm(document: Document, finding: Finding) -> hd.sr.AlgorithmIdentification | None:
    if detector := document.detector(finding):
        return hd.sr.AlgorithmIdentification(detector, detector)
    by_model = finding.decided_by == "model"
    return hd.sr.AlgorithmIdentification(MAKER, document.model) if by_model else None


def _box(region: Region, instance: Instance) -> hd.sr.ImageRegion:
    """A closed polyline in (column, row) of the stored image, whose far corner is its size."""
    x0, y0, x1, y1 = region.box
    corners = np.clip([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], 0, 1)
    source = hd.sr.SourceImageForRegion(instance.sop_class_uid, instance.sop_uid)
    return hd.sr.ImageRegion("POLYLINE", corners * (instance.columns, instance.rows), source)
