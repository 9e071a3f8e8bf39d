"""The studies' results as figures."""

from matplotlib.figure import Figure

from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.plots import dots
from cxrdraft.lab.studies.generator import Generated
from cxrdraft.lab.studies.harm import Harms
from cxrdraft.lab.studies.pools import Pools

_SCORES = (
    "micro_f1",
    "recall",
    "hallucination_per_finding",
    "normals_given_a_finding",
    "false_denials",
)


def figures(results: object) -> dict[str, Figure]:
    """By file name."""
    if isinstance(results, Pools):
        changes = results.recall_at_5["patch"].items()
        series = {
            "original": {name: Estimate(value=change.original) for name, change in changes},
            "balanced": {name: Estimate(value=change.balanced) for name, change in changes},
            "random": {name: change.random for name, change in changes},
        }
        return {"pools-by-k": _curves(results), "pools-by-finding": dots(series, "recall@5")}
    if isinstance(results, Harms | Generated):
        conditions = results.conditions.items()
        series = {name: {s: getattr(h.scores, s) for s in _SCORES} for name, h in conditions}
        return {"harm" if isinstance(results, Harms) else "generator": dots(series, "")}
    return {}


def _curves(results: Pools) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    styles = {"original": "-", "balanced": "--", "random": ":"}
    for axes, measure in zip(figure.subplots(1, 3), ("recall", "precision", "f1"), strict=True):
        for number, (retriever, curves) in enumerate(results.curves.items()):
            for kind, curve in curves.items():
                values = getattr(curve, measure)
                label = f"{retriever}, {kind}" if measure == "f1" else None
                depths = range(1, len(values) + 1)
                axes.plot(depths, values, styles[kind], color=f"C{number}", label=label)
        axes.set(xlabel="K", title=f"micro {measure}", ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=3)
    return figure
