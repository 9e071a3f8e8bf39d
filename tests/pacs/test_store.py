import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from cxrdraft.errors import CxrdraftError
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.store.drafts import Store
from cxrdraft.store.tables import metadata
from pacs_samples import identity, report, saying


def ids(found):
    return [kept.report.id for kept in found]


def test_the_migrations_build_the_declared_schema_once(database_url):
    with ThreadPoolExecutor(3) as threads:
        stores = list(threads.map(Store, [database_url] * 3))
    with stores[0].database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    for store in stores:
        store.close()


def test_a_database_from_the_future_is_left_alone(store, database_url):
    with store.database.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(CxrdraftError, match="newer cxrdraft"):
        Store(database_url)


def test_a_draft_is_found_by_id_study_and_accession(store):
    draft = report(indication="\0 山")
    store.keep(draft, identity())
    store.keep(report(), identity("1.2.4", accession="other"))
    kept = store.get(draft.id)
    assert (kept.report, kept.identity, kept.current) == (draft, identity(), True)
    assert ids(store.find("1.2.3")) == ids(store.find(accession="ACC-9")) == [draft.id]
    assert store.find("1.2.3", "other") == store.find(accession="%") == store.find("\0") == []
    assert store.get("\0") is None
    assert "MRN" not in repr(kept)


def test_the_same_draft_again_keeps_its_id_and_another_supersedes_it(store):
    first = store.keep(report(), identity()).report
    again = store.keep(report(created=datetime.now(UTC)), identity())
    assert again.report == first
    second = store.keep(saying("Other words.", id=first.id), identity()).report
    assert second.id != first.id
    assert ids(store.find("1.2.3")) == [second.id]
    assert ids(store.find("1.2.3", superseded=True)) == [second.id, first.id]


def test_racing_drafts_of_one_study_leave_one_current(store):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: store.keep(saying(f"Take {n}."), identity()), range(12)))
    assert (len(store.find("1.2.3")), len(store.find("1.2.3", superseded=True))) == (1, 12)


def test_an_upload_never_displaces_the_draft_of_a_study(store):
    pushed, upload = store.keep(report(), identity()).report, saying("Uploaded.")
    store.keep_upload(upload, identity())
    store.keep_upload(saying("Forged.", id=pushed.id), None)
    assert [kept.report for kept in store.find()] == [pushed] and not store.get(upload.id).current
    assert ids(store.find(accession="ACC-9", superseded=True)) == [pushed.id]
    assert store.get(upload.id).report == upload


def test_the_default_is_a_private_file_in_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CXRDRAFT_DATA_DIR", str(tmp_path / "50% full?"))
    monkeypatch.delenv("CXRDRAFT_DATABASE_URL", raising=False)
    Store(PacsSettings().database_url).close()
    assert stat.S_IMODE((tmp_path / "50% full?" / "drafts.sqlite").stat().st_mode) == 0o600


@pytest.mark.parametrize("url", ["drafts.db", "sqlite://", "mysql://u:secret@127.0.0.1/d"])
def test_a_bad_url_is_explained_and_not_quoted(url):
    with pytest.raises(CxrdraftError, match="must be sqlite:///PATH or postgresql") as raised:
        Store(url)
    assert "secret" not in str(raised.value)


def test_a_file_that_is_no_database_is_explained(tmp_path):
    (tmp_path / "notes").write_text("not a database, " * 20)
    with pytest.raises(CxrdraftError, match="not a database"):
        Store(f"sqlite:///{tmp_path}/notes")
