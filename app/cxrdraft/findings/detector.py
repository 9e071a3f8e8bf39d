"""The findings list, once outside detectors have had their say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.findings.doubts import Doubt, doubt_of
from cxrdraft.findings.model import Film
from cxrdraft.findings.outside.answers import Answer, Answers
from cxrdraft.findings.outside.claims import Claim, claims_of, unknown_in
from cxrdraft.findings.outside.details import opposite_sides, with_details
from cxrdraft.findings.outside.verdict import Verdict, is_grave, verdict_on
from cxrdraft.findings.place import Place
from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.finding import Finding, Side
from cxrdraft.reports.report import Caution
from cxrdraft.reports.requests import Options
from cxrdraft.reports.text import inert

_MOST_UNKNOWN = 10


@dataclass(frozen=True)
class Heard:
    """`places` are the detectors' boxes, and `credit` names those that answered."""

    findings: Findings
    places: dict[str, Place]
    warnings: tuple[Caution, ...]
    doubts: tuple[Doubt, ...]
    credit: str | None


def with_detectors(
    findings: Findings, exam: Exam, films: Sequence[Film], answers: Answers, options: Options
) -> Heard:
    """What came as `detected` stands in for a named detector of the same name."""
    given = {answer.source: answer for answer in answers.given}
    if options.detected:
        given[options.detected.source] = Answer.of(options.detected)
    unfamiliar = any(warning.unfamiliar for warning in exam.warnings)
    hidden = {name for warning in exam.warnings for name in warning.hides}
    merged, places, warnings = dict(findings), dict[str, Place](), list(answers.warnings)
    for name, claims in _by_finding(list(given.values())).items():
        held, limited = findings.get(name), unfamiliar or name in hidden
        if not (claims := list(_without_denials(claims)) if limited else claims):
            continue
        verdict = verdict_on(name, held, claims, answers.fits, options.sensitivity)
        doubtful = unfamiliar and not any(claim.answer.from_caller for claim in claims)
        if doubtful and verdict.state == "present":
            verdict = replace(verdict, state="indeterminate")
        if verdict.state:
            finding = Finding(
                name=name,
                probability=verdict.probability,
                state=verdict.state,
                decided_by="detector",
                opinions=verdict.opinions,
            )
            merged[name], place = with_details(finding, held, claims, films, options.sensitivity)
            places |= {name: place} if place else {}
            warnings += [_dispute(name, verdict)] if verdict.disputed else []
            named = [claim for claim in claims if not claim.answer.from_caller]
            if is_grave(name) and (sides := opposite_sides(name, held, named, films)):
                warnings.append(_dispute_of_side(name, sides))
        elif held:
            merged[name] = held.model_copy(update={"opinions": verdict.opinions})
    doubts: dict[str, Doubt] = {}
    for answer in given.values():
        unknown = unknown_in(answer)
        for score in unknown[:_MOST_UNKNOWN]:
            doubt = doubt_of(score.name, score.probability, answer.source)
            doubts.setdefault(doubt.id, doubt)
        if unknown:
            listed = ", ".join(f"{inert(s.name)} ({s.probability:.2f})" for s in unknown[:30])
            message = f"{inert(answer.source)} also reports what no finding names: {listed}."
            warnings.append(Caution(code="unknown_detection", message=message))
    agreed, credit = dict(_kinds_agreeing(merged, findings)), " and ".join(given) or None
    return Heard(agreed, places, tuple(warnings), tuple(doubts.values()), credit)


def _by_finding(answers: Sequence[Answer]) -> dict[str, list[Claim]]:
    claims = defaultdict(list)
    for answer in answers:
        for name, claim in claims_of(answer).items():
            claims[name].append(claim)
    return claims


def _without_denials(claims: Sequence[Claim]) -> Iterator[Claim]:
    """What a film does not show, no detector can rule out."""
    for claim in claims:
        if claim.answer.from_caller:
            yield claim
        elif claim.is_suspicion:
            yield replace(claim, whole=False)


def _kinds_agreeing(merged: Findings, before: Findings) -> Iterator[tuple[str, Finding]]:
    """A consolidation is no surer than its opacity. It is added to the list only if stated."""
    for name, finding in merged.items():
        wider = merged.get(CATALOGUE[name].kind_of or "")
        seen = finding.state in ("present", "indeterminate")
        if seen and wider and wider.decided_by == "detector" and wider.state != "present":
            finding = finding.model_copy(update={"state": wider.state, "decided_by": "detector"})
        if name in before or finding.state == "present" or not CATALOGUE[name].kind_of:
            yield name, finding


def _dispute(name: str, verdict: Verdict) -> Caution:
    sees, denies = (
        " and ".join(inert(each.source) for each in verdict.opinions if each.state == state)
        for state in ("present", "absent")
    )
    against = f", and ruled out by {denies}" if denies else " alone"
    message = f"{describe(name).capitalize()} is seen by {sees}{against}."
    return Caution(code="detectors_disagree", message=message)


def _dispute_of_side(name: str, sides: dict[str, Side]) -> Caution:
    seen = ", and ".join(f"on the {side} by {inert(source)}" for source, side in sides.items())
    message = f"{describe(name).capitalize()} is seen {seen}. Check the side."
    return Caution(code="detectors_disagree", message=message)
