"""Versions, the worklist, reviews and their retention, in both databases."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from typer.testing import CliRunner

from cxrdraft.cli import reviews
from cxrdraft.reports.report import Contradiction
from cxrdraft.reports.sentence import Question
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.store.audit import Actor, AuditQuery, read_audit
from cxrdraft.store.database import StoreUnavailableError
from cxrdraft.store.drafts import Store
from cxrdraft.store.jobs import Queue
from cxrdraft.store.retention import purge
from cxrdraft.store.reviews import stored_reviews
from cxrdraft.store.versions import (
    NotAReaderError,
    NotSignedError,
    Save,
    StaleError,
    SupersededError,
)
from cxrdraft.store.worklist import WorklistQuery, read_worklist
from pacs_samples import EFFUSION, NAME, identity, report, saying
from serving import new_database

JANE = Actor(name="Roe^Jane", can_sign=True)
RELEASED = Path(__file__).parents[1] / "release" / "stored"


def save(store, report_id, after=0, text="Mine.", destinations=(), **changes):
    return store.history.add(Save(saying(text, id=report_id, **changes), after, JANE), destinations)


def listed(store, **asked):
    """Every page, as the ids of the drafts."""
    page = read_worklist(store.database, WorklistQuery(limit=2, **asked))
    rest = listed(store, **asked | {"after": page.next}) if page.next else []
    return [row.report_id for row in page.rows] + rest


def test_of_racing_saves_one_is_stored(store):
    draft = store.keep(report(), identity()).report

    def attempt(number):
        with suppress(StaleError):
            return save(store, draft.id, text=f"Take {number}.").report

    with ThreadPoolExecutor(4) as threads:
        (stored,) = filter(None, threads.map(attempt, range(8)))
    assert store.history.saved(draft.id) == [stored]


def test_a_signature_and_its_deliveries_are_stored_together_or_not_at_all(store, monkeypatch):
    def fail(*_, **__):
        raise StoreUnavailableError

    draft, queue = store.keep(report(), identity()).report, Queue(store.database, 15)
    with monkeypatch.context() as patch, pytest.raises(StoreUnavailableError):
        patch.setattr("cxrdraft.store.versions.enqueue_deliveries", fail)
        save(store, draft.id, destinations=["mllp"], status="final")
    assert store.history.saved(draft.id) == read_audit(store.database, AuditQuery()) == []
    save(store, draft.id, destinations=["mllp"])
    assert queue.claim("mllp") is None
    save(store, draft.id, 1, destinations=["mllp"], status="final")
    assert queue.claim("mllp").version == 2


def test_a_readers_work_outlasts_another_model_but_not_another_patient(store):
    first = store.keep(report(), identity()).report
    save(store, first.id, status="final")
    assert not store.keep(saying("Another model's words."), identity()).current
    assert listed(store) == [first.id]
    (found,) = store.signed_reports()
    assert (found.report.author, found.report.version) == ("Roe^Jane", 1)

    second = store.keep(report(), identity(patient_id="MRN-43")).report
    assert list(store.signed_reports()) == []
    with pytest.raises(SupersededError):
        save(store, first.id, 1, status="final")
    amended = save(store, second.id, status="final")
    assert (amended.report.status, amended.predecessor) == ("amended", found.uid)
    assert list(store.signed_reports()) == [amended]


def test_the_worklist_follows_the_newest_version_through_pages_and_searches(store):
    for day, name in enumerate("abcde", 1):
        draft = report(id=name, created=datetime(2024, 1, day, 12), urgent=name in "bd")
        known = identity(f"1.{day}", patient_name=f"Müller^{name}", accession=f"X%{day}")
        store.keep(draft, known)
    assert listed(store) == list("dbeca")
    save(store, "a", urgent=True)
    save(store, "b")
    save(store, "d", urgent=True, status="final")
    assert listed(store) == listed(store, q="MULL") == listed(store, q="mrn-4") == list("aecbd")
    assert listed(store, q="müller, C") == listed(store, q="x%3") == ["c"]
    assert listed(store, q="%") == listed(store, q="\0z") == []
    assert listed(store, state=["edited", "signed"]) == list("abd")
    assert listed(store, since=date(2024, 1, 2), until=date(2024, 1, 3)) == list("cb")


@pytest.mark.parametrize(
    "q", ["tar", "Tarou Yamada", "山田", "太郎", "山田太郎", "たろう", "smith"]
)
def test_the_search_finds_any_name_in_any_script(tmp_path, q):
    with Store(new_database(tmp_path)) as store:
        store.keep(report(id="a"), identity(patient_name=NAME.replace("Yamada", "Yamada-Smith")))
        store.keep(report(id="b"), identity("1.2", patient_name="Yamada^Hanako"))
        assert listed(store, q=q) == ["a"]


def test_a_question_about_an_urgent_finding_lifts_its_study(store):
    for day, name in enumerate(("urgent", "pneumothorax", "edema", "none"), 1):
        question = Question(finding=name, probability=0.2, if_present=EFFUSION, if_absent=EFFUSION)
        asked = {"questions": (question,) * (day in (2, 3)), "urgent": day == 1}
        store.keep(report(id=name, created=datetime(2024, 1, day), **asked), identity(f"1.{day}"))
    assert listed(store) == ["urgent", "pneumothorax", "none", "edema"]
    assert listed(store, q="tarou yama") == listed(store)
    rows = read_worklist(store.database, WorklistQuery()).rows
    assert [(row.possible, row.possibly_urgent) for row in rows[1:]] == [
        (("pneumothorax",), True), ((), False), (("edema",), False)
    ]  # fmt: skip


def test_only_a_reader_changes_what_was_signed_and_can_go_back_to_it(store):
    draft, program = store.keep(report(), identity()).report, Actor(name="API key 1")
    with pytest.raises(NotSignedError):
        store.history.abandon(draft.id, 0, JANE)
    flag = Contradiction(finding="edema", sentence="Mine.", message="It disagrees.")
    signed = save(store, draft.id, status="final", contradictions=(flag,))
    save(store, draft.id, 1, "Second thoughts.")
    with pytest.raises(NotAReaderError):
        store.history.add(Save(report(id=draft.id), 2, program), ())
    back = store.history.abandon(draft.id, 2, JANE)
    assert (back.report.version, back.report.text) == (3, signed.report.text)
    assert store.history.as_signed(back) == store.history.last_signed(back) == signed
    assert listed(store, state=["signed"]) == [draft.id]
    details = [entry.detail for entry in read_audit(store.database, AuditQuery())]
    assert details == ["amendment abandoned", None, "final; contradictions overruled"]


def test_retention_goes_in_batches_and_spares_what_was_signed(store, monkeypatch):
    monkeypatch.setattr("cxrdraft.store.retention._ROWS", 2)
    for number, name in enumerate("abcdef"):
        store.keep(report(id=name), identity(f"1.{number}"))
    save(store, "a", status="final")
    save(store, "a", 1)
    save(store, "b")
    later = time.time() + 31 * 86400
    assert [purge(store.database, PacsSettings(), later) for _ in range(3)] == [True, True, False]
    assert (listed(store), len(store.history.saved("a"))) == (["a"], 2)
    assert store.history.saved("b") == [] and len(list(stored_reviews(store.database))) == 1
    assert len(read_audit(store.database, AuditQuery())) == 3
    purge(store.database, PacsSettings(audit_retention_days=30), later)
    assert len(read_audit(store.database, AuditQuery())) == 1


def test_reviews_are_exported_and_counted(store, database_url):
    def run(*arguments):
        environment = {"CXRDRAFT_DATABASE_URL": database_url}
        result = CliRunner().invoke(reviews.command, arguments, env=environment)
        assert result.exit_code == 0, result.output
        return result.stdout

    assert run("export") == "" and run("stats").startswith("No reviews")
    own, saved = "Fluid layers at the röntgen base.", datetime(2025, 3, 4, 12, tzinfo=UTC)
    for name, text in (("a", EFFUSION.text), ("b", own), ("c", "Play.")):
        store.keep_upload(report(id=name), identity(), practice=name == "c")
        save(store, name, text=text, created=saved, indication="Private matter")
    exported = run("export")
    edited = [json.loads(line)["edited"]["findings"] for line in exported.splitlines()]
    assert edited == [[EFFUSION.text], [own]]
    assert "MRN-42" not in exported and "Private" not in exported
    assert json.loads(run("stats", "--json")) == {
        "reviews": 2,
        "unchanged": 1,
        "words_drafted": 24,
        "words_changed": 2,
        "sentences": {"kept": 2, "swapped": 0, "rewritten": 2, "removed": 0, "added": 0},
        "settled": {},
    }
    assert "8.3% of drafted words" in run("stats")
    assert run("export", "--since", "2025-03-03") == exported
    assert run("export", "--since", "2025-03-06") == ""


def test_the_releases_reviews_become_versions(database_url):
    url = sa.make_url(database_url.replace("postgresql:", "postgresql+psycopg:"))
    if url.drivername == "sqlite":
        Path(url.database).parent.mkdir()
    engine, config, schema = sa.create_engine(url), Config(), sa.MetaData()
    config.set_main_option("script_location", "cxrdraft.store:migrations")
    released = sqlite3.connect(f"file:{RELEASED}/drafts.sqlite?immutable=1", uri=True)
    released.row_factory = sqlite3.Row
    with closing(released), engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        schema.reflect(connection, only=["studies", "drafts"])
        for name, table in schema.tables.items():
            rows = released.execute(f"SELECT * FROM {name}")
            connection.execute(table.insert(), list(map(dict, rows)))
    engine.dispose()

    pairs = list(map(json.loads, (RELEASED / "reviews.jsonl").read_text().splitlines()))
    with Store(database_url) as store:
        assert list(map(json.loads, stored_reviews(store.database))) == pairs
        for pair in pairs:
            version = store.history.get(pair["id"]).report
            assert (version.version, version.author) == (1, "anonymous")
            assert [s.text for s in version.sections.findings] == pair["edited"]["findings"]
            assert all(line in version.text for line in pair["edited"]["impression"])
        rows = read_worklist(store.database, WorklistQuery()).rows
        assert sorted(row.state for row in rows) == ["edited", "refused"]
