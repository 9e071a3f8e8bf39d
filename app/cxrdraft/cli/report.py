"""`cxrdraft report`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import ValidationError
from typer import Argument, Option, echo

from cxrdraft.cli.options import Device, Encoding, Index, Model, Sensitivity
from cxrdraft.clinical.decisions import parse_settled
from cxrdraft.errors import CxrdraftError
from cxrdraft.reports.requests import Options
from cxrdraft.text_files import read_text


def command(
    files: Annotated[list[Path], Argument(help="One study: DICOM, pictures, a folder or a zip.")],
    format: Annotated[Literal["text", "json"], Option(help="How to print the draft.")] = "text",
    length: Annotated[
        Literal["brief", "full"], Option(help="`brief` has fewer normal lines.")
    ] = "full",
    sensitivity: Sensitivity = "normal",
    indication: Annotated[str | None, Option(help="Text for the INDICATION section.")] = None,
    comparison: Annotated[str | None, Option(help="Text for the COMPARISON section.")] = None,
    settled: Annotated[
        str, Option(help="Your own decisions, as in pneumothorax:present:left,edema:absent.")
    ] = "",
    detected: Annotated[Path | None, Option(help="An outside detector's results: JSON.")] = None,
    template: Annotated[Path | None, Option(help="Your normal report, as text.")] = None,
    prior_report: Annotated[Path | None, Option(help="The patient's last report.")] = None,
    prior_date: Annotated[
        str | None, Option(help="The date of that report, as in 2025-03-31.")
    ] = None,
    encoding: Encoding = "utf-8",
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Draft a report for one study. Warnings go to standard error."""
    for file in files:
        if not file.exists():
            raise CxrdraftError(f"{file} is not a file or a folder.")
    try:
        options = Options.model_validate(
            {
                "length": length,
                "sensitivity": sensitivity,
                "indication": indication,
                "comparison": comparison,
                "settled": parse_settled(settled),
                "detected": detected and read_text(detected, encoding),
                "template": template and read_text(template, encoding),
                "prior_report": prior_report and read_text(prior_report, encoding),
                "prior_date": prior_date,
            }
        )
    except ValidationError as error:
        first = error.errors()[0]
        flag = str(first["loc"][0]).replace("_", "-")
        raise CxrdraftError(f"--{flag}: {first['msg']}.") from error
    from cxrdraft.imaging import unpacked
    from cxrdraft.pipeline import Drafter

    films = [(file, film) for file in files for film in unpacked([file])]
    report = Drafter.load(model, index, device).draft([film for _, film in films], options)
    for warning in report.warnings:
        echo(f"warning: {warning.message}", err=True)
    for (file, _), image in zip(films, report.study.images, strict=True):
        if not image.used:
            echo(f"skipped {file}: {image.skipped}", err=True)
    echo(report.text if format == "text" else report.model_dump_json(indent=2))
