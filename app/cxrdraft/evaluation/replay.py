"""True reports, typed into an empty draft: are they kept, signed, coded and summed up rightly?"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS
from cxrdraft.clinical.conflicts import is_reported
from cxrdraft.corpora import Study, mesh
from cxrdraft.drafting.composer import blank
from cxrdraft.drafting.wording import Wording
from cxrdraft.editing.revision import revise
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.selection import Cohort
from cxrdraft.language import read_line, split_sentences
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Caution, Report, StudyRef, Versions
from cxrdraft.reports.requests import Options, Revision
from cxrdraft.reports.value import Value

_FURTHER = tuple(name for name, facts in CATALOGUE.items() if facts.mesh and name not in FINDINGS)
_WORD = re.compile(r"[a-z]+|\d+")
_LOBE = re.compile(r"\blobe|lingula|\b[rl][uml]l\b", re.I)
_DETAIL = re.compile(
    r"\b(?:left|right|bilateral|both|upper|middle|lower|apical|basal|small|mild|moderate|large|"
    r"severe|new|worse|improved|unchanged|\d+)\b"
)


class Share(Value):
    """`count` of `total`."""

    count: int
    total: int

    def __str__(self) -> str:
        return (
            f"{self.count / self.total:.1%} ({self.count} of {self.total})" if self.total else "-"
        )


class Replay(Value):
    """docs/evaluation.md defines each figure. Those that need Open-i's codes are otherwise None."""

    corpus: str
    split: str
    altered: Share
    flagged: Share
    f1_model_findings: float | None
    f1_further_findings: float | None
    side_right: Share
    lobe_right: Share
    impression_adds_detail: Share
    impression_overlap: float | None

    def table(self) -> str:
        """As Markdown."""
        rows = [f"| Abnormal reports of {self.corpus}, {self.split} | |", "| --- | --- |"]
        for name, value in list(self)[2:]:
            shown = f"{value:.3f}" if isinstance(value, float) else value or "-"
            rows.append(f"| {name.replace('_', ' ').capitalize()} | {shown} |")
        return "\n".join(rows)


@dataclass(frozen=True)
class _Typed:
    """One report typed in whole, and its abnormal sentences alone with no impression."""

    study: Study
    sent: Revision
    whole: Report
    abnormal: tuple[str, ...]
    summed_up: Report


def replay(cohort: Cohort) -> Replay:
    """Type each abnormal report that has findings, and score what comes of it."""
    studies = [
        s for s in cohort.studies if not s.labels.get("normal") and s.sections.get("findings")
    ]
    if not studies:
        raise CxrdraftError(
            f"no {cohort.split} study of {cohort.corpus.name} has an abnormal report"
        )
    wording = Wording()
    unjudged = Caution(code="no_film", message="No film was read.")
    versions = Versions(service="", model="", index="")
    empty = blank(StudyRef(images=()), unjudged, wording, Options(), versions)
    empty = empty.model_copy(update={"warnings": ()})
    typed = [_type(study, empty, wording) for study in studies]
    coded = [each for each in typed if each.study.codes]
    overlaps = [_overlap(each) for each in typed if each.study.sections.get("impression")]
    return Replay(
        corpus=cohort.corpus.name,
        split=cohort.split,
        altered=_share([_is_altered(each) for each in typed]),
        flagged=_share([bool(each.whole.contradictions) for each in typed]),
        f1_model_findings=_f1(coded, FINDINGS),
        f1_further_findings=_f1(coded, _FURTHER),
        side_right=_share([right for each in coded for right in _sides(each)]),
        lobe_right=_share([right for each in coded for right in _lobes(each)]),
        impression_adds_detail=_share([_adds_detail(each) for each in typed]),
        impression_overlap=sum(overlaps) / len(overlaps) if overlaps else None,
    )


def _type(study: Study, empty: Report, wording: Wording) -> _Typed:
    body, impression = (
        tuple(text[start:end] for start, end in split_sentences(text))
        for text in (study.sections["findings"], study.sections.get("impression", ""))
    )
    sent = Revision(findings=body, impression=impression or None)
    abnormal = tuple(line for line in body if read_line(line).affirmed or read_line(line).uncoded)
    ours = tuple(line.text for line in empty.sections.findings)
    added = Revision(findings=(*ours, *abnormal)[-100:], mend=True)
    return _Typed(
        study, sent, revise(empty, sent, wording), abnormal, revise(empty, added, wording)
    )


def _share(flags: Sequence[bool]) -> Share:
    return Share(count=sum(flags), total=len(flags))


def _is_altered(typed: _Typed) -> bool:
    kept, sent = typed.whole.sections, typed.sent
    pairs = ((sent.findings, kept.findings), (sent.impression, kept.impression))
    changed = any(given and given != tuple(line.text for line in held) for given, held in pairs)
    later = iter(line.text for line in typed.summed_up.sections.findings)
    return changed or not all(line in later for line in typed.abnormal)


def _reported(typed: _Typed) -> dict[str, Finding]:
    return {finding.name: finding for finding in typed.whole.findings if is_reported(finding)}


def _f1(typed: Sequence[_Typed], names: Sequence[str]) -> float | None:
    """Over all studies and findings. One that the reader calls possible counts as reported."""
    hits = total = 0
    for each in typed:
        true = {name for name in names if mesh.codes_of(name, each.study.codes)}
        ours = _reported(each).keys() & names
        hits, total = hits + 2 * len(true & ours), total + len(true) + len(ours)
    return hits / total if total else None


def _placed(typed: _Typed) -> Iterator[tuple[list[Finding], set[str]]]:
    """Each sided finding that both have, with its kinds, and the terms of its codes."""
    reported = _reported(typed).values()
    for name in (finding.name for finding in reported if CATALOGUE[finding.name].has_side):
        if codes := mesh.codes_of(name, typed.study.codes):
            family = [f for f in reported if name in (f.name, CATALOGUE[f.name].kind_of)]
            yield family, {term for code in codes for term in code.lower().split("/")}


def _sides(typed: _Typed) -> Iterator[bool]:
    def merged(sides: set[str]) -> set[str]:
        return {"bilateral"} if len(sides) > 1 else sides

    for family, terms in _placed(typed):
        if true := terms & {"left", "right", "bilateral"}:
            ours = {each.side for finding in family for each in finding.instances if each.side}
            yield merged(true) == merged({*ours})


def _lobes(typed: _Typed) -> Iterator[bool]:
    """The coders also give a lobe for "upper zone" and "midlung", which name none."""
    lines = (*typed.whole.sections.findings, *typed.whole.sections.impression)
    for family, terms in _placed(typed):
        true = {
            t.split()[0] for t in terms & {"upper lobe", "middle lobe", "lower lobe", "lingula"}
        }
        about = [line.text for line in lines if any(f.name in line.affirms for f in family)]
        if true and any(map(_LOBE.search, about)):
            yield true == {i.lobe for finding in family for i in finding.instances if i.lobe}


def _impression(typed: _Typed) -> str:
    return " ".join(line.text for line in typed.summed_up.sections.impression).lower()


def _adds_detail(typed: _Typed) -> bool:
    given = _DETAIL.findall(" ".join(typed.abnormal).lower())
    return not set(_DETAIL.findall(_impression(typed))) <= set(given)


def _overlap(typed: _Typed) -> float:
    """The F1 of the two impressions' words."""
    ours = Counter(_WORD.findall(_impression(typed)))
    true = Counter(_WORD.findall(typed.study.sections["impression"].lower()))
    return 2 * (ours & true).total() / max(1, ours.total() + true.total())
