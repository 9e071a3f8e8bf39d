"""The outside detectors' part in improving a model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cxrdraft.corpora import Study
from cxrdraft.detectors.panel import Panel
from cxrdraft.evaluation.films import Case
from cxrdraft.findings.outside.answers import Answers
from cxrdraft.findings.outside.calibration import DetectorCalibration, Fits
from cxrdraft.inference.calibration import Calibration
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.training.calibrate import Limits
from cxrdraft.lab.training.outside import Heard, check_answered, fit_detectors
from cxrdraft.site.pilot.denials import Judged, denying_no_more

Hear = Callable[[Case], Answers]


class Hearing:
    """Asks about each study once, so that both models are judged beside the same answers."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._answers: dict[str, Answers] = {}

    def under(self, fits: Fits) -> Hear:
        """The answers, to be weighed by this calibration."""

        def hear(case: Case) -> Answers:
            if (key := case.study.id) not in self._answers:
                films = [film.path for film in case.study.frontals]
                self._answers[key] = self._panel.ask_about(case.exam, films)
            return replace(self._answers[key], fits=fits)

        return hear

    def refit(
        self,
        new: ModelFolder,
        studies: Sequence[Study],
        current: Judged,
        judge: Callable[[Hear | None], Judged],
    ) -> Fits:
        """Fit the detectors beside `new`, to deny no more of `studies` than `current` did.

        `judge` gives the new model's findings on them, with the detectors or without.
        """
        heard = [
            Heard(
                study, "site", {n: f.probability for n, f in alone.items()}, self._answers[study.id]
            )
            for study, alone in zip(studies, judge(None), strict=True)
            if alone and study.id in self._answers
        ]
        check_answered([each.answers for each in heard])
        fitted = fit_detectors(heard, self._panel, new, Limits())
        fitted = _lowered(fitted, studies, current, judge(self.under(fitted.findings)))
        fitted.write(new)
        return fitted.findings


def _lowered(
    fitted: DetectorCalibration, studies: Sequence[Study], current: Judged, new: Judged
) -> DetectorCalibration:
    """Only the fits that decide when every detector answers were tried, so only they change."""
    fullest = {
        n: max(fits, key=lambda fit: len(fit.weights)) for n, fits in fitted.findings.items()
    }
    scales = Calibration(fitted_on="", findings={n: fit.scale for n, fit in fullest.items()})
    lower = denying_no_more(scales, studies, current, new).findings
    findings = {
        name: [
            f.model_copy(update={"scale": lower[name]}) if f is fullest[name] else f for f in fits
        ]
        for name, fits in fitted.findings.items()
    }
    return fitted.model_copy(update={"findings": findings})
