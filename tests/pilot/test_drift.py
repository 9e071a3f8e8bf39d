"""Drift by scanner: the counters, and the alert rules on simulated sites."""

import runpy
from pathlib import Path

from cxrdraft.service.monitoring import scanners
from pacs_samples import film
from serving import program, serving

simulation = runpy.run_path(str(Path(__file__).with_name("drift_simulation.py")))


def test_a_new_room_with_a_tenth_of_the_volume_alerts_within_a_week_and_no_other():
    program("promtool")
    changes = {"new": {"refused": 0.15, "lung_opacity": 0.45}}
    found = simulation["alerts"](changes, 21, seed=0)
    assert found.keys() == {("new", "refused"), ("new", "lung_opacity")}
    assert min(found.values()) > 0


def test_a_steady_site_stays_quiet_though_its_rooms_differ():
    program("promtool")
    assert simulation["alerts"]({}, 42, seed=0) == {}


def test_drafts_and_refusals_are_counted_by_a_bounded_set_of_scanners(drafter, monkeypatch):
    monkeypatch.setattr(scanners, "MOST_SCANNERS", 2)
    with serving(drafter) as service:
        draft = service.client.post("/report", content=film("1.2", StationName='ROOM "1"')).json()
        for name in ("ROOM 1", "B", "C", "D"):
            service.client.post("/report", content=film("1.2", StationName=name, ViewPosition="LL"))

        def signal(scanner, name):
            return service.metric("cxrdraft_scanner_signals_total", scanner=scanner, signal=name)

        assert service.metric("cxrdraft_scanner_studies_total", scanner="ROOM 1") == 2
        assert [signal(name, "refused") for name in ("ROOM 1", "B", "C", "other")] == [1, 1, 0, 2]
        for finding in draft["findings"]:
            assert signal("ROOM 1", finding["name"]) == (finding["state"] == "present")
