"""Runs the service under uvicorn."""

import gc
import logging
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI

from kddgen.engine.pool import thread_count
from kddgen.warmup import warm_up
from kddgen_service.http.app import create_app
from kddgen_service.http.connection import Connection
from kddgen_service.http.service import Service
from kddgen_service.http.settings import load_settings


def serve(host: str, port: int, build: Callable[[Service], FastAPI] = create_app) -> None:
    """Listen once the kernels are warm, so that no request waits for the compiler."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    log = logging.getLogger("kddgen")
    log.setLevel(logging.INFO)
    service = Service(load_settings())
    log.info(
        "Warming up for %d threads. The first start takes about half a minute.", thread_count()
    )
    warm_up()
    app = build(service)
    app.openapi()
    gc.freeze()  # Or every full collection would pause all requests to walk numba's objects.
    # A small request regains the GIL after each kernel, and by default may wait 5 ms each time.
    sys.setswitchinterval(0.0005)
    protocol: Any = partial(Connection, patience=service.patience)
    uvicorn.run(
        app,
        host=host,
        port=port,
        http=protocol,
        ws="none",
        root_path=service.settings.root_path,
        access_log=False,
        timeout_graceful_shutdown=service.settings.drain_seconds,
    )
