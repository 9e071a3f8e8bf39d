"""Which DICOM objects of a study are worth keeping for the drafter."""

from dataclasses import dataclass, field

from pydicom import uid

from cxrdraft.exchange.dicom.rejection_notes import withdrawn_by
from cxrdraft.exchange.uids import is_ours, is_uid
from cxrdraft.imaging import limits, read_identity
from cxrdraft.imaging.radiograph import Identity, Instance

_RADIOGRAPHS = {
    uid.ComputedRadiographyImageStorage,
    uid.DigitalXRayImageStorageForPresentation,
    uid.DigitalXRayImageStorageForProcessing,
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
    uid.XRayRadiofluoroscopicImageStorage,
}


@dataclass(frozen=True, repr=False)
class Arrival:
    """One DICOM object, of which only the header has been read."""

    study_uid: str
    instance: Instance
    data: bytes = field(compare=False)
    identity: Identity = field(default_factory=Identity, compare=False)

    @property
    def addressable(self) -> bool:
        """Whether an SR could be filed beside it."""
        cited = self.instance
        return all(
            map(is_uid, (self.study_uid, cited.series_uid, cited.sop_class_uid, cited.sop_uid))
        )

    @property
    def may_be_radiograph(self) -> bool:
        """False for a CT, a dose report, an SR or a picture of ours. Only pixels can say more."""
        kind = self.instance.sop_class_uid
        private = not kind.startswith("1.2.840.10008.")
        is_image = self.instance.rows > 0 and not is_ours(self.instance)
        return is_image and (kind in _RADIOGRAPHS or private)

    @property
    def is_too_large(self) -> bool:
        """Whether its size alone rules out drafting it."""
        pixels = self.instance.rows * self.instance.columns
        return len(self.data) > limits.MAX_FILE_BYTES or pixels > limits.MAX_PIXELS

    @property
    def withdraws(self) -> set[str]:
        """The UIDs of the images that it withdraws, if it is a rejection note."""
        is_note = self.instance.sop_class_uid == uid.KeyObjectSelectionDocumentStorage
        return set(filter(is_uid, withdrawn_by(self.data))) if is_note else set()


def identify(data: bytes) -> Arrival | None:
    """None for anything but DICOM."""
    identity = read_identity(data)
    instance = identity.instances[0] if identity and identity.instances else None
    return Arrival(identity.study_uid, instance, data, identity) if identity and instance else None
