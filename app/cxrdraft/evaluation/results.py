"""Every score of one evaluation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.audit import Audit
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.detectors import Compared, absences, compare_sources, said_of
from cxrdraft.evaluation.drafts import Draft
from cxrdraft.evaluation.pointing import Point, Pointing, score_pointing
from cxrdraft.evaluation.probabilities import ProbabilityScores, score_probabilities
from cxrdraft.evaluation.selection import Cohort
from cxrdraft.evaluation.standard import Scorer, score_with
from cxrdraft.evaluation.text import TextScores, score_texts
from cxrdraft.evaluation.truth import Truth
from cxrdraft.evaluation.workload import Workload, score_workload
from cxrdraft.reports.report import Report, Versions
from cxrdraft.reports.requests import Sensitivity
from cxrdraft.reports.value import Value

Systems = Mapping[str, Mapping[str, Draft]]

FIXED_NORMAL = (
    "FINDINGS:\nThe heart size and the mediastinal outline are within normal limits. The lungs are "
    "clear on both sides. There is no focal consolidation, and no pleural effusion or pneumothorax "
    "is shown. The bones show no acute abnormality.\n\nIMPRESSION:\nThis chest film is normal."
)


class Model(Value):
    """What is known of cxrdraft's own drafts beyond their text."""

    versions: Versions
    sensitivity: Sensitivity
    pool: dict[str, int]
    audit: Audit


class Results(Value):
    """An evaluation. The bare figures are of `systems["drafts"]`; the others are baselines."""

    format: Literal[1] = 1
    corpus: str
    split: str
    labelled_by: str
    studies: int
    normal_studies: int
    corrections_vs_template: float | None
    micro_f1: float | None
    uncertain_counts_as: Literal["present"] = "present"
    refused: dict[str, int]
    systems: dict[str, TextScores]
    standard: dict[str, dict[str, Estimate]]  # by scorer and system
    workload: Workload | None
    probabilities: ProbabilityScores | None
    pointing: dict[str, Pointing]
    detectors: Compared = Field(default={})  # each alone, by finding
    model: Model | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Evaluation:
    """Results, and the drafts that were made for them, by system and study."""

    results: Results
    drafts: Systems


def evaluate_drafts(
    selection: Cohort, drafts: Mapping[str, Draft], scorers: Sequence[Scorer] = ()
) -> Evaluation:
    """Score any system's drafts, given by study id."""
    if not any(study.id in drafts for study in selection.studies):
        raise CxrdraftError(
            f"no draft is of a labelled {selection.split} study of {selection.corpus.name}: "
            f"check --split, and that ids look like {selection.studies[0].id!r}"
        )
    if strangers := len(drafts.keys() - {study.id for study in selection.corpus.studies}):
        selection = selection.noting(f"Drafts of studies that the corpus lacks: {strangers}.")
    return Evaluation(score(selection, {"drafts": drafts}, scorers=scorers), {})


def score(
    selection: Cohort,
    systems: Systems,
    model: Model | None = None,
    scorers: Sequence[Scorer] = (),
) -> Results:
    """Score `systems["drafts"]` and any baselines. A missing draft is scored as an empty one."""
    truth = Truth.of(selection.studies)
    missing = Draft(refused="no_draft")
    aligned = {
        name: [drafts.get(study.id, missing) for study in truth.studies]
        for name, drafts in systems.items()
    }
    own = aligned.pop("drafts")
    aligned = {"drafts": own, "fixed_normal": [Draft(FIXED_NORMAL)] * len(own), **aligned}
    scores = {name: score_texts(truth, [d.text for d in row]) for name, row in aligned.items()}
    reports = [draft.report for draft in own]
    given = [_probabilities(report) for report in reports]
    return Results(
        corpus=selection.corpus.name,
        split=selection.split,
        labelled_by=selection.labelled_by,
        studies=len(own),
        normal_studies=truth.normal.sum(),
        corrections_vs_template=scores["drafts"].corrections_vs_template.value,
        micro_f1=scores["drafts"].micro_f1.value,
        refused=Counter(draft.refused for draft in own if draft.refused),
        systems=scores,
        standard={
            scorer.name: {n: score_with(scorer, truth.studies, row) for n, row in aligned.items()}
            for scorer in scorers
        },
        workload=score_workload(truth, reports) if any(reports) else None,
        probabilities=score_probabilities(truth, given) if any(given) else None,
        pointing=score_pointing(truth, [_points(r) for r in reports]) if any(given) else {},
        detectors=compare_sources(truth, [said_of(r.findings if r else ()) for r in reports]),
        model=model,
        notes=(*selection.notes, *absences(reports)),
    )


def _probabilities(report: Report | None) -> dict[str, float]:
    return {finding.name: finding.probability for finding in report.findings} if report else {}


def _points(report: Report | None) -> dict[str, Point]:
    findings = report.findings if report else ()
    return {f.name: f.region.point for f in findings if f.region and f.region.image == 0}
