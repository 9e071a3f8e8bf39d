"""A report as one of a series, from the model's draft to the signed report."""

from typing import Self

from pydantic import Field

from cxrdraft.reports.report import Report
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


def without_maps(report: Report) -> Report:
    """A report less its patch maps, which are most of its size and can be made again."""

    def bare(sentence: Sentence) -> Sentence:
        alternatives = tuple(map(bare, sentence.alternatives))
        return sentence.model_copy(update={"patch_map": None, "alternatives": alternatives})

    body = report.sections
    sections = {
        "findings": tuple(map(bare, body.findings)),
        "impression": tuple(map(bare, body.impression)),
    }
    questions = (
        q.model_copy(update={"if_present": bare(q.if_present), "if_absent": bare(q.if_absent)})
        for q in report.questions
    )
    return report.model_copy(
        update={
            "sections": body.model_copy(update=sections),
            "findings": tuple(f.model_copy(update={"patch_map": None}) for f in report.findings),
            "questions": tuple(questions),
        }
    )
