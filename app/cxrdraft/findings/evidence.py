"""The findings list of a study, and where on its films each finding lies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.dates import read_day
from cxrdraft.findings.detector import with_detectors
from cxrdraft.findings.doubts import Doubt, doubts_of
from cxrdraft.findings.exclusion import resolve
from cxrdraft.findings.instances import instances_of
from cxrdraft.findings.location import anatomy_of, narrowed
from cxrdraft.findings.model import Film, judge, limited, projection_warnings
from cxrdraft.findings.outside.answers import NO_ANSWERS, Answers
from cxrdraft.findings.place import Place
from cxrdraft.findings.prior import Prior, with_prior
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import Exam
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.reports.finding import Finding, State
from cxrdraft.reports.report import Caution
from cxrdraft.reports.requests import Options


@dataclass(frozen=True)
class Evidence:
    """`film` is the view on which normal anatomy is looked for. `seen` has no prior in it."""

    findings: Findings
    places: Mapping[str, Place]
    film: Film
    prior: Prior
    warnings: tuple[Caution, ...]
    doubts: tuple[Doubt, ...] = ()
    seen: Findings = field(default_factory=dict)
    detector: str | None = None

    def named(self, state: State) -> list[str]:
        """The findings in one state, the most important first."""
        names = (name for name, finding in self.findings.items() if finding.state == state)
        return sorted(names, key=lambda name: CATALOGUE[name].rank)

    def place_of(self, finding: Finding) -> Place:
        """Where its evidence lies, within the side and level that it is said to have."""
        place = self.places.get(finding.name)
        return narrowed(place or anatomy_of((CATALOGUE[finding.name].topic,), *self.film), finding)


def weigh(
    exam: Exam,
    encodings: Sequence[Encoding],
    model: ModelFolder,
    options: Options,
    answers: Answers = NO_ANSWERS,
) -> Evidence:
    """The model speaks first, then outside detectors and the prior report."""
    films = sorted(zip(exam.views, encodings, strict=True), key=lambda f: f[1].logits.tolist())
    prior = Prior.of(options, _studied(exam))
    warnings = [*answers.warnings_of(exam), *projection_warnings(exam, encodings, model)]
    doubts = doubts_of(warnings)
    findings, places = judge(films, model, options.sensitivity, prior)
    findings = limited(findings, exam)
    if any(warning.unfamiliar for warning in warnings):
        findings = {name: _unjudged(finding) for name, finding in findings.items()}
    heard = with_detectors(findings, exam, films, answers, options)
    places, warnings = places | heard.places, [*warnings, *heard.warnings]
    seen, close_calls = resolve(heard.findings)
    findings = with_prior(seen, prior)
    evidence = Evidence(findings, places, films[0], prior, (*warnings, *close_calls))
    places = places | {name: evidence.place_of(finding) for name, finding in findings.items()}
    shown = {name: _shown(each, places[name], options) for name, each in findings.items()}
    return replace(
        evidence,
        findings=shown,
        places=places,
        doubts=(*doubts, *heard.doubts),
        seen={
            name: shown[name] if each is findings[name] else _shown(each, places[name], options)
            for name, each in seen.items()
        },
        detector=heard.credit,
    )


def _studied(exam: Exam) -> date:
    return read_day(exam.identity.study_date if exam.identity else "") or date.today()


def _unjudged(finding: Finding) -> Finding:
    return Finding(name=finding.name, probability=finding.probability, state="not_assessed")


def _shown(finding: Finding, place: Place, options: Options) -> Finding:
    """With its region, and its instances. A level is never given without its side."""
    region = place.region(whole=finding.side == "bilateral")
    patch_map = place.patch_map() if options.detail else None
    shown = finding.model_copy(update={"region": region, "patch_map": patch_map})
    if finding.state not in ("present", "indeterminate"):
        return shown.with_instances(())
    return shown.with_instances(
        each.model_copy(update={"region": each.region or region, "level": each.side and each.level})
        for each in instances_of(finding)
    )
