"""A model folder's safetensors files, to and from torch modules."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.folder import CONFIG, ModelFolder


def load_weights(module: nn.Module, model: ModelFolder, name: str, from_hub: bool = False) -> None:
    """Fill a module from one file. With `from_hub`, its backbone keeps what it has."""
    kept = {k: v for k, v in module.state_dict().items() if k.startswith("backbone.")}
    try:
        module.load_state_dict((kept if from_hub else {}) | read_weights(model, name))
    except RuntimeError as error:
        raise CxrdraftError(f"{model.path / name} is damaged or does not fit {CONFIG}.") from error


def read_weights(model: ModelFolder, name: str) -> dict[str, Tensor]:
    """One file's tensors."""
    try:
        return load_file(model.path / name)
    except SafetensorError as error:
        raise CxrdraftError(f"{model.path / name} is damaged. Restore the model.") from error


def save_weights(module: nn.Module, path: Path, leave_out: tuple[str, ...] = ()) -> None:
    """Matrices go in half precision, which halves the folder; statistics stay exact."""
    tensors = {
        name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
        for name, tensor in module.state_dict().items()
        if not name.startswith(leave_out)
    }
    path.write_bytes(save(tensors))
