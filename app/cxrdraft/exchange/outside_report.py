"""A report from elsewhere, whatever it came in."""

import re
from collections.abc import Iterable
from contextlib import suppress

from pydantic import Field

from cxrdraft.dates import read_moment
from cxrdraft.errors import RefusalError
from cxrdraft.reports.value import Value

_ADDENDUM = re.compile(r"\W*addend", re.IGNORECASE)
_SECTION = re.compile(r"\b(finding|impression|conclusion)s?\s*:", re.IGNORECASE)


class Filed(Value):
    """What another system files under a study and a patient.

    `accessions` are the numbers that may be the study's, the likeliest first.
    """

    study_uid: str = ""
    accessions: tuple[str, ...] = ()
    patients: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"

    __str__ = __repr__

    def may_be_of(self, patient_id: str) -> bool:
        """False only where both sides name a patient, and not the same."""
        return not (patient_id and self.patients) or comparable(patient_id) in map(
            comparable, self.patients
        )


class IncomingReport(Filed):
    """`issued` is in seconds since the epoch. `origin` says where a person can find the report, and
    `personal` holds names and numbers that came with it.

    `text` is empty where the report is elsewhere, such as in a PDF that is `attached`. One that is
    `withdrawn` takes back the study's earlier report, and an `addendum` adds to it.
    """

    text: str
    signed: bool
    withdrawn: bool = False
    addendum: bool = False
    attached: bool = Field(default=False, exclude=True)
    issued: float | None = None
    origin: str = ""
    personal: tuple[str, ...] = ()


def comparable(number: str) -> str:
    """An accession or a patient's number, whatever a spreadsheet did to its case and zeros."""
    return number.strip().lstrip("'").casefold().lstrip("0") or number.strip()


def filled(*values: str) -> tuple[str, ...]:
    """Those that are not blank, once each."""
    return tuple(dict.fromkeys(filter(None, (value.strip() for value in values))))


def last_word(reports: Iterable[IncomingReport]) -> IncomingReport | None:
    """A study's signed report, after all corrections.

    A later report replaces an earlier one, unless it is only an addendum to it or takes it back.
    One without text, such as a PDF of the same report, leaves the earlier text.
    """
    last = None
    for report in sorted(reports, key=lambda report: report.issued or 0):
        if last and (report.addendum or not report.text or _ADDENDUM.match(report.text)):
            report = report.model_copy(update={"text": _with_addendum(last.text, report.text)})
        last = None if report.withdrawn else report
    return last


def letters(text: str) -> str:
    """Its letters and digits, which stay the same however a system wraps and punctuates it."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _with_addendum(report: str, addendum: str) -> str:
    """Some systems send an addendum alone, and others the whole report with it."""
    sections = {name.casefold() for name in _SECTION.findall(addendum)}
    if len(sections) > 1 or (sections and letters(report) in letters(addendum)):
        return addendum
    added = addendum.removeprefix(report).strip()
    headed = added if _ADDENDUM.match(added) else f"ADDENDUM:\n{added}"
    return report if not added or headed in report else f"{report}\n\n{headed}"


def moment(text: str) -> float | None:
    """A time as HL7, FHIR and DICOM write it. Without an offset it is this machine's."""
    with suppress(ValueError, OverflowError):
        if when := read_moment(text):
            return when.timestamp()
    return None


def unreadable(detail: str) -> RefusalError:
    """The refusal of something that opens like a report and is none."""
    return RefusalError("unreadable_report", detail)
