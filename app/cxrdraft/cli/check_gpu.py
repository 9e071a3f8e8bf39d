"""`cxrdraft check-gpu`."""

from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from cxrdraft.cli import bench
from cxrdraft.cli.options import Index, Model
from cxrdraft.errors import CxrdraftError


def command(
    device: Annotated[str, Option(help="cuda or cuda:N; cpu tries the check itself.")] = "cuda",
    rounds: Annotated[int, Option(min=0, help="Rounds of the benchmark; 0 skips it.")] = 5,
    model: Model = None,
    index: Index = None,
) -> None:
    """Check that a GPU gives the same results as the CPU, and then time it."""
    from pydicom.data import get_testdata_file

    from cxrdraft.inference.runtime.devices import choose_device
    from cxrdraft.lab.gpu_check.check import attempted
    from cxrdraft.lab.gpu_check.serving import check_encoder, check_index
    from cxrdraft.lab.gpu_check.training import check_training
    from cxrdraft.pipeline import Drafter

    device, cpu = choose_device(device), Drafter.load(model, index, "cpu")
    exam = cpu.read([Path(str(get_testdata_file("RG1_UNCR.dcm"))).read_bytes()])
    parts = {
        "encoder": partial(check_encoder, cpu, exam, device),
        "index in FAISS": partial(check_index, cpu, exam, device, True),
        "index in torch": partial(check_index, cpu, exam, device, False),
        "training": partial(check_training, cpu.model, exam.views[0].square, device),
    }
    failed = 0
    for check in chain.from_iterable(map(attempted, parts, parts.values())):
        echo(check)
        failed += not check.passed
    if failed:
        raise CxrdraftError(f"Checks that failed on {device}: {failed}. Serve with --device cpu.")
    if rounds:
        bench.command(rounds=rounds, model=model, index=index, device=device)
