"""How many keys a simulated reader needs to reach a study's true findings, with their sides."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.clinical.conflicts import ruled_out
from cxrdraft.corpora import Study
from cxrdraft.drafting.sentences import family
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.films import Case
from cxrdraft.evaluation.systems import own_reports
from cxrdraft.findings.model import Film
from cxrdraft.lab.studies.setting import Setting
from cxrdraft.language import read_line
from cxrdraft.reports.finding import Side
from cxrdraft.reports.report import Report
from cxrdraft.reports.retrieval import Hit, Wanted
from cxrdraft.reports.value import Value

Sides = Mapping[str, Side | None]

STARTS = ("the template", "the draft", "the draft with offers", "the same, with the film ignored")

# As on the page.
_SHOWN = 4  # offers
_FEWEST_LETTERS = 1
_LETTERS = 5  # of a finding's name, before the reader tries its side
_SHORT_NAMES = {"pleural_effusion": "effusion", "lung_opacity": "opacity", "lung_lesion": "nodule"}


class Keys(Value):
    """Means. A finding is missing if the draft neither states it nor asks about it."""

    per_report: Estimate
    per_missing_finding: Estimate


def count_keys(setting: Setting) -> dict[str, Keys]:
    """For each of STARTS."""
    pairs = zip(setting.cases, setting.drafts(), strict=True)
    totals, spent, missing = zip(*(_keys(setting, *pair) for pair in pairs), strict=True)
    rate = setting.truth.bootstrap.rate
    return {
        start: Keys(
            per_report=rate(total, np.ones(len(total))), per_missing_finding=rate(on_those, missing)
        )
        for start, total, on_those in zip(
            STARTS, np.transpose(totals), np.transpose(spent), strict=True
        )
    }


def true_findings(study: Study, names: Sequence[str]) -> dict[str, Side | None]:
    """Each with its coded side, if it takes one. Left and right make bilateral."""

    def side(name: str) -> Side | None:
        sides = {place.side for place in study.places if place.finding == name and place.side}
        if not (sides and CATALOGUE[name].has_side):
            return None
        return sides.pop() if len(sides) == 1 else "bilateral"

    return {name: side(name) for name in names if study.labels.get(name)}


def side_named(text: str, finding: str) -> Side | None:
    """The side that a sentence gives a finding."""
    claims = read_line(text).affirmed
    sides = {claim.side for claim in claims if claim.side and finding in family(claim.finding)}
    return "bilateral" if len(sides) > 1 else next(iter(sides), None)


def typed_name(finding: str) -> str:
    """What a reader in a hurry calls it."""
    return _SHORT_NAMES.get(finding, describe(finding))


def typing(finding: str, side: Side | None) -> int:
    """A new line, the shortest sentence, such as "Left effusion.", and Enter."""
    return 2 + len(f"{side or ''} {typed_name(finding)}.".strip())


def taking(
    offer: Callable[[str], Sequence[Hit]], fits: Callable[[str], bool], name: str, side: Side | None
) -> int:
    """A new line, letters until an offer fits, a key for each step down the list, and one to take.

    If none ever fits, the letters were wasted, and the sentence is typed.
    """
    text = ""
    for text in _attempts(name, side):
        for steps, hit in enumerate(offer(text)):
            if fits(hit.text):
                return 2 + len(text) + steps
    return len(text) + typing(name, side)


def _attempts(name: str, side: Side | None) -> Iterator[str]:
    start = typed_name(name)[:_LETTERS]
    whole = f"{start} {side[:2]}" if side else start
    return (whole[:length] for length in range(_FEWEST_LETTERS, len(whole) + 1))


def _keys(setting: Setting, case: Case, draft: Report) -> tuple[list[int], list[int], int]:
    """By STARTS, the keys in all and those for the missing findings; and how many those are."""
    drafter, judged = setting.drafter, list(setting.drafter.model.calibration.findings)
    true = true_findings(case.study, judged)
    shown = {f.name: f for f in draft.findings if f.state in ("present", "indeterminate")}
    missing = {name: side for name, side in true.items() if name not in shown}
    # One key answers a question or removes a wrong line, and one sets a side.
    settling = sum(f.state == "indeterminate" or name not in true for name, f in shown.items())
    settling += sum(true.get(name) not in (None, f.side) for name, f in shown.items())
    without = own_reports(drafter.bank, case.study)
    spent = [sum(typing(*pair) for pair in missing.items())] * 2
    for films in (list(zip(case.exam.views, case.encodings, strict=True)), []):

        def offer(text: str, films: Sequence[Film] = films) -> list[Hit]:
            return drafter.offer(draft, films, Wanted(text=text, k=_SHOWN), without=without)

        spent.append(
            sum(
                taking(offer, partial(_fits, case.study, true, n), n, s) for n, s in missing.items()
            )
        )
    untrue = [
        line
        for line in phrasebook.TEMPLATE.splitlines()
        if not true.keys().isdisjoint(ruled_out(read_line(line)))
    ]
    from_template = len(untrue) + sum(typing(*pair) for pair in true.items())
    return [from_template, *(settling + keys for keys in spent[1:])], spent, len(missing)


def _fits(study: Study, true: Sides, name: str, text: str) -> bool:
    """Whether it reports the finding on its side, and nothing that the codes do not bear out."""
    parsed = read_line(text)
    levels = {(place.finding, place.level) for place in study.places}
    return (
        name in {claim.finding for claim in parsed.affirmed}
        and true.keys().isdisjoint(ruled_out(parsed))
        and all(
            claim.finding in true
            and side_named(text, claim.finding) == true[claim.finding]
            and (claim.level is None or (claim.finding, claim.level) in levels)
            and claim.certain
            and claim.size is None
            for claim in parsed.affirmed
        )
    )
