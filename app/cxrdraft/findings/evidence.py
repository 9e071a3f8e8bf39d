"""The findings list of a study, and where on its films each finding lies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.findings.detector import with_detected
from cxrdraft.findings.exclusion import resolve
from cxrdraft.findings.location import anatomy_of, narrowed
from cxrdraft.findings.model import Film, judge, limited, projection_warnings
from cxrdraft.findings.place import Place
from cxrdraft.findings.prior import Prior, with_prior
from cxrdraft.findings.reader import read_settled, with_decisions
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import Exam
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.reports.finding import Finding, State
from cxrdraft.reports.report import Caution
from cxrdraft.reports.requests import Options


@dataclass(frozen=True)
class Evidence:
    """`film` is the view on which normal anatomy is looked for."""

    findings: Findings
    places: Mapping[str, Place]
    film: Film
    prior: Prior
    warnings: tuple[Caution, ...]

    def named(self, state: State) -> list[str]:
        """The findings in one state, the most important first."""
        names = (name for name, finding in self.findings.items() if finding.state == state)
        return sorted(names, key=lambda name: CATALOGUE[name].rank)


def weigh(
    exam: Exam, encodings: Sequence[Encoding], model: ModelFolder, options: Options
) -> Evidence:
    """The model speaks first, then a detector, the prior report and the reader."""
    decisions = read_settled(options.settled)
    films = sorted(zip(exam.views, encodings, strict=True), key=lambda f: f[1].logits.tolist())
    prior = Prior.of(options, _studied(exam))
    warnings = [*exam.warnings, *projection_warnings(exam, encodings, model)]
    findings, places = judge(films, model, options.sensitivity, prior)
    findings = limited(findings, exam)
    if options.detected:
        findings, unknown = with_detected(findings, places, options.detected, options.sensitivity)
        warnings += unknown
    findings = with_decisions(with_prior(findings, prior), decisions)
    findings, close_calls = resolve(findings)
    for name, finding in findings.items():
        place = places.get(name) or anatomy_of((CATALOGUE[name].topic,), *films[0])
        places[name] = narrowed(place, finding)
    shown = {name: _shown(finding, places[name], options) for name, finding in findings.items()}
    return Evidence(shown, places, films[0], prior, (*warnings, *close_calls))


def _studied(exam: Exam) -> date:
    try:
        return date.fromisoformat(exam.identity.study_date if exam.identity else "")
    except ValueError:
        return date.today()


def _shown(finding: Finding, place: Place, options: Options) -> Finding:
    region = place.region(whole=finding.side == "bilateral")
    patch_map = place.patch_map() if options.detail else None
    return finding.model_copy(update={"region": region, "patch_map": patch_map})
