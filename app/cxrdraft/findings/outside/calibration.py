"""A site's fit of its detectors, alone and together with the model: `detectors.json`."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Literal

from cxrdraft.folders import read_settings
from cxrdraft.inference.calibration import FindingCalibration
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.reports.value import Value

log = logging.getLogger(__name__)

FILE = "detectors.json"
MODEL, TOGETHER = "cxrdraft", "together"  # beside the detectors' names: our model, and all of them

_LEAST = 0.0005  # half of the least probability that is shown


def log_odds(probability: float) -> float:
    """Finite also for 0 and 1."""
    within = min(max(probability, _LEAST), 1 - _LEAST)
    return math.log(within / (1 - within))


class Fit(Value):
    """One finding by some sources: `scale` takes the weighted sum of their log odds as a logit."""

    weights: Mapping[str, float]
    scale: FindingCalibration

    def probability(self, said: Mapping[str, float]) -> float:
        """From each source's own probability."""
        total = sum(weight * log_odds(said[source]) for source, weight in self.weights.items())
        return self.scale.probability(total, 0)


Fits = Mapping[str, Sequence[Fit]]  # by finding: one for each set of sources


def fit_for(fits: Fits, finding: str, said: Mapping[str, float]) -> Fit | None:
    """The fit of just these sources."""
    return next((fit for fit in fits.get(finding, ()) if fit.weights.keys() == said.keys()), None)


class DetectorCalibration(Value):
    """It holds for the `model` of this version, and for `detectors` with these fingerprints."""

    format: Literal[1] = 1
    fitted_on: str
    model: str
    detectors: Mapping[str, str]
    findings: Fits

    def write(self, model: ModelFolder) -> None:
        """Into the folder of the model that it was fitted with."""
        (model.path / FILE).write_text(self.model_dump_json(indent=2) + "\n", "utf-8")


def read_fits(model: ModelFolder, fingerprints: Mapping[str, str]) -> Fits:
    """The folder's fits, less those of a model or a detector that has changed since."""
    if not (model.path / FILE).is_file():
        return {}
    fitted = read_settings(model.path / FILE, DetectorCalibration)
    now, then = {MODEL: model.version, **fingerprints}, {MODEL: fitted.model, **fitted.detectors}
    same = {name for name in then if then[name] == now.get(name)}
    for name in sorted(now.keys() & then.keys() - same):
        log.warning("%s has changed since %s was fitted. Run `cxrdraft calibrate`.", name, FILE)
    return {
        name: [fit for fit in fits if fit.weights.keys() <= same]
        for name, fits in fitted.findings.items()
    }
