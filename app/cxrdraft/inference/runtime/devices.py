"""Choosing where a network runs."""

import ctypes
import logging
import os
import re
import sys

import loky

from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.runtime.full_install import FULL_INSTALL, has_torch, require_torch

log = logging.getLogger(__name__)

_MOST_THREADS = 8  # one film gains nothing from more


def choose_device(wanted: str) -> str:
    """With "auto", a GPU that works, or else the CPU. A GPU that is asked for must work."""
    if wanted == "auto":
        if not _gpus():
            return "cpu"
        if fault := _fault("cuda"):
            log.warning("Using the CPU. %s", fault)
        return "cpu" if fault else "cuda"
    if wanted == "cpu":
        return wanted
    if not (match := re.fullmatch(r"cuda(?::(\d+))?", wanted)):
        raise CxrdraftError(f"Unknown device {wanted!r}. Use auto, cpu, cuda or cuda:N.")
    require_torch(f"The device {wanted}")
    if int(match[1] or 0) >= _gpus():
        raise CxrdraftError(f"Device {wanted} was asked for, but torch finds no such GPU.")
    if fault := _fault(wanted):
        raise CxrdraftError(fault)
    return wanted


def cpu_threads() -> int:
    """OMP_NUM_THREADS, or else the cores that this process or its container may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdigit() else min(_MOST_THREADS, int(loky.cpu_count()))


def _gpus() -> int:
    # Importing torch costs seconds and half a gigabyte, so first see whether there is a driver.
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    if not has_torch():
        log.warning("This machine has a GPU driver, but using it needs torch. %s", FULL_INSTALL)
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def _fault(device: str) -> str | None:
    """Why torch cannot compute on a card that it lists, such as one older than its kernels."""
    import torch

    try:
        # cuDNN and cuBLAS each drop old cards in their own time.
        ones = torch.ones(8, 8, 8, 8, dtype=torch.float16, device=device)
        (torch.conv2d(ones, ones).sum() + (ones @ ones).sum()).item()
    except (RuntimeError, AssertionError) as error:
        reason = str(error).partition("\n")[0]
        return f"torch {torch.__version__} cannot use the GPU: {reason}. See docs/deployment.md."
    return None
