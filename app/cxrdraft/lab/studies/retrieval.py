"""Does the ranking find what the film shows, and where? And what is that worth to a reader?"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.corpora import Corpus
from cxrdraft.drafting.sentences import sentence_of
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.bootstrap import Bootstrap, Estimate, estimate
from cxrdraft.evaluation.films import Case, see_all
from cxrdraft.evaluation.selection import sample
from cxrdraft.evaluation.systems import own_reports
from cxrdraft.lab.studies.keys import Keys, count_keys, side_named, true_findings, typed_name
from cxrdraft.lab.studies.setting import Scope, Setting
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.finding import Box
from cxrdraft.reports.retrieval import Query
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.value import Value
from cxrdraft.retrieval.search import Search, places

_DEEP = 50  # hits that are read for three findings, or for one with a side


class AtBoxes(Value):
    """How often five hits name the boxed finding."""

    at_box: Estimate
    at_mirror_image: Estimate


class RetrievalResults(Value):
    """docs/studies.md defines each figure."""

    scope: Scope
    named: dict[str, Estimate]
    different: dict[str, Estimate]
    sides: dict[str, Estimate]
    boxes: dict[str, AtBoxes]
    keys: dict[str, Keys]


def study_retrieval(setting: Setting, boxed: Corpus | None, limit: int | None) -> RetrievalResults:
    """Boxes are those of the same split of `boxed`. No study retrieves its own report."""
    similar = [_by_similarity(setting.drafter, case) for case in setting.cases]
    return RetrievalResults(
        scope=setting.scope,
        named=first_three(setting, similar),
        different=different_findings(setting, similar),
        sides=true_sides(setting),
        boxes=at_boxes(setting.drafter, _boxed(setting, boxed, limit)) if boxed else {},
        keys=count_keys(setting),
    )


def first_three(setting: Setting, similar: Sequence[Sequence[Sentence]]) -> dict[str, Estimate]:
    """The share of true findings that are among the first three named."""
    judged = list(setting.drafter.model.calibration.findings)
    true = [true_findings(case.study, judged) for case in setting.cases]
    commonest = [name for name, _ in Counter(n for each in true for n in each).most_common()]
    orders = {
        "the ranking": [_named(_hits(setting.drafter, case, k=_DEEP)) for case in setting.cases],
        "similarity alone": list(map(_named, similar)),
        "the model's probabilities": [
            sorted(judged, key=lambda name: -seen.findings[name].probability)
            for seen in setting.evidence
        ],
        "a fixed list, chosen on these films": [commonest] * len(true),
    }
    return {
        way: setting.truth.bootstrap.rate(
            [len(own.keys() & names[:3]) for own, names in zip(true, order, strict=True)],
            list(map(len, true)),
        )
        for way, order in orders.items()
    }


def different_findings(
    setting: Setting, similar: Sequence[Sequence[Sentence]]
) -> dict[str, Estimate]:
    """How many findings five hits affirm."""
    hits = {
        "with diverse": [_hits(setting.drafter, case, diverse=True) for case in setting.cases],
        "without": [_hits(setting.drafter, case) for case in setting.cases],
        "by similarity alone": [some[:5] for some in similar],
    }
    rate, ones = setting.truth.bootstrap.rate, np.ones(len(similar))
    return {way: rate([len(_named(five)) for five in each], ones) for way, each in hits.items()}


def true_sides(setting: Setting) -> dict[str, Estimate]:
    """With the start of a true finding's name as `text`, whether the first sided hit is right."""
    judged = list(setting.drafter.model.calibration.findings)
    pairs = [
        [
            (side, next(filter(None, (side_named(hit.text, name) for hit in hits)), None))
            for name, side in true_findings(case.study, judged).items()
            if side
            for hits in [_hits(setting.drafter, case, k=_DEEP, text=typed_name(name)[:5])]
        ]
        for case in setting.cases
    ]
    counted = Counter(true for study in pairs for true, _ in study).most_common(1)
    commonest, totals = counted[0][0] if counted else None, list(map(len, pairs))
    ours = [sum(true == said for true, said in study) for study in pairs]
    fixed = [sum(true == commonest for true, _ in study) for study in pairs]
    bootstrap = setting.truth.bootstrap
    return {
        "the first sided hit": bootstrap.rate(ours, totals),
        f"always {commonest}": bootstrap.rate(fixed, totals),
        "gain": estimate(bootstrap.ratios(np.subtract(ours, fixed), totals)),
    }


def at_boxes(drafter: Drafter, cases: Sequence[Case]) -> dict[str, AtBoxes]:
    """By finding, and "all". Only findings with a side have a mirror image that is elsewhere."""

    def names(case: Case, finding: str, box: Box) -> bool:
        return finding in _named(_hits(drafter, case, box=box))

    findings = sorted({box.finding for case in cases for box in case.study.frontals[0].boxes})
    counts = {name: np.zeros((4, len(cases))) for name in findings}
    for number, case in enumerate(cases):
        for box in case.study.frontals[0].boxes:
            x0, y0, x1, y1 = np.clip(box.bounds, 0, 1).tolist()
            sided = CATALOGUE[box.finding].has_side
            mirrored = sided and names(case, box.finding, (1 - x1, y0, 1 - x0, y1))
            found = names(case, box.finding, (x0, y0, x1, y1))
            counts[box.finding][:, number] += found, 1, mirrored, sided
    counts["all with a side"] = np.sum([counts[n] for n in findings if CATALOGUE[n].has_side], 0)
    rate = Bootstrap([case.study.patient or case.study.id for case in cases]).rate
    return {
        name: AtBoxes(at_box=rate(*rows[:2]), at_mirror_image=rate(*rows[2:]))
        for name, rows in counts.items()
        if rows.any()
    }


def _boxed(setting: Setting, corpus: Corpus, limit: int | None) -> list[Case]:
    split = setting.selection.split
    studies = corpus.studies if split == "all" else corpus.split(split)
    boxed = [study for study in studies if study.frontals and study.frontals[0].boxes]
    if not (cases := list(see_all(setting.drafter, sample(boxed, limit), "encoding boxed films"))):
        raise CxrdraftError(f"No readable {split} film of {corpus.name} has a box.")
    return cases


def _hits(drafter: Drafter, case: Case, **asked: object) -> Sequence[Sentence]:
    query = Query.model_validate({"level": "image", "gate": False, **asked})
    without = own_reports(drafter.bank, case.study)
    return drafter.search(case.exam, case.encodings, query, without).results[0].hits


def _by_similarity(drafter: Drafter, case: Case) -> list[Sentence]:
    search = Search(drafter.bank, own_reports(drafter.bank, case.study))
    whole = places("image", case.exam.views[0], case.encodings[0])
    found = search.nearest(whole, _DEEP, np.arange(len(drafter.bank.groups.all)))[0]
    return [sentence_of(candidate.entry.text) for candidate in found]


def _named(hits: Iterable[Sentence]) -> list[str]:
    return list(dict.fromkeys(name for hit in hits for name in hit.affirms))
