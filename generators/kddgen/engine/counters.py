"""The numbers of the truth that are counted from the rows."""

import threading
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from kddgen.engine.plan import Counts, Plan
from kddgen.engine.pool import for_blocks, map_blocks

T = TypeVar("T")


def add_up(plan: Plan, shares: Iterable[Counts]) -> Counts:
    """The sum of several counts of one plan."""
    total = plan.zero_counts()
    for share in shares:
        for name, counts in total.items():
            counts += share[name]
    return total


class _Pass:
    """The counts of one pass over the rows. Each thread adds to its own."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._by_thread: dict[int, Counts] = {}

    def own(self) -> Counts:
        thread = threading.get_ident()
        if thread not in self._by_thread:
            self._by_thread[thread] = self._plan.zero_counts()
        return self._by_thread[thread]

    def total(self) -> Counts:
        shares = list(self._by_thread.values())
        return shares[0] if len(shares) == 1 else add_up(self._plan, shares)


class Tally:
    """A plan's counts. To spare them a pass of their own, an encoder may take them on its way.

    Only a finished pass is kept, so it does not matter how often or how far files are read.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._total: Counts | None = None

    def map_blocks(
        self, make: Callable[[range, Counts], T], block_rows: int
    ) -> Generator[T, None, None]:
        """Yield `make(rows, counts)` for the plan's blocks. It must add the rows to the counts."""
        this = _Pass(self._plan)
        yield from map_blocks(lambda rows: make(rows, this.own()), self._plan.rows, block_rows)
        self._total = this.total()

    def total(self) -> Counts:
        """The counts of all the plan's rows."""
        if self._total is None:
            plan, this = self._plan, _Pass(self._plan)
            if plan.counters:
                for_blocks(
                    lambda rows: plan.count_rows(rows, this.own()), plan.rows, plan.block_rows
                )
            self._total = this.total()
        return self._total
