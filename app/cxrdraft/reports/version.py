"""A report as one of a series, from the model's draft to the signed report."""

from typing import Self

from pydantic import Field

from cxrdraft.reports.basis import Basis
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Report, Sections
from cxrdraft.reports.sentence import Sentence

MODEL_AUTHOR = "cxrdraft"


class ReportVersion(Report):
    """All versions of a report share its `id`. `created` is when this one was saved."""

    version: int = Field(description="0 is the model's draft. Each save adds one.")
    author: str = Field(description="A reader as Family^Given, or else what saved it.")
    organization: str | None = Field(default=None, description="For which it was signed.")

    @classmethod
    def of(
        cls,
        report: Report,
        version: int = 0,
        author: str = MODEL_AUTHOR,
        organization: str | None = None,
    ) -> Self:
        """`report` under this number and author."""
        saved = {"version": version, "author": author, "organization": organization}
        return cls.model_validate(dict(report) | saved)


def changed_sections(old: Report, new: Report) -> list[str]:
    """The names of those whose words differ."""

    def words(report: Report, name: str) -> object:
        section = getattr(report.sections, name)
        return [line.text for line in section] if isinstance(section, tuple) else section

    names = (name for name in Sections.model_fields if name != "headings")
    return [name for name in names if words(old, name) != words(new, name)]


def without_maps(report: Report) -> Report:
    """A report less its patch maps, which are most of its size and can be made again."""
    body = report.sections
    sections = {
        "findings": tuple(map(_bare, body.findings)),
        "impression": tuple(map(_bare, body.impression)),
    }
    return report.model_copy(
        update={
            "sections": body.model_copy(update=sections),
            "normal_impression": tuple(map(_bare, report.normal_impression)),
            **_bare_list(report),
        }
    )


def bare_basis(basis: Basis) -> Basis:
    """The same for what a report is worked out from."""
    lines = {name: tuple(map(_bare, getattr(basis, name))) for name in ("normal", "worded")}
    before = tuple(map(_unmapped, basis.before_prior))
    return basis.model_copy(update={**lines, **_bare_list(basis), "before_prior": before})


def _bare_list(whole: Report | Basis) -> dict[str, object]:
    return {
        "findings": tuple(map(_unmapped, whole.findings)),
        "questions": tuple(
            q.model_copy(
                update={"if_present": _bare(q.if_present), "if_absent": _bare(q.if_absent)}
            )
            for q in whole.questions
        ),
    }


def _unmapped(finding: Finding) -> Finding:
    return finding.model_copy(update={"patch_map": None}) if finding.patch_map else finding


def _bare(sentence: Sentence) -> Sentence:
    if not (sentence.patch_map or sentence.alternatives):
        return sentence
    alternatives = tuple(map(_bare, sentence.alternatives))
    return sentence.model_copy(update={"patch_map": None, "alternatives": alternatives})
