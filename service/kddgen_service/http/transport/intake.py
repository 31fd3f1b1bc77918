"""Takes in a request: checks its key, and reads its body within the limits."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from kddgen.errors import RecipeError
from kddgen.recipes.base import Model
from kddgen.recipes.messages import show
from kddgen.recipes.text import from_json, from_strings
from kddgen_service.http.settings import Settings
from kddgen_service.http.transport.capacity import Capacity
from kddgen_service.http.transport.job import Route

_FORM_STARTS = (b"access_token=", b"json=")
_FORM_GROWTH = 3
"""A browser writes a character of a form as up to three."""
_SLOWEST_BYTES_PER_SECOND = 100_000


class Submission(NamedTuple):
    """A request's content, not yet decoded: that is work for a thread."""

    decode: Callable[[], Any]
    """Gives the pairs of a GET's query, the value of a JSON body, or the path of an upload."""
    size: int
    is_dry_run: bool = False


class _Switches(Model):
    dry_run: bool = False


def _check_key(settings: Settings, given: bytes) -> None:
    if settings.api_key and not secrets.compare_digest(
        given, settings.api_key.get_secret_value().encode()
    ):
        cause = "The API key is wrong." if given else "This service needs an API key."
        detail = f"{cause} Send it as: Authorization: Bearer <key>."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _check_size(size: float, settings: Settings, name: str) -> None:
    if size > (limit := getattr(settings, name)):
        detail = f"The body is larger than the limit of {limit:,} bytes (KDDGEN_{name.upper()})."
        raise HTTPException(413, detail)


async def _receive(
    request: Request, settings: Settings, check: Callable[[int], None], keep: Callable[[bytes], Any]
) -> int:
    """Pass the body to `keep`, and return its size. A long one earns more time as it arrives."""
    check(int(request.headers.get("content-length", 0)))
    size, start = 0, asyncio.get_running_loop().time() + settings.stall_seconds
    try:
        async with asyncio.timeout_at(start) as deadline:
            async for piece in request.stream():
                size += len(piece)
                check(size)
                keep(piece)
                if size > _SLOWEST_BYTES_PER_SECOND:
                    renewed = asyncio.get_running_loop().time() + settings.stall_seconds
                    deadline.reschedule(min(renewed, start + size / _SLOWEST_BYTES_PER_SECOND))
    except (TimeoutError, ClientDisconnect):
        detail = f"The body did not arrive within {settings.stall_seconds:g} s."
        raise HTTPException(408, detail, {"Connection": "close"}) from None
    return size


def _bearer(request: Request) -> bytes:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def _is_dry_run(request: Request, route: Route) -> bool:
    if not request.scope["query_string"]:
        return False
    for name in request.query_params:
        if name != "dry_run" or not route.takes_dry_run:
            message = f"{show(name)} is in the address, but a POST has its fields in its body."
            raise RecipeError(message)
    return _Switches.parse(from_strings(request.query_params.multi_items())).dry_run


async def _take_json(request: Request, route: Route, settings: Settings) -> Submission:
    """A JSON body, whatever its content type.

    A browser can stream a download to disk only by submitting a form, which sets no header. So
    the body may also be the form `access_token=<key>&json=<the JSON>`, as RFC 6750 allows.
    """
    key = _bearer(request)
    may_be_form = "x-www-form-urlencoded" in request.headers.get("content-type", "")
    if key or not may_be_form:
        _check_key(settings, key)
    received, growth = bytearray(), _FORM_GROWTH if may_be_form else 1
    await _receive(
        request,
        settings,
        lambda size: _check_size(size / growth, settings, "max_body_bytes"),
        received.extend,
    )
    body = bytes(received)
    if body.startswith(_FORM_STARTS):
        request.state.is_form = True
        pairs = await asyncio.to_thread(parse_qsl, body.decode("latin-1"), encoding="latin-1")
        form = dict(pairs)
        key = key or form.get("access_token", "").encode("latin-1")
        body = form.get("json", "").encode("latin-1")
    _check_key(settings, key)
    _check_size(len(body), settings, "max_body_bytes")
    return Submission(lambda: from_json(body), len(body), _is_dry_run(request, route))


@asynccontextmanager
async def _take_upload(request: Request, capacity: Capacity) -> AsyncIterator[Submission]:
    """The body as a file that only this user can read, and that goes with the request."""
    settings = capacity.settings

    def check(size: int) -> None:
        _check_size(size, settings, "max_upload_bytes")

    check(int(request.headers.get("content-length", 0)))
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise RecipeError(
            "The body is a multipart form, but it must be the file itself. Send it as "
            "curl --data-binary @FILE or requests.post(url, data=file) does."
        )
    async with capacity.analyses.hold(1), AsyncExitStack() as cleanup:
        try:
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="kddgen-"))
            path = Path(folder, "upload")
            with path.open("xb") as file:
                size = await _receive(request, settings, check, file.write)
        except OSError as error:
            detail = f"The service cannot hold the upload in its TMPDIR: {error.strerror}."
            raise HTTPException(503, detail) from None
        yield Submission(lambda: path, size)


@asynccontextmanager
async def take_in(request: Request, route: Route, capacity: Capacity) -> AsyncIterator[Submission]:
    """The request's content, for as long as it is being answered."""
    if request.method == "POST" and not route.takes_upload:
        yield await _take_json(request, route, capacity.settings)
        return
    _check_key(capacity.settings, _bearer(request))
    if route.takes_upload:
        async with _take_upload(request, capacity) as submission:
            yield submission
    else:
        yield Submission(request.query_params.multi_items, len(request.scope["query_string"]))
