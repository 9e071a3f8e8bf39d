import asyncio

import pytest

from cxrdraft.service.engine.worker import work
from cxrdraft.service.http.problems import OverloadedError
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.store.drafts import Store
from cxrdraft.store.jobs import Queue, enqueue
from serving import new_database


@pytest.fixture
def queue(tmp_path):
    with Store(new_database(tmp_path)) as store:
        with store.database.begin() as connection:
            enqueue(connection, "draft", "1.2.3")
        yield Queue(store.database, lease=3600)


def test_neither_overload_nor_a_shutdown_costs_an_attempt_or_a_lease(queue):
    attempts = []

    async def handle(job):
        attempts.append(job.attempts)
        if len(attempts) == 1:
            raise OverloadedError
        asyncio.current_task().cancel()
        await asyncio.Event().wait()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(work(queue, "draft", handle, Metrics()))
    assert [*attempts, queue.claim("draft").attempts] == [1, 1, 1]
