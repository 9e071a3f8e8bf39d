"""A small network that tells, before the encoder runs, what a picture is and how it lies."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from scipy.special import softmax

from cxrdraft.imaging import Pose
from cxrdraft.inference.exam.anatomy import Segmenter
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.preprocess import Square
from cxrdraft.inference.runtime import graphs

Kind = Literal["frontal", "lateral", "other"]

KINDS: tuple[Kind, ...] = ("frontal", "lateral", "other")
SIZE = 64

# The chance of a frontal chest, and the distance from known ones, where 1 is twice their median.
_POSSIBLE, _LIKELY, _SURE = 0.5, 0.8, 0.9
_FAMILIAR, _FARTHEST = 0.95, 1.3
_CHILD = 2.5  # log odds; about halfway between the likeliest adults and the least likely children
_MIRRORED = 2.5  # log odds; a false call costs the draft its sides, so it takes clear evidence


@dataclass(frozen=True)
class Judgement:
    """What a picture is and, for a frontal chest, the rest."""

    kind: Kind
    pose: Pose = field(default_factory=Pose)
    is_familiar: bool = False
    is_child: bool = False
    is_side_clear: bool = False


class ViewCheck:
    """Accepts what may be a frontal chest, and says whether it lies near known ones."""

    def __init__(self, model: ModelFolder) -> None:
        self.model = model
        self.segmenter = Segmenter(model)
        self._shared = graphs.open_session(model, graphs.VIEW_CHECK)
        has_own = graphs.OWN_VIEW_CHECK in graphs.networks(model)
        self._own = graphs.open_session(model, graphs.OWN_VIEW_CHECK) if has_own else None

    def judge(self, square: Square) -> Judgement:
        """A view check that a site trained on its own films can overrule a refusal or a doubt."""
        small = square.reduced(SIZE)
        pose, (kind, turns, negative, mirrored, _, distance, child) = _look(self._shared, small)
        frontal, lateral, _ = softmax(kind.mean(0))
        is_child, odds = bool(child.mean() > _CHILD), float(mirrored[0] - mirrored[1]) / 2
        # A true chest looks upright once it has been set upright; other pictures often do not.
        may_be = frontal > _POSSIBLE and distance.min() < _FARTHEST
        may_be = may_be and _pose(turns, negative) == Pose()
        is_familiar = bool(may_be and frontal > _SURE and (distance.min() < _FAMILIAR or is_child))
        if self._own and not is_familiar:
            own_pose, (own_kind, _, _, own_mirrored, near, *_) = _look(self._own, small)
            if softmax(own_kind.mean(0))[0] > _LIKELY and near.any():
                pose, odds = own_pose, float(own_mirrored[0] - own_mirrored[1]) / 2
                may_be = is_familiar = True
        if not may_be:
            return Judgement("lateral" if lateral > 0.5 else "other")
        pose = replace(pose, mirrored=odds > _MIRRORED)
        return Judgement("frontal", pose, is_familiar, is_child, abs(odds) > _MIRRORED)


def _look(
    session: InferenceSession, small: NDArray[np.uint8]
) -> tuple[Pose, list[NDArray[np.float32]]]:
    """How a picture lies, and a pass over it and its mirror image once it is set upright."""

    def run(pixels: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        return list(session.run(None, {"pixels": np.stack([pixels, pixels[:, ::-1]])}))

    outputs = run(small)
    pose = _pose(*outputs[1:3])
    return pose, outputs if pose == Pose() else run(pose.undo(small, 255))


def _pose(turns: NDArray[np.float32], negative: NDArray[np.float32]) -> Pose:
    return Pose(int((turns[0] + turns[1, [0, 3, 2, 1]]).argmax()), bool(negative.mean() > 0))
