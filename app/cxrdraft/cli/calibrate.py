"""`cxrdraft calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from cxrdraft.cli.options import Device, Model, Split


def command(
    corpus: Annotated[
        list[Path],
        Option(
            help="Labelled films that the model was not trained on. "
            "From a second corpus, only radiologists' labels are used."
        ),
    ],
    out: Annotated[Path, Option(help="The model folder to write.")],
    split: Split = "val",
    normal_limit: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            help="Largest share of normal films to get a finding.",
            show_default="0.13",
        ),
    ] = None,
    denial_limit: Annotated[
        float | None,
        Option(
            min=0, max=0.5, help="Largest share of true findings to be denied.", show_default="0.18"
        ),
    ] = None,
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Fit the probabilities and thresholds to your own films.

    Any detectors in CXRDRAFT_DETECTOR are fitted too. Your sentence banks stay valid.
    """
    from cxrdraft.corpora import load_corpus
    from cxrdraft.corpora.from_text import label_from_reports
    from cxrdraft.detectors.panel import Panel
    from cxrdraft.findings.outside.calibration import read_fits
    from cxrdraft.inference.folder import ModelFolder
    from cxrdraft.inference.runtime.devices import choose_device
    from cxrdraft.lab.training.calibrate import Limits
    from cxrdraft.lab.training.recalibrate import recalibrate

    given = {"normal_films_given_a_finding": normal_limit, "true_findings_denied": denial_limit}
    limits = Limits(**{name: limit for name, limit in given.items() if limit is not None})
    site = [label_from_reports(load_corpus(path)) for path in corpus]
    for note in (note for each in site for note in each.notes):
        echo(note, err=True)
    current, device = ModelFolder.open(model), choose_device(device)
    detectors = Panel.open(None, current, device)
    refitted = recalibrate(current, site, split, limits, out, device, detectors)
    echo(f"{'finding':20} positives  AUROC    asked from   stated from  prior")
    new = ModelFolder.open(out)
    for name, fit in new.calibration.findings.items():
        if name not in refitted:
            echo(f"{name:20} too few labelled films; kept as it was")
        else:
            cuts = f"{fit.absent_below:12.3f}  {fit.present_from:12.3f}  {fit.prior_present:+.2f}"
            verdict = cuts if fit.assessed else "not assessed"
            echo(f"{name:20} {fit.positives:9}  {fit.auroc or 0:.3f}  {verdict}")
    if detectors:
        echo(f"\n{'finding':20} positives  AUROC  sources, each with its weight")
        for name, fits in read_fits(new, detectors.fingerprints).items():
            for each in fits:
                scale, weights = each.scale, each.weights.items()
                said = ", ".join(f"{who} {weight * scale.slope:.2f}" for who, weight in weights)
                said += "" if scale.assessed else ": too weak, and not used"
                echo(f"{name:20} {scale.positives:9}  {scale.auroc or 0:.3f}  {said}")
        echo("On any other finding, a detector goes by the operating points in its file.")
