"""The parser must read in each phrasebook sentence just what it was written from."""

from itertools import product

import pytest

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.drafting.sentences import family, sentence_of
from cxrdraft.findings.instances import instance_of
from cxrdraft.findings.said import excluded_by
from cxrdraft.language import read_sentence
from cxrdraft.reports.finding import Finding, Instance

NAMES = [name for name, facts in CATALOGUE.items() if facts.topic != "overall"]


def present(name, **details):
    return Finding(name=name, probability=1, state="present").with_instances([Instance(**details)])


@pytest.mark.parametrize("name", NAMES)
def test_a_statement_reads_back_with_its_details(name):
    facts = CATALOGUE[name]
    choices = {
        "side": [None, *["left", "right", "bilateral"] * facts.has_side],
        "level": [None, *["upper", "middle", "lower"] * facts.has_level],
        "size": [None, *["small", "large"] * facts.has_size],
    }
    cases = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    cases += [{"kind": kind, "side": choices["side"][-1] and "left"} for kind in facts.kinds]
    cases += [{"change": change} for change in ("new", "unchanged", "improved", "worse")]
    wrong = []
    for details in cases:
        text = phrasebook.statement(present(name, **details))
        read = [dict(instance_of(a)) for a in read_sentence(text).affirmed if a.finding == name]
        if not any((details | {"certain": True}).items() <= each.items() for each in read):
            wrong.append(text)
    assert wrong == []


@pytest.mark.parametrize("name", NAMES)
def test_a_denial_reads_back(name):
    denial, gone = sentence_of(phrasebook.denial(name)), phrasebook.gone(present(name))
    assert name in family(*denial.denies) and not denial.affirms
    claims = {(a.finding, a.polarity, a.change) for a in read_sentence(gone).assertions}
    assert (name, "denied", "resolved") in claims and not read_sentence(gone).affirmed
    assert ("been removed" in gone) == (CATALOGUE[name].topic == "devices")


@pytest.mark.parametrize(
    ("text", "held", "expected"),
    [
        ("A right effusion is evident.", present("pleural_effusion", side="left"), True),
        ("A right effusion is evident.", present("pleural_effusion", side="bilateral"), False),
        ("No pleural fluid is evident.", present("pleural_effusion"), True),
        ("No right effusion.", present("pleural_effusion", side="left"), False),
        ("No right effusion.", present("pleural_effusion", side="bilateral"), True),
        ("No large effusion.", present("pleural_effusion"), False),
        ("The heart appears mildly enlarged.", present("cardiomegaly", size="large"), True),
        ("Both lungs are clear.", present("granuloma"), True),
        ("No focal lung opacity is evident.", present("granuloma"), False),
        ("Both lungs are clear.", present("hyperinflation"), False),
        ("No lung opacity.", present("pneumonia"), True),
        ("No consolidation.", present("lung_opacity"), False),
        ("No acute disease.", present("free_air"), True),
        ("No acute disease.", present("cardiomegaly"), False),
        ("There is pneumonia.", Finding(name="lung_opacity", probability=0, state="absent"), True),
    ],
)
def test_what_a_line_of_the_drafts_cannot_stand_beside(text, held, expected):
    assert bool(excluded_by(read_sentence(text), {held.name: held})) == expected


@pytest.mark.parametrize("sides", [("right", "left"), ("right", "right")])
@pytest.mark.parametrize("name", ["lung_lesion", "lung_opacity", "atelectasis", "fracture"])
def test_a_length_that_two_places_share_is_in_the_text(name, sides):
    places = zip(sides, ("upper", "lower"), strict=True)
    both = [Instance(side=side, level=level, millimetres=12) for side, level in places]
    finding = Finding(name=name, probability=1, state="present").with_instances(both)
    assert "12 mm" in phrasebook.statement(finding)
