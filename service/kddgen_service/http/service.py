"""The capacity that all requests share."""

from concurrent.futures import ThreadPoolExecutor

from kddgen.engine.pool import thread_count
from kddgen_service.http.admission import Admission
from kddgen_service.http.monitoring import Monitor
from kddgen_service.http.settings import Settings


class Service:
    """Settings, slots, threads and metrics."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.admission = Admission(
            settings.max_downloads, settings.max_queue, settings.queue_seconds
        )
        self.monitor = Monitor(self.admission)
        self.small_lane = ThreadPoolExecutor(4, "small")
        # Planning holds the GIL at times, so only a few plans are made at once.
        self.planners = ThreadPoolExecutor(4, "planner")
        # Readers also deflate and write Parquet. Many of them would crowd out the small lane.
        self.readers = ThreadPoolExecutor(4 * thread_count(), "reader")

    def patience(self) -> float:
        """Seconds for which a client may stall: fewer while others wait for its slot."""
        usual, busy = self.settings.stall_seconds, self.settings.busy_stall_seconds
        return min(usual, busy) if self.admission.waiting else usual
