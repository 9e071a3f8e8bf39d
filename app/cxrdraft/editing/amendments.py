"""What follows a signature: an amendment says what it replaces, and an addendum adds to it."""

from cxrdraft.reports.report import Addendum, Amended, Report
from cxrdraft.reports.version import ReportVersion


def amending(report: Report, signed: ReportVersion | None) -> Report:
    """`report` as the start of a version that will replace `signed`, if there is one."""
    if signed is None:
        return report
    replaced = Amended(
        id=signed.id, version=signed.version, author=signed.author, signed=signed.created
    )
    return report.model_copy(update={"amends": replaced})


def with_addendum(report: Report, text: str | None) -> Report:
    """In the place of any that is not signed yet."""
    if text is None:
        return report
    new = [Addendum(text=text)] if text.strip() else []
    addenda = (*(each for each in report.sections.addenda if each.signed), *new)
    return report.model_copy(
        update={"sections": report.sections.model_copy(update={"addenda": addenda})}
    )
