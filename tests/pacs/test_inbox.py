"""The inbox on its own, with a clock that the tests move."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.uids import document_uid
from cxrdraft.imaging.limits import MAX_FILES
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.service.pacs.inbox import Inbox
from cxrdraft.service.pacs.intake import Arrival
from cxrdraft.store.audit import Actor
from cxrdraft.store.current import NewDraft
from cxrdraft.store.drafts import Store
from cxrdraft.store.jobs import count_jobs
from cxrdraft.store.retention import purge
from cxrdraft.store.tables import metadata
from cxrdraft.store.versions import Save
from pacs_samples import identity, report, saying

STUDY, DAY = "1.2.3", 86400
# Nothing is sent in this module: the addresses only make the deliveries be queued.
SETTINGS = PacsSettings(
    pacs_url="http://127.0.0.1", webhook_url="http://127.0.0.1", settle_seconds=0
)


@pytest.fixture
def inbox(store):
    return Inbox(store.database, SETTINGS)


@pytest.fixture
def wait(monkeypatch):
    def move(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return move


def image(number, data=None):
    instance = identity().instances[0].model_copy(update={"sop_uid": f"9.{number}"})
    return Arrival(STUDY, instance, data or f"image {number}".encode())


def push(inbox, number, draft):
    inbox.receive(STUDY, [image(number)])
    return inbox.drafted(inbox.queue.claim("draft"), NewDraft(draft, identity()))


def deliver(inbox):
    """The (destination, id) of each delivery that is due."""
    sent = []
    for kind in SETTINGS.destinations:
        while job := inbox.queue.claim(kind):
            sent.append((kind, job.subject))
            inbox.queue.done(job)
    return sent


def test_pieces_in_any_order_and_twice_are_one_job(inbox, store):
    for numbers in ([2], [1, 2], [1, 1]):
        inbox.receive(STUDY, [image(number) for number in numbers])
    assert store.films(STUDY) == [b"image 1", b"image 2"]
    assert count_jobs(inbox.database) == {"draft": 1}


def test_a_study_waits_until_it_has_settled(store, wait):
    inbox = Inbox(store.database, PacsSettings(settle_seconds=600))
    inbox.receive(STUDY, [image(1)])
    assert inbox.queue.claim("draft") is None
    wait(600)
    assert inbox.queue.claim("draft").subject == STUDY


def test_a_repeat_makes_no_work_but_a_corrected_image_does(inbox, store):
    first = push(inbox, 1, report())
    assert deliver(inbox) == [("sr", first), ("webhook", first)]
    inbox.receive(STUDY, [image(1)])
    assert inbox.progress(STUDY).state == "done"
    inbox.receive(STUDY, [image(1, b"corrected")])
    assert (inbox.progress(STUDY).state, store.films(STUDY)) == ("drafting", [b"corrected"])


def test_only_a_changed_draft_is_sent_again_and_names_the_one_before(inbox, store):
    first = push(inbox, 1, report())
    deliver(inbox)
    assert (push(inbox, 2, report()), deliver(inbox)) == (first, [])
    second, third = push(inbox, 3, saying("More.")), push(inbox, 4, report())
    assert deliver(inbox) == [("sr", second), ("sr", third), ("webhook", third)]
    first_uid = document_uid(report(), identity())
    assert store.get(second).predecessor == first_uid
    assert store.get(third).predecessor == document_uid(saying("More."), identity(), first_uid)


def test_a_pull_neither_prevents_a_delivery_nor_becomes_a_predecessor(inbox, store):
    pulled = store.keep(report(), identity()).report.id
    assert (inbox.progress(STUDY), deliver(inbox)) == (None, [])
    assert push(inbox, 1, report()) == pulled
    assert ("sr", pulled) in deliver(inbox)
    store.keep(saying("Pulled with other options."), identity())
    second = push(inbox, 2, saying("More."))
    assert store.get(second).predecessor == document_uid(report(), identity())


def test_an_image_that_arrives_during_drafting_voids_that_draft(inbox, store):
    inbox.receive(STUDY, [image(1)])
    stale = inbox.queue.claim("draft")
    inbox.receive(STUDY, [image(2)])
    assert inbox.drafted(stale, NewDraft(report(), identity())) is None
    assert store.find(STUDY) == []
    assert inbox.queue.claim("draft").subject == STUDY


def test_the_job_of_a_dead_worker_is_taken_over_and_a_living_one_keeps_it(inbox, wait):
    inbox.receive(STUDY, [image(1)])
    first = inbox.queue.claim("draft")
    wait(SETTINGS.lease_seconds / 2)
    inbox.queue.renew(first)
    wait(SETTINGS.lease_seconds / 2)
    assert inbox.queue.claim("draft") is None
    wait(SETTINGS.lease_seconds)
    second = inbox.queue.claim("draft")
    assert inbox.drafted(first, NewDraft(report(), identity())) is None
    assert inbox.drafted(second, NewDraft(report(), identity())) is not None


def test_a_failure_is_retried_later_and_later_and_its_reason_shown(inbox, wait):
    push(inbox, 1, report())
    backoffs = []
    for _ in range(7):
        job = inbox.queue.claim("sr")
        inbox.queue.failed(job, "The PACS answered 503.")
        backoffs.append(job.backoff)
        wait(job.backoff)
    assert backoffs == [1, 2, 4, 8, 16, 30, 30]
    step = inbox.progress(STUDY).pending[0]
    assert (step.step, step.attempts, step.error) == ("sr", 7, "The PACS answered 503.")


def test_an_urgent_draft_is_delivered_first(inbox):
    push(inbox, 1, report())
    inbox.receive("1.2.4", [image(1)])
    urgent = inbox.drafted(
        inbox.queue.claim("draft"), NewDraft(report(urgent=True), identity("1.2.4"))
    )
    assert deliver(inbox)[0] == ("sr", urgent)


def test_a_refusal_stands_until_a_further_image_arrives(inbox):
    inbox.receive(STUDY, [image(1)])
    inbox.refused(inbox.queue.claim("draft"), RefusalError("lateral_view", "Send a frontal."))
    inbox.receive(STUDY, [image(1)])
    assert inbox.progress(STUDY).refusal.code == "lateral_view"
    push(inbox, 2, report())
    assert (inbox.progress(STUDY).state, inbox.progress(STUDY).refusal) == ("delivering", None)


def test_a_study_cannot_grow_past_what_can_be_drafted(inbox, store):
    inbox.receive(STUDY, [image(number) for number in range(MAX_FILES)])
    with pytest.raises(RefusalError, match="over the limit"):
        inbox.receive(STUDY, [image(MAX_FILES)])
    assert len(store.films(STUDY)) == MAX_FILES


def test_workers_that_share_a_database_never_hold_the_same_job(inbox, database_url, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    studies = [f"1.{number}" for number in range(20)]
    for study in studies:
        inbox.receive(study, [image(1)])
    with Store(database_url) as other, ThreadPoolExecutor(4) as threads:
        queues = [inbox.queue, Inbox(other.database, SETTINGS).queue] * 2
        claims = threads.map(lambda queue: list(iter(lambda: queue.claim("draft"), None)), queues)
        assert sorted(job.subject for claimed in claims for job in claimed) == sorted(studies)


def test_retention_spares_what_is_not_yet_drafted_or_delivered(inbox, store, wait):
    sent = push(inbox, 1, report())
    inbox.receive("1.2.4", [image(1)])
    wait(365 * DAY)
    purge(store.database, SETTINGS, time.time())
    assert (store.films(STUDY), store.films("1.2.4")) == ([], [b"image 1"])
    assert store.get(sent) is not None
    assert deliver(inbox) == [("sr", sent), ("webhook", sent)]


def test_retention_deletes_images_then_drafts_and_edits_and_leaves_no_trace(inbox, store, wait):
    def after(days):
        wait(days * DAY)
        purge(store.database, SETTINGS, time.time())
        return len(store.films(STUDY)), store.get(sent) is not None

    sent = push(inbox, 1, report())
    deliver(inbox)
    assert (after(2), after(2)) == ((1, True), (0, True))
    store.history.add(Save(saying("MRN-42's edit", id=sent), 0, Actor(name="A^B")), ())
    assert (after(29), after(2)) == ((0, True), (0, False))
    with store.database.connect() as connection:
        left = [name for name, t in metadata.tables.items() if connection.execute(t.select()).all()]
    assert left == ["audit"]
    if store.database.name == "sqlite":
        files = Path(store.database.url.database).parent.iterdir()
        assert not any(b"MRN-42" in file.read_bytes() for file in files)
