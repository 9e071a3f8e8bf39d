"""Studies that are corrected, amended or left unread, one case at a time."""

from contextlib import closing

import pytest

from cxrdraft.store.parked import send_again
from cxrdraft.store.versions import SupersededError
from pacs.ward import DAY, Ward, patient_of, tiny
from pacs_samples import rejection_note
from serving import new_database

STUDY, LATER = "1.1", "1.2"


@pytest.fixture
def ward(tmp_path, monkeypatch):
    """It has drafted one film of patient A."""
    with closing(Ward(new_database(tmp_path), monkeypatch)) as opened:
        push(opened, tiny(STUDY, 1, "A"))
        yield opened


def push(ward, *files):
    ward.push(*files)
    ward.work()
    return ward.current(STUDY)


def recover(ward):
    ward.receiver = "up"
    send_again(ward.store.database, None)
    ward.restart()
    ward.work()
    return [(patient_of(message), "Second." in message) for message in ward.received]


@pytest.mark.parametrize("receiver", ["down", "refusing"])
def test_an_amendment_on_a_later_draft_arrives_last(ward, receiver):
    ward.receiver = receiver
    ward.save(ward.current(STUDY), "First.")
    ward.save(push(ward, tiny(STUDY, 2, "A")), "Second.")
    assert recover(ward) == [("A", False), ("A", True)]


@pytest.mark.parametrize("copy", [0, 1], ids=["same UID", "new UID"])
def test_a_study_sent_again_for_another_patient_is_theirs_at_once(ward, copy):
    ward.receiver = "down"
    signed = ward.save(push(ward, tiny(STUDY, 2, "A")), "First.")
    ward.push(tiny(STUDY, 1, "B", copy))
    with pytest.raises(SupersededError):
        ward.save(signed, "Before the study is drafted again.")
    assert recover(ward) == []
    assert [w.code for w in ward.current(STUDY).report.warnings] == ["incomplete_study"]
    assert ward.pacs.inbox.progress(STUDY).state == "done"
    ward.save(push(ward, tiny(STUDY, 2, "B")), "Second.")
    assert recover(ward) == [("B", True)]


def test_a_strangers_film_holds_a_signed_report_back_until_it_is_withdrawn(ward):
    signed, stray = ward.save(ward.current(STUDY), "First."), tiny(STUDY, 2, "B")
    assert (push(ward, stray), ward.received) == (None, [])
    assert ward.listed()[STUDY].refusal.code == "mixed_patients"
    assert push(ward, rejection_note(stray)) == signed
    assert recover(ward) == [("A", False)]


@pytest.mark.parametrize("copy", [0, 1], ids=["same UID", "new UID"])
@pytest.mark.parametrize(
    ("tag", "name", "value"),
    [
        ("StudyDate", "study_date", "20230101"),
        ("ReferringPhysicianName", "referring_physician", "P"),
    ],
)
def test_corrected_details_reach_an_edited_draft_and_the_edit_stays(ward, tag, name, value, copy):
    ward.save(ward.current(STUDY), "Mine.", "draft")
    now = push(ward, tiny(STUDY, 1, "A", copy, **{tag: value}))
    assert (getattr(now.identity, name), now.report.author) == (value, "Roe^Jane")
    assert "Mine." in now.report.text and ward.store.history.earlier(now) is None
    assert ward.store.get(now.report.id).report.warnings == ()


@pytest.mark.parametrize("days", [0, 4], ids=["with films", "without"])
def test_an_unsigned_draft_follows_its_prior_and_is_not_signed_on_a_replaced_one(ward, days):
    push(ward, tiny(LATER, 2, "A"))
    ward.wait(days * DAY)
    signed = ward.save(ward.current(STUDY), "First.")
    ward.work()
    assert "First." in ward.current(LATER).report.text
    ward.save(signed, "Second.")
    with pytest.raises(SupersededError, match="prior has changed"):
        ward.save(ward.current(LATER), "Unchanged.")
    ward.work()
    assert "Second." in ward.current(LATER).report.text


def test_a_late_frontal_that_expires_unread_leaves_the_signed_report(ward):
    signed = ward.save(ward.current(STUDY), "First.")
    late = push(ward, tiny(STUDY, 2, "A"))
    ward.wait(31 * DAY)
    assert (ward.current(STUDY), ward.store.get(late.report.id)) == (signed, None)
    assert ward.listed(q="A")[STUDY].state == "signed"


def test_a_correction_of_a_signed_study_stays_on_the_worklist_until_it_is_read(ward):
    ward.save(ward.current(STUDY), "First.")
    push(ward, tiny(STUDY, 1, "B"))
    ward.wait(31 * DAY)
    assert ward.listed(q="B")[STUDY].state == "unread"
