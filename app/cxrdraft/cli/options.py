"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Model = Annotated[
    Path | None,
    Option(envvar="CXRDRAFT_MODEL", help="A model folder, or `fast`.", show_default="shipped"),
]
Index = Annotated[
    Path | None,
    Option(envvar="CXRDRAFT_INDEX", help="From `cxrdraft index build`.", show_default="Open-i"),
]
Device = Annotated[str, Option(envvar="CXRDRAFT_DEVICE", help="auto, cpu, cuda or cuda:N.")]
Corpus = Annotated[Path, Option(help="A corpus's folder, or a manifest.")]
Split = Literal["train", "val", "test", "all"]
Encoding = Annotated[
    str, Option(help="Of text files that declare no character set, such as windows-1252.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Limit = Annotated[int | None, Option(min=1, help="Take a fixed sample of this many studies.")]
