"""A file that is made as it is read."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeAlias

Chunk: TypeAlias = bytes | memoryview
"""Its memory is never written again: a server may still be sending it."""
Chunks: TypeAlias = Generator[Chunk, None, None]

TEXT = "text/plain; charset=utf-8"
CSV = "text/csv; charset=utf-8"
JSON = "application/json"
ZIP = "application/zip"
PNG = "image/png"
BINARY = "application/octet-stream"


class File(NamedTuple):
    """Nothing is generated until `chunks` is called and read."""

    name: str
    chunks: Callable[[], Chunks]
    size: int
    """In bytes, before any compression."""
    exact: bool = False
    """Whether `size` is the length, or else an estimate."""
    media_type: str = BINARY


def with_head(name: str, head: bytes, body: Callable[[], Chunks], size: float, exact: bool) -> File:
    """A file of `head`, then a body of `size` bytes."""

    def chunks() -> Chunks:
        if head:
            yield head
        yield from body()

    return File(name, chunks, len(head) + round(size), exact)


def of_bytes(name: str, content: bytes, media_type: str = BINARY) -> File:
    """A file that is already made."""
    return File(name, lambda: (chunk for chunk in [content]), len(content), True, media_type)
