"""Drafts on a real film and bank, with the model's probabilities set by hand."""

from dataclasses import replace

from scipy.special import logit

from cxrdraft import Options
from cxrdraft.findings.zones import centres
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.view_check import Pose

RIGHT_BASE, LEFT_APEX = (0.25, 0.7), (0.7, 0.2)
SURE = 0.95


def showing(drafter, encoding, chances, at=None):
    """The encoding, changed so that findings have these probabilities and all others next to 0."""
    labels = drafter.model.config.labels
    logits, maps = encoding.logits.copy(), encoding.maps.copy()
    normal = float(logits[labels.index("normal")])
    for name, fit in drafter.model.calibration.findings.items():
        odds = logit(chances.get(name, 0.001)) - fit.intercept - fit.normal_weight * normal
        logits[labels.index(name)] = odds / fit.slope
    for name, point in (at or {}).items():
        maps[labels.index(name)] = -200 * ((centres(encoding.grid) - point) ** 2).sum(1)
    return Encoding(encoding.patches, maps, logits)


def draft_of(drafter, film, chances=(), at=None, mirrored=False, warnings=(), **options):
    """A chance of "open" is one at which the finding is asked about."""
    exam, encoding = film
    view = replace(exam.views[0], pose=Pose(mirrored=mirrored))
    exam = replace(exam, views=(view,), warnings=tuple(warnings))
    chances = {n: between(drafter, n) if c == "open" else c for n, c in dict(chances).items()}
    return drafter.compose(exam, [showing(drafter, encoding, chances, at)], Options(**options))


def between(drafter, name):
    fit = drafter.model.calibration.findings[name]
    return (fit.absent_below + fit.present_from) / 2 if fit.assessed else SURE


def sentences(report):
    return [*report.sections.findings, *report.sections.impression]


def texts(section):
    return [sentence.text for sentence in section]


def listed(report):
    return {finding.name: finding for finding in report.findings}


def states(report):
    return {finding.name: finding.state for finding in report.findings}
