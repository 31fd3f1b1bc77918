"""Reads a user's transactions: a file with a basket on each line, or lists of items."""

import array
import csv
import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from kddgen.compiled.arrays import Bytes, Ints, i64, starts_of, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.files.unpacking import unpacked
from kddgen.kinds.patterns.names import MOST_DIGITS, is_number
from kddgen.kinds.transactions.baskets import Baskets
from kddgen.recipes.base import Model
from kddgen.recipes.messages import show
from kddgen.recipes.values import ANY_CASE

_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "space": " "}
_ZERO, _NEWLINE = b"0\n"
_QUOTED = re.compile(r'"[^"\n]*+"')
_COMMENT = re.compile(r"^[#%@].*\n", re.MULTILINE)
_LINE_OF_NUMBERS = re.compile(r"^\d[\d \t,;]*+\n", re.MULTILINE)
_END_OF_SEQUENCE = re.compile(r" -1 -2 *$", re.MULTILINE)
_SAMPLE = 1 << 16
_CURE = "Give a line for each basket, with its items."


class BasketOptions(Model):
    """How a file of baskets is written."""

    separator: Annotated[Literal["space", "tab", "comma", "semicolon"], ANY_CASE] | None = Field(
        default=None, description="What stands between the items of your own file, if in doubt."
    )
    encoding: str | None = Field(
        default=None, description="That of your own file, if it is not UTF-8, such as cp1252."
    )


@kernel
def _read_numbers(text: Bytes, separates: Bytes, offsets: Ints, numbers: Ints) -> bool:
    """Read lines of whole numbers. Returns False at anything else, such as the name 007."""
    row = count = number = digits = 0
    for byte in text:
        digit = i64(byte) - _ZERO
        if 0 <= digit <= 9:
            if (digits and not number) or digits == MOST_DIGITS:
                return False
            number, digits = 10 * number + digit, digits + 1
            continue
        numbers[u64(count)] = number
        count, number, digits = count + (digits > 0), 0, 0
        if byte == _NEWLINE:
            row += 1
            offsets[row] = count
            if should_stop():
                return False
        elif not separates[byte]:
            return False
    return True


def _as_numbers(text: str, separator: str | None) -> tuple[Ints, Ints] | None:
    content = np.frombuffer(text.encode(), np.uint8)
    separates = np.zeros(256, np.uint8)
    separates[[*map(ord, separator or _SEPARATORS.values())]] = 1
    offsets = np.zeros(text.count("\n") + 1, np.int64)
    numbers = np.empty(len(content) // 2 + 1, np.int64)
    is_read = _read_numbers(content, separates, offsets, numbers)
    return (offsets, numbers[: offsets[-1]]) if is_read else None


def _separator_of(text: str) -> str:
    """A tab, or else the commoner of comma and semicolon, or else a space."""
    bare = _QUOTED.sub("", text)
    marks = "\t" if re.search(r"\S *\t+ *\S", bare) else ",;"
    commonest = max(marks, key=bare.count)
    return commonest if commonest in bare else " "


def _split(text: str, separator: str, source: str) -> list[list[str]]:
    rows = []
    for number, line in enumerate(text.split("\n")[:-1], 1):
        checkpoint()
        fields = line.split(separator)
        if '"' in line:
            reader = csv.reader(
                [line.strip()], delimiter=separator, skipinitialspace=True, strict=True
            )
            try:
                fields = next(reader)
            except csv.Error:
                raise RecipeError(
                    f"Line {number} of {source}, {show(line)}, has a quote that is out of place. "
                    "Quote a name whole, and double the quotes in it."
                ) from None
        rows.append([name for field in fields if (name := field.strip())])
    return rows


def _refuse_heading(text: str, source: str) -> None:
    """A title above lines of numbers would become a basket, and make every number a name."""
    if not (first := _LINE_OF_NUMBERS.search(text, 0, _SAMPLE)):
        return
    heading, rest = text[: first.start()].rstrip().split("\n"), text[first.start() :]
    if rest.count("\n") > len(heading) and _as_numbers(rest, None):
        raise RecipeError(
            f"Line {len(heading)} of {source} is {show(heading[-1])}, but the lines after it hold "
            "only numbers. If it is a title or a header, remove it. If its words are items, name "
            "the separator."
        )


def _of_numbers(offsets: Ints, numbers: Ints, source: str) -> Baskets:
    """Rows of only 0 and 1, after a header or not, are flags and not items."""
    widths = np.diff(offsets)
    is_table = len(widths) > 1 and widths[0] > 2 and bool((widths == widths[0]).all())
    if is_table and numbers[widths[0] :].max() <= 1 and numbers.min() >= 0:
        raise RecipeError(f"{source} is a table of 0 and 1. {_CURE}")
    return Baskets.of_numbers(offsets, numbers)


def _of_rows(rows: Sequence[Any], source: str) -> Baskets:
    offsets, items = starts_of([*map(len, rows)]), list(chain.from_iterable(rows))
    try:
        numbers = np.array(array.array("q", items), np.int64)
    except (TypeError, OverflowError):
        if odd := [each for each in set(map(type, items)) if not issubclass(each, str | Integral)]:
            item = next(item for item in items if type(item) in odd)
            message = f"{source} has {show(item)}, but an item is a whole number or a name."
            raise RecipeError(message) from None
        return Baskets.of_names(offsets, list(map(str, items)))
    return _of_numbers(offsets, numbers, source)


def parse_baskets(text: str, separator: str | None = None, source: str = "The file") -> Baskets:
    """The baskets of a text whose lines end with line feeds."""
    named = BasketOptions.parse({"separator": separator}).separator
    mark = named and _SEPARATORS[named]
    if not text.strip():
        raise RecipeError(f"{source} has no items. {_CURE}")
    text += "" if text.endswith("\n") else "\n"
    if numbers := _as_numbers(text, mark):
        return _of_numbers(*numbers, source)
    if _END_OF_SEQUENCE.search(text, 0, _SAMPLE):
        raise RecipeError(f"{source} holds sequences. {_CURE}")
    if (numbers := _as_numbers(_COMMENT.sub("", text), mark)) and len(numbers[1]):
        return _of_numbers(*numbers, source)
    if not mark:
        _refuse_heading(text, source)
    rows = _split(text, mark or _separator_of(text), source)
    if all(map(is_number, chain.from_iterable(rows))):
        return _of_rows([[*map(int, row)] for row in rows], source)
    return _of_rows(rows, source)


def read_transactions(
    source: str | os.PathLike[str] | Iterable[Iterable[int | str]],
    *,
    separator: str | None = None,
    encoding: str | None = None,
) -> Baskets:
    """Your own transactions, with `.key()` and `.score()`: a file, or rows of items.

    A file has a line for each row, and a blank line is a row without items. Items are numbers or
    names, in any order, and a repeated one counts once. `separator` is space, tab, comma or
    semicolon. Numbers need none. Names are split at tabs, or else commas or semicolons, or else
    spaces, whichever the file has. The file may be packed with gzip.
    """
    if isinstance(source, str | os.PathLike):
        with unpacked(Path(source).expanduser(), encoding) as file:
            if file.format != "text":
                raise RecipeError(f"{source} is a table in {file.format}. {_CURE}")
            return parse_baskets(file.path.read_bytes().decode(), separator, str(source))
    if separator or encoding:
        raise RecipeError("separator and encoding are for a file, but the rows are already read.")
    rows: list[Any] = list(source)
    if set(map(type, rows)) - {list, tuple, set, frozenset}:
        for index, row in enumerate(rows):
            if isinstance(row, str | bytes) or not isinstance(row, Iterable):
                raise RecipeError(f"Row {index} is {show(row)}, but a row is a list of items.")
            rows[index] = list(row)
    return _of_rows(rows, "The data")
