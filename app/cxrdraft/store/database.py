"""Opening SQLite or PostgreSQL, and the little SQL in which they differ."""

import math
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite

from cxrdraft.errors import CxrdraftError
from cxrdraft.store.room import has_room
from cxrdraft.store.tables import images

_FORMS = "CXRDRAFT_DATABASE_URL must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME."
_ADVISORY_LOCK = 0x63787264
_ALEMBIC = threading.Lock()  # its context is one for the whole process
_PATIENCE_SECONDS = 10
_SILENT = "The database does not answer."
_FULL = "The database's disk is full. Make room, or lower CXRDRAFT_IMAGE_RETENTION_HOURS."
_READ_ONLY = "The database is read-only. Is its disk nearly full, or is it a standby?"
_SMALLEST_PROBE, _LARGEST_PROBE = 1 << 16, 1 << 24


class StoreUnavailableError(CxrdraftError):
    """The database is down, locked, read-only or full. Nothing was written."""


class StoreFullError(StoreUnavailableError):
    """The database has no room for what it was given."""


@dataclass
class _Health:
    """What one process remembers of a database's last failure."""

    frozen: bool = False
    probing: threading.Lock = field(default_factory=threading.Lock)
    unwritten: int = 0  # bytes


_HEALTH: WeakKeyDictionary[sa.Engine, _Health] = WeakKeyDictionary()


def open_database(url: str) -> sa.Engine:
    """Connect, and bring the schema up to date. Replicas may do so at the same time."""
    try:
        engine = _engine(sa.make_url(url))
    except (sa.exc.ArgumentError, ValueError):
        raise CxrdraftError(_FORMS) from None
    except ImportError:
        raise CxrdraftError("PostgreSQL needs its driver: install cxrdraft[postgres].") from None
    except OSError as error:
        raise CxrdraftError(f"Cannot create the database: {error}.") from None
    try:
        _migrate(engine)
    except CommandError:
        engine.dispose()
        raise CxrdraftError("A newer cxrdraft wrote this database: upgrade this one.") from None
    except (sa.exc.DBAPIError, TimeoutError) as error:
        engine.dispose()
        reason = _reason(error) or _SILENT
        raise CxrdraftError(f"Cannot open CXRDRAFT_DATABASE_URL: {reason}") from None
    _HEALTH[engine] = _Health()
    return engine


@contextmanager
def transaction(engine: sa.Engine, room: int = 0) -> Iterator[sa.Connection]:
    """One transaction, on disk by the time that the block ends. It will add `room` bytes."""
    health = _HEALTH[engine]
    try:
        with _connect(engine, health) as connection, connection.begin():
            if room and not has_room(connection, room):
                health.unwritten = room
                raise StoreFullError(_FULL)
            yield connection
    except TimeoutError:
        health.frozen = True
        raise StoreUnavailableError(_SILENT) from None
    except sa.exc.InternalError as error:
        if getattr(error.orig, "sqlstate", None) != "25006":
            raise
        engine.dispose()  # a session that began read-only may stay so once the server is not
        raise StoreUnavailableError(_READ_ONLY) from None
    except (sa.exc.OperationalError, sa.exc.TimeoutError) as error:
        health.unwritten = max(health.unwritten, room, _SMALLEST_PROBE)
        cause = getattr(error, "orig", None)
        codes = getattr(cause, "sqlite_errorname", None), getattr(cause, "sqlstate", None)
        if {"SQLITE_FULL", "53100"} & set(codes):
            raise StoreFullError(_FULL) from None
        raise StoreUnavailableError(f"The database is unavailable: {_reason(error)}") from None


def check_writable(engine: sa.Engine) -> None:
    """Raise StoreUnavailableError until what last failed would succeed: reading proves nothing."""
    health = _HEALTH[engine]
    with transaction(engine, room=health.unwritten or 1) as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(images.delete().where(sa.false()))
        if health.unwritten:
            filler = bytes(min(health.unwritten, _LARGEST_PROBE))
            upsert(connection, images, study_uid="", sop_uid="", digest="", data=filler)
            connection.execute(images.delete().where(images.c.study_uid == ""))
    health.unwritten = 0


def upsert(connection: sa.Connection, table: sa.Table, **row: object) -> None:
    """Insert a row, or set these columns of the row with its key. Either way it is then locked."""
    dialect = postgresql if connection.dialect.name == "postgresql" else sqlite
    insert = dialect.insert(table).values(row)
    changes = {name: insert.excluded[name] for name in row if not table.c[name].primary_key}
    connection.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes))


def equals(column: sa.ColumnElement[str], value: str) -> sa.ColumnElement[bool]:
    """PostgreSQL raises at a NUL, which no stored key holds."""
    return sa.false() if "\0" in value else column == value


def _connect(engine: sa.Engine, health: _Health) -> sa.Connection:
    """While the database is frozen, one thread at a time finds out whether it still is."""
    if not health.frozen:
        return engine.connect()
    if not health.probing.acquire(blocking=False):
        raise StoreUnavailableError(_SILENT)
    try:
        connection = engine.connect()
        health.frozen = False
        return connection
    finally:
        health.probing.release()


def _reason(error: Exception) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _engine(url: sa.URL) -> sa.Engine:
    # hide_parameters keeps patients out of the text of exceptions.
    if url.get_backend_name() in ("postgres", "postgresql"):
        from cxrdraft.store import postgres

        query = {"connect_timeout": str(_PATIENCE_SECONDS), **url.query}
        engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg", query=query),
            hide_parameters=True,
            pool_pre_ping=True,
            pool_timeout=_PATIENCE_SECONDS / 2,
        )
        sa.event.listen(engine, "do_connect", postgres.connect)
        return engine
    if url.drivername != "sqlite" or not url.database or url.database == ":memory:":
        raise CxrdraftError(_FORMS)
    path = Path(url.database).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    engine = sa.create_engine(
        url.set(database=str(path)), hide_parameters=True, connect_args={"timeout": 30}
    )
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # With the default rollback journal, EXTRA is what makes a commit survive a power cut, and no
    # write-ahead log holds on to what retention has deleted.
    connection.execute("PRAGMA synchronous = EXTRA")
    connection.execute("PRAGMA secure_delete = ON")


def _migrate(engine: sa.Engine) -> None:
    config = Config()
    config.set_main_option("script_location", f"{__package__}:migrations")
    with _ALEMBIC, engine.begin() as connection:
        if connection.dialect.name == "postgresql":
            # A migration may take long, and so may the wait for another replica's.
            connection.connection.driver_connection.patience = math.inf  # type: ignore[union-attr]
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        else:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    engine.dispose()
