"""Runs the service under uvicorn."""

import gc
import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI

from kddgen.compiled.stopping import Stop, StoppedError
from kddgen.engine.pool import thread_count
from kddgen.warmup import warm_up
from kddgen_service.http.app import create_app
from kddgen_service.http.settings import load_settings
from kddgen_service.http.transport.capacity import Capacity
from kddgen_service.http.transport.connection import Connection

_LAST_SECONDS = 2
_log = logging.getLogger("kddgen")


def _warm_up(capacity: Capacity, stop: Stop) -> None:
    try:
        stop.run(warm_up)
    except StoppedError:
        return
    except Exception:
        capacity.kernels = "cold"
        _log.exception("Warming up failed. Requests will compile what they need.")
    else:
        gc.freeze()  # Or every full collection would pause all requests to walk numba's objects.
        capacity.kernels = "warm"
        _log.info("The kernels are warm.")


def _exit_soon(cause: BaseException | None) -> None:
    """Python would wait at exit for a thread that compiles or is stuck, perhaps for ever."""
    status = getattr(cause, "code", 1) if cause else 0
    ender = threading.Timer(_LAST_SECONDS, os._exit, [status or 0])
    ender.daemon = True
    ender.start()


def serve(host: str, port: int, build: Callable[[Capacity], FastAPI] = create_app) -> None:
    """Listen at once. Small requests run uncompiled until their kernels are warm."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    _log.setLevel(logging.INFO)
    capacity = Capacity(load_settings())
    _log.info("Starting with %d threads.", thread_count())
    app = build(capacity)
    app.openapi()
    # A small request regains the GIL after each kernel, and by default may wait 5 ms each time.
    sys.setswitchinterval(0.0005)
    protocol: Any = partial(Connection, patience=capacity.patience)
    stop = Stop()
    threading.Thread(target=_warm_up, args=(capacity, stop), name="warm-up").start()
    try:
        uvicorn.run(
            app,
            host=host,
            port=port,
            http=protocol,
            ws="none",
            root_path=capacity.settings.root_path,
            access_log=False,
            timeout_graceful_shutdown=capacity.settings.drain_seconds,
        )
    finally:
        stop.request()
        _exit_soon(sys.exception())
