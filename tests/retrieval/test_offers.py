"""What a reader is offered in an open draft."""

import pytest

from cxrdraft.clinical.conflicts import ruled_out
from cxrdraft.language import read_line
from cxrdraft.reports.requests import Revision
from cxrdraft.reports.retrieval import Wanted
from cxrdraft.retrieval.slips import slip_in
from drafts import between, draft_of, showing
from serving import serving

RIGHT_BASE = (0.22, 0.72)


@pytest.fixture
def offers(drafter, film):
    """On a film with a faint right effusion, which the draft denies."""
    seen = {"pleural_effusion": 0.02}, {"pleural_effusion": RIGHT_BASE}
    films = [(film[0].views[0], showing(drafter, film[1], *seen))]

    def offers(text, replacing="", films=films, box=None, **revision):
        report = draft_of(drafter, film, *seen)
        report = drafter.revise(report, Revision(**revision)) if revision else report
        return drafter.offer(report, films, Wanted(text=text, k=10, box=box), replacing)

    return offers


def effusions(offers):
    claims = (claim for offer in offers for claim in read_line(offer.text).affirmed)
    return [claim for claim in claims if claim.finding == "pleural_effusion"]


def test_what_the_draft_missed_is_offered_with_its_source_and_its_place(offers, drafter):
    found = offers("effus")
    first = found[0]
    assert effusions([first])[0].side == "right"
    assert first.region.zone == "right_lower_lung"
    source = first.source
    assert drafter.source_report(source.report_id)[source.section][source.start : source.end] == (
        first.text
    )
    assert any(claim.size for claim in effusions(offers("small effus")))


def test_the_phrasebook_offers_what_the_bank_lacks(offers):
    first = offers("left tension")[0]
    assert (first.text, first.source.corpus) == ("Left tension pneumothorax.", "phrasebook")
    assert first.score is None and first.region.zone.startswith("left")


@pytest.mark.parametrize(
    "revision",
    [
        {"settled": {"pleural_effusion": "present:right"}},
        {"findings": ["Small right pleural effusion."], "mend": True},
    ],
)
def test_nothing_denies_a_reported_finding_or_moves_it(offers, revision):
    for text in ("effus", "no effus", "left effus", "no acute", "normal", ""):
        found = offers(text, **revision)
        assert not any("pleural_effusion" in offer.denies for offer in found)
        assert not any(claim.side == "left" for claim in effusions(found))
    assert effusions(offers("effus", **revision))


@pytest.mark.parametrize(
    ("revision", "text"),
    [
        ({"settled": {"pleural_effusion": "absent"}}, "effus"),
        ({"settled": {"lung_opacity": "absent"}}, "pneumonia"),
        ({"findings": ["I see no pleural effusion."], "mend": True}, "effus"),
        ({"findings": ["To my eye the lungs are clear."], "mend": True}, "nodule"),
    ],
)
def test_nothing_reports_what_the_reader_has_ruled_out(offers, revision, text):
    assert any(offer.affirms for offer in offers(text))
    ruled_out = {"pleural_effusion"} if text == "effus" else {"pneumonia", "lung_lesion"}
    assert not any(ruled_out & set(offer.affirms) for offer in offers(text, **revision))


def test_nothing_calls_normal_what_the_reader_has_called_abnormal(offers):
    def leave_room(found):
        return not any("granuloma" in ruled_out(read_line(offer.text)) for offer in found)

    assert not leave_room(offers("lungs clear"))
    assert leave_room(offers("lungs clear", findings=["Small granuloma."], mend=True))
    assert not all(offer.affirms for offer in offers("no acute card"))
    assert not offers("no acute card", findings=["Aortic dissection."], mend=True)


def offers_on(drafter, film, chances, at=None, **wanted):
    films = [(film[0].views[0], showing(drafter, film[1], chances, at))]
    return drafter.offer(draft_of(drafter, film, chances, at), films, Wanted(**wanted), "")


@pytest.mark.parametrize("text", ["no pneumo", "no effus", "heart norm"])
def test_a_typed_denial_brings_no_finding_however_abnormal_the_film(drafter, film, text):
    chances = dict.fromkeys(["lung_lesion", "atelectasis", "hyperinflation"], 0.99)
    assert not offers_on(drafter, film, chances, text=text)[0].affirms


def test_a_denial_is_never_completed_to_its_opposite(offers):
    assert not any(offer.affirms for offer in offers("no effus", findings=["Left effusion."]))
    normal = offers("heart norm", findings=["Cardiomegaly."])
    assert not any("cardiomegaly" in offer.affirms for offer in normal)


@pytest.mark.parametrize(
    ("text", "finding"), [("no eff", "pleural_effusion"), ("No PTX", "pneumothorax")]
)
def test_the_first_denial_denies_only_what_was_typed(drafter, film, text, finding):
    assert list(offers_on(drafter, film, {}, text=text)[0].denies) == [finding]


def test_a_click_on_a_second_nodule_offers_a_nodule_on_that_side(drafter, film):
    seen = {"lung_lesion": between(drafter, "lung_lesion")}, {"lung_lesion": (0.75, 0.35)}
    found = offers_on(drafter, film, *seen, box=(0.2, 0.3, 0.3, 0.4), k=2)
    claims = {(c.finding, c.side) for offer in found for c in read_line(offer.text).affirmed}
    assert ("lung_lesion", "right") in claims


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("ETT", {"finding": "endotracheal_tube"}),
        ("ngt", {"finding": "enteric_tube"}),
        ("ng tube stom", {"finding": "enteric_tube", "kind": "stomach"}),
        ("lt picc", {"finding": "central_line", "side": "left"}),
        ("rt cvc svc", {"finding": "central_line", "side": "right", "kind": "svc"}),
        ("rul nod", {"side": "right", "lobe": "upper"}),
        ("lll pna", {"finding": "pneumonia", "side": "left", "lobe": "lower"}),
        ("sm lt apical ptx", {"finding": "pneumothorax", "size": "small", "level": "upper"}),
        ("lt eff", {"finding": "pleural_effusion", "side": "left"}),
        ("L eff", {"finding": "pleural_effusion", "side": "left"}),
        ("r picc", {"finding": "central_line", "side": "right"}),
        ("sm L. ptx", {"finding": "pneumothorax", "side": "left"}),
        ("eff L", {"finding": "pleural_effusion", "side": "left"}),
        ("right-sided ptx", {"finding": "pneumothorax", "side": "right"}),
        ("L sided ptx", {"finding": "pneumothorax", "side": "left"}),
        ("b/l eff", {"finding": "pleural_effusion", "side": "bilateral"}),
        ("chf", {"finding": "edema", "kind": "heart failure"}),
        ("copd", {"finding": "hyperinflation", "kind": "copd"}),
    ],
)
def test_an_abbreviation_finds_what_it_stands_for(offers, text, claim):
    affirmed = read_line(offers(text)[0].text).affirmed
    assert any(claim.items() <= vars(one).items() for one in affirmed)


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("left-sided eff", "left eff"),
        ("W/O eff", "without eff"),
        ("nil ptx", "no ptx"),
        ("heart wnl", "heart normal"),
        ("nl heart", "normal heart"),
    ],
)
def test_shorthand_is_offered_what_its_words_are(offers, short, long):
    assert offers(short) == offers(long) != []


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("w/o eff", "pleural_effusion"),
        ("lungs without hyper", "hyperinflation"),
        ("aorta not tort", "aortic_abnormality"),
        ("lungs clear of hyper", "hyperinflation"),
    ],
)
def test_no_way_to_type_a_denial_is_offered_the_finding(drafter, film, text, finding):
    found = offers_on(drafter, film, {finding: 0.99}, text=text, k=20)
    assert not any(finding in offer.affirms for offer in found)


@pytest.mark.parametrize("text", ["hyper without consol", "hyper w/o ptx"])
def test_a_finding_can_be_typed_beside_a_denial(offers, text):
    assert "hyperinflation" in offers(text)[0].affirms


def test_an_abbreviation_can_be_denied(offers):
    found = offers("no ptx")
    assert found and all("pneumothorax" in offer.denies for offer in found)


@pytest.mark.parametrize("text", ["ptx", "pneumoth", "effus", "fract", "edem"])
def test_a_typed_finding_is_not_denied_beside_a_likelier_one(drafter, film, text):
    chances = dict.fromkeys(["cardiomegaly", "low_lung_volumes", "spine_degeneration"], 0.3)
    found = offers_on(drafter, film, chances, text=text, k=4)
    assert found[0].affirms and not any(offer.affirms and offer.denies for offer in found)


def test_an_old_fracture_does_not_hide_a_new_one(offers):
    claims = [claim for offer in offers("left rib fx") for claim in read_line(offer.text).affirmed]
    assert {claim.old for claim in claims} == {True, False}


def test_nothing_is_offered_that_does_not_say_what_or_where(offers):
    found = {offer.text for text in ("left fract", "support", "tube") for offer in offers(text)}
    assert any("rib fracture" in text for text in found)
    assert not found & {"Left fracture.", "Left vertebral fracture.", "Support device.", "Tube."}


def test_the_line_that_is_being_rewritten_does_not_count(offers):
    line = "Small right pleural effusion."
    assert effusions(offers("left effus", line, findings=[line], mend=True))[0].side == "left"


def test_without_a_film_there_are_still_offers(offers):
    found = offers("atel", films=[])
    assert "atelectasis" in found[0].affirms
    assert (found[0].region, found[0].score) == (None, None)


@pytest.mark.parametrize(
    "sentence",
    [
        "There no acute bony findings.",
        "There small left effusion.",
        "There is and small effusion.",
        "The lungs is clear.",
        "The cardiac silhouette are normal.",
        "There is mild degenerative changes.",
        "Heart is a within normal limits.",
        "The heart is slight enlarged.",
        "No pneumothorax no effusion.",
        "There is associated left atelectasis.",
        "Lungs are clear airspace disease.",
    ],
)
def test_a_broken_sentence_is_known(sentence):
    assert slip_in(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "There may be a small effusion.",
        "The heart is of normal size.",
        "The heart and mediastinum are normal.",
        "The heart is normal and the aorta is tortuous.",
        "There is scarring in both lungs.",
        "There are small nodules in the left lung.",
        "No effusion, no pneumothorax.",
        "Left effusion with associated atelectasis.",
    ],
)
def test_a_whole_one_is_not(sentence):
    assert slip_in(sentence) is None


def test_the_route_needs_dropped_files_only_once(drafter, chest):
    file = chest.read_bytes()
    with serving(drafter) as service:
        post = service.client.post
        draft = post("/page/open", content=file).json()["id"]

        def ask(body=b"", **asked):
            return post("/page/offers", params={"draft": draft, **asked}, content=body)

        assert ask(text="gran").json()["by_film"] is False
        assert ask(file).json()["by_film"] is True
        answer = ask(text="gran", k=3).json()
        assert answer["by_film"] and len(answer["offers"]) == 3
        assert all(offer["region"] and offer["why"]["text"] for offer in answer["offers"])
        assert ask(box="0.1,0.2,0.3,0.4").json()["offers"][0]["region"]["zone"].startswith("right")
        assert ask(text="word " * 50).json()["offers"] == []
        assert ask(box="1,2").status_code == 422
        assert ask(draft="unknown").status_code == 404

        asked = {"box": "0.1,0.2,0.3,0.4", "text": "gran", "diverse": "true", "gate": "false"}
        (result,) = post("/retrieve", params=asked, content=file).json()["results"]
        assert post("/retrieve", data=asked, files={"file": file}).json()["results"] == [result]
        assert all("gran" in hit["text"].lower() for hit in result["hits"]) and result["hits"]


@pytest.mark.parametrize(("at", "side"), [(RIGHT_BASE, "right"), ((0.78, 0.72), "left")])
def test_the_side_that_the_draft_asks_about_comes_first(drafter, film, at, side):
    report = draft_of(drafter, film, {"pleural_effusion": "open"}, {"pleural_effusion": at})
    for films in ([], [(film[0].views[0], film[1])]):
        first, typed = (
            effusions(drafter.offer(report, films, Wanted(text=text)))[0]
            for text in ("effus", "b/l effus")
        )
        assert (first.side, typed.side) == (side, "bilateral")
