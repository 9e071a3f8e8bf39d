"""The encoder's network, in torch."""

from torch import Tensor, nn

from cxrdraft.inference import folder
from cxrdraft.inference.encoder.projections import in_context, patch_projection
from cxrdraft.inference.networks.image import load_image_network
from cxrdraft.inference.networks.weights import load_weights


class EncoderNetwork(nn.Module):
    """Squares of bytes → the three arrays of an `Encoding`."""

    def __init__(self, model: folder.ModelFolder) -> None:
        super().__init__()
        self.image = load_image_network(model, model.config)
        self.projection = patch_projection(len(model.config.labels), model.config.dimensions)
        load_weights(self.projection, model, folder.PATCH)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.image(pixels[:, None] / 255)
        patches = self.projection(in_context(features.patches, features.logits))
        return patches, features.maps.flatten(2), features.logits
