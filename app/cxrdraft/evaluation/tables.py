"""An evaluation as tables for a terminal, which are also valid Markdown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.probabilities import ProbabilityScores
from cxrdraft.evaluation.results import Model, Results
from cxrdraft.evaluation.workload import Workload

_SUMMARY = {
    "corrections_vs_template": "corrections_vs_template",
    "micro_f1": "micro-F1",
    "micro_f1_certain": "micro-F1, hedges not counted",
    "macro_f1": "macro-F1",
    "precision": "precision",
    "recall": "recall",
    "hallucination_per_finding": "hallucination per finding",
    "hallucination_per_report": "hallucination per report",
    "normals_given_a_finding": "normal films given a finding",
    "false_denials": "false denials",
    "coverage": "coverage of normal films",
    "side_right": "side right",
    "side_opposite": "side opposite",
    "bleu_2": "BLEU-2",
}
_WORKLOAD = {
    "questions_per_draft": "questions a draft",
    "clean_normal_films": "normal films with no finding and no question",
    "unchecked_statements": "statements with an unchecked size, lobe or cause",
    "quotations": "sentences that are quotations",
    "urgent": "urgent drafts",
}


def render(results: Results) -> str:
    """Everything but the calibration bins and the baselines' figures for each finding."""
    blocks = [
        f"{results.corpus}, {results.split}: {results.studies} studies, "
        f"{results.normal_studies} of them normal. Labels: {results.labelled_by}.\n"
        "A hedged finding counts as affirmed. In brackets: 95% bootstrap intervals.",
        _summary(results),
        _workload(results.workload) if results.workload else "",
        _findings(results),
        *(_probabilities(results.probabilities) if results.probabilities else ()),
        _detectors(results),
        _pointing(results),
        *(_model(results.model) if results.model else ()),
        f"Scored as empty drafts: {_counts(results.refused)}." if results.refused else "",
        "\n".join(results.notes),
    ]
    return "\n\n".join(block for block in blocks if block)


def _summary(results: Results) -> str:
    systems = results.systems.values()
    rows = [[title, *(getattr(s, name) for s in systems)] for name, title in _SUMMARY.items()]
    rows += [[name, *scores.values()] for name, scores in results.standard.items()]
    rows.append(["distinct drafts", *(system.distinct_drafts for system in systems)])
    return table(["", *results.systems], rows)


def _workload(workload: Workload) -> str:
    return table(["", "drafts"], [[title, getattr(workload, n)] for n, title in _WORKLOAD.items()])


def _findings(results: Results) -> str:
    rows = [
        [name, s.positives, s.precision, s.recall, s.f1, s.hallucination.value, s.denied.value]
        for name, s in results.systems["drafts"].findings.items()
    ]
    header = ["finding", "true", "precision", "recall", "F1", "hallucination", "denied"]
    if results.workload:
        header += ["stated or asked: true", "other"]
        for row, mentioned in zip(rows, results.workload.stated_or_asked.values(), strict=True):
            row += [mentioned.on_true_cases.value, mentioned.on_other_films.value]
    return table(header, rows)


def _probabilities(scores: ProbabilityScores) -> Iterator[str]:
    auroc = scores.overall.auroc | {"all": scores.overall.macro_auroc}
    yield table(
        ["finding", "AUROC (all: macro)", "predicted", "observed", "Brier", "ECE"],
        [
            [name, auroc.get(name), c.predicted, c.observed, c.brier.value, c.ece]
            for name, c in scores.calibration.items()
        ],
    )
    if scores.within_strata:
        columns = {"within strata": scores.within_strata} | scores.strata
        rankings = columns.values()
        rows = [[name, *(r.auroc.get(name) for r in rankings)] for name in scores.overall.auroc]
        totals = ["macro", *(r.macro_auroc for r in rankings)]
        yield table(
            ["AUROC", *columns], [*rows, totals, ["studies", *(r.studies for r in rankings)]]
        )
    groups = [(name, r.studies, r.macro_auroc) for name, r in scores.subgroups.items()]
    yield table(["subgroup", "studies", "macro AUROC"], groups)


def _detectors(results: Results) -> str:
    rows = [
        [name, source, *dict(scores).values()]
        for name, sources in results.detectors.items()
        for source, scores in sources.items()
    ]
    fates = ["true", "stated", "asked", "denied", "wrongly stated", "needlessly asked"]
    return table(["finding", "source", "studies judged", "AUROC", *fates], rows)


def _pointing(results: Results) -> str:
    rows = [[name, p.inside.of, p.inside, p.fixed, p.gain] for name, p in results.pointing.items()]
    return table(["pointing", "films", "in the box", "best fixed point", "gain"], rows)


def _model(model: Model) -> Iterator[str]:
    yield f"Drafts that break a rule, of {model.audit.drafts}: {_counts(model.audit.broken)}."
    yield f"Pool: {_counts(model.pool)}."
    yield (
        f"Model {model.versions.model}, index {model.versions.index}, "
        f"sensitivity {model.sensitivity}."
    )


def _counts(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Markdown with its columns aligned, or nothing if there are no rows."""
    if not rows:
        return ""
    lines = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_cell(item)}" for name, item in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(_cell, value)) or "none"
    if isinstance(value, Estimate):
        interval = "" if value.low is None else f" [{value.low:.2f}, {value.high:.2f}]"
        return _cell(value.value) + interval
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
