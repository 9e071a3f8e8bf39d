"""Keyed ids and shifted dates. Without the key, neither leads back to a patient."""

import hmac
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from filelock import FileLock

from cxrdraft.errors import CxrdraftError
from cxrdraft.paths import data_folder

_SHORTEST_KEY = 16  # bytes
_SHIFT_DAYS = range(365, 3650)


@dataclass(frozen=True, repr=False)
class Pseudonyms:
    """The same key always gives the same ids, so that an archive can grow."""

    key: bytes

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """The key in a file, by default this user's own. It is made if there is none."""
        path = path or data_folder() / "archive.key"
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            with FileLock(f"{path}.lock"):
                path.touch(mode=0o600)
                if not path.stat().st_size:
                    path.write_text(secrets.token_hex(32) + "\n")
        if len(key := path.read_bytes().strip()) < _SHORTEST_KEY:
            raise CxrdraftError(f"{path} is too short for a key: use `openssl rand -hex 32`.")
        return cls(key)

    def of(self, kind: str, value: str) -> str:
        """Twenty letters, which no spreadsheet takes for a number and nobody for a real id."""
        digest = hmac.digest(self.key, f"{kind}\0{value}".encode(errors="replace"), "sha256")
        return "".join(chr(ord("a") + byte % 26) for byte in digest[:20])

    def shifted(self, moment: datetime) -> datetime:
        """Earlier by one secret span for all patients, so that order and intervals hold."""
        secret = int.from_bytes(hmac.digest(self.key, b"shift", "sha256"))
        days, minutes = divmod(secret % (len(_SHIFT_DAYS) * 1440), 1440)
        return moment - timedelta(_SHIFT_DAYS[days], minutes=minutes)
