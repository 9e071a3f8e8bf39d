"""The draft's own lines in Findings: what the list holds and no sentence of the reader's says."""

from collections.abc import Iterator, Sequence
from functools import partial

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import is_partial, is_reported
from cxrdraft.drafting.impression import quotation_of
from cxrdraft.drafting.normal_lines import against_findings, outright, why_not, with_checked
from cxrdraft.drafting.sentences import family, key_of, line_id
from cxrdraft.drafting.situation import Situation, statement_id
from cxrdraft.drafting.wording import gone, phrased
from cxrdraft.reports.basis import finding_of
from cxrdraft.reports.finding import Finding, Instance
from cxrdraft.reports.sentence import Sentence


def findings_section(now: Situation) -> list[Sentence]:
    """In no order, and whether or not the reader has deleted them."""
    statements = list(_statements(now))
    changes = list(_changes(now))
    resolved = {name for line in changes for name in line.denies if now.findings[name].change}
    kept, untrue = [], []
    for line in now.basis.normal:
        if line.id in now.basis.retired or resolved.intersection(family(*outright(line))):
            untrue.append(line)
        elif not why_not(line, now):
            kept.append(now.line(line.id, line))
        elif against_findings(line, now):
            untrue.append(line)
    denials = _denials(now, [line for line in untrue if line.id not in now.edits.deleted], kept)
    normal = {line.text: line for line in denials if resolved.isdisjoint(family(*line.denies))}
    unsaid = [line for line in (*kept, *normal.values()) if not _is_said(line, now)]
    return [
        *statements,
        *_concluded(now, statements),
        *changes,
        *(with_checked(line, now.findings) for line in unsaid),
    ]


def _statements(now: Situation) -> Iterator[Sentence]:
    for key, finding in now.listing.unsaid.items():
        if now.marks_change(key):
            text = phrasebook.compared(finding)
            marked = partial(phrased, text, key, affirms=family(key), denies=())
            yield now.line(line_id(key, "changed", text), marked)
        else:
            yield now.line(statement_id(key, finding), partial(_statement, key, finding, now))
    for question in now.confirmed:
        yield now.line(statement_id(question.id, question), question.if_present)
    for name, decision in now.edits.decisions.items():
        if decision.state == "not_assessed" and name in CATALOGUE:
            said = partial(phrased, phrasebook.not_assessed(name), name, affirms=(), denies=())
            if name not in now.said.not_assessed:
                yield now.line(line_id(name, "not assessed"), said)


def _statement(key: str, finding: Finding, now: Situation) -> Sentence:
    """A prior's sentence that says more than its code does is kept when a change is marked."""
    unmarked = finding.with_instances(
        i.model_copy(update={"change": None}) for i in finding.instances
    )
    for question in now.basis.questions:
        said = question.if_present
        if not said.coded and statement_id(question.id, question) == statement_id(key, unmarked):
            text = phrasebook.changed(said.text.rstrip("."), finding)
            return phrased(
                text, finding.name, coded=False, affirms=said.affirms, region=said.region
            )
    return now.wording.statement(finding, "findings")


def _concluded(now: Situation, statements: Sequence[Sentence]) -> Iterator[Sentence]:
    """What the reader reports in the impression alone is quoted here."""
    said = {name for line in statements for name in line.affirms}
    said |= set(family(*(claim.finding for part in now.body for claim in part.parsed.affirmed)))
    for part in now.impression:
        names = [claim.finding for claim in part.parsed.affirmed]
        new = [n for n in names if said.isdisjoint(family(n)) and is_reported(now.findings.get(n))]
        if new and set(new).isdisjoint(now.edits.dismissed):
            said |= set(family(*new))
            yield quotation_of(part.text, new[0], "findings")


def _changes(now: Situation) -> Iterator[Sentence]:
    """What the reader decided has resolved, and the tubes that have been taken out."""
    asked = {question.id: question for question in now.basis.questions}
    for key, decision in now.edits.decisions.items():
        name, question = finding_of(key), asked.get(key)
        if decision.state != "absent" or name not in CATALOGUE or now.said.resolved(name):
            continue
        if question and _is_removal(name, now):
            yield now.line(line_id(key, "absent"), question.if_absent)
        elif decision.details.change and _speaks_for_itself(key, now):
            own = question.instances if question and key != name else ()
            placed = [Instance(side=i.side, level=i.level, lobe=i.lobe) for i in own]
            finding = now.findings[name].with_instances(placed)
            yield now.line(line_id(key, "resolved"), partial(gone, finding))


def _is_removal(name: str, now: Situation) -> bool:
    return "support_devices" in family(name) and now.findings[name].prior == "present"


def _speaks_for_itself(key: str, now: Situation) -> bool:
    """Not where the whole finding has resolved, nor a whole of which each tube has its line."""
    name = finding_of(key)
    if key != name:
        return name not in now.edits.decisions
    tubes = (q for q in now.basis.questions if name in family(q.finding))
    return not any(_is_removal(question.finding, now) for question in tubes)


def _denials(
    now: Situation, untrue: Sequence[Sentence], kept: Sequence[Sentence]
) -> Iterator[Sentence]:
    """What the lines that had to go may still deny, and the questions that were answered No."""
    absent = {
        finding_of(key) for key, each in now.edits.decisions.items() if each.state == "absent"
    }
    names = [name for line in untrue for name in outright(line)]
    names += [q.finding for q in now.basis.questions if q.finding in absent & CATALOGUE.keys()]
    stated = (f.name for f in now.basis.findings if f.state == "present" and f.name in absent)
    names += [name for name in stated if CATALOGUE[name].acute or CATALOGUE[name].must_not_miss]
    covered = {name for line in kept for name in line.denies}
    for name in dict.fromkeys(names):
        held = now.findings.get(name)
        if name in (*covered, *now.edits.dismissed) or (held and _is_removal(name, now)):
            continue
        make = partial(now.wording.denial, name, held.region if held else None)
        line = now.line(line_id(name, "absent"), make)
        if not (held and held.state in ("present", "indeterminate")) and not why_not(line, now):
            yield line


def _is_said(line: Sentence, now: Situation) -> bool:
    """Whether the reader's Findings deny all that a line is there to deny."""
    claims = (claim for part in now.body for claim in part.parsed.assertions)
    whole = [claim for claim in claims if claim.polarity == "denied" and not is_partial(claim)]
    if key_of(line) == "normal":
        denied = {claim.finding for claim in whole if not claim.sweeping}
        return bool(outright(line)) and denied.issuperset(outright(line))
    return any(claim.finding in (key_of(line), *outright(line)) for claim in whole)
