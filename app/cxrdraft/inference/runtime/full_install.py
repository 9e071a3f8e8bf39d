"""Work that needs torch, which the light install leaves out."""

import pkgutil
import sys
from importlib.util import find_spec
from typing import Any

from cxrdraft.errors import CxrdraftError

FULL_INSTALL = "Install the whole stack with `make install` or `pip install .` in the checkout."


def has_torch() -> bool:
    """Without importing it."""
    return find_spec("torch") is not None


def require_torch(work: str) -> None:
    """Say what to install, if `work` cannot be done here."""
    if not has_torch():
        raise CxrdraftError(f"{work} needs torch. {FULL_INSTALL}")


def call_apart(function: str, *arguments: object) -> Any:
    """Call "module:name" in a process of its own, which takes torch's memory with it at its end.

    A process that has torch already calls it itself.
    """
    if "torch" in sys.modules:
        return _call(function, *arguments)
    import loky

    with loky.ProcessPoolExecutor(1) as apart:
        return apart.submit(_call, function, *arguments).result()


def _call(function: str, *arguments: object) -> Any:
    return pkgutil.resolve_name(function)(*arguments)
