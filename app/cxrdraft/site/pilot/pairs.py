"""Each pushed study beside its signed report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from cxrdraft.exchange.dicom.study_facts import StudyFacts
from cxrdraft.exchange.outside_report import IncomingReport, comparable, filled, last_word
from cxrdraft.reports.finding import Opinion, State
from cxrdraft.reports.text import render_text
from cxrdraft.site.archive.export import ExportedReport
from cxrdraft.store.pilot import StudyOutcome


@dataclass(frozen=True, repr=False)
class Pair:
    """Of the draft, only what it is judged by. A refused study has no states and no text."""

    study_uid: str
    accession: str
    patient: str
    personal: tuple[str, ...]
    day: datetime
    facts: StudyFacts
    silent: bool
    refusal: str | None
    model: str
    states: Mapping[str, State]
    probabilities: Mapping[str, float]
    draft_text: str
    signed: IncomingReport | None = None
    opinions: Mapping[str, tuple[Opinion, ...]] = field(default_factory=dict)  # by finding


def pair_up(
    outcomes: Iterable[StudyOutcome], reports: Iterable[IncomingReport]
) -> tuple[list[Pair], Counter[str]]:
    """The studies, oldest first, and how many reports were left out for each reason."""
    pairs = {outcome.study_uid: _unpaired(outcome) for outcome in outcomes}
    by_accession = defaultdict(list)
    for pair in pairs.values():
        by_accession[comparable(pair.accession)].append(pair)
    found, left_out = defaultdict(list), Counter[str]()
    for report in reports:
        numbered = (by_accession.get(comparable(number), []) for number in report.accessions)
        known = [pairs[report.study_uid]] if report.study_uid in pairs else []
        named = known or [pair for same in numbered for pair in same]
        own = {pair.study_uid for pair in named if report.may_be_of(pair.patient)}
        fault = report.fault if isinstance(report, ExportedReport) else ""
        problems = {
            f"not usable, since {fault}": bool(fault),
            "not signed, or empty": not (report.withdrawn or (report.signed and report.text)),
            "of no study that was pushed": not named,
            "of another patient than the films": not own,
            "of an accession that several studies have": len(own) > 1,
        }
        if problem := next((name for name, applies in problems.items() if applies), None):
            left_out[problem] += 1
        else:
            uid = own.pop()
            sure = {"study_uid": uid, "accessions": filled(pairs[uid].accession), "patients": ()}
            found[uid].append(report.model_copy(update=sure))
    paired = (replace(pair, signed=last_word(found[uid])) for uid, pair in pairs.items())
    return sorted(paired, key=lambda pair: (pair.day, pair.study_uid)), left_out


def _unpaired(outcome: StudyOutcome) -> Pair:
    identity, draft = outcome.identity, outcome.draft
    facts = StudyFacts.of(identity)
    findings = draft.findings if draft else ()
    if draft and not facts.projection and any(w.code == "ap_projection" for w in draft.warnings):
        facts = facts.model_copy(update={"projection": "AP"})
    return Pair(
        study_uid=outcome.study_uid,
        accession=identity.accession,
        patient=identity.patient_id,
        personal=(identity.patient_name, identity.patient_id, identity.referring_physician),
        day=facts.taken or outcome.seen,
        facts=facts,
        silent=outcome.silent,
        refusal=outcome.refusal,
        model=draft.versions.model if draft else "",
        states={finding.name: finding.state for finding in findings},
        probabilities={finding.name: finding.probability for finding in findings},
        draft_text=render_text(draft, notices=False) if draft else "",
        opinions={finding.name: finding.opinions for finding in findings if finding.opinions},
    )
