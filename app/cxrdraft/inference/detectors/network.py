"""A detector's network, in torch."""

from torch import Tensor, nn

from cxrdraft.inference.folder import DetectorConfig, ModelFolder
from cxrdraft.inference.networks.image import load_image_network


class DetectorNetwork(nn.Module):
    """Squares of bytes → a map and a logit for each label."""

    def __init__(self, model: ModelFolder, detector: DetectorConfig) -> None:
        super().__init__()
        self.image = load_image_network(model, detector)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features = self.image(pixels[:, None] / 255)
        return features.maps, features.logits
