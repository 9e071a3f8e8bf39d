"""Behaviour under load. A stage is held shut, so that nothing depends on the machine's speed."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from cxrdraft.reports.requests import Options
from cxrdraft.service.engine.stages import Batcher, Stage
from cxrdraft.service.monitoring.metrics import Metrics
from serving import serving, until


def test_waiting_films_are_batched_and_each_client_gets_its_own(hold, drafter, pngs, content):
    held = hold("encode")
    alone = [drafter.draft(png, Options(indication=str(i))) for i, png in enumerate(pngs)]
    assert len({report.findings for report in alone}) == len(pngs)
    with serving(held, max_batch=8) as service, ThreadPoolExecutor(len(pngs)) as clients:

        def send(i):
            return clients.submit(service.client.post, f"/report?indication={i}", content=pngs[i])

        answers = [send(0)]
        until(lambda: held.calls)
        answers += map(send, range(1, len(pngs)))
        until(lambda: service.metric("cxrdraft_queue_depth", stage="encode") == len(pngs))
        held.release.set()
        for answer, report in zip(answers, alone, strict=True):
            expected = report.model_dump(mode="json", exclude={"id", "created"})
            assert content(answer.result()) == expected
        assert [len(squares) for (squares,) in held.calls] == [1, 8, 3]
        assert service.metric("cxrdraft_batch_size_sum") == len(pngs)
        assert service.metric("cxrdraft_queue_depth") == 0


@pytest.mark.parametrize("stage", ["read", "encode", "compose"])
def test_a_full_service_says_so_and_stays_healthy(hold, pngs, problem, stage):
    held = hold(stage)
    with serving(held, max_pending=3) as service, ThreadPoolExecutor(3) as clients:
        post = service.client.post
        admitted = [clients.submit(post, "/report", content=png) for png in pngs[:3]]
        until(lambda: held.calls and service.metric("cxrdraft_pending_requests") == 3)

        for path in ("/report", "/retrieve"):
            turned_away = post(path, content=pngs[3])
            assert problem(turned_away) == (503, "overloaded")
            assert turned_away.headers["retry-after"] == "1"
        assert service.client.get("/healthz").status_code == 200
        assert service.client.get("/readyz").status_code == 200
        assert not any(answer.done() for answer in admitted)

        held.release.set()
        assert [answer.result().status_code for answer in admitted] == [200] * 3
        assert post("/report", content=pngs[3]).status_code == 200


def test_a_refusal_gives_its_place_back(drafter, png):
    with serving(drafter, max_pending=1) as service:
        assert service.client.post("/report", content=b"no image").status_code == 415
        assert service.client.post("/report", content=png).status_code == 200


def test_a_failed_batch_or_a_cancelled_caller_harms_no_other():
    async def scenario():
        stage = Stage("test", 1, Metrics())
        batcher = Batcher(lambda numbers: [12 // n for n in numbers], stage, max_batch=2)
        calls = [asyncio.create_task(batcher.run(n)) for n in (0, 1, 2, 3, 4, 6)]
        await asyncio.sleep(0)
        calls[2].cancel()
        results = await asyncio.gather(*calls, return_exceptions=True)
        stage.close()
        return [type(r) if isinstance(r, BaseException) else r for r in results]

    failed, cancelled = ZeroDivisionError, asyncio.CancelledError
    assert asyncio.run(scenario()) == [failed, failed, cancelled, 4, 3, 2]
