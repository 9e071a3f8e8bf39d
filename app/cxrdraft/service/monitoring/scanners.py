"""What each scanner's studies come to, for the drift alert in deploy/prometheus/alerts.yml."""

from collections.abc import Iterable, Mapping

from prometheus_client import CollectorRegistry, Counter

from cxrdraft.exchange.dicom.study_facts import StudyFacts
from cxrdraft.imaging import Identity
from cxrdraft.reports.finding import Finding

MOST_SCANNERS = 50


class ScannerCounters:
    """A scanner's name comes from a header, so only the first few get series of their own."""

    def __init__(self, registry: CollectorRegistry) -> None:
        self._studies = Counter(
            "cxrdraft_scanner_studies",
            "Studies drafted or refused.",
            ["scanner"],
            registry=registry,
        )
        self._signals = Counter(
            "cxrdraft_scanner_signals",
            "Of those, the studies that were refused, or on which a finding was stated.",
            ["scanner", "signal"],
            registry=registry,
        )
        self._named: set[str] = set()

    def drafted(self, identity: Identity | None, findings: Iterable[Finding]) -> None:
        """Count a draft. Each finding gets a series, so that its share can be seen to fall."""
        stated = {f.name: f.state == "present" for f in findings if f.decided_by != "reader"}
        self._count(identity, {"refused": False, **stated})

    def refused(self, identity: Identity | None) -> None:
        """Count a study of which no film could be used."""
        self._count(identity, {"refused": True})

    def _count(self, identity: Identity | None, signals: Mapping[str, bool]) -> None:
        name = StudyFacts.of(identity).scanner or "unknown"
        if len(self._named) < MOST_SCANNERS:
            self._named.add(name)
        scanner = name if name in self._named else "other"
        self._studies.labels(scanner).inc()
        for signal, is_so in signals.items():
            self._signals.labels(scanner, signal).inc(is_so)
