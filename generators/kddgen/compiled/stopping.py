"""Stops work that nobody waits for, on whichever threads it runs.

Work that runs under a `Stop` ends with StoppedError at its next `checkpoint`. Every kernel call
and every block is one. A kernel that can run long also asks `should_stop`, and returns early.
"""

import ctypes
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
T = TypeVar("T")

# Kernels run without the GIL, so they find their thread's flag in the C API's thread storage.
_allocate_slot = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))
_create_slot = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(
    ("PyThread_tss_create", ctypes.pythonapi)
)
_fill_slot = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(
    ("PyThread_tss_set", ctypes.pythonapi)
)
FLAG_SLOT: int = _allocate_slot()
"""Holds, for each thread, the address of its Stop's flag, or null."""
_create_slot(FLAG_SLOT)


class StoppedError(Exception):
    """The work was told to stop."""


class _ThisThread(threading.local):
    stop: "Stop | None" = None


_this_thread = _ThisThread()


def _adopt(stop: "Stop | None") -> None:
    _this_thread.stop = stop
    _fill_slot(FLAG_SLOT, ctypes.addressof(stop.flag) if stop else None)


class Stop:
    """A way to stop some work. One that is made by other work also stops when that does."""

    def __init__(self) -> None:
        self.flag = ctypes.c_bool(False)
        self._children: set[Stop] = set()
        self._parent = _this_thread.stop
        if self._parent:
            self._parent._children.add(self)
            if self._parent.flag:
                self.request()

    def request(self) -> None:
        """Tell the work to stop. Any thread may call this."""
        self.flag.value = True
        if self._parent:
            self._parent._children.discard(self)
        for child in self._children.copy():
            child.request()

    def run(
        self, work: Callable[Arguments, T], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> T:
        """Call `work` on this thread, under this Stop."""
        outer = _this_thread.stop
        _adopt(self)
        try:
            checkpoint()
            return work(*args, **kwargs)
        finally:
            _adopt(outer)


def is_stop_requested() -> bool:
    """Whether this thread's work was told to stop."""
    stop = _this_thread.stop
    return stop is not None and stop.flag.value


def checkpoint() -> None:
    """Raise StoppedError if this thread's work was told to stop."""
    if is_stop_requested():
        raise StoppedError
