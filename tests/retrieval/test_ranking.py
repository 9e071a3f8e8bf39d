"""Hits are ranked by what a film shows. Each film is the real chest with findings set on it."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from cxrdraft import Query, RefusalError
from cxrdraft.findings.zones import centres
from cxrdraft.imaging import Pose
from cxrdraft.language import read_line
from cxrdraft.retrieval.ranker import REPEAT, SIMILARITY
from cxrdraft.retrieval.search import places
from cxrdraft.retrieval.support import NAMES, SIDES, FilmEvidence
from cxrdraft.retrieval.words import WordIndex, words_of
from drafts import showing

BASES = {"right": (0.22, 0.72), "left": (0.82, 0.72)}


@pytest.fixture
def hits(drafter, film):
    def hits(chances, at=None, exam=film[0], **asked):
        query = Query(**{"level": "image", "gate": False, **asked})
        found = drafter.search(exam, [showing(drafter, film[1], chances, at)], query)
        return found.results[0].hits

    return hits


def named(hits):
    return list(dict.fromkeys(name for hit in hits for name in hit.affirms))


def sides(hit):
    return {claim.side for claim in read_line(hit.text).affirmed}


@pytest.mark.parametrize("seed", range(6))
def test_findings_are_named_in_the_order_of_their_evidence(hits, seed):
    common = ["cardiomegaly", "pleural_effusion", "atelectasis", "hyperinflation", "granuloma"]
    three = np.random.default_rng(seed).permutation(common)[:3].tolist()
    found = hits(dict(zip(three, (0.9, 0.35, 0.12), strict=True)), k=50)
    assert named(found)[0] == three[0] and set(named(found)[:3]) == set(three)


def test_a_normal_film_leads_with_a_normal_sentence(hits):
    assert not hits({})[0].affirms


@pytest.mark.parametrize("side", BASES)
@pytest.mark.parametrize(
    ("finding", "text"),
    [("pleural_effusion", "effus"), ("atelectasis", "ATEL"), ("lung_opacity", "opac")],
)
def test_the_start_of_a_word_finds_the_finding_on_its_side(hits, finding, text, side):
    first = hits({finding: 0.8}, {finding: BASES[side]}, text=text)[0]
    assert (first.affirms, sides(first)) == ((finding,), {side})
    assert first.region.zone == f"{side}_lower_lung"
    assert "its side agrees" in first.why.text


@pytest.mark.parametrize(
    ("finding", "chance", "weaker", "side"),
    [
        ("pleural_effusion", 0.9, 0.2, "bilateral"),
        ("pleural_effusion", 0.9, 0.02, "right"),
        ("atelectasis", 0.9, 0.2, "right"),
        ("atelectasis", 0.9, 0.6, "bilateral"),
        ("atelectasis", 0.05, 0.6, "right"),
    ],
)
def test_both_sides_win_sooner_for_a_sure_finding(drafter, film, finding, chance, weaker, side):
    view, (x, _) = film[0].views[0], centres(film[1].grid).T
    midline = sum(view.anatomy.lungs[::2]) / 2
    scores = np.where(x < midline, 0, math.log(weaker))[None]
    seen = FilmEvidence(view, replace(film[1], maps=scores), [finding], {finding: chance})
    support = seen.at(places("image", view, film[1]))
    assert SIDES[support.side.reshape(len(NAMES), -1)[NAMES.index(finding)].argmax()] == side


def test_a_typed_finding_comes_before_sentences_that_deny_it_beside_another(hits):
    found = hits({"pleural_effusion": 0.2, "low_lung_volumes": 0.9}, text="effus", k=3)
    assert "pleural_effusion" in found[0].affirms
    assert not any(hit.affirms and hit.denies for hit in found)


def test_a_mirrored_film_favours_no_side(hits, film):
    exam = replace(film[0], views=(replace(film[0].views[0], pose=Pose(mirrored=True)),))
    found = hits({"atelectasis": 0.8}, {"atelectasis": BASES["left"]}, exam, text="atel")
    assert sides(found[0]) == {None}


def test_a_box_names_the_finding_and_its_mirror_image_does_not(hits):
    film = ({"lung_lesion": 0.7}, {"lung_lesion": (0.25, 0.3)})
    assert "lung_lesion" in hits(*film, box=(0.15, 0.2, 0.35, 0.4))[0].affirms
    assert "lung_lesion" not in named(hits(*film, box=(0.65, 0.2, 0.85, 0.4)))
    with pytest.raises(RefusalError, match="image: "):
        hits(*film, box=(0, 0, 1, 1), image=3)


def test_diverse_hits_each_say_something_new(hits):
    said = set()
    found = hits({"cardiomegaly": 0.95, "edema": 0.2, "atelectasis": 0.2}, k=8, diverse=True)
    for hit in found:
        things = {(name, bool(hit.affirms)) for name in hit.affirms or hit.denies}
        assert things - said
        said |= things
    assert len(found) == 8 and len(named(found[:5])) >= 3


def test_the_reasons_add_up_and_the_score_is_the_plain_similarity(hits, drafter, film):
    query = places("image", film[0].views[0], film[1])[0].query
    ids = {entry.text: number for number, entry in enumerate(drafter.bank.entries)}
    found = hits({"pleural_effusion": 0.6}, {"pleural_effusion": BASES["left"]}, k=8)
    for hit in found:
        why = hit.why
        similarity = query @ drafter.bank.index.vector(ids[hit.text], len(query))
        assert hit.score == pytest.approx(similarity, abs=1e-3)
        parts = math.log(why.evidence * why.side * why.level) - REPEAT * why.repeats
        assert why.total == pytest.approx(parts + SIMILARITY * (hit.score + why.wording), abs=0.02)
    totals = [hit.why.total for hit in found]
    assert totals == sorted(totals, reverse=True)


def test_only_sentences_that_match_the_text_are_returned(hits):
    for text in ("pl eff", "effusion, small", "no  eff", "lung CLEAR"):
        found = hits({"pleural_effusion": 0.9}, text=text, k=10)
        assert len(found) == 10
        for hit in found:
            words = words_of(hit.text)
            assert all(any(w.startswith(start) for w in words) for start in words_of(text))
    assert all("no" in words_of(hit.text) for hit in hits({"pleural_effusion": 0.9}, text="no eff"))
    assert hits({}, text="zebra") == hits({}, text="肺") == ()


@pytest.mark.parametrize("seed", range(5))
def test_the_word_index_agrees_with_a_plain_scan(seed):
    random = np.random.default_rng(seed)
    words = ["".join(random.choice(list("abé"), random.integers(1, 4))) for _ in range(20)]
    texts = [gap.join(random.choice(words, random.integers(1, 5))) + "." for gap in " -/" * 20]
    groups, priors = random.permutation(np.arange(60) % 7), random.random(60, np.float32)
    index = WordIndex(texts, [read_line("No effusion.")] * 7, groups, priors)
    for typed in ("a", "É b", "ab ba", "bbb", "c", ""):
        starts = typed.lower().split()
        true = [all(any(w.startswith(s) for w in words_of(t)) for s in starts) for t in texts]
        matching = index.matching(typed)
        for group in range(7):
            own = sorted(np.flatnonzero(true & (groups == group)), key=lambda i: -priors[i])
            assert index.best_worded(matching, group, 3).tolist() == own[:3]
            assert index.groups(matching)[group] == bool(own)


def test_a_word_that_the_bank_spells_is_no_abbreviation():
    texts = [
        "Left central line.",
        "Portable film, no effusion.",
        "COPD.",
        "Obstructive lung disease.",
    ]
    index = WordIndex(texts, list(map(read_line, texts)), np.arange(4), np.zeros(4, np.float32))
    matches = {t: np.flatnonzero(index.matching(t)).tolist() for t in ("cvc", "port", "copd")}
    assert matches == {"cvc": [0], "port": [1], "copd": [2, 3]}


def test_a_sites_own_shorthand_does_not_hide_the_words_spelt_out():
    texts = ["Small rt ptx.", "Right pneumothorax.", "Left pneumothorax."]
    index = WordIndex(texts, list(map(read_line, texts)), np.arange(3), np.zeros(3, np.float32))
    assert index.matching("rt ptx").tolist() == [True, True, False]


@pytest.mark.parametrize("box", ["0.1,0.2,0.3,0.4", "[0.1, 0.2, 0.3, 0.4]", ["0.1,.2,.3,.4"]])
def test_a_box_is_read_as_clients_write_it(box):
    assert Query(box=box).box == (0.1, 0.2, 0.3, 0.4)


@pytest.mark.parametrize("box", ["1,2,3", "10,10,90,90", "0.5,0,0.1,1", "nan,0,1,1", "a,b,c,d"])
def test_any_other_box_is_refused(box):
    with pytest.raises(ValidationError, match="box"):
        Query(box=box)


def test_under_the_gate_a_box_on_a_stated_mass_still_names_it(hits):
    film = ({"lung_lesion": 0.9}, {"lung_lesion": (0.25, 0.3)})
    first = hits(*film, box=(0.15, 0.2, 0.35, 0.4), gate=True)[0]
    assert "lung_lesion" in first.affirms and sides(first) == {"right"}
    assert not named(hits({}, box=(0.15, 0.2, 0.35, 0.4), gate=True))
