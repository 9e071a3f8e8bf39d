"""The time from a reader's key to the offers, beside that of a cached draft."""

import json
import time
from statistics import median
from urllib.parse import urlencode

from cxrdraft.lab.bench.replica import Replica, ask, post
from cxrdraft.reports.value import Value

_TYPED = ("effusion right", "small left pneumothorax", "no acute", "heart enlarged", "atelectasis")


class OfferLatency(Value):
    """Milliseconds. The first request also sends the film."""

    first: float
    median: float
    slowest: float
    cached_draft: float


def offer_latency(replica: Replica, file: bytes) -> OfferLatency:
    """Type some phrases into a draft, letter by letter. No text is asked for twice."""
    with replica.connect() as connection:
        draft = json.loads(ask(connection, "/page/open", file)[0])["id"]

        def offer(text: str, body: bytes = b"") -> float:
            start = time.perf_counter()
            ask(connection, f"/page/offers?{urlencode({'draft': draft, 'text': text})}", body)
            return (time.perf_counter() - start) * 1000

        first = offer("", file)
        texts = dict.fromkeys(text[: end + 1] for text in _TYPED for end in range(len(text)))
        offers, drafts = zip(*((offer(t), post(connection, file)) for t in texts), strict=True)
    return OfferLatency(
        first=first, median=median(offers), slowest=max(offers), cached_draft=median(drafts)
    )
