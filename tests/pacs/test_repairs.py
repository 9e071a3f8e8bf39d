"""What release b70ed96 could leave behind, and what the upgrade makes of it."""

import time
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.drafts import Store
from cxrdraft.store.jobs import Queue
from cxrdraft.store.parked import send_again
from cxrdraft.store.worklist import WorklistQuery, patient_columns, read_worklist
from pacs_samples import identity, report


def released_rows():
    """The first draft of each study is signed, and its delivery waits."""
    later = {
        "1.1": identity("1.1", patient_id="OTHER"),  # corrected
        "1.2": identity("1.2"),  # its film was withdrawn
        "1.3": None,  # a later draft expired unread
        "1.4": identity("1.4"),  # amended, and both deliveries wait
        "1.5": identity("1.5"),  # amended, and the amendment was delivered
    }
    for uid, now in later.items():
        withdrawn = "1.2.2.1" if uid == "1.2" else None
        yield "studies", {"study_uid": uid, "touched": time.time(), "withdrawn": withdrawn}
        if uid == "1.2":
            now = now.model_copy(update={"instances": identity("9").instances})
        for name, known in (("first", identity(uid)), ("later", now))[: 1 + bool(now)]:
            draft, signed = report(id=f"{uid}-{name}"), name == "first" or uid >= "1.4"
            about = {"study_uid": uid, "created": 0, "signed": signed}
            row = {"id": draft.id, "is_current": name == "later", "urgent": False, "touched": 0}
            row |= {"report": draft.model_dump_json(), "identity": known.model_dump_json()}
            yield "drafts", about | row
            if name == "later":
                row = {"report_id": draft.id, "state": "unread", "priority": 1, "created": 0}
                yield "worklist", row | {"study_uid": uid} | patient_columns(known)
            if signed:
                final = ReportVersion.of(draft.model_copy(update={"status": "final"}), 1, "A^B")
                row = {"report_id": draft.id, "number": 1, "format": 1}
                yield "versions", about | row | {"report": final.model_dump_json()}
            if signed and draft.id != "1.5-later":
                row = {"kind": "mllp", "subject": draft.id, "version": 1, "token": "", "due": 0}
                yield "jobs", row | {"urgent": False, "attempts": 1, "parked": name == "first"}


def test_the_upgrade_voids_relists_and_puts_in_order(database_url):
    url = sa.make_url(database_url.replace("postgresql:", "postgresql+psycopg:"))
    if url.drivername == "sqlite":
        Path(url.database).parent.mkdir()
    engine, config, schema = sa.create_engine(url), Config(), sa.MetaData()
    config.set_main_option("script_location", "cxrdraft.store:migrations")
    with engine.begin() as config.attributes["connection"]:
        command.upgrade(config, "0004")
        schema.reflect(connection := config.attributes["connection"])
        for table, row in released_rows():
            connection.execute(schema.tables[table].insert(), row)
    engine.dispose()

    with Store(database_url) as store:
        signed = {found.report.id for found in store.signed_reports()}
        assert signed == {"1.3-first", "1.4-later", "1.5-later"}
        rows = read_worklist(store.database, WorklistQuery(q="tarou", state=["signed"])).rows
        assert [row.report_id for row in rows] == ["1.3-first"]
        send_again(store.database, None)
        queue, sent = Queue(store.database, 60), []
        while job := queue.claim("mllp"):
            sent.append(job.subject)
            queue.done(job)
        assert sorted(sent, key=lambda name: name[:3]) == ["1.3-first", "1.4-first", "1.4-later"]
