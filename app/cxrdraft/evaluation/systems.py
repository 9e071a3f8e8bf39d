"""Drafting a corpus with cxrdraft, and with the baselines that need its model."""

from collections.abc import Sequence
from datetime import date, timedelta

from tqdm import tqdm

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import FINDINGS
from cxrdraft.corpora import Study
from cxrdraft.corpora.marks import film_marks
from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.evaluation.audit import audit
from cxrdraft.evaluation.drafts import Draft
from cxrdraft.evaluation.films import see, see_all
from cxrdraft.evaluation.neighbours import Neighbours, neighbours_of
from cxrdraft.evaluation.results import Evaluation, Model, score
from cxrdraft.evaluation.selection import Cohort, sample
from cxrdraft.evaluation.standard import Scorer
from cxrdraft.language import mask_identifiers
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.requests import Options
from cxrdraft.reports.retrieval import Query
from cxrdraft.retrieval.bank import Bank

_TOP_K = Query(level="image", gate=False, k=10)


def evaluate_drafter(
    selection: Cohort,
    drafter: Drafter,
    options: Options,
    neighbours: int,
    scorers: Sequence[Scorer] = (),
    priors: bool = False,
) -> Evaluation:
    """Draft and score. The nearest-image baseline draws on at most `neighbours` train studies."""
    if not any(film.path.is_file() for study in selection.studies for film in study.frontals):
        raise CxrdraftError(
            f"{selection.corpus.name} has no frontal film of these studies: check its image "
            "paths, or score existing drafts with --drafts"
        )
    train = [study for study in selection.corpus.split("train") if study.sections and study.films]
    nearest = neighbours_of(see_all(drafter, sample(train, neighbours), "encoding train films"))
    if nearest:
        selection = selection.noting(f"nearest_image chose among {len(nearest.studies)} studies.")
    elif neighbours:
        selection = selection.noting("No nearest_image: no train study has a film and a report.")
    calibrated_on = set(drafter.model.calibration.films.split())
    if calibrated_on and (seen := len(calibrated_on & film_marks(selection.studies))):
        selection = selection.noting(
            f"WARNING: the model was calibrated on at least {seen} of these films, so its "
            "figures here are too good. Score another split."
        )
    systems = _draft(drafter, selection.studies, options, nearest, priors)
    reports = {study: draft.report for study, draft in systems["drafts"].items() if draft.report}
    model = Model(
        versions=drafter.versions,
        sensitivity=options.sensitivity,
        pool=drafter.bank.composition(),
        audit=audit(reports, drafter.source_report),
    )
    return Evaluation(score(selection, systems, model, scorers), systems)


def own_reports(bank: Bank, study: Study) -> set[str]:
    """The ids that a study's report may have in a bank. If they are hashed, its text tells."""
    if bank.manifest.ids != "hidden":
        return {study.id}
    masked = {name: mask_identifiers(text) for name, text in study.sections.items()}
    return {name for name, text in bank.reports.items() if text in (study.sections, masked)}


def _with_prior(options: Options, study: Study) -> Options:
    """The prior's labels, in the phrasebook's words, stand in for its report."""
    if study.prior_labels is None:
        return options
    names = [name for name in FINDINGS if study.prior_labels.get(name)]
    lines = [phrasebook.statement(Finding(name=n, probability=1, state="present")) for n in names]
    # The films carry no date, so the prior is as old today as it was then.
    age = study.date - study.prior_date if study.date and study.prior_date else timedelta()
    text = "\n".join(["FINDINGS:", *(lines or ["No acute abnormality."])])
    return options.model_copy(update={"prior_report": text, "prior_date": date.today() - age})


def _draft(
    drafter: Drafter,
    studies: Sequence[Study],
    options: Options,
    neighbours: Neighbours | None,
    priors: bool,
) -> dict[str, dict[str, Draft]]:
    """Drafts by system and study. No study has its own report to quote from."""
    names = ["drafts", *(["nearest_image"] if neighbours else []), "ungated_top_k"]
    systems: dict[str, dict[str, Draft]] = {name: {} for name in names}
    for study in tqdm(studies, "drafting", unit="study", disable=None):
        try:
            case = see(drafter, study)
        except RefusalError as refusal:
            for drafts in systems.values():
                drafts[study.id] = Draft(refused=refusal.code)
            continue
        without = own_reports(drafter.bank, study)
        exam, encodings = case.exam, case.encodings
        answers = drafter.detectors.ask_about(exam, [film.path for film in study.frontals])
        asked = _with_prior(options, study) if priors else options
        report = drafter.compose(exam, encodings, asked, without, answers)
        systems["drafts"][study.id] = Draft(report.text, report=report)
        results = drafter.search(exam, encodings, _TOP_K, without).results
        hits = [hit.text for result in results[:1] for hit in result.hits]
        systems["ungated_top_k"][study.id] = Draft("\n".join(["FINDINGS:", *hits]))
        if neighbours:
            text = neighbours.nearest_report(encodings[0].embedding, study)
            systems["nearest_image"][study.id] = Draft(text)
    return systems
