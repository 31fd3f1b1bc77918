"""Reads a user's transactions: a file with a basket on each line, or lists of items."""

import array
import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from kddgen.compiled.arrays import Ints, starts_of
from kddgen.errors import RecipeError
from kddgen.files.unpacking import unpacked
from kddgen.kinds.patterns.names import MOST_DIGITS
from kddgen.kinds.transactions.baskets import Baskets
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.splitting import SEPARATORS, as_names, as_numbers, separator_of
from kddgen.recipes.base import Model
from kddgen.recipes.messages import show
from kddgen.recipes.values import ANY_CASE

_COMMENT = re.compile(r"^[#%@].*\n", re.MULTILINE)
_SPREADSHEET_HINT = re.compile(r"sep=(.)\n")
_NUMBER = re.compile(rf"(?:0|[1-9][0-9]{{0,{MOST_DIGITS - 1}}})(?:\.0+)?")
"""pandas writes whole numbers with a point, in a column that has gaps."""
_END_OF_SEQUENCE = re.compile(r" -1 -2 *$", re.MULTILINE)
_SAMPLE = 1 << 16
_CURE = "Give a line for each basket, with its items."


class BasketOptions(Model):
    """How a file of baskets is written."""

    separator: Annotated[Literal["space", "tab", "comma", "semicolon"], ANY_CASE] | None = Field(
        default=None, description="What stands between the items of your own file, if in doubt."
    )
    empty_rows: Annotated[Literal["keep", "skip"], ANY_CASE] | None = Field(
        default=None,
        description="Whether a blank line of your own file is a row. Default: it is, unless the "
        "file has blank lines only at its end.",
    )
    encoding: str | None = Field(
        default=None, description="That of your own file, if it is not UTF-8, such as cp1252."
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


def _of_words(text: str, mark: str | None, source: str) -> Baskets:
    """A stray word among numbers would make every number a name, and its line a row."""
    hint = _SPREADSHEET_HINT.match(text)
    rows = as_names(text, mark or (hint[1] if hint else separator_of(text)), source)
    first_line = 2 if hint else 1
    rows = rows[first_line - 1 :]
    worded = [index for index, row in enumerate(rows) if not all(map(_NUMBER.fullmatch, row))]
    if not worded:
        return _of_rows([[int(word.partition(".")[0]) for word in row] for row in rows], source)
    if not mark and 2 * len(worded) < sum(map(bool, rows)):
        word = next(word for word in rows[worded[0]] if not _NUMBER.fullmatch(word))
        raise RecipeError(
            f"Line {first_line + worded[0]} of {source} has {show(word)}, but most lines hold "
            "only numbers. If it is a title or a header, remove it. If it is an item, name the "
            "separator."
        )
    return _of_rows(rows, source)


def parse_baskets(text: str, separator: str | None = None, source: str = "The file") -> Baskets:
    """The baskets of a text whose lines end with line feeds."""
    named = BasketOptions.parse({"separator": separator}).separator
    mark = named and SEPARATORS[named]
    if not text.strip():
        raise RecipeError(f"{source} has no items. {_CURE}")
    text += "" if text.endswith("\n") else "\n"
    if numbers := as_numbers(text, mark):
        return _of_numbers(*numbers, source)
    if _END_OF_SEQUENCE.search(text, 0, _SAMPLE):
        raise RecipeError(f"{source} holds sequences. {_CURE}")
    if (numbers := as_numbers(_COMMENT.sub("", text), mark)) and len(numbers[1]):
        return _of_numbers(*numbers, source)
    return _of_words(text, mark, source)


def _without_blank_lines(baskets: Baskets, empty_rows: str | None) -> Baskets:
    """Unless told, blank lines are rows, except in a file that only ends with some."""
    offsets, items = baskets.block
    filled = np.flatnonzero(np.diff(offsets))
    has_inner_blanks = len(filled) > 0 and filled[-1] >= len(filled)
    if empty_rows == "keep" or (empty_rows is None and has_inner_blanks):
        return baskets
    return Baskets(Block(np.append(offsets[filled], offsets[-1]), items), baskets.names)


def read_transactions(
    source: str | os.PathLike[str] | Iterable[Iterable[int | str]],
    *,
    separator: str | None = None,
    empty_rows: str | None = None,
    encoding: str | None = None,
) -> Baskets:
    """Your own transactions, with `.key()` and `.score()`: a file, or rows of items.

    A file has a line for each row, and may be packed with gzip. Items are numbers or names, in any
    order, and a repeated one counts once.

    separator: space, tab, comma or semicolon. Numbers need none. Names are split at whichever of
        the last three is in the most lines, or else at spaces.
    empty_rows: keep or skip blank lines. They are kept, unless they are all at the file's end.
    encoding: if it is not UTF-8.
    """
    given = {"separator": separator, "empty_rows": empty_rows, "encoding": encoding}
    options = BasketOptions.parse(given)
    if isinstance(source, str | os.PathLike):
        with unpacked(Path(source).expanduser(), options.encoding) as file:
            if file.format != "text":
                raise RecipeError(f"{source} is a table in {file.format}. {_CURE}")
            baskets = parse_baskets(file.path.read_bytes().decode(), separator, str(source))
        return _without_blank_lines(baskets, options.empty_rows)
    for name, value in given.items():
        if value is not None:
            raise RecipeError.about(name, "is for a file, but the rows are already read.")
    rows: list[Any] = list(source)
    if set(map(type, rows)) - {list, tuple, set, frozenset}:
        for index, row in enumerate(rows):
            if isinstance(row, str | bytes) or not isinstance(row, Iterable):
                raise RecipeError(f"Row {index} is {show(row)}, but a row is a list of items.")
            rows[index] = list(row)
    return _of_rows(rows, "The data")
