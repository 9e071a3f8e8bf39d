"""Rejection notes (IHE IOCM): how an archive says that an image must no longer be used."""

from pydicom import Dataset

from cxrdraft.imaging.header import items, read_header, text
from cxrdraft.imaging.limits import MAX_ELEMENTS

# Rejected for quality, rejected for patient safety, a wrong worklist entry, retention expired.
_REJECTIONS = {"113001", "113037", "113038", "113039"}


def withdrawn_by(key_objects: bytes) -> set[str]:
    """The UIDs that a Key Object Selection withdraws; none if it is about anything else."""
    dataset = read_header(key_objects).dataset
    title = next(iter(items(dataset, "ConceptNameCodeSequence")), Dataset())
    if text(title, "CodeValue") not in _REJECTIONS:
        return set()
    studies = _all(dataset, "CurrentRequestedProcedureEvidenceSequence")
    lists = [series for study in studies for series in _all(study, "ReferencedSeriesSequence")]
    return {
        text(cited, "ReferencedSOPInstanceUID")
        for parent in (*lists, *_all(dataset, "ContentSequence"))
        for cited in _all(parent, "ReferencedSOPSequence")
    }


def _all(dataset: Dataset, keyword: str) -> list[Dataset]:
    return items(dataset, keyword, most=MAX_ELEMENTS)
