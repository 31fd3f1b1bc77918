"""What a route hands to the transport."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from fastapi import Request

from kddgen.files.file import File
from kddgen.recipes.base import Cost
from kddgen_service.http.settings import Settings


class Context(NamedTuple):
    """What a route may know of its request."""

    request: Request
    settings: Settings
    is_dry_run: bool


class Reply(NamedTuple):
    """An answer whose refusals are all behind it."""

    file: File | None
    """None if the client has it already."""
    headers: Mapping[str, str] = {}
    is_attachment: bool = False


class Job(NamedTuple):
    """A request that is understood and within the limits, but not yet planned."""

    cost: Cost
    seed: int | None
    build: Callable[[], Reply]
    """Plans the answer, and raises any refusal. It may be stopped, and called again."""
    is_analysis: bool = False


class Route(NamedTuple):
    """One thing that the service does."""

    name: str
    generator: str
    understand: Callable[[Context, Any], Job]
    """Takes the request's content, off the event loop."""
    takes_dry_run: bool = False
    takes_upload: bool = False
