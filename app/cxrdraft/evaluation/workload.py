"""What cxrdraft's own drafts ask of a reader, and what they claim without a check."""

from collections.abc import Sequence

import numpy as np

from cxrdraft.evaluation.audit import OWN_WORDS, unchecked
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.truth import Truth
from cxrdraft.reports.report import Report
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.value import Value


class Mentions(Value):
    """How often a finding is stated or asked about."""

    on_true_cases: Estimate
    on_other_films: Estimate


class Workload(Value):
    """Over the studies that were drafted. docs/evaluation.md defines each figure."""

    questions_per_draft: Estimate
    clean_normal_films: Estimate
    unchecked_statements: Estimate
    quotations: Estimate
    urgent: Estimate
    stated_or_asked: dict[str, Mentions]


def score_workload(truth: Truth, reports: Sequence[Report | None]) -> Workload:
    """One report for each study, or None where it was refused."""
    drafted = np.array([report is not None for report in reports])
    mentioned = truth.flags([_mentioned(report) for report in reports])
    clean = np.array([report is not None and not _mentioned(report) for report in reports])
    lines = [_sentences(report) for report in reports]
    rate = truth.bootstrap.rate
    return Workload(
        questions_per_draft=rate([len(r.questions) if r else 0 for r in reports], drafted),
        clean_normal_films=rate(clean & truth.normal, truth.normal),
        unchecked_statements=rate(
            [_unchecked(report) for report in reports],
            [sum(bool(sentence.affirms) for sentence in each) for each in lines],
        ),
        quotations=rate([sum(map(_is_quoted, each)) for each in lines], list(map(len, lines))),
        urgent=rate([report is not None and report.urgent for report in reports], drafted),
        stated_or_asked={
            name: Mentions(
                on_true_cases=rate(mentioned[:, n] & truth.present[:, n], truth.present[:, n]),
                on_other_films=rate(mentioned[:, n] & truth.absent[:, n], truth.absent[:, n]),
            )
            for n, name in enumerate(truth.findings)
        },
    )


def _mentioned(report: Report | None) -> frozenset[str]:
    findings = report.findings if report else ()
    return frozenset(f.name for f in findings if f.state in ("present", "indeterminate"))


def _sentences(report: Report | None) -> tuple[Sentence, ...]:
    return (*report.sections.findings, *report.sections.impression) if report else ()


def _unchecked(report: Report | None) -> int:
    listed = {finding.name: finding for finding in report.findings} if report else {}
    return sum(any(unchecked(sentence.text, listed)) for sentence in _sentences(report))


def _is_quoted(sentence: Sentence) -> bool:
    return sentence.source is not None and sentence.source.corpus not in OWN_WORDS
