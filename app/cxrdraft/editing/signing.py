"""What may be signed, and what a signature does to the text."""

import re
from typing import Literal

from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.drafting.writing import with_text
from cxrdraft.errors import RefusalError
from cxrdraft.findings.stated import with_stated
from cxrdraft.language import read_line
from cxrdraft.language.sections import BODY
from cxrdraft.reports.report import Report

# A dictation system's field: a blank, a choice, a question, or the name of what belongs there.
# Other words in brackets, as in "CT [urgent]", are the reader's.
_FIELD = re.compile(
    r"""\[\s*(?:[\W_]*|[x#]+)\s*(?:[mc]m)?\s*\]
    | \[[^\[\]]*(?:[^\W\d]{2}\*?\s*/\s*[^\W\d]{2}|\||\?\s*(?=\]))[^\[\]]*\]
    | \[\s*(?:side|laterality|size|number|location|position|lobe|level|measurement|date|time|name
        |findings?|impression|(?:insert|enter|select|choose|specify|describe)\b[^\[\]]*)\s*:?\s*\]
    | _{3,} | \*{3,}""",
    re.IGNORECASE | re.VERBOSE,
)


def signed(report: Report, status: Literal["final", "amended"], overrule: bool = False) -> Report:
    """With no notices and no brackets. Raises RefusalError if it is not ready."""
    _require_ready(report, overrule)
    body = {
        name: tuple(s.model_copy(update={"checked": True}) for s in getattr(report.sections, name))
        for name in BODY
    }
    addenda = tuple(
        each.model_copy(update={"signed": each.signed or report.created})
        for each in report.sections.addenda
    )
    findings = with_stated(
        {finding.name: finding for finding in report.findings},
        [line for lines in body.values() for line in lines],
        [read_line(each.text) for each in addenda],
    )
    sections = report.sections.model_copy(update={**body, "addenda": addenda})
    changes = {"status": status, "sections": sections, "findings": tuple(findings.values())}
    return with_text(report.model_copy(update=changes))


def _require_ready(report: Report, overrule: bool) -> None:
    sections = report.sections
    if report.contradictions and not overrule:
        message = f"{report.contradictions[0].message} Correct that, or sign with overrule."
        raise RefusalError("contradiction", message)
    if report.questions:
        names = ", ".join(
            describe(q.finding) if q.finding in CATALOGUE else q.text for q in report.questions
        )
        raise RefusalError("open_questions", f"Answer these before signing: {names}.")
    impression = [line for line in sections.impression if re.search(r"[^\W_]", line.text)]
    if not sections.findings and all(line.owner == "draft" for line in impression):
        raise RefusalError("empty_report", "The report is empty. Write it, then sign.")
    lines = (*sections.findings, *sections.impression, *sections.recommendations)
    late = (each.text for each in sections.addenda if not each.signed)
    for text in (sections.technique or "", *(line.text for line in lines), *late):
        if field := _FIELD.search(text):
            raise RefusalError("unfilled_fields", f'Fill in {field[0]} in "{text}", then sign.')
    if not impression:
        raise RefusalError("no_impression", "The report has no impression. Write one, then sign.")
