"""Takes baskets in any of their layouts, and refuses a file that could be meant in two ways."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from kddgen.errors import RecipeError
from kddgen.files.unpacking import Unpacked, unpacked
from kddgen.kinds.transactions.baskets import Baskets
from kddgen.kinds.transactions.reading import parse_baskets, read_transactions
from kddgen.methods.basket_twin.fitting.options import BasketFitOptions
from kddgen.methods.basket_twin.fitting.sheets import ABSENT, PRESENT, read_sheet
from kddgen.recipes.messages import show

_SAMPLE_BYTES, _SAMPLE_ROWS, _TITLE_ROWS = 1 << 20, 200, 5
_MARKS = re.compile("[,;\t|]")
_BLANK = ' \t,;|"'
_FLAGS = frozenset(PRESENT + ABSENT)
_RARELY = 0.02
"""Of rows, the share in which something may happen and still be taken as a sign."""


def _sample(file: Unpacked) -> list[list[str]]:
    """The cells of the first rows, roughly: only to tell what sort of file it is."""
    with file.path.open("rb") as content:
        lines = content.read(_SAMPLE_BYTES).decode(errors="ignore").split("\n")
    filled = [line for line in lines[:-1] if line.strip(_BLANK)][:_SAMPLE_ROWS]
    return [[cell.strip(' "').lower() for cell in _MARKS.split(line)] for line in filled]


def _body(sample: list[list[str]]) -> list[list[str]]:
    """The rows that are no title or header, if they are all equally wide."""
    body = sample[min(_TITLE_ROWS, len(sample) // 2) :]
    return body if len(set(map(len, body))) == 1 and len(body[0]) > 1 else []


def _are_flags(body: list[list[str]]) -> bool:
    """Most columns, since some may be ids. A basket would not have one value in several places."""
    flags = [set(column) for column in zip(*body, strict=True) if _FLAGS.issuperset(column)]
    return 2 * sum(values != {""} for values in flags) > len(body[0])


def _are_order_lines(body: list[list[str]]) -> bool:
    """Every cell is filled, and some column runs through many values, each for a few rows."""
    for column in zip(*body, strict=True):
        runs = sum(1 for _ in itertools.groupby(column))
        if runs == len(set(column)) and len(body) / 50 < runs < 0.8 * len(body) and runs > 2:
            return True
    return False


def _without_blank_lines(text: str, empty_rows: str | None) -> str:
    if empty_rows == "keep":
        return text
    blank = re.compile(rf"^[{_BLANK}]*+\n", re.MULTILINE)
    text = text.rstrip(" \t\n") + "\n"
    if empty_rows is None:
        first = re.match(rf"(?:[{_BLANK}]*+\n)*+", text)
        gap = blank.search(text, first.end() if first else 0)
        if gap and text[gap.end() :].strip(_BLANK + "\n"):
            line = text.count("\n", 0, gap.start()) + 1
            raise RecipeError.about(
                "empty_rows",
                f"must be keep or skip, since line {line:,} of the file is blank, and may or may "
                "not be an empty basket.",
            )
    return blank.sub("", text)


def _refuse_header(baskets: Baskets) -> None:
    """A first row whose names are in no other row is a title or a header, unless many rows are
    like that."""
    offsets, items = baskets.block
    if not len(items) or not isinstance(baskets.names[0], str):
        return
    is_shared = np.bincount(items)[items] > 1
    shared = np.diff(np.append(0, np.cumsum(is_shared, dtype=np.int64))[offsets])
    strangers = (shared == 0) & (np.diff(offsets) > 0)
    if strangers[0] and strangers[_TITLE_ROWS:].sum() <= _RARELY * len(strangers):
        first = show([baskets.names[item - 1] for item in items[: offsets[1]].tolist()])
        is_alone = not strangers[1:2].any()
        cure = "set header to true to leave it out" if is_alone else "remove it and those like it"
        raise RecipeError(
            f"The first row, {first}, has no item that another row has, so it may be a title or a "
            f"header. If so, {cure} or, for order lines, name order and item. If it is a basket, "
            "set header to false.",
            "header",
        )


def _read_lines(file: Unpacked, options: BasketFitOptions) -> Baskets:
    """A line for each basket."""
    options.check_layout("baskets")
    if options.item is not None:
        raise RecipeError.about("order", "is required beside item. Name its column too.")
    text = _without_blank_lines(file.path.read_bytes().decode(), options.empty_rows)
    baskets = parse_baskets(text.partition("\n")[2] if options.header else text, options.separator)
    if options.header is None:
        _refuse_header(baskets)
    return baskets


def _read_file(file: Unpacked, options: BasketFitOptions) -> Baskets:
    layout = options.stated_layout
    if file.format != "text" or layout in ("lines", "table"):
        return read_sheet(file, options)
    if layout is None and (body := _body(_sample(file))):
        if _are_flags(body):
            return read_sheet(file, options)
        if _are_order_lines(body):
            raise RecipeError(
                "The file looks like order lines, with a line for each item of a basket. Name its "
                "columns in order and item. If each line is a basket, set layout to baskets.",
                "order",
            )
    return _read_lines(file, options)


def _of_matrix(matrix: Any) -> Baskets:
    """Of numpy or scipy. Item i is column i - 1, as in our own."""
    from scipy.sparse import csr_matrix

    cells = csr_matrix(matrix, dtype=np.float64, copy=True)
    cells.eliminate_zeros()
    if len(odd := cells.data[cells.data != 1]):
        raise RecipeError(
            f"The data holds {odd[0]:g}, but a matrix has 0 or 1 for each item. If its rows are "
            "lists of items, pass its .tolist()."
        )
    return Baskets.of_numbers(cells.indptr.astype(np.int64), cells.indices.astype(np.int64) + 1)


def _read_in_memory(source: Any, options: BasketFitOptions) -> Baskets:
    if hasattr(source, "columns"):
        return read_sheet(source, options)
    if given := [name for name, value in options if value is not None]:
        raise RecipeError.about(given[0], "is for a file or a frame, but these rows are neither.")
    if isinstance(source, Baskets):
        return source
    if getattr(source, "ndim", 0) == 2 and source.dtype.kind in "biuf":
        return _of_matrix(source)
    if isinstance(source, str | bytes) or not isinstance(source, Iterable):
        message = f"The data is a {type(source).__name__}, but it must be a path, a frame or lists."
        raise RecipeError(message)
    return read_transactions(source)


def read_baskets(source: Any, options: BasketFitOptions) -> Baskets:
    """The baskets of a path, a frame, a 0/1 matrix, or lists of items."""
    if not isinstance(source, Path):
        return _read_in_memory(source, options)
    with unpacked(source, options.encoding) as file:
        return _read_file(file, options)
