"""Each statistic of the studies on a case small enough to work out on paper."""

import numpy as np
import pytest
from pytest import approx

from cxrdraft.corpora import Study
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.truth import Truth
from cxrdraft.lab.bench.large_bank import recall
from cxrdraft.lab.studies.evidence import harm
from cxrdraft.lab.studies.generator import copied, spans
from cxrdraft.lab.studies.harm import by_quartile, gate_effect
from cxrdraft.lab.studies.keys import taking, typing
from cxrdraft.lab.studies.packet import Key
from cxrdraft.lab.studies.pools import Retrieved, agreement, changes, retrieve
from cxrdraft.lab.studies.ratings import Ratings, summarise
from cxrdraft.reports.sentence import Sentence

HEART, FLUID = "cardiomegaly", "pleural_effusion"
# Four studies: a large heart; an effusion; both; neither.
TRUTH = Truth.of(
    [
        Study(str(i), "test", labels={HEART: HEART in true, FLUID: FLUID in true})
        for i, true in enumerate([{HEART}, {FLUID}, {HEART, FLUID}, set()])
    ]
)


def flags(*rows):
    """Each row as letters: h for the heart, f for fluid."""
    return TRUTH.flags([{{"h": HEART, "f": FLUID}[letter] for letter in row} for row in rows])


def counts(estimate):
    return estimate.count, estimate.of


def test_recall_precision_and_f1_by_depth():
    sentences = flags("h", "f", "", "", "", "", "")
    rankings = ["0234561", "0123456", "2345610", "2103456"]
    scores = np.array([[-row.index(str(s)) for s in range(7)] for row in rankings], np.float32)
    found = retrieve(scores, sentences, np.arange(7), TRUTH)
    assert found.micro[:, 0] == approx([1 / 4, 1 / 2, 2 / 6])  # h, h
    assert found.micro[:, 1] == approx([2 / 4, 2 / 4, 4 / 8])  # h, hf, none, f
    assert found.micro[:, 6] == approx([1, 1 / 2, 8 / 12])  # everything
    assert found.by_finding == approx([1 / 2, 1 / 2, 1])

    without_plain = retrieve(scores, sentences, np.array([0, 1]), TRUTH)
    assert without_plain.by_finding == approx([1, 1, 0])
    scores[:, 0] = -np.inf
    recalls = retrieve(scores, sentences, np.array([0, 1]), TRUTH).by_finding
    by_name = dict(zip((*TRUTH.findings, "normal"), recalls, strict=True))
    assert by_name == {HEART: 0, FLUID: 1, "normal": 0}


def runs(*recalls):
    return [Retrieved(None, np.array(row)) for row in recalls]


def test_a_change_is_held_against_the_spread_of_random_pools():
    pools = {
        "original": runs([0.1, 0.1, 0.9, np.nan]),
        "balanced": runs([0.5, 0.1, 0.0, np.nan], [0.7, 0.3, 0.0, np.nan]),
        "random": runs(*([step / 100] * 3 + [np.nan] for step in range(41))),
    }
    found = changes(pools, "abcd")
    assert {name: change.beyond_random for name, change in found.items()} == {
        "a": "above",
        "b": "within",
        "c": "below",
    }
    spread = found["a"].random
    assert (found["a"].balanced, spread.value, spread.low, spread.high) == approx(
        (0.6, 0.2, 0.01, 0.39)
    )


@pytest.mark.parametrize("recall", [3 / 7, 1 / 3])
def test_a_tie_with_the_random_pools_is_within_them(recall):
    pools = {kind: runs([recall], [recall]) for kind in ("original", "balanced", "random")}
    assert changes(pools, "a")["a"].beyond_random == "within"


def test_spearman_leaves_out_no_finding():
    # Ranks 1234 against 2143: 1 - 6 * 4 / (4 * 15).
    recalls = {"a": [0.1, 0.2, 0.3, 0.4, 1], "b": [0.5, 0.4, 0.9, 0.6, 0], "c": [0, 0, 0, 0, 1]}
    found = agreement({name: runs(row) for name, row in recalls.items()})
    assert found == {"a / b": approx(0.6), "a / c": None, "b / c": None}


def test_induced_hallucinations_and_their_chance_control():
    drafts = ["Cardiomegaly. Pleural effusion.", "Cardiomegaly.", "", "Pleural effusion."]
    found = harm(TRUTH, drafts, seen=flags("f", "h", "hf", "h"), unaided=flags("", "", "h", "hf"))
    assert counts(found.invented) == (3, 4)
    assert counts(found.induced) == (2, 3)
    assert counts(found.by_chance) == (1, 2)


def test_what_the_gate_removes_and_costs_and_where():
    seen, kept = flags("hf", "hf", "h", "hf"), flags("h", "h", "h", "")
    effect = gate_effect(TRUTH, seen, kept)
    assert counts(effect.unsupported_removed) == (3, 4)
    assert counts(effect.supported_removed) == (1, 3)
    quartiles = by_quartile(TRUTH, [0.9, 0.8, 0.7, 0.1], seen, kept)
    assert [(q.similarity, q.ungated.value, q.gated.value) for q in quartiles] == [
        (0.1, 2, 0),
        (0.7, 0, 0),
        (0.8, 1, 1),
        (0.9, 1, 0),
    ]


def test_copied_spans():
    source = set(spans("A b c d e f g h i."))
    texts = [
        "a B c d. E f g h, i j",
        "b c d e f g h i",
        "a b c",
        "Findings: a b c d\nImpression: e",
    ]
    assert counts(copied(TRUTH, texts, [source] * 4)) == (3, 4)


def test_recall_against_exact_search():
    assert recall([(1, 0.9), (7, 0.5)], [(1, 0.9), (2, 0.8), (3, 0.7), (7, 0.5)]) == 0.5


KEY = Key(
    packet="p",
    items={str(i): {"study": str(i // 2), "system": "ab"[i % 2]} for i in range(6)},
)


def rated(rater, errors, useful, packet="p"):
    levels = {"0": "none", "1": "minor", "2": "major"}
    answers = enumerate(zip(errors, useful, strict=True))
    ratings = {str(i): {"error": levels[e], "useful": u == "y"} for i, (e, u) in answers}
    return Ratings(packet=packet, rater=rater, ratings=ratings)


def test_ratings_and_agreement():
    summary = summarise(KEY, [rated("one", "001222", "yynnnn"), rated("two", "0112", "yyyn")])
    assert {name: counts(share) for name, share in summary.systems["a"].items()} == {
        "none": (2, 5),
        "minor": (2, 5),
        "major": (1, 5),
        "useful": (3, 5),
    }
    (pair,) = summary.agreement
    # Errors differ by 1/4 a draft, and by 14/16 by chance. Use differs on 1/4, and 1/2 by chance.
    assert (pair.drafts, pair.error_kappa, pair.useful_kappa) == approx((4, 1 - 4 / 14, 0.5))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([rated("one", "0", "y", packet="q")], "another packet"),
        ([rated("one", "0", "y"), rated("One", "0", "y")], "two files"),
        ([rated("one", "", "")], "no ratings"),
    ],
)
def test_ratings_that_cannot_be_summarised(files, message):
    with pytest.raises(CxrdraftError, match=message):
        summarise(KEY, files)


def test_a_reader_takes_an_offer_as_soon_as_one_fits():
    def offer(text):
        shown = {"ef": ["Left effusion.", "Right effusion."]}.get(text, ["No pneumothorax."])
        return [Sentence(text=one) for one in shown]

    wanted = ("pleural_effusion", "right")
    assert taking(offer, "Right effusion.".__eq__, *wanted) == len(
        ["new", "e", "f", "down", "take"]
    )
    assert taking(offer, lambda _: True, *wanted) == len(["new", "e", "take"])
    assert typing(*wanted) == 1 + len("Right effusion.") + 1
    assert taking(offer, lambda _: False, *wanted) == len("effus ri") + typing(*wanted)
