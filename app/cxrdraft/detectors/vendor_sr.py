"""Results that a vendor files in the study by itself, as TID 1500 SRs."""

from collections.abc import Iterator

from pydicom import Dataset

from cxrdraft.detectors.file import Vendor
from cxrdraft.detectors.interface import Output, Study, UnavailableError
from cxrdraft.detectors.measurement_groups import cited_in, groups_in, read_group
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.uids import series_uid
from cxrdraft.imaging.header import is_dicom, items, read_header, text

_SR_CLASSES = "1.2.840.10008.5.1.4.1.1.88."
_MEASUREMENT_REPORTS = {"126000", "126001", "126002", "126003"}  # CID 7021


class VendorSr:
    """All of a study's count, but for those that a later one replaces."""

    def __init__(self, name: str, vendor: Vendor) -> None:
        self._name, self._vendor = name, vendor

    def wrote(self, file: bytes) -> bool:
        """Whether a DICOM object is this vendor's measurement report."""
        return self._own(file) is not None

    def detect(self, study: Study) -> Output:
        """An SR of another patient, or of films that are not these, is passed over."""
        instances = study.exam.identity.instances if study.exam.identity else ()
        films = {each.sop_uid: (index, each) for index, each in enumerate(instances) if each}
        used = {study.exam.images[view.image].sop_uid or "" for view in study.exam.views} - {""}
        try:
            cited = [(report, cited_in(report) or used) for report in self._current(study)]
            own = [(report, uids) for report, uids in cited if uids & used or not used]
            groups = [group for report, _ in own for group in groups_in(report)]
            read = [each for group in groups for each in read_group(group, self._vendor, films)]
        except ValueError as error:
            raise UnavailableError(f"{self._name} sent {error}.") from None
        if not own:
            raise UnavailableError(f"{self._name} has sent no result for these films.")
        called = {index: state for index, (_, state) in enumerate(read) if state}
        seen = {uid for _, uids in own for uid in uids}
        return Output([score for score, _ in read], called, saw_every_film=seen >= used)

    def _current(self, study: Study) -> Iterator[Dataset]:
        identity = study.exam.identity
        known = (
            {"StudyInstanceUID": identity.study_uid, "PatientID": identity.patient_id}
            if identity
            else {}
        )
        reports = {
            text(report, "SOPInstanceUID"): report
            for report in filter(None, map(self._own, (*study.files, *study.documents)))
            if all(text(report, tag) in ("", ours) or not ours for tag, ours in known.items())
        }
        replaced = {
            text(instance, "ReferencedSOPInstanceUID")
            for report in reports.values()
            for earlier in items(report, "PredecessorDocumentsSequence")
            for series in items(earlier, "ReferencedSeriesSequence", 100)
            for instance in items(series, "ReferencedSOPSequence", 100)
        }
        return (reports[uid] for uid in sorted(reports.keys() - replaced))

    def _own(self, file: bytes) -> Dataset | None:
        try:
            report = read_header(file).dataset if is_dicom(file) else Dataset()
        except RefusalError:
            return None
        titles = {text(code, "CodeValue") for code in items(report, "ConceptNameCodeSequence")}
        templates = {
            text(t, "TemplateIdentifier") for t in items(report, "ContentTemplateSequence")
        }
        fits = (
            text(report, "SOPClassUID").startswith(_SR_CLASSES)
            and ("1500" in templates or titles & _MEASUREMENT_REPORTS)
            and self._vendor.manufacturer.casefold() in text(report, "Manufacturer").casefold()
            and self._vendor.model.casefold() in text(report, "ManufacturerModelName").casefold()
            and text(report, "SeriesInstanceUID") != series_uid(text(report, "SOPInstanceUID"))
        )
        return report if fits else None
