"""Pretrained image networks, each reduced to one job: a grey square in, feature maps out."""

from fnmatch import fnmatchcase
from pathlib import Path

import torch
from torch import Tensor, nn

from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.folder import BackboneSpec


class TimmBackbone(nn.Module):
    """The last two stages of a timm network; for a ResNet, strides 16 and 32."""

    revision = None

    def __init__(self, name: str, pretrained: bool) -> None:
        import timm

        super().__init__()
        self.net = timm.create_model(
            name,
            pretrained=pretrained,
            in_chans=1,
            features_only=True,
            out_indices=(-2, -1),
            drop_path_rate=0.1,
        )
        self.channels: list[int] = self.net.feature_info.channels()

    def forward(self, images: Tensor) -> list[Tensor]:
        return list(self.net((images - 0.5) / 0.25))


class TransformersBackbone(nn.Module):
    """The patch tokens of a transformers ViT, such as DINOv2 or RAD-DINO."""

    mean: Tensor
    std: Tensor

    def __init__(self, name: str, revision: str | None) -> None:
        from transformers import AutoImageProcessor, AutoModel
        from transformers.utils import cached_file

        super().__init__()
        # The hub's cache names a snapshot by its commit. A local folder has no revision.
        snapshot = Path(cached_file(name, "config.json", revision=revision) or "").parent
        self.revision = None if Path(name).is_dir() else snapshot.name
        self.net = AutoModel.from_pretrained(name, revision=self.revision or "main")
        self.channels: list[int] = [self.net.config.hidden_size]
        processor = AutoImageProcessor.from_pretrained(name, revision=self.revision or "main")
        self.register_buffer("mean", torch.tensor(processor.image_mean).view(3, 1, 1), False)
        self.register_buffer("std", torch.tensor(processor.image_std).view(3, 1, 1), False)

    def forward(self, images: Tensor) -> list[Tensor]:
        grid = images.shape[-1] // self.net.config.patch_size
        tokens = self.net(pixel_values=(images - self.mean) / self.std).last_hidden_state
        return [tokens[:, -grid * grid :].transpose(1, 2).unflatten(2, (grid, grid))]


def build_backbone(spec: BackboneSpec, pretrained: bool) -> TimmBackbone | TransformersBackbone:
    """The backbone, with its frozen parameters marked."""
    backbone: TimmBackbone | TransformersBackbone
    try:
        if spec.library == "timm":
            backbone = TimmBackbone(spec.name, pretrained)
        else:
            backbone = TransformersBackbone(spec.name, spec.revision)
    except (OSError, RuntimeError) as error:
        raise CxrdraftError(
            f"The {spec.library} backbone {spec.name} could not be loaded. Check its name and "
            "revision, your access to it, and the connection to huggingface.co."
        ) from error
    freeze(backbone, spec.frozen)
    return backbone


def freeze(backbone: TimmBackbone | TransformersBackbone, prefixes: tuple[str, ...]) -> None:
    """Let every parameter learn but those whose names begin so. A * stands for any letters."""
    for name, parameter in backbone.net.named_parameters():
        parameter.requires_grad = not any(fnmatchcase(name, f"{start}*") for start in prefixes)
