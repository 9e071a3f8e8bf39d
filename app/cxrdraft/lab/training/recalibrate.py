"""A copy of a model folder, with its calibration refitted on a site's films."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from cxrdraft.corpora.corpus import Corpus
from cxrdraft.detectors.panel import Panel
from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.findings.outside.answers import NO_ANSWERS, Answers
from cxrdraft.folders import check_replaceable, replacing
from cxrdraft.inference import folder
from cxrdraft.inference.calibration import Calibration
from cxrdraft.inference.ensemble import Ensemble
from cxrdraft.inference.exam.study import examine
from cxrdraft.inference.exam.view_check import ViewCheck
from cxrdraft.lab.training.calibrate import Limits, Scored, fit_calibration
from cxrdraft.lab.training.examples import LabelledFilm, labelled_films
from cxrdraft.lab.training.outside import Heard, check_answered, fit_detectors
from cxrdraft.lab.training.probabilities import FEWEST_OF_EACH

log = logging.getLogger(__name__)


def recalibrate(
    model: folder.ModelFolder,
    site: Corpus | Sequence[Corpus],
    split: str,
    limits: Limits,
    out: Path,
    device: str,
    detectors: Panel | None = None,
) -> list[str]:
    """Write `out` and return the findings refitted. The others keep their calibration."""
    check_replaceable(out, folder.FILES)
    labels, corpora = model.config.labels, [site] if isinstance(site, Corpus) else site
    splits = ("train", "val", "test") if split == "all" else (split,)
    films = [film for c in corpora for s in splits for film in labelled_films([c], s, labels)]
    judged = list(_with_logits(model, films, device, detectors))
    examples, logits = [film for film, _, _ in judged], [row for _, row, _ in judged]
    answers = [said for _, _, said in judged]
    truth = np.array([example.targets for example in examples], float).reshape(-1, len(labels))
    enough = dict(zip(labels, np.minimum((truth == 1).sum(0), (truth == 0).sum(0)), strict=True))
    findings = [name for name in model.calibration.findings if enough[name] >= FEWEST_OF_EACH]
    if not findings:
        raise CxrdraftError(
            f"No finding has {FEWEST_OF_EACH} films with it and {FEWEST_OF_EACH} without among the "
            f"{len(examples)} of split {split}. Add labelled films, or use --split all."
        )
    studies = [example.study for example in examples]
    sources = [example.source.split("/")[0] for example in examples]
    scored = Scored(labels, np.array(logits, float), truth, sources, studies)
    fitted_on = f"{', '.join(corpus.name for corpus in corpora)} {split}"
    merged = fit_calibration(scored, findings, fitted_on, limits, model.calibration)
    check_answered(answers)
    new = with_calibration(model, merged, out)
    if detectors:
        heard = [
            Heard(study, source, _probabilities(new, row), said)
            for study, source, row, said in zip(studies, sources, logits, answers, strict=True)
        ]
        fit_detectors(heard, detectors, new, limits).write(new)
    return findings


def _with_logits(
    model: folder.ModelFolder, films: Sequence[LabelledFilm], device: str, detectors: Panel | None
) -> Iterator[tuple[LabelledFilm, NDArray[np.float16], Answers]]:
    """Each film that would be served, read one at a time."""
    check, encoder, refused = ViewCheck(model), Ensemble(model, device), Counter[str]()
    for labelled in tqdm(films, "calibrating", unit="film", mininterval=5, disable=None):
        try:
            exam = examine([labelled.film.path.read_bytes()], check)
        except RefusalError as refusal:
            refused[refusal.code] += 1
        except FileNotFoundError:
            refused["missing_file"] += 1
        else:
            said = detectors.ask_about(exam, [labelled.film.path]) if detectors else NO_ANSWERS
            yield labelled, encoder.encode([exam.views[0].square])[0].logits, said
    for code, count in refused.items():
        log.warning("left out %d films: %s", count, code)


def _probabilities(model: folder.ModelFolder, logits: NDArray[np.float16]) -> dict[str, float]:
    said = dict(zip(model.config.labels, logits.tolist(), strict=True))
    return {
        n: f.probability(said[n], said["normal"]) for n, f in model.calibration.findings.items()
    }


def with_calibration(
    model: folder.ModelFolder, calibration: Calibration, out: Path
) -> folder.ModelFolder:
    """Write the model with another calibration to `out`, which may be its own folder."""
    with replacing(out, folder.files_in(out)) as new:
        model.write_like(new, model.config, calibration)
    return folder.ModelFolder.open(out)
