"""Prometheus metrics. Every label but `scanner` takes its values from a fixed set."""

from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from cxrdraft.reports.finding import State
from cxrdraft.reports.report import Report
from cxrdraft.service.monitoring.scanners import ScannerCounters

_SECONDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    """The metrics of one service."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.build = Info("cxrdraft_build", "Versions and devices.", registry=self.registry)
        self.scanners = ScannerCounters(self.registry)
        self.requests = self._counter("requests", "Requests answered.", "method", "route", "status")
        self.refusals = self._counter("refusals", "Requests answered with a problem.", "code")
        self.cache = self._counter("cache_lookups", "Embeddings looked up.", "result")
        self.cache_errors = self._counter("cache_errors", "Redis commands that failed.", "kind")
        self.jobs = self._counter("jobs", "Attempts to draft or deliver.", "kind", "outcome")
        self.pushed_refusals = self._counter("pushed_refusals", "Pushed studies refused.", "code")
        self.prior_lookups = self._counter("prior_lookups", "Searches for a prior.", "result")
        self.hl7_messages = self._counter("hl7_messages", "Messages of the HL7 feed.", "result")
        self.late_findings = self._counter("late_findings", "Grave findings after a signature.")
        self._drafts = self._counter("drafts", "Drafts composed.", "urgent")
        self._findings = self._counter("findings", "The model's verdicts.", "finding", "state")
        self._warnings = self._counter("warnings", "Warnings put on drafts.", "code")
        self.request_seconds = self._histogram("request_seconds", "Time to answer.", "route")
        self.stage_seconds = self._histogram("stage_seconds", "Time at work in a stage.", "stage")
        self.batch_size = self._histogram(
            "batch_size", "Films in one pass of the encoder.", buckets=(1, 2, 4, 8, 16, 32, 64)
        )
        self.queue_depth = self._gauge("queue_depth", "Jobs waiting for or in a stage.", "stage")
        self.pending = self._gauge("pending_requests", "Studies admitted and not yet answered.")
        self.capacity = self._gauge("max_pending_requests", "Studies that may be pending at once.")
        self.buffered = self._gauge("buffered_bytes", "Bytes of request bodies held in memory.")
        self.cache_up = self._gauge("cache_up", "0 while Redis is bypassed, else 1.")
        self.store_up = self._gauge("store_up", "0 while the database is down or full, else 1.")
        self.store_full = self._gauge("store_full", "1 while the database has no room, else 0.")
        self.backlog = self._gauge("backlog", "Drafts and deliveries still to do.", "kind")
        self.parked = self._gauge("parked", "Deliveries that a receiver refused.", "kind")

    def count(self, report: Report) -> None:
        """Count what a draft says, so that drift shows."""
        self._drafts.labels(str(report.urgent).lower()).inc()
        for finding in report.findings:
            for state in get_args(State):  # each one, so that a share can be seen to fall to 0
                self._findings.labels(finding.name, state).inc(finding.state == state)
        for warning in report.warnings:
            self._warnings.labels(warning.code).inc()

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"cxrdraft_{name}", meaning, labels, registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"cxrdraft_{name}", meaning, labels, registry=self.registry)

    def _histogram(
        self, name: str, meaning: str, *labels: str, buckets: tuple[float, ...] = _SECONDS
    ) -> Histogram:
        return Histogram(
            f"cxrdraft_{name}", meaning, labels, registry=self.registry, buckets=buckets
        )
