"""The weighted mean of what a model's networks say."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cxrdraft.inference.folder import ModelConfig


class Combination:
    """For each label the encoder weighs 1, and a detector what its `weights` say."""

    def __init__(self, config: ModelConfig) -> None:
        blocks = [np.eye(len(config.labels))]
        for detector in config.detectors:
            same = np.equal.outer(config.labels, detector.labels)
            blocks.append(same * [detector.weights.get(label, 0) for label in detector.labels])
        weights = np.hstack(blocks)
        self._shares = (weights / weights.sum(1, keepdims=True)).astype(np.float32)

    def mean(self, outputs: Sequence[NDArray[np.floating]]) -> NDArray[np.float32]:
        """Of the encoder's logits or maps, and then each detector's. Labels are the first axis."""
        return np.asarray(self._shares @ np.concatenate(outputs, dtype=np.float32))
