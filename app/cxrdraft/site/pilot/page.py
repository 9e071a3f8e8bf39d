"""A pilot as one HTML file, with no script and nothing to fetch."""

from collections.abc import Sequence
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.imaging.refusals import DETAILS
from cxrdraft.site.archive.redaction import redacted_sections
from cxrdraft.site.pilot.comparison import FEWEST_FINDINGS
from cxrdraft.site.pilot.disagreements import Disagreement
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
    templates.globals["fewest"] = FEWEST_FINDINGS
    templates.globals["urgent_findings"] = [n for n, facts in CATALOGUE.items() if facts.urgent]
    return templates.get_template("pilot.html").render(summary=summary, worst=worst)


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


def _reason(code: str) -> str:
    return DETAILS.get(code, code.replace("_", " ").capitalize()).partition(". ")[0].rstrip(".")
