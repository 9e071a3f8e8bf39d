"""What the image encoder says of one film."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save


@dataclass(frozen=True, eq=False)
class Encoding:
    """Held in half precision from the start, so that a cached copy is the very same."""

    patches: NDArray[np.float16]  # patches, dimensions; unit vectors, row by row
    maps: NDArray[np.float16]  # labels, patches
    logits: NDArray[np.float16]  # labels

    @property
    def grid(self) -> int:
        """Patches along one side."""
        return math.isqrt(len(self.patches))

    @property
    def embedding(self) -> NDArray[np.float32]:
        """A unit vector for the whole film."""
        mean = self.patches.mean(0, dtype=np.float32)
        return np.asarray(mean / np.linalg.norm(mean))

    def to_bytes(self) -> bytes:
        """As safetensors."""
        return save({"patches": self.patches, "maps": self.maps, "logits": self.logits})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The reverse of `to_bytes`; ValueError for anything else."""
        try:
            arrays = load(data)
            patches, maps, logits = arrays["patches"], arrays["maps"], arrays["logits"]
        except (SafetensorError, KeyError) as error:
            raise ValueError("not an encoding") from error
        if (patches.ndim, logits.ndim) != (2, 1) or maps.shape != (len(logits), len(patches)):
            raise ValueError("not an encoding")
        return cls(patches, maps, logits)
