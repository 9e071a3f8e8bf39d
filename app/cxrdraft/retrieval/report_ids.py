"""What a bank calls its reports. Every draft shows these ids, to readers of other patients."""

import hmac
import json
import re
from collections.abc import Iterable, Mapping

# The corpus of the sentences that a site's readers wrote and signed here.
SIGNED = "signed"

# A corpus's name can be any file's, so its ids must also have the public form.
_PUBLIC_IDS = {
    "openi": r"\d{1,4}",
    "mimic": r"5\d{7}",
    "chexpert": r"patient\d{5}/study\d+",
    "chexpert-plus": r"patient\d{5}/study\d+",
    "example": r"example-\d+",
}


def are_public(corpus: str, ids: Iterable[str]) -> bool:
    """Whether these are the ids of a published collection."""
    return corpus in _PUBLIC_IDS and all(re.fullmatch(_PUBLIC_IDS[corpus], name) for name in ids)


def keyed_id(report_id: str, key: str) -> str:
    """An HMAC-SHA256, which only the key's holder can match with the real id."""
    return hmac.digest(key.encode(), report_id.encode(), "sha256").hex()[:20]


def content_id(shown: Mapping[str, str]) -> str:
    """A hash of the sections as they are shown: the same in every build, and no clue to more."""
    return keyed_id(json.dumps(dict(shown), sort_keys=True), "")
