"""The one thread pool on which blocks are made."""

import functools
import math
import os
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from kddgen.compiled.jit import always_compile
from kddgen.compiled.stopping import Stop, checkpoint
from kddgen.errors import RecipeError

T = TypeVar("T")

_INLINE_BLOCKS = 2
_MOST_AHEAD = 32
"""A block and its text take up to about 4 MB, and one download may add 150 MB."""
_RECYCLED_BYTES = 8 << 20
_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # Versions 2, 1.
_running: set[Stop] = set()


def cpu_quota(cgroup: Path = _CGROUP) -> int | None:
    """The cores' worth of time that this process's container may use, rounded up."""
    for names in _QUOTA_FILES:
        try:
            quota, period = (int(n) for name in names for n in (cgroup / name).read_text().split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            return math.ceil(quota / period)
    return None


@functools.cache
def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, cpu_quota() or cores or 1)


def thread_count() -> int:
    """`KDDGEN_THREADS`, or else the number of cores that this process may use."""
    count = os.environ.get("KDDGEN_THREADS", str(_usable_cores())).strip()
    if not count.isdecimal() or int(count) == 0:
        raise RecipeError(f"KDDGEN_THREADS is {count!r}, but it must be a whole number from 1.")
    return int(count)


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child inherits none of its parent's threads."""
    # glibc recycles buffers up to the size of the largest that it has seen freed. Without this
    # one, it hands the blocks' memory back to the system, and each block faults it in anew.
    np.empty(_RECYCLED_BYTES, np.uint8)
    return ThreadPoolExecutor(thread_count(), "kddgen", initializer=always_compile)


def _window(threads: int) -> int:
    """How many blocks a job may have under way. Many jobs keep the threads busy between them,
    so each then needs little memory."""
    return max(2, min(2 + threads // max(1, len(_running)), _MOST_AHEAD))


def _in_order(
    make: Callable[[range], T], rows: range, block_rows: int, window: Callable[[int], int]
) -> Generator[T, None, None]:
    if not rows:
        return
    starts = range(rows.start - rows.start % block_rows, rows.stop, block_rows)
    blocks = (range(max(s, rows.start), min(s + block_rows, rows.stop)) for s in starts)
    if len(starts) <= _INLINE_BLOCKS:
        for block in blocks:
            checkpoint()
            yield make(block)
        return
    threads, pool, stop = thread_count(), _pool(os.getpid()), Stop()
    pending: deque[Future[T]] = deque()
    _running.add(stop)
    try:
        for block in blocks:
            pending.append(pool.submit(stop.run, make, block))
            while len(pending) >= window(threads):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        _running.discard(stop)
        stop.request()
        for future in pending:
            future.cancel()


def map_blocks(
    make: Callable[[range], T], rows: range, block_rows: int
) -> Generator[T, None, None]:
    """Yield `make(block)` for consecutive blocks of the rows, in order, working a few ahead.

    Blocks end at multiples of `block_rows`. A job of a block or two runs on the caller's thread,
    so that it never queues behind large ones. Closing the generator stops the blocks under way.
    `make` must not use the pool itself.
    """
    return _in_order(make, rows, block_rows, _window)


def for_blocks(work: Callable[[range], object], rows: range, block_rows: int) -> None:
    """Call `work` for each block. It keeps its results in place, so every thread is kept busy."""
    for _ in _in_order(work, rows, block_rows, lambda threads: 4 * threads):
        pass
