"""An addendum has the last word on what came before it, and not on what follows."""

import pytest

from cxrdraft.editing.signing import signed
from drafts import listed, states


@pytest.fixture
def with_addendum(draft, revise, add):
    def make(first, late):
        return signed(revise(signed(add(draft(), *first), "final"), addendum=late), "amended")

    return make


def flags(report):
    return [(each.finding, each.sentence) for each in report.contradictions]


def test_a_later_sentence_overrules_an_addendum_which_is_flagged(with_addendum, add, revise):
    late = "There is no pneumothorax."
    report = with_addendum(["Small left pneumothorax."], late)
    for same in (report, add(report, "Cardiomegaly.")):
        assert states(same)["pneumothorax"] == "absent" and not same.contradictions
    amended = add(report, "Large right pneumothorax.")
    assert states(amended)["pneumothorax"] == "present" and amended.urgent
    assert flags(amended) == [("pneumothorax", late)]
    assert not revise(amended, addendum="There is a pneumothorax on each side.").contradictions


@pytest.mark.parametrize(("word", "side"), [("absent", None), ("present:right", "right")])
def test_so_does_a_later_decision(with_addendum, revise, word, side):
    late = "Left pleural effusion."
    amended = revise(with_addendum([], late), settled={"pleural_effusion": word})
    effusion = listed(amended)["pleural_effusion"]
    assert (effusion.state, effusion.side) == (word.partition(":")[0], side)
    assert flags(amended) == [("pleural_effusion", late)]


def test_a_further_instance_in_an_addendum_outlives_an_amendment(with_addendum, add):
    report = with_addendum(["Left pleural effusion."], "There is also a right pleural effusion.")
    amended = add(report, "The left pleural effusion is small.")
    assert listed(amended)["pleural_effusion"].side == "bilateral" and not amended.contradictions
