"""What this patient's last report said."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Self

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.language import label_report, read_sentence, split_sections, split_sentences
from cxrdraft.language.sections import BODY
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.requests import Options
from cxrdraft.reports.sentence import Sentence, Source

# Days after which a prior report counts half: for what passes, and for what stays.
_HALF_LIFE = {True: 90, False: 5 * 365}
_UNJUDGED = 0.5
# A measurement or a device's position is this patient's own. These belong to that day's report.
_OF_ITS_DAY = {
    "prior study",
    "date",
    "person",
    "recommendation",
    "redaction",
    "history",
    "dangling reference",
}


@dataclass(frozen=True)
class Prior:
    """`labels` is None without a report. `sentences` could word a finding again."""

    labels: Mapping[str, str] | None = None
    sentences: Mapping[str, Sentence] = field(default_factory=dict)
    days: int = 0

    @classmethod
    def of(cls, options: Options, studied: date) -> Self:
        """From the options of a study that was made on the day `studied`."""
        text = options.prior_report or ""
        if not text.strip():
            return cls()
        days = max((studied - options.prior_date).days, 0) if options.prior_date else 0
        return cls(label_report(text), _sentences(text, options.prior_id or "prior"), days)

    def affirms(self, name: str) -> bool:
        """Whether the report called it present or possible."""
        return (self.labels or {}).get(name, "absent") != "absent"

    def weight(self, name: str) -> float:
        """From 1 for yesterday's report towards 0 for an old one; 0 with none."""
        return 0.0 if self.labels is None else weight_after(name, self.days)


def weight_after(name: str, days: int) -> float:
    """How much a report of this age counts for one finding."""
    return float(0.5 ** (days / _HALF_LIFE[CATALOGUE[name].acute]))


def with_prior(findings: Findings, prior: Prior) -> Findings:
    """Whatever the prior affirmed is at least a question, also where no model judges it."""
    noted = dict(findings)
    for name in prior.labels or ():
        facts, affirmed = CATALOGUE[name], prior.affirms(name)
        held = noted.get(name)
        # The question about the wider finding carries a kind of it.
        carried = facts.kind_of and (
            facts.topic != "devices" or _first_kind(prior, facts.kind_of) == name
        )
        if held is None and affirmed and facts.topic != "overall" and not carried:
            held = Finding(name=name, probability=_UNJUDGED, state="not_assessed")
        if held is not None:
            update: dict[str, object] = {"prior": "present" if affirmed else "absent"}
            if affirmed and held.state in ("absent", "not_assessed"):
                update |= {"state": "indeterminate", "routine": False}
            noted[name] = held.model_copy(update=update)
    return noted


def _first_kind(prior: Prior, wider: str) -> str | None:
    said = prior.sentences[wider].affirms if wider in prior.sentences else ()
    return next((name for name in said if name != wider), None)


def _sentences(text: str, report_id: str) -> dict[str, Sentence]:
    """For each finding, the first sentence that affirms it alone and could be said again today."""
    found: dict[str, Sentence] = {}
    sections = split_sections(text)
    for section in BODY:
        body = sections.get(section, "")
        for start, end in split_sentences(body):
            parsed = read_sentence(body[start:end])
            claims = {(a.finding, a.polarity, a.certain, a.change) for a in parsed.assertions}
            if len(claims) != 1 or _OF_ITS_DAY.intersection(parsed.objections):
                continue
            name, *said = claims.pop()
            if said != ["affirmed", True, None]:
                continue
            names = tuple(filter(None, (name, CATALOGUE[name].kind_of)))
            source = Source(
                corpus="prior", report_id=report_id, section=section, start=start, end=end
            )
            for each in names:
                found.setdefault(each, Sentence(text=body[start:end], source=source, affirms=names))
    return found
