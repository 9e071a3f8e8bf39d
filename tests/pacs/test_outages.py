"""A database that is full or frozen, and a clock that steps back."""

import asyncio
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import sqlalchemy as sa

from cxrdraft.service.monitoring.backlog import Backlog
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.service.pacs.inbox import Inbox
from cxrdraft.service.pacs.intake import Arrival
from cxrdraft.store import postgres
from cxrdraft.store.current import NewDraft
from cxrdraft.store.database import StoreFullError, StoreUnavailableError
from cxrdraft.store.drafts import Store
from cxrdraft.store.jobs import count_jobs
from cxrdraft.store.retention import purge
from pacs_samples import identity, report

MIB = 1 << 20
SETTINGS = PacsSettings(settle_seconds=0)


def push(inbox, study):
    inbox.receive(study, [Arrival(study, identity().instances[0], bytes(MIB))])


def gauges(inbox, monkeypatch):
    monkeypatch.setattr("cxrdraft.service.monitoring.backlog._PATIENCE_SECONDS", 60)
    metrics = Metrics()
    asyncio.run(Backlog(inbox.database, (), metrics).refresh())
    return [metrics.registry.get_sample_value(f"cxrdraft_store_{n}") for n in ("up", "full")]


@pytest.fixture
def inbox(tmp_path):
    with Store(f"sqlite:///{tmp_path}/drafts.sqlite") as store:
        yield Inbox(store.database, SETTINGS)


def test_pushes_stop_short_of_a_full_disk_so_that_retention_can_make_room(inbox, monkeypatch):
    file = Path(inbox.database.url.database)

    def disk(_):
        return SimpleNamespace(total=4 * MIB, free=4 * MIB - file.stat().st_size)

    monkeypatch.setattr(shutil, "disk_usage", disk)
    for study in ("1.1", "1.2"):
        push(inbox, study)
    with pytest.raises(StoreFullError, match="disk is full"):
        push(inbox, "1.3")
    assert gauges(inbox, monkeypatch) == gauges(inbox, monkeypatch) == [0, 1]
    while job := inbox.queue.claim("draft"):
        inbox.drafted(job, NewDraft(report(), identity(job.subject)))
    purge(inbox.database, SETTINGS, time.time() + 4 * 86400)
    assert gauges(inbox, monkeypatch) == [1, 0]
    push(inbox, "1.3")


def test_a_write_that_sqlite_finds_no_room_for_is_named_until_there_is(inbox, monkeypatch):
    pages = [1]  # SQLite takes that for "no more than there are"

    @sa.event.listens_for(inbox.database, "checkout")
    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages[0]}")

    with pytest.raises(StoreFullError):
        push(inbox, "1.1")
    assert gauges(inbox, monkeypatch) == [0, 1]
    pages[0] = 10**6
    assert gauges(inbox, monkeypatch) == [1, 0]
    push(inbox, "1.1")
    assert count_jobs(inbox.database) == {"draft": 1}


def test_a_frozen_postgresql_fails_every_caller_and_is_taken_up_again(cluster, monkeypatch):
    def failure(_):
        with pytest.raises(StoreUnavailableError) as raised:
            store.get("draft")
        return str(raised.value)

    with (
        Store(f"{cluster.database()}?connect_timeout=2") as store,
        ThreadPoolExecutor(8) as threads,
    ):
        store.keep(report(id="draft"), identity())
        with cluster.frozen():
            assert failure(0) == "The database does not answer."
            connect = Mock(wraps=postgres.Connection.connect)
            monkeypatch.setattr(postgres.Connection, "connect", connect)
            assert set(threads.map(failure, range(8))) == {"The database does not answer."}
            assert connect.call_count == 1
        assert store.get("draft").report.id == "draft"


@pytest.mark.parametrize("step", [60, 3600, 400 * 86400])
def test_no_job_waits_for_a_clock_that_stepped_back(inbox, monkeypatch, step):
    for study in ("1.1", "1.2"):
        push(inbox, study)
    inbox.queue.failed(inbox.queue.claim("draft"), "The decoder was killed.")
    earlier = time.time() - step
    monkeypatch.setattr(time, "time", lambda: earlier)
    claimed = list(iter(lambda: inbox.queue.claim("draft"), None))
    assert sorted(job.subject for job in claimed) == ["1.1", "1.2"]


def test_a_read_only_postgresql_is_down_until_it_takes_writes_again(cluster, monkeypatch):
    with Store(cluster.database()) as store:
        inbox = Inbox(store.database, SETTINGS)
        with cluster.read_only():
            store.database.dispose()
            assert gauges(inbox, monkeypatch) == [0, 0]
            with pytest.raises(StoreUnavailableError, match="read-only"):
                push(inbox, "1.1")
            assert store.get("draft") is None
        gauges(inbox, monkeypatch)  # which finds out that the open session is still read-only
        assert gauges(inbox, monkeypatch) == [1, 0]
        push(inbox, "1.1")
