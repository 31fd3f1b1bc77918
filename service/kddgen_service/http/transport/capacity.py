"""The capacity that all requests share."""

from kddgen.engine.pool import thread_count
from kddgen_service.http.settings import Settings
from kddgen_service.http.transport.admission import Admission
from kddgen_service.http.transport.lanes import Lane
from kddgen_service.http.transport.monitoring import Monitor

_WIDTH = 4
_SPARE_THREADS = 28
_READING_TURN = 3
"""Seconds. Under load a chunk often waits for its block, and each further thread costs memory."""


class Capacity:
    """Settings, slots, threads and metrics."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.kernels = "warming"
        self.admission = Admission(
            settings.max_downloads, settings.max_queue, settings.queue_seconds
        )
        self.monitor = Monitor(self.admission)
        self.analyses = Admission(settings.max_analyses, settings.max_queue, settings.queue_seconds)
        """Slots for fits, keys and scores, whose memory no cost foretells."""
        self.small_lane = Lane("small", _WIDTH, _WIDTH + _SPARE_THREADS)
        self.parsers = Lane("parser", _WIDTH, _WIDTH)
        self.planners = Lane("planner", _WIDTH, settings.max_downloads)
        # Readers also deflate and write Parquet. Many of them would crowd out the small lane.
        self.readers = Lane(
            "reader", _WIDTH * thread_count(), settings.max_downloads, _READING_TURN
        )
        self.lanes = (self.small_lane, self.parsers, self.planners, self.readers)

    def patience(self) -> float:
        """Seconds for which a client may stall: fewer while others wait for its slot."""
        usual, busy = self.settings.stall_seconds, self.settings.busy_stall_seconds
        return min(usual, busy) if self.admission.waiting or self.analyses.waiting else usual
