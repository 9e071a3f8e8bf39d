"""One file → a frontal chest: found within its frame, set upright, and with its warnings."""

from dataclasses import dataclass, replace

from cxrdraft.imaging import Identity, Pose, read_radiograph
from cxrdraft.inference.exam.adequacy import out_of_view, poor_quality
from cxrdraft.inference.exam.anatomy import USUAL, Anatomy
from cxrdraft.inference.exam.chest import cropped, find_chest, part_of
from cxrdraft.inference.exam.view_check import ViewCheck
from cxrdraft.inference.folder import ModelConfig
from cxrdraft.inference.preprocess import Square, side_for
from cxrdraft.reports.report import Caution

_ENOUGH = 0.7  # of the side asked for: with less left within a frame, the file is decoded again
_SPARING = 0.8  # of it: enough for the encoder, if the film is then sharpened

_NEGATIVE = Caution(code="negative", message="The film was a negative and has been inverted.")
_TURNED = Caution(code="rotated", message="The film was not upright and has been turned.")
_MIRRORED = Caution(
    code="mirrored",
    message="The heart appears on the patient's right: the film is mirrored, or this is "
    "dextrocardia. No side is named. Check the side marker.",
)
_CHILD = Caution(
    code="child",
    message="The chest looks like a child's, and the model knows only adults. Nothing was judged: "
    "every line is a default.",
    unfamiliar=True,
)
_UNFAMILIAR = Caution(
    code="unfamiliar_film",
    message="This is unlike the films that the model was trained on, and may not be a frontal "
    "chest. Nothing was judged: every line is a default.",
    unfamiliar=True,
)


@dataclass(frozen=True)
class View:
    """One frontal chest. `square` shows it corrected; it was sent in `pose`."""

    image: int  # index into `Exam.images`
    square: Square
    pose: Pose
    warnings: tuple[Caution, ...] = ()
    tagged_mirrored: bool = False
    anatomy: Anatomy = USUAL

    @property
    def mirrored(self) -> bool:
        """Whether the heart lies where the file puts the right side, so that sides are in doubt."""
        return self.pose.mirrored != self.tagged_mirrored

    def to_sent(self, x: float, y: float) -> tuple[float, float]:
        """Fractions of the square → fractions of the image as it was sent."""
        left, top, right, bottom = self.square.crop
        return self.pose.to_sent(left + x * (right - left), top + y * (bottom - top))


def sides_wanted(config: ModelConfig) -> tuple[int, int]:
    """The resolution to decode a film at, and the least that will do.

    Only an encoder in eight bits spares any: other models get the pixels they were calibrated on.
    A detector may be shown only a part of the film, and can spare nothing.
    """
    side, parts = side_for(config.size), [round(each.size / _ENOUGH) for each in config.detectors]
    least = round(side * _SPARING) if config.eight_bits else side
    return max([side, *parts]), max([least, *parts])


def read_view(index: int, data: bytes, check: ViewCheck) -> tuple[View, Identity | None]:
    """The chest in a file as each network is shown it, and whose it is; or a `RefusalError`."""
    size, detectors = check.model.config.size, check.model.config.detectors
    side, least = sides_wanted(check.model.config)
    radiograph = read_radiograph(data, side, least)
    chest = find_chest(radiograph, check, size)
    kept = min(part_of(chest.pixels, chest.square.crop).shape)
    if radiograph.is_reduced and kept < _ENOUGH * side:
        chest = find_chest(read_radiograph(data, round(side * side / kept)), check, size)
    pose, identity = chest.judgement.pose, radiograph.identity
    tagged = radiograph.tagged if radiograph.tagged.turns == pose.turns else Pose()
    shown = tuple(
        cropped(chest.pixels, chest.square, chest.anatomy, each.crop, each.size)
        for each in detectors
    )
    square = replace(chest.square, for_detectors=shown)
    view = View(index, square, pose, (), tagged.mirrored, chest.anatomy or USUAL)
    found = {
        _NEGATIVE: pose.negative,
        _TURNED: pose.turns != tagged.turns,
        _MIRRORED: view.mirrored,
        _CHILD: chest.judgement.is_child and (identity is None or identity.age is None),
        _UNFAMILIAR: not (chest.judgement.is_familiar and chest.anatomy),
    }
    warnings = (
        *radiograph.warnings,
        *(caution for caution, is_so in found.items() if is_so),
        *out_of_view(view.anatomy),
        *poor_quality(chest.lungs),
    )
    return replace(view, warnings=warnings), identity
