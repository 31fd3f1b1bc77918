"""Metrics, and the log line of each answer."""

import logging

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from kddgen_service.http.transport.admission import Admission

_log = logging.getLogger("kddgen")
_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 300)


class Monitor:
    """One app's metrics."""

    def __init__(self, admission: Admission) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        labels = ("route", "generator")
        self._requests = Counter(
            "kddgen_requests", "Requests by outcome.", (*labels, "outcome"), registry=registry
        )
        self._bytes = Counter("kddgen_sent_bytes", "Bytes of answers.", labels, registry=registry)
        self._seconds = Histogram(
            "kddgen_request_seconds", "Time to answer.", labels, registry=registry, buckets=_SECONDS
        )
        taken = Gauge("kddgen_slots_taken", "Slots held by large requests.", registry=registry)
        taken.set_function(lambda: admission.taken)
        queued = Gauge(
            "kddgen_queued_requests", "Requests that wait for a slot.", registry=registry
        )
        queued.set_function(lambda: admission.waiting)

    def record(
        self, labels: tuple[str, str], seed: int | None, size: int, seconds: float, outcome: str
    ) -> None:
        """Note the end of a request. `labels` is its route and its generator."""
        self._requests.labels(*labels, outcome).inc()
        self._bytes.labels(*labels).inc(size)
        self._seconds.labels(*labels).observe(seconds)
        line = "%s generator=%s seed=%s bytes=%d seconds=%.3f outcome=%s"
        _log.info(line, *labels, "-" if seed is None else seed, size, seconds, outcome)
