"""Deliveries, from the queue to receivers that take, reject or drop them. No model is needed."""

import asyncio
import json
import socket

import pytest
from pydantic import ValidationError

from cxrdraft.exchange.transport.mllp import send_mllp
from cxrdraft.exchange.transport.peers import PeerError
from cxrdraft.service.delivery.courier import Courier
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.store.drafts import Store
from cxrdraft.store.jobs import Queue, count_jobs, enqueue_deliveries
from cxrdraft.store.parked import give_up, list_parked, send_again
from cxrdraft.store.tables import jobs
from pacs_samples import identity, report
from pacs_servers import peer, ris
from serving import free_port, new_database


@pytest.fixture
def store(tmp_path):
    with Store(new_database(tmp_path)) as opened:
        opened.keep(report(id="draft"), identity())
        yield opened


@pytest.fixture
def hook():
    with peer() as scripted:
        yield scripted


def attempt(store, queued=False, **values):
    """Try the one destination once. Returns how that ended, and the error that shows."""
    settings, metrics = PacsSettings(**{"deliver": "all", **values}), Metrics()
    (kind,) = settings.destinations
    if not queued:
        with store.database.begin() as connection:
            enqueue_deliveries(connection, [kind], "draft")

    def ended():
        samples = metrics.jobs.collect()[0].samples
        return [s.labels["outcome"] for s in samples if s.name.endswith("total") and s.value]

    async def run():
        async with Courier(settings, store, None, metrics), asyncio.timeout(60):
            while not ended():
                await asyncio.sleep(0.01)

    asyncio.run(run())
    with store.database.connect() as connection:
        return ended()[0], connection.scalar(jobs.select().with_only_columns(jobs.c.error))


@pytest.mark.parametrize(
    ("status", "body", "outcome", "shown"),
    [
        (200, "", "done", None),
        (200, "MSH|^~\\&|\rMSA|AA\r", "done", None),
        (200, "MSH|^~\\&|\nMSA|CA|\n", "done", None),
        (200, "MSH|^~\\&|\rMSA|AE|1|No such order\r", "parked", "AE. It says: No such order"),
        (200, "MSH|^~\\&|\r\nMSA|AR|1\r\nERR|||204^Unknown key|E", "retried", "204^Unknown key E"),
        (500, "MSH#^~\\&#\rMSA#CR#1#Wrong\0version", "parked", "CR. It says: Wrong version"),
        (200, "MSA|CE|1|Disk full", "retried", "CE. It says: Disk full"),
        (200, "MSH|^~\\&|\rMSA|AA|other\r", "retried", "another message"),
        (415, "", "parked", "answered 415"),
        (503, "", "retried", "answered 503"),
    ],
)
def test_an_hl7_rejection_over_http_shows(store, hook, status, body, outcome, shown):
    hook.answer = (status, {}, body.encode())
    ended, error = attempt(store, webhook_url=hook.url, webhook_format="hl7")
    assert ended == outcome
    assert shown in error if shown else error is None


def test_a_rejection_is_parked_unlogged_and_can_be_sent_again_or_given_up(store, caplog):
    with ris() as listener:
        listener.code, listener.text = "AE", "Yamada is unknown"
        attempt(store, mllp_address=listener.address)
        (parked,) = list_parked(store.database)
        assert (parked.report_id, parked.study_uid, parked.step) == ("draft", "1.2.3", "mllp")
        assert parked.error.endswith("AE. It says: Yamada is unknown")
        assert "with AE" in caplog.text
        assert "Yamada" not in caplog.text
        queue = Queue(store.database, 60)
        counts = [count_jobs(store.database, parked) for parked in (False, True)]
        assert (queue.claim("mllp"), counts) == (None, [{}, {"mllp": 1}])

        assert (send_again(store.database, "other"), send_again(store.database, None)) == (0, 1)
        listener.code = "AA"
        assert attempt(store, queued=True, mllp_address=listener.address) == ("done", None)
        assert listener.messages[0] == listener.messages[1]
        assert "山田^太郎" in listener.messages[1]

        listener.code = "CR"
        attempt(store, mllp_address=listener.address)
        assert (give_up(store.database, "draft"), list_parked(store.database)) == (1, [])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, ("sr", "webhook")),
        ({"webhook_format": "hl7"}, ("sr",)),
        ({"webhook_format": "fhir"}, ("sr",)),
        ({"deliver": "All", "webhook_format": "hl7"}, ("sr", "webhook", "mllp")),
        ({"deliver": "signed"}, ()),
    ],
)
def test_a_draft_goes_to_the_chart_only_on_request(values, expected):
    urls = dict.fromkeys(("pacs_url", "webhook_url"), "http://127.0.0.1")
    settings = PacsSettings(**urls, mllp_address="127.0.0.1:1", **values)
    assert settings.draft_destinations == expected
    assert settings.destinations == ("sr", "webhook", "mllp")


def test_a_draft_that_was_queued_for_the_chart_before_is_not_sent(store, hook):
    ended = attempt(store, webhook_url=hook.url, webhook_format="hl7", deliver=None)
    assert (ended, hook.requests) == (("done", None), [])


def test_an_mllp_listener_that_is_gone_or_silent_or_speaks_http_is_tried_again(hook):
    def failure(port, timeout=30):
        with pytest.raises(PeerError) as raised:
            asyncio.run(send_mllp("127.0.0.1", port, b"MSH|^~\\&|\r\n\r\n", timeout))
        assert not raised.value.lasting
        return str(raised.value)

    assert "cannot be reached" in failure(free_port())
    assert "no acknowledgement" in failure(int(hook.url.rpartition(":")[2]))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "in time" in failure(silent.getsockname()[1], 0.2)


@pytest.mark.parametrize(
    ("path", "method"), [("/fhir", "put"), ("/fhir/", "put"), ("/fhir/DiagnosticReport", None)]
)
def test_fhir_is_put_under_its_id_so_that_a_repeat_is_no_duplicate(store, hook, path, method):
    settings = {"webhook_url": hook.url + path, "webhook_format": "fhir", "webhook_method": method}
    assert attempt(store, **settings) == attempt(store, **settings) == ("done", None)
    resource = json.loads(hook.requests[0].body)
    address = f"/fhir/DiagnosticReport/{resource['id']}"
    assert [(request.method, request.path) for request in hook.requests] == [("PUT", address)] * 2


@pytest.mark.parametrize(("path", "method"), [("/hook", None), ("/DiagnosticReport", "POST")])
def test_fhir_is_posted_to_any_other_address_or_on_request(store, hook, path, method):
    attempt(store, webhook_url=hook.url + path, webhook_format="fhir", webhook_method=method)
    assert [(request.method, request.path) for request in hook.requests] == [("POST", path)]


@pytest.mark.parametrize(
    ("status", "severity", "outcome"),
    [(201, "warning", "done"), (200, "error", "parked"), (422, "error", "parked")],
)
def test_a_fhir_rejection_shows(store, hook, status, severity, outcome):
    issue = {"severity": severity, "code": "invalid", "diagnostics": "No subject"}
    body = json.dumps({"resourceType": "OperationOutcome", "issue": [issue]})
    hook.answer = (status, {}, body.encode())
    ended, error = attempt(store, webhook_url=hook.url, webhook_format="fhir")
    assert (ended, "No subject" in (error or "")) == (outcome, outcome == "parked")


def test_a_draft_that_a_format_cannot_carry_is_parked_with_the_cause(store, hook):
    store.keep_upload(report(id="nameless"), None)
    with store.database.begin() as connection:
        enqueue_deliveries(connection, ["webhook"], "nameless")
    ended, error = attempt(store, queued=True, webhook_url=hook.url, webhook_format="hl7")
    assert (ended, "names the patient" in error, hook.requests) == ("parked", True, [])


def test_versions_go_in_order_and_a_parked_one_never_overwrites_a_later(database_url):
    with Store(database_url) as store:
        store.keep(report(id="draft"), identity())
        queue = Queue(store.database, 60)
        with store.database.begin() as connection:
            for version in (0, 1, 2):
                enqueue_deliveries(connection, ["mllp", "sr"], "draft", version, bool(version))
        for kind in ("mllp", "sr"):
            first = queue.claim(kind)
            assert (first.version, queue.claim(kind)) == (0, None)
            queue.park(first, "Rejected.")
            for version in (1, 2):
                job = queue.claim(kind)
                assert (job.version, queue.claim(kind)) == (version, None)
                queue.done(job)
        assert list_parked(store.database) == []


def test_a_delivery_that_is_sent_again_waits_for_a_later_one_on_its_way(store):
    queue = Queue(store.database, 60)
    with store.database.begin() as connection:
        for version in (1, 2):
            enqueue_deliveries(connection, ["mllp"], "draft", version)
    queue.park(queue.claim("mllp"), "Rejected.")
    later = queue.claim("mllp")
    assert (send_again(store.database, None), queue.claim("mllp")) == (1, None)
    queue.done(later)
    assert count_jobs(store.database) == {}


@pytest.mark.parametrize(
    "bad",
    [
        {"mllp_address": "ris"},
        {"mllp_address": "ris:port"},
        {"webhook_method": "PUT"},
        {"pacs_token": "token", "pacs_token_file": "token"},
    ],
)
def test_settings_that_cannot_work_are_refused(bad):
    with pytest.raises(ValidationError):
        PacsSettings(**bad)
