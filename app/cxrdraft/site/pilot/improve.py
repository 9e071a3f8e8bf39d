"""A model adapted to a site's earlier patients, and tried on its later ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from tqdm import tqdm

from cxrdraft.corpora import Corpus, Study, splits
from cxrdraft.corpora.from_text import label_from_reports
from cxrdraft.corpora.marks import film_marks
from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.evaluation.films import see
from cxrdraft.evaluation.selection import sample, select
from cxrdraft.evaluation.truth import Truth
from cxrdraft.findings.evidence import weigh
from cxrdraft.findings.outside.answers import NO_ANSWERS
from cxrdraft.folders import check_replaceable
from cxrdraft.inference.folder import ADAPTED_FROM, FILES, ModelFolder
from cxrdraft.inference.runtime.devices import choose_device
from cxrdraft.lab.training.calibrate import Limits
from cxrdraft.lab.training.recalibrate import recalibrate, with_calibration
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.requests import Options
from cxrdraft.site.pilot.comparison import Comparison, States, compare
from cxrdraft.site.pilot.denials import Judged, denying_no_more
from cxrdraft.site.pilot.improve_detectors import Hear, Hearing

Method = Literal["calibrate", "heads", "finetune"]

COMPARISON = "comparison.json"


def improve(
    corpus: Corpus,
    method: Method,
    out: Path,
    model: Path | None,
    index: Path | None,
    device: str,
    limit: int,
) -> Comparison:
    """Write the new model and its comparison to `out`. `limit` bounds all but training."""
    current = Drafter.load(model, index, device)
    if out.resolve() == current.model.path.resolve():
        raise CxrdraftError(f"{out} is the current model. Name a new folder, so as to go back.")
    check_replaceable(out, FILES)
    site = _kept_apart(label_from_reports(corpus))
    test = select(site, "test", limit)
    hearing, fits = Hearing(current.detectors), current.detectors.fits
    before = _judged(current, current.model, test.studies, hearing.under(fits))
    if not any(before):
        raise CxrdraftError(f"No test study of {site.name} could be drafted. Check its films.")
    (out / COMPARISON).unlink(missing_ok=True)
    earlier = site.split("train", "val")
    held_out = sample(earlier if method == "calibrate" else site.split("val"), limit)
    learnt_from = replace(site, studies=held_out if method == "calibrate" else earlier)
    fitted = _fit(current.model, learnt_from, method, out, choose_device(device))
    drafter = (
        current if fitted.space == current.model.space else Drafter.load(out, index, device, ())
    )
    both = _judged(current, current.model, held_out), _judged(drafter, fitted, held_out)
    new = with_calibration(fitted, denying_no_more(fitted.calibration, held_out, *both), out)
    if current.detectors:
        served = _judged(current, current.model, held_out, hearing.under(fits))
        fits = hearing.refit(new, held_out, served, partial(_judged, drafter, new, held_out))
    after = _judged(drafter, new, test.studies, hearing.under(fits))
    versions = current.model.version, new.version
    notes = (*test.notes, *_timing(earlier, test.studies))
    if names := " and ".join(current.detectors.fingerprints):
        notes += (f"Both models were judged together with {names}.",)
    if seen := len(set(current.model.calibration.films.split()) & film_marks(test.studies)):
        notes += (f"The current model was calibrated on {seen} of these films, which flatters it.",)
    comparison = compare(Truth.of(test.studies), _states(before), _states(after), versions)
    comparison = comparison.model_copy(update={"notes": notes})
    (out / COMPARISON).write_text(comparison.model_dump_json(indent=2) + "\n")
    return comparison


def _kept_apart(corpus: Corpus) -> Corpus:
    """Split by date if it has dates and no split of its own. No test patient is learnt from."""
    studies, notes = corpus.studies, corpus.notes
    if splits.NOTE in notes and all(study.date for study in studies):
        in_order = sorted(studies, key=lambda study: study.date or datetime.min)
        patients = dict.fromkeys(study.patient or study.id for study in in_order)
        split = {name: splits.by_arrival(n, len(patients)) for n, name in enumerate(patients)}
        studies = tuple(replace(s, split=split[s.patient or s.id]) for s in studies)
        notes = tuple(note for note in notes if note != splits.NOTE)
    tested = {study.patient for study in studies if study.split == "test"} - {""}
    kept = tuple(s for s in studies if s.split == "test" or s.patient not in tested)
    if left_out := len(studies) - len(kept):
        notes += (f"Studies not learnt from, because their patients are tested on: {left_out}.",)
    return replace(corpus, studies=kept, notes=notes)


def _fit(model: ModelFolder, site: Corpus, method: Method, out: Path, device: str) -> ModelFolder:
    if method == "calibrate":
        recalibrate(model, site, "all", Limits(), out, device)
    else:
        from cxrdraft.lab.training.adapt import adapt

        adapt(model, site, out, heads_only=method == "heads", device=device)
    (out / ADAPTED_FROM).write_text("\n".join(sorted({model.space, *model.adapted_from})) + "\n")
    return ModelFolder.open(out)


def _judged(
    drafter: Drafter, model: ModelFolder, studies: Sequence[Study], hear: Hear | None = None
) -> Judged:
    """`model` has the drafter's weights. So another calibration costs no second encoding."""
    judged: list[Mapping[str, Finding]] = []
    for study in tqdm(studies, "judging", unit="study", disable=None):
        try:
            case = see(drafter, study)
            answers = hear(case) if hear else NO_ANSWERS
            judged.append(weigh(case.exam, case.encodings, model, Options(), answers).findings)
        except RefusalError:
            judged.append({})
    return judged


def _states(judged: Judged) -> States:
    return [{name: finding.state for name, finding in study.items()} for study in judged]


def _timing(earlier: Sequence[Study], tested: Sequence[Study]) -> Iterator[str]:
    arrivals: dict[str, datetime] = {}
    for study in earlier:
        if study.date:
            patient = study.patient or study.id
            arrivals[patient] = min(study.date, arrivals.get(patient, study.date))
    last = max(arrivals.values(), default=datetime.max)
    if not all(study.date and study.date >= last for study in tested):
        yield "The test patients are other patients, but are not known to have come later."
