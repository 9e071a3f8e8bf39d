"""A report from elsewhere, whatever it came in."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from cxrdraft.errors import RefusalError
from cxrdraft.reports.value import Value

LONGEST_TEXT = 50_000

# What a coded section is called, or HL7's suffix for it → the heading that the labeler knows.
_HEADINGS = {
    "COMPARISON": "previous|prior|comparison",
    "INDICATION": "indication|history|reason|request|clinical",
    "TECHNIQUE": "technique|procedure description|dose",
    "RECOMMENDATION": "recommend|^rec$",
    "ADDENDUM": "addend|^adt$",
    "IMPRESSION": "impression|conclusion|summary|^imp$",
    "FINDINGS": "finding|^gdt$",
}


class IncomingReport(Value):
    """`accessions` are the numbers that may be the study's, the likeliest first.

    `issued` is in seconds since the epoch. `origin` says where a person can find the report, and
    `personal` holds names and numbers that came with it.
    """

    text: str
    signed: bool
    study_uid: str = ""
    accessions: tuple[str, ...] = ()
    patients: tuple[str, ...] = ()
    issued: float | None = None
    origin: str = ""
    personal: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "IncomingReport(...)"

    __str__ = __repr__

    def may_be_of(self, patient_id: str) -> bool:
        """False only where both sides name a patient, and not the same."""
        return not (patient_id and self.patients) or comparable(patient_id) in map(
            comparable, self.patients
        )


def comparable(number: str) -> str:
    """An accession or a patient's number, whatever a spreadsheet did to its case and zeros."""
    return number.strip().lstrip("'").casefold().lstrip("0") or number.strip()


def filled(*values: str) -> tuple[str, ...]:
    """Those that are not blank, once each."""
    return tuple(dict.fromkeys(filter(None, (value.strip() for value in values))))


def heading_of(*names: str) -> str:
    """The section that any of these names stands for, or ""."""
    found = (h for h, words in _HEADINGS.items() if any(re.search(words, n.lower()) for n in names))
    return next(found, "")


def under_headings(passages: Iterable[tuple[str, str]]) -> str:
    """Texts, each with its section's heading or "", as one report."""
    lines, current = [], ""
    for heading, text in passages:
        if heading not in ("", current):
            lines.append(f"\n{heading}:")
            current = heading
        lines.append(text.replace("\r\n", "\n").replace("\0", ""))
    if len(report := "\n".join(lines).strip()) > LONGEST_TEXT:
        raise RefusalError("too_large", f"The report is over {LONGEST_TEXT:,} characters.")
    return report.encode(errors="replace").decode()


def moment(digits: str) -> float | None:
    """A time as HL7 and DICOM write it. Without an offset it is this machine's."""
    if found := re.fullmatch(r"(\d{8,14})(?:\.\d*)?([+-]\d{4})?", digits.strip()):
        with suppress(ValueError, OverflowError):
            form = "%Y%m%d%H%M%S%z" if found[2] else "%Y%m%d%H%M%S"
            return datetime.strptime(found[1].ljust(14, "0") + (found[2] or ""), form).timestamp()
    return None


def unreadable(detail: str) -> RefusalError:
    """The refusal of something that opens like a report and is none."""
    return RefusalError("unreadable_report", detail)
