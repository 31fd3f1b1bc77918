"""Runs a job and sends its answer, for as long as the client wants it.

A small job is done in one step in a lane of its own, so large ones never hold it up. If it takes
longer than its cost said, it starts again as a large one. A large one takes a slot, is planned,
and is then read chunk by chunk as the client keeps up. Each of those steps has a deadline.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import TypeVar

from fastapi import HTTPException, Request, Response
from starlette.types import Receive, Scope, Send

from kddgen.compiled.stopping import Stop, checkpoint
from kddgen.errors import RecipeError
from kddgen.files.file import Chunk, Chunks, File, of_bytes
from kddgen_service.http.transport.capacity import Capacity
from kddgen_service.http.transport.connection import connection_of
from kddgen_service.http.transport.intake import Submission, take_in
from kddgen_service.http.transport.job import Context, Job, Reply, Route
from kddgen_service.http.transport.lanes import TURN_SECONDS, Lane

T = TypeVar("T")

_SMALL_BODY, _SMALL_PLAN, _SMALL_WORK, _SMALL_ANSWER = 1 << 18, 100_000, 300_000, 1 << 24
_PLAN_SIZE_PER_SLOT = 400_000
_COMMON_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_STARTED_COOKIE = "kddgen_started=1; Max-Age=60; Path=/; SameSite=Strict"
"""The only way for the page to learn that the download of its form has begun."""


def _next_chunk(chunks: Chunks) -> Chunk | None:
    """The next chunk that holds something."""
    for chunk in chunks:
        checkpoint()
        if chunk:
            return chunk
    return None


def _read_whole(file: File) -> File | None:
    """The file in memory, unless it turns out to be large."""
    pieces, size, chunks = [], 0, file.chunks()
    while size <= _SMALL_ANSWER and (chunk := _next_chunk(chunks)):
        pieces.append(chunk)
        size += len(chunk)
    chunks.close()
    return of_bytes(file.name, b"".join(pieces), file.media_type) if size <= _SMALL_ANSWER else None


class Delivery(Response):
    """The answer to one request."""

    def __init__(self, capacity: Capacity, request: Request, route: Route) -> None:
        super().__init__()
        self._capacity, self._request, self._route = capacity, request, route
        self._stop = Stop()
        self._seed: int | None = None
        self._status: int | None = None
        self._sent, self._complete = 0, False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, outcome, connection = time.perf_counter(), "failed", connection_of(scope)
        self._send = send
        try:
            async with take_in(self._request, self._route, self._capacity) as submission:
                await self._answer(submission, receive)
            outcome = self._outcome(stalled=bool(connection and connection.stalled))
        except (RecipeError, HTTPException) as error:
            if self._status is not None:  # The deadline, in mid-stream.
                outcome = "overdue"
                return
            outcome = "busy" if getattr(error, "status_code", 0) == 503 else "refused"
            raise
        except asyncio.CancelledError:
            outcome = "shutdown"
        finally:
            self._stop.request()
            if connection and not self._complete and (self._status or outcome == "shutdown"):
                connection.abort()
            labels, seconds = (self._route.name, self._route.generator), time.perf_counter() - began
            self._capacity.monitor.record(labels, self._seed, self._sent, seconds, outcome)

    def _outcome(self, stalled: bool) -> str:
        if self._status == 304:
            return "not_modified"
        if self._complete:
            return "complete"
        return "stalled" if stalled else "disconnected"

    async def _answer(self, submission: Submission, receive: Receive) -> None:
        job = reply = None
        if submission.size < _SMALL_BODY and not self._route.takes_upload:
            with suppress(TimeoutError):
                async with asyncio.timeout(TURN_SECONDS):
                    small = partial(self._do_if_small, submission)
                    job, reply = await self._capacity.small_lane.run(
                        small, Stop(), wait_for_end=False
                    )
        if job and reply:
            await self._start(job, reply)
            await self._write(b"".join(reply.file.chunks()) if reply.file else b"", last=True)
        else:
            await self._until_the_client_leaves(submission, job, receive)

    def _understand(self, submission: Submission) -> Job:
        context = Context(self._request, self._capacity.settings, submission.is_dry_run)
        job = self._route.understand(context, submission.decode())
        checkpoint()
        self._seed = job.seed
        return job

    def _do_if_small(self, submission: Submission) -> tuple[Job, Reply | None]:
        """The job and, if it is small, its finished answer."""
        job = self._understand(submission)
        if job.cost.plan_size > _SMALL_PLAN or job.cost.work > _SMALL_WORK:
            return job, None
        reply = job.build()
        if reply.file is None:
            return job, reply
        whole = _read_whole(reply.file)
        return job, reply._replace(file=whole) if whole else None

    async def _until_the_client_leaves(
        self, submission: Submission, job: Job | None, receive: Receive
    ) -> None:
        async def disconnect() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        work = asyncio.create_task(self._do_large(submission, job))
        watch = asyncio.create_task(disconnect())
        try:
            await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
        finally:
            watch.cancel()
            work.cancel()
            with suppress(asyncio.CancelledError):
                await work

    async def _step(self, lane: Lane, work: Callable[[], T]) -> T:
        seconds = self._capacity.settings.work_seconds
        try:
            async with asyncio.timeout(seconds):
                return await lane.run(work, self._stop)
        except TimeoutError:
            raise RecipeError(
                f"The request was stopped after {seconds:g} s of work, which is this service's "
                "limit (KDDGEN_WORK_SECONDS). Ask for less, or use the command, which has none."
            ) from None

    async def _do_large(self, submission: Submission, job: Job | None) -> None:
        capacity = self._capacity
        job = job or await self._step(capacity.parsers, partial(self._understand, submission))
        async with (
            capacity.analyses.hold(1) if job.is_analysis else nullcontext(),
            capacity.admission.hold(1 + job.cost.plan_size // _PLAN_SIZE_PER_SLOT),
        ):
            reply = await self._step(capacity.planners, job.build)
            await self._start(job, reply)
            if reply.file and self._request.method != "HEAD":
                await self._stream(reply.file)
            else:
                await self._write(b"", last=True)

    async def _stream(self, file: File) -> None:
        readers, chunks = self._capacity.readers, file.chunks()
        try:
            while not self._complete:
                chunk = await self._step(readers, partial(_next_chunk, chunks))
                # A client that knows the length may leave as soon as it has that much.
                is_last = chunk is None or (file.exact and self._sent + len(chunk) == file.size)
                await self._write(chunk or b"", is_last)
        finally:
            self._stop.request()
            await asyncio.shield(readers.run(chunks.close, Stop()))

    async def _start(self, job: Job, reply: Reply) -> None:
        headers = _COMMON_HEADERS | dict(reply.headers)
        if job.seed is not None:
            headers["X-Seed"] = str(job.seed)
        if file := reply.file:
            headers["Content-Type"] = file.media_type
            if file.exact:
                headers["Content-Length"] = str(file.size)
            if reply.is_attachment:
                headers["Content-Disposition"] = f'attachment; filename="{file.name}"'
                headers["X-Accel-Buffering"] = "no"
        if getattr(self._request.state, "is_form", False):
            headers["Set-Cookie"] = _STARTED_COOKIE
        raw = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        self._status = 200 if file else 304
        await self._send({"type": "http.response.start", "status": self._status, "headers": raw})

    async def _write(self, chunk: Chunk, last: bool = False) -> None:
        await self._send({"type": "http.response.body", "body": chunk, "more_body": not last})
        self._sent += len(chunk)
        self._complete = last
