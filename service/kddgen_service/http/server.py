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

from kddgen.engine.pool import thread_count
from kddgen.warmup import warm_up
from kddgen_service.http.app import create_app
from kddgen_service.http.settings import load_settings
from kddgen_service.http.transport.capacity import Capacity
from kddgen_service.http.transport.connection import Connection

_LAST_SECONDS = 1


def _leave_stuck_work_behind(capacity: Capacity) -> None:
    """Python would wait for its thread at exit, perhaps for ever."""
    if any(lane.is_stopping for lane in capacity.lanes):
        ender = threading.Timer(_LAST_SECONDS, os._exit, [1])
        ender.daemon = True
        ender.start()


def serve(host: str, port: int, build: Callable[[Capacity], FastAPI] = create_app) -> None:
    """Listen once the kernels are warm, so that no request waits for the compiler."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    log = logging.getLogger("kddgen")
    log.setLevel(logging.INFO)
    capacity = Capacity(load_settings())
    log.info(
        "Warming up for %d threads. The first start takes about half a minute.", thread_count()
    )
    warm_up()
    app = build(capacity)
    app.openapi()
    gc.freeze()  # Or every full collection would pause all requests to walk numba's objects.
    # A small request regains the GIL after each kernel, and by default may wait 5 ms each time.
    sys.setswitchinterval(0.0005)
    protocol: Any = partial(Connection, patience=capacity.patience)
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
        _leave_stuck_work_behind(capacity)
