"""Runs a job and sends its answer, for as long as the client wants it.

A small job is done in one step on a thread of its own lane, so large ones never hold it up. A
large one takes a slot, is planned, and is then read chunk by chunk as the client keeps up.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.types import Receive, Scope, Send

from kddgen.errors import RecipeError
from kddgen.files.file import Chunk, Chunks, File, of_bytes
from kddgen_service.http import limits
from kddgen_service.http.connection import connection_of
from kddgen_service.http.intake import Submission, take_in
from kddgen_service.http.jobs import Context, Job
from kddgen_service.http.service import Service

MEDIA_TYPES = {
    "txt": "text/plain; charset=utf-8",
    "arff": "text/plain; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "zip": "application/zip",
    "npz": "application/zip",
    "npy": "application/octet-stream",
    "parquet": "application/vnd.apache.parquet",
    "json": "application/json",
    "png": "image/png",
}

_SMALL_BODY, _SMALL_PLAN, _SMALL_WORK = 1 << 18, 100_000, 300_000
_PLAN_SIZE_PER_SLOT = 400_000


class Delivery(Response):
    """The answer to one request."""

    def __init__(
        self,
        service: Service,
        request: Request,
        labels: tuple[str, str],
        understand: Callable[[Context, Any], Job],
    ) -> None:
        super().__init__()
        self._service, self._labels, self._understand = service, labels, understand
        self._context = Context(request, service.settings, threading.Event())
        self._seed: int | None = None
        self._sent, self._started, self._complete = 0, False, False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, outcome, connection = time.perf_counter(), "failed", connection_of(scope)
        self._send = send
        try:
            submission = await take_in(self._context.request, self._service.settings)
            is_quick = submission.size < _SMALL_BODY and self._labels[0] != "batch"
            lane = self._service.small_lane if is_quick else self._service.planners
            job, file = await asyncio.wrap_future(lane.submit(self._prepare, submission))
            if job.build is None:
                await self._start(304, job, {})
                await self._write(b"", last=True)
            elif file:
                await self._start(200, job, self._describe(job, file))
                await self._write(b"".join(file.chunks()), last=True)
            else:
                await self._until_the_client_leaves(job, receive)
            gone = "stalled" if connection and connection.stalled else "disconnected"
            outcome = "not_modified" if not job.build else "complete" if self._complete else gone
        except (RecipeError, HTTPException) as error:
            outcome = "busy" if getattr(error, "status_code", 0) == 503 else "refused"
            raise
        except asyncio.CancelledError:
            outcome = "shutdown"
        finally:
            if connection and not self._complete and (self._started or outcome == "shutdown"):
                connection.abort()
            seconds = time.perf_counter() - began
            self._service.monitor.record(self._labels, self._seed, self._sent, seconds, outcome)

    def _prepare(self, submission: Submission) -> tuple[Job, File | None]:
        """The job and, if it is small, its finished answer."""
        job = self._understand(self._context, submission.decode())
        self._seed = job.seed
        limits.check_cost(self._service.settings, job.cost)
        if not job.build or job.cost.plan_size > _SMALL_PLAN or job.cost.work > _SMALL_WORK:
            return job, None
        file = job.build()
        return job, of_bytes(file.name, b"".join(file.chunks()))

    async def _until_the_client_leaves(self, job: Job, receive: Receive) -> None:
        async def disconnect() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        work, watch = asyncio.create_task(self._stream(job)), asyncio.create_task(disconnect())
        try:
            await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._context.abandoned.set()
            watch.cancel()
            work.cancel()
            with suppress(asyncio.CancelledError):
                await work

    async def _stream(self, job: Job) -> None:
        assert job.build
        service = self._service
        async with service.admission.hold(1 + job.cost.plan_size // _PLAN_SIZE_PER_SLOT):
            step: Future[Any] = service.planners.submit(job.build)
            chunks = None
            try:
                file: File = await asyncio.wrap_future(step)
                await self._start(200, job, self._describe(job, file))
                chunks = file.chunks()
                if self._context.request.method == "HEAD":
                    await self._write(b"", last=True)
                while not self._complete:
                    step = service.readers.submit(self._read, chunks)
                    chunk = await asyncio.wrap_future(step)
                    # A client that knows the length may leave as soon as it has that much.
                    is_last = chunk is None or (file.exact and self._sent + len(chunk) == file.size)
                    await self._write(chunk or b"", is_last)
            finally:
                stopping = service.readers.submit(_stop, step, chunks)
                await asyncio.shield(asyncio.wrap_future(stopping))

    def _read(self, chunks: Chunks) -> Chunk | None:
        """The next chunk that holds something, unless the client leaves first."""
        return next((chunk for chunk in chunks if chunk or self._context.abandoned.is_set()), None)

    def _describe(self, job: Job, file: File) -> dict[str, str]:
        headers = {"Content-Type": MEDIA_TYPES[file.name.rpartition(".")[2]]}
        if file.exact:
            headers["Content-Length"] = str(file.size)
        if job.attachment:
            headers["Content-Disposition"] = f'attachment; filename="{file.name}"'
            headers["X-Accel-Buffering"] = "no"
        return headers

    async def _start(self, status: int, job: Job, headers: dict[str, str]) -> None:
        common = {"X-Seed": str(job.seed), "Cache-Control": "no-store"}
        fields = common | {"X-Content-Type-Options": "nosniff"} | job.headers | headers
        raw = [(name.lower().encode(), value.encode()) for name, value in fields.items()]
        self._started = True
        await self._send({"type": "http.response.start", "status": status, "headers": raw})

    async def _write(self, chunk: Chunk, last: bool = False) -> None:
        await self._send({"type": "http.response.body", "body": chunk, "more_body": not last})
        self._sent += len(chunk)
        self._complete = last


def _stop(step: Future[Any], chunks: Chunks | None) -> None:
    """Let the step that is under way end, and then stop the blocks that were to follow."""
    with suppress(Exception):
        step.result()
    if chunks:
        chunks.close()
