"""The time that a reader's save takes."""

import json
import time
from statistics import median

from cxrdraft.lab.bench.replica import Replica, ask


def save_latency(replica: Replica, file: bytes, saves: int) -> float:
    """The median, in milliseconds. Each save has the draft's findings and a sentence new to it."""
    times = []
    with replica.connect() as connection:
        draft = f"/reports/{json.loads(ask(connection, '/page/open', file)[0])['id']}"
        opened, etag = ask(connection, f"{draft}/current", None)
        lines = [line["text"] for line in json.loads(opened)["sections"]["findings"]]
        for size in range(3, 3 + saves):
            edit = {"findings": [*lines, f"There is a {size} mm nodule in the left upper lobe."]}
            headers = {"If-Match": etag, "Content-Type": "application/json"}
            start = time.perf_counter()
            _, etag = ask(connection, f"{draft}/versions", json.dumps(edit).encode(), headers)
            times.append((time.perf_counter() - start) * 1000)
    return median(times)
