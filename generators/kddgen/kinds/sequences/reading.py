"""Reads a user's sequences: a file as SPMF takes it, or nested lists."""

import gzip
import os
import re
import zlib
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from kddgen.compiled.arrays import starts_of
from kddgen.errors import RecipeError
from kddgen.files.unpacking import unpacked
from kddgen.kinds.sequences.block import from_lists
from kddgen.kinds.sequences.stored import StoredSequences
from kddgen.recipes.base import Model
from kddgen.recipes.messages import show

_LARGEST_ITEM = 2**31 - 1
_SEQUENCE_END = -2
_COMMENT = re.compile(r"^[ \t]*[#%@].*", re.MULTILINE)
_ELEMENT = r"(?:[0-9]{1,10}+[ \t]++)++"
_BAD_LINE = re.compile(
    rf"^(?![ \t]*+(?:(?:{_ELEMENT}(?:-1[ \t]++)?+)*+-2[ \t]*+)?$).*", re.MULTILINE
)
_SIGN_OF_SEQUENCES = re.compile(rb"\d[ \t]+(?:-1[ \t]+)?-2[ \t\r]*$|\A[\d -]* -1 [\d -]*\Z", re.M)
_SAMPLE = 1 << 16
_FORM = "Write -1 after each element's numbers and -2 after each sequence: 1 -1 2 3 -1 -2"
_ITEMS = f"an item is a whole number from 0 to {_LARGEST_ITEM:,}"


class SequenceOptions(Model):
    """How a file of sequences is written."""

    encoding: str | None = Field(
        default=None, description="That of your own file, if it is not UTF-8, such as cp1252."
    )


def holds_sequences(path: Path) -> bool:
    """Whether a file starts as SPMF's sequences do. A pipe is left unread."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            start = (gzip.GzipFile(fileobj=file) if is_packed else file).read(_SAMPLE)
    except (OSError, EOFError, zlib.error):
        return False  # Whichever reader takes it says what is wrong.
    return bool(_SIGN_OF_SEQUENCES.search(start.replace(b"\0", b"")))


def _parse(text: str, source: str) -> StoredSequences:
    text = _COMMENT.sub("", text)
    if bad := _BAD_LINE.search(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise RecipeError(f"Line {line} of {source}, {show(bad[0])}, is no sequence. {_FORM}")
    if not text.strip():
        raise RecipeError(f"{source} has no sequences. {_FORM}")
    numbers = np.fromstring(text, np.int64, sep=" ")
    if numbers.max() > _LARGEST_ITEM:
        raise RecipeError(f"{source} has {numbers.max()}, but {_ITEMS}.")
    is_item = numbers >= 0
    ends_element = np.append(False, is_item[:-1]) & ~is_item
    element_offsets = np.append(0, starts_of(is_item)[:-1][ends_element])
    offsets = np.append(0, starts_of(ends_element)[1:][numbers == _SEQUENCE_END])
    return StoredSequences(offsets, element_offsets, numbers[is_item])


def _as_list(value: Any, place: str, content: str) -> list[Any]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise RecipeError(f"{place} is {show(value)}, but it must be a list of {content}.")
    return list(value)


def _checked(row: Any, place: str) -> list[list[int]]:
    elements = []
    for element in _as_list(row, place, "elements"):
        is_event = isinstance(element, str | bytes) or not isinstance(element, Iterable)
        items = [element] if is_event else list(element)
        if not items:
            raise RecipeError(f"{place} has an empty element. Leave that out.")
        for item in items:
            is_whole = isinstance(item, Integral) and not isinstance(item, bool)
            if not is_whole or not 0 <= item <= _LARGEST_ITEM:
                raise RecipeError(f"{place} has {show(item)}, but {_ITEMS}.")
        elements.append(items)
    return elements


def read_sequences(
    source: str | os.PathLike[str] | Iterable[Iterable[Iterable[int] | int]],
    *,
    encoding: str | None = None,
) -> StoredSequences:
    """Your own sequences, with `.key()` and `.score()`: a file, or lists of elements.

    A file has a line such as `1 -1 2 3 -1 -2` for each sequence, and may be packed with gzip. In
    lists, an element is a list of items or one item. Items are numbers from 0, in any order, and
    one that is repeated within an element counts once.
    """
    if isinstance(source, str | os.PathLike):
        with unpacked(Path(source).expanduser(), encoding) as file:
            if file.format != "text":
                raise RecipeError(f"{source} is a table in {file.format}. {_FORM}")
            return _parse(file.path.read_bytes().decode(), str(source))
    if encoding:
        raise RecipeError("encoding is for a file, but the sequences are already read.")
    rows = _as_list(source, "The data", "sequences")
    block = from_lists([_checked(row, f"Sequence {index}") for index, row in enumerate(rows)])
    return StoredSequences(block.offsets, block.element_offsets, block.items.astype(np.int64))
