"""An evaluation as a folder."""

from pathlib import Path

from cxrdraft.evaluation import plots, tables
from cxrdraft.evaluation.drafts import write_drafts
from cxrdraft.evaluation.results import Evaluation


def write(evaluation: Evaluation, folder: Path) -> None:
    """The results as JSON, Markdown and plots, and the drafts of each system that made its own."""
    results = evaluation.results
    (folder / "results.json").write_text(results.model_dump_json(indent=2) + "\n", "utf-8")
    (folder / "results.md").write_text(tables.render(results) + "\n", "utf-8")
    for system, drafts in evaluation.drafts.items():
        write_drafts(folder / f"{system}.jsonl", drafts)
    plots.draw(results, folder)
