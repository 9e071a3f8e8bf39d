"""A pilot in figures: all its studies, and then each month, scanner, projection, age and sex."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS
from cxrdraft.corpora import Corpus, Study
from cxrdraft.corpora.from_text import label_from_reports
from cxrdraft.corpora.sections import sections_of
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.detectors import Compared, compare_sources, said_of
from cxrdraft.evaluation.truth import Truth
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.value import Value
from cxrdraft.site.pilot.advice import Advice, advise
from cxrdraft.site.pilot.pairs import Pair

Labels = Mapping[str, Mapping[str, bool]]  # by study UID, for those with a signed report

UNKNOWN = "not stated"

_AGES = {18: "0 to 17", 40: "18 to 39", 60: "40 to 59", 80: "60 to 79", 200: "80 and over"}
_GROUPINGS: dict[str, Callable[[Pair], str]] = {
    "month": lambda pair: f"{pair.day:%Y-%m}",
    "scanner": lambda pair: pair.facts.scanner,
    "projection": lambda pair: pair.facts.projection,
    "age": lambda pair: _age_band(pair.facts.age),
    "sex": lambda pair: {"F": "female", "M": "male", "O": "other"}.get(pair.facts.sex, ""),
    "model": lambda pair: pair.model or "no draft",
}


class Fates(Value):
    """What the drafts did with the findings that were `reported`, and how often they erred."""

    reported: int
    stated: int
    asked: int
    denied: int
    not_judged: int
    wrongly_stated: int
    found: Estimate
    right_when_stated: Estimate


class Scores(Value):
    """Of a group of studies. All after `signed` rests on those that have a signed report."""

    studies: int
    refused: Estimate
    refusals: dict[str, int]
    questions: int
    signed: int
    corrections_vs_template: Estimate
    normals_given_a_finding: Estimate
    all_findings: Fates
    findings: dict[str, Fates]


class Summary(Value):
    """What `cxrdraft pilot --json` prints. It names no patient and no study."""

    format: int = 1
    first_day: date
    last_day: date
    silent_studies: int
    reports_left_out: dict[str, int]
    advice: Advice
    overall: Scores
    by: dict[str, dict[str, Scores]]
    detectors: Compared


def label_pairs(pairs: Sequence[Pair]) -> Labels:
    """What the signed reports say. One without findings or impression says nothing."""
    signed = (
        Study(p.study_uid, "test", sections=sections_of(p.signed.text)) for p in pairs if p.signed
    )
    labelled = label_from_reports(Corpus("pilot", tuple(signed))).studies
    return {study.id: study.labels for study in labelled if study.labels}


def summarise(pairs: Sequence[Pair], labels: Labels, left_out: Mapping[str, int]) -> Summary:
    """`pairs` are in order of date, and there is at least one."""
    by = {}
    for grouping, name_of in _GROUPINGS.items():
        groups = defaultdict(list)
        for pair in pairs:
            groups[name_of(pair) or UNKNOWN].append(pair)
        if grouping != "model" or len(groups.keys() - {"no draft"}) > 1:
            names = sorted(groups, key=lambda name: (name == UNKNOWN, name))
            by[grouping] = {name: _scores(groups[name], labels) for name in names}
    overall = _scores(pairs, labels)
    urgent = [fates for name, fates in overall.findings.items() if CATALOGUE[name].urgent]
    denied, judged = sum(f.denied for f in urgent), sum(f.reported - f.not_judged for f in urgent)
    return Summary(
        first_day=pairs[0].day.date(),
        last_day=pairs[-1].day.date(),
        silent_studies=sum(pair.silent for pair in pairs),
        reports_left_out=dict(left_out),
        advice=advise(overall.signed, overall.corrections_vs_template, denied, judged),
        overall=overall,
        by=by,
        detectors=_detectors(pairs, labels),
    )


def _detectors(pairs: Sequence[Pair], labels: Labels) -> Compared:
    """On the signed studies that a detector answered, so that all sources saw the same ones."""
    heard = [pair for pair in pairs if pair.opinions and pair.study_uid in labels]
    said = [
        said_of(
            Finding(name=n, state=s, probability=p.probabilities[n], opinions=p.opinions.get(n, ()))
            for n, s in p.states.items()
        )
        for p in heard
    ]
    return compare_sources(_truth(heard, labels), said) if heard else {}


def _truth(signed: Sequence[Pair], labels: Labels) -> Truth:
    return Truth.of(
        [Study(p.study_uid, "test", labels=labels[p.study_uid], patient=p.patient) for p in signed]
    )


def _scores(pairs: Sequence[Pair], labels: Labels) -> Scores:
    signed = [pair for pair in pairs if pair.study_uid in labels]
    shape = len(signed), len(FINDINGS)
    said = [labels[pair.study_uid] for pair in signed]
    known = np.array([[one.get(name, np.nan) for name in FINDINGS] for one in said]).reshape(shape)
    states = np.array([[p.states.get(name, "") for name in FINDINGS] for p in signed], str)
    states = states.reshape(shape)
    normal = np.array([one["normal"] for one in said], bool)
    refusals = Counter(pair.refusal for pair in pairs if pair.refusal)
    return Scores(
        studies=len(pairs),
        refused=_share(refusals.total(), len(pairs)),
        refusals=dict(refusals.most_common()),
        questions=sum(state == "indeterminate" for p in pairs for state in p.states.values()),
        signed=len(signed),
        corrections_vs_template=_corrections(signed, labels),
        normals_given_a_finding=_share((states[normal] == "present").any(1).sum(), normal.sum()),
        all_findings=_fates(states, known),
        findings={name: _fates(states[:, n], known[:, n]) for n, name in enumerate(FINDINGS)},
    )


def _corrections(signed: Sequence[Pair], labels: Labels) -> Estimate:
    if not signed:
        return Estimate(value=None)
    truth = _truth(signed, labels)
    stated = [frozenset(n for n, state in p.states.items() if state == "present") for p in signed]
    return truth.bootstrap.rate(truth.corrections(truth.flags(stated)), truth.present)


def _fates(states: NDArray[np.str_], known: NDArray[np.float64]) -> Fates:
    of_true = Counter(states[known == 1].tolist())
    reported, stated = of_true.total(), of_true["present"]
    wrongly = int((states[known == 0] == "present").sum())
    return Fates(
        reported=reported,
        stated=stated,
        asked=of_true["indeterminate"],
        denied=of_true["absent"],
        not_judged=of_true["not_assessed"] + of_true[""],
        wrongly_stated=wrongly,
        found=_share(stated, reported),
        right_when_stated=_share(stated, stated + wrongly),
    )


def _share(count: int, of: int) -> Estimate:
    """With Wilson's interval: a bootstrap would be sure of 0 in 3."""
    if not of:
        return Estimate(value=None, count=0, of=0)
    low, high = binomtest(int(count), int(of)).proportion_ci(method="wilson")
    return Estimate(value=count / of, low=low, high=high, count=count, of=of)


def _age_band(age: float | None) -> str:
    return "" if age is None else next((n for below, n in _AGES.items() if age < below), "")
