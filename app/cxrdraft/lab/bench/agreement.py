"""Whether the fast paths say what the reference path says."""

import io
from collections.abc import Callable, Sequence
from functools import partial

import imagecodecs
import numpy as np
from PIL import Image
from tqdm import tqdm

from cxrdraft.errors import RefusalError
from cxrdraft.evaluation.films import read_films
from cxrdraft.evaluation.probabilities import score_probabilities
from cxrdraft.evaluation.selection import Cohort
from cxrdraft.evaluation.truth import Truth
from cxrdraft.imaging import read_radiograph
from cxrdraft.inference.ensemble import Ensemble
from cxrdraft.inference.exam.view import sides_wanted
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.report import Report
from cxrdraft.reports.value import Value


class Agreement(Value):
    """Macro AUROC on both paths, the largest change of a probability, and identical texts."""

    reference_auroc: float | None
    fast_auroc: float | None
    largest_change: float
    same_text: float


def agreement(selection: Cohort, drafter: Drafter) -> dict[str, Agreement]:
    """The served networks against eager torch, and reduced JPEG 2000 against the same as PNG."""
    eager = Drafter(drafter.model, drafter.bank, Ensemble(drafter.model, "cpu", in_torch=True))

    def drafts(by: Drafter, save: Callable[[bytes], bytes]) -> list[Report | None]:
        reports: list[Report | None] = []
        for study in tqdm(selection.studies, "comparing", unit="study", disable=None):
            try:
                reports.append(by.draft([save(file) for file in read_films(study)]))
            except RefusalError:
                reports.append(None)
        return reports

    truth = Truth.of(selection.studies)
    side = 2 * sides_wanted(drafter.model.config)[1]  # from here on, a wavelet level is skipped
    return {
        "eight bits": _compare(truth, drafts(eager, bytes), drafts(drafter, bytes)),
        "reduced JPEG 2000": _compare(
            truth,
            drafts(drafter, partial(_as_png, side)),
            drafts(drafter, partial(_as_jpeg_2000, side)),
        ),
    }


def _compare(
    truth: Truth, slow: Sequence[Report | None], fast: Sequence[Report | None]
) -> Agreement:
    given = [
        [{f.name: f.probability for f in r.findings} if r else {} for r in reports]
        for reports in (slow, fast)
    ]
    aurocs = [score_probabilities(truth, rows).overall.macro_auroc.value for rows in given]
    changes = [abs(a[n] - b[n]) for a, b in zip(*given, strict=True) for n in a.keys() & b.keys()]
    same = [(a and a.text) == (b and b.text) for a, b in zip(slow, fast, strict=True)]
    return Agreement(
        reference_auroc=aurocs[0],
        fast_auroc=aurocs[1],
        largest_change=max(changes, default=0),
        same_text=sum(same) / len(same),
    )


def _enlarged(side: int, file: bytes) -> Image.Image:
    """In 12 bits, as an X-ray unit would store it."""
    picture = Image.fromarray(read_radiograph(file).pixels)
    enlarged = np.asarray(picture.resize((side, side), Image.Resampling.BICUBIC))
    return Image.fromarray(np.rint(enlarged.clip(0, 1) * 4095).astype(np.uint16))


def _as_png(side: int, file: bytes) -> bytes:
    _enlarged(side, file).save(png := io.BytesIO(), "PNG", compress_level=0)
    return png.getvalue()


def _as_jpeg_2000(side: int, file: bytes) -> bytes:
    return bytes(imagecodecs.jpeg2k_encode(np.asarray(_enlarged(side, file)), reversible=True))
