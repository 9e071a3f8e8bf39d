"""An evaluation as PNG files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.probabilities import Calibration
from cxrdraft.evaluation.results import Results

Series = Mapping[str, Mapping[str, Estimate]]

_HEADLINES = (
    *("micro_f1", "precision", "recall", "hallucination_per_report"),
    *("normals_given_a_finding", "false_denials", "coverage", "bleu_2"),
)


def draw(results: Results, folder: Path) -> None:
    """Write each plot for which there are results."""
    systems = results.systems.items()
    figures = {
        "summary": dots({n: {h: getattr(s, h) for h in _HEADLINES} for n, s in systems}, ""),
        "f1": dots({n: {f: x.f1 for f, x in s.findings.items()} for n, s in systems}, "F1"),
    }
    if scores := results.probabilities:
        rankings = {"all films": scores.overall} | scores.strata
        figures["auroc"] = dots({name: r.auroc for name, r in rankings.items()}, "AUROC")
        if "all" in scores.calibration:
            figures["calibration"] = _reliability(scores.calibration["all"])
    if pointing := results.pointing.items():
        ours, fixed = {n: p.inside for n, p in pointing}, {n: p.fixed for n, p in pointing}
        figures["pointing"] = dots({"drafts": ours, "best fixed point": fixed}, "point in the box")
    for name, figure in figures.items():
        title = f"{results.corpus}, {results.split}: {results.studies} studies"
        figure.suptitle(title, parse_math=False)
        figure.savefig(folder / f"{name}.png", dpi=120)


def dots(series: Series, quantity: str) -> Figure:
    """A row for each measure, and in it a dot and an interval for each series."""
    rows = list(next(iter(series.values())))
    figure = Figure(figsize=(8, 1.8 + len(rows) * (0.2 + 0.07 * len(series))), layout="constrained")
    axes = figure.subplots()
    for number, (name, estimates) in enumerate(series.items()):
        found = [estimates.get(row, Estimate(value=None)) for row in rows]
        value, low, high = (
            np.array([(e.value, e.low, e.high) for e in found], float).reshape(-1, 3).T
        )
        heights = np.arange(len(rows)) + 0.7 * ((number + 0.5) / len(series) - 0.5)
        axes.hlines(heights, low, high, color=f"C{number}")
        axes.plot(value, heights, "o", color=f"C{number}", label=name, markersize=4)
    axes.set_yticks(range(len(rows)), [row.replace("_", " ") for row in rows])
    axes.set(xlim=(-0.02, 1.02), xlabel=f"{quantity or 'value'}, with 95% interval")
    axes.invert_yaxis()
    axes.grid(axis="x", alpha=0.3)
    figure.legend(loc="outside lower center", ncols=min(len(series), 4))
    return figure


def _reliability(calibration: Calibration) -> Figure:
    figure = Figure(figsize=(5, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.plot([b.predicted for b in calibration.bins], [b.observed for b in calibration.bins], "o-")
    for b in calibration.bins:
        axes.annotate(str(b.count), (b.predicted, b.observed), (5, -10), textcoords="offset points")
    axes.set(xlabel="probability, all findings (labels: cases in the bin)", ylabel="share true")
    return figure
