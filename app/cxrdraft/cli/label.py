"""`cxrdraft label`."""

import json
import sys

from cxrdraft.cli.options import Encoding
from cxrdraft.errors import CxrdraftError
from cxrdraft.text_files import decoding


def command(encoding: Encoding = "utf-8") -> None:
    """List the findings that reports state, doubt or deny.

    Reads one report a line from standard input, and prints one JSON object for each.
    """
    from cxrdraft.language import label_report

    with decoding(sys.stdin.buffer, "The input", encoding) as lines:
        for number, line in enumerate(lines, 1):
            if "\0" in line:
                raise CxrdraftError(f"line {number} holds a NUL byte; save the reports as UTF-8")
            print(json.dumps(label_report(line)), flush=True)
