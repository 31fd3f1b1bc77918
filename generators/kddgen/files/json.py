"""JSON in small pieces, so that a long truth neither fills memory nor holds the GIL for long."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from kddgen.compiled.stopping import checkpoint
from kddgen.files.file import JSON, Chunks, File

_PIECE = 4096  # It also decides line breaks, and so the bytes of a manifest.
_CHUNK = 1 << 16
_encode = json.JSONEncoder(allow_nan=False, check_circular=False, default=np.ndarray.tolist).encode
_quoted = json.encoder.encode_basestring_ascii
_SCALARS: dict[type, Callable[[Any], str]] = {
    str: _quoted,
    int: repr,
    float: repr,
    bool: lambda value: "true" if value else "false",
}


def _is_flat(value: Any) -> bool:
    """Whether a value is short enough, and free enough of objects, to go on one line."""
    if isinstance(value, np.ndarray):
        return value.size <= _PIECE
    if isinstance(value, list):
        return not value or (len(value) <= _PIECE and isinstance(value[0], int | float | str))
    return not isinstance(value, dict)


def _pieces(value: Any, indent: str, in_list: bool = False) -> Iterator[str]:
    inner = indent + "  "
    if isinstance(value, dict) and value and not (in_list and all(map(_is_flat, value.values()))):
        for index, (name, member) in enumerate(value.items()):
            label = f"{',' if index else '{'}\n{inner}{_quoted(name)}: "
            if plainly := _SCALARS.get(type(member)):
                yield label + plainly(member)
            else:
                yield label
                yield from _pieces(member, inner)
        yield f"\n{indent}}}"
    elif isinstance(value, dict) or _is_flat(value):
        yield _encode(value)
    elif isinstance(value[0], dict | list | np.ndarray):
        for index, member in enumerate(value):
            yield f"{',' if index else '['}\n{inner}"
            yield from _pieces(member, inner, in_list=True)
        yield f"\n{indent}]"
    else:
        for start in range(0, len(value), _PIECE):
            yield (", " if start else "[") + _encode(value[start : start + _PIECE])[1:-1]
        yield "]"


def json_chunks(document: dict[str, Any]) -> Chunks:
    """An indented document. It may hold numpy arrays."""
    pending, size = [], 0
    for piece in _pieces(document, ""):
        pending.append(piece)
        size += len(piece)
        if size >= _CHUNK:
            checkpoint()
            yield "".join(pending).encode()
            pending, size = [], 0
    yield "".join([*pending, "\n"]).encode()


def json_file(name: str, document: dict[str, Any]) -> File:
    """A document as a file, whose size is not known beforehand."""
    return File(name, lambda: json_chunks(document), 0, media_type=JSON)
