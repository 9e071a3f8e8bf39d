"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from cxrdraft.reports import requests

Model = Annotated[
    Path | None,
    Option(envvar="CXRDRAFT_MODEL", help="A model folder, or `fast`.", show_default="shipped"),
]
Index = Annotated[
    Path | None,
    Option(
        envvar="CXRDRAFT_INDEX",
        help="A sentence bank from `cxrdraft index build`.",
        show_default="Open-i",
    ),
]
Device = Annotated[
    str, Option(envvar="CXRDRAFT_DEVICE", help="Where the model runs: auto, cpu, cuda or cuda:N.")
]
Corpus = Annotated[
    Path, Option(help="A folder of films and reports, or a CSV file that lists them.")
]
Split = Annotated[
    Literal["train", "val", "test", "all"], Option(help="The part of the corpus to use.")
]
Encoding = Annotated[str, Option(help="The character set of text files, such as windows-1252.")]
Sensitivity = Annotated[
    requests.Sensitivity, Option(help="`high` states more findings, and more of them wrongly.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Limit = Annotated[int | None, Option(min=1, help="Take a fixed sample of this many studies.")]
