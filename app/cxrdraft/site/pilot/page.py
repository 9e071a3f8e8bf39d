"""A pilot as one HTML file, with no script and nothing to fetch."""

import math
from collections.abc import Sequence
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from cxrdraft.clinical.catalogue import describe
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.imaging.refusals import DETAILS
from cxrdraft.site.archive.redaction import redacted_sections
from cxrdraft.site.pilot.advice import MOST_DENIED, Advice
from cxrdraft.site.pilot.comparison import FEWEST_FINDINGS
from cxrdraft.site.pilot.disagreements import Disagreement, affirming
from cxrdraft.site.pilot.pairs import Pair
from cxrdraft.site.pilot.summary import Summary


def render_page(summary: Summary, worst: Sequence[Disagreement], viewer: str | None = None) -> str:
    """`viewer` is an address in which {accession} and {study_uid} stand for a study's."""

    def link(pair: Pair) -> str | None:
        address = viewer and viewer.replace("{accession}", quote(pair.accession, safe=""))
        return address and address.replace("{study_uid}", quote(pair.study_uid, safe=""))

    templates = Environment(
        loader=PackageLoader("cxrdraft.site.pilot"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"words": describe, "count": "{:,}".format, "link": link}
    templates.filters |= {"signed_text": _signed_text, "verdict": verdict, "reason": _reason}
    templates.filters |= {"headline": headline, "what_next": what_next, "quoted": _quoted}
    templates.globals["most_denied"] = MOST_DENIED
    templates.globals["fewest"] = FEWEST_FINDINGS
    return templates.get_template("pilot.html").render(summary=summary, worst=worst)


def headline(advice: Advice) -> str:
    """Whether to go live."""
    if advice.decision != "wait":
        return "Go live." if advice.decision == "go" else "Do not go live with this model."
    if advice.more_studies is None:
        return "Do not go live yet. The result is too close for more studies to settle it."
    return f"Do not go live yet. About {advice.more_studies:,} more studies would settle it."


def what_next(summary: Summary) -> str:
    """What the department can do about the advice."""
    advice, signed = summary.advice, summary.overall.signed
    if advice.decision == "go":
        return (
            "Both conditions are met. Read the disagreements first. A radiologist must still read "
            "every film, and the decision is the department's."
        )
    if not advice.more_studies:
        return "Adapt the model to your films with cxrdraft improve, and run a new pilot."
    if not signed:
        return "No study has a signed report yet. Check that the reports are sent back."
    days = (summary.last_day - summary.first_day).days + 1
    weeks = math.ceil(advice.more_studies * days / signed / 7)
    wait = f"At the pace so far, that takes about {weeks:,} week{'s' * (weeks > 1)}."
    if "failed" in (advice.fewer_corrections.leaning, advice.urgent_findings.leaning):
        return f"{wait} So far the results lean towards no."
    return f"{wait} So far nothing speaks against it."


def verdict(corrections: Estimate) -> str:
    """What the interval of the corrections against the template allows one to say."""
    low, high = corrections.low, corrections.high
    if (corrections.of or 0) < FEWEST_FINDINGS or low is None or high is None:
        return "Too few findings have been reported to compare the drafts with the normal template."
    if high < 1:
        return "The drafts needed fewer corrections than the normal template."
    if low > 1:
        return "The drafts needed more corrections than the normal template."
    return "The drafts and the normal template cannot be told apart so far."


def _signed_text(pair: Pair) -> str:
    report = pair.signed
    sections = redacted_sections(report.text, (*pair.personal, *report.personal)) if report else {}
    return "\n\n".join(f"{name.upper()}:\n{text}" for name, text in sections.items())


def _quoted(case: Disagreement) -> str:
    sentences = affirming(_signed_text(case.pair), case.finding) if case.sentences else ()
    return next(iter(sentences), "")


def _reason(code: str) -> str:
    return DETAILS.get(code, code.replace("_", " ").capitalize()).partition(". ")[0].rstrip(".")
