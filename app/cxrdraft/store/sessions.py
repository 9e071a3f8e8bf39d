"""Browsers that are signed on. Replicas share them, and only a digest of each token is stored."""

import hashlib
import secrets
import time

import sqlalchemy as sa

from cxrdraft.store.audit import Actor
from cxrdraft.store.database import transaction
from cxrdraft.store.tables import sessions


def begin_session(database: sa.Engine, actor: Actor, seconds: float) -> str:
    """A token that identifies `actor` for this long."""
    token, now = secrets.token_urlsafe(32), time.time()
    row = {"digest": _digest(token), "expires": now + seconds, "actor": actor.model_dump_json()}
    with transaction(database) as connection:
        connection.execute(sessions.delete().where(sessions.c.expires < now))
        connection.execute(sessions.insert().values(row))
    return token


def session_actor(database: sa.Engine, token: str) -> Actor | None:
    """None for a token that is unknown, has expired or was signed out."""
    live = sessions.c.digest == _digest(token), sessions.c.expires > time.time()
    with transaction(database) as connection:
        actor = connection.scalar(sa.select(sessions.c.actor).where(*live))
    return Actor.model_validate_json(actor) if actor else None


def end_session(database: sa.Engine, token: str) -> None:
    """Sign out."""
    with transaction(database) as connection:
        connection.execute(sessions.delete().where(sessions.c.digest == _digest(token)))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
