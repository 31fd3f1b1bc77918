"""Baskets from a table: order lines, a column of lists, or a column for each item."""

from typing import Any

import numpy as np

from kddgen.compiled.arrays import Ints, starts_of
from kddgen.errors import RecipeError
from kddgen.files.sheets import Sheet, Texts, open_sheet
from kddgen.files.unpacking import Unpacked
from kddgen.kinds.patterns.names import is_number
from kddgen.kinds.transactions.baskets import Baskets
from kddgen.methods.basket_twin.fitting.options import BasketFitOptions
from kddgen.recipes.messages import show

MOST_COLUMNS = 5000
PRESENT = ("1", "1.0", "true", "t", "yes", "y", "x")
ABSENT = ("0", "0.0", "false", "f", "no", "n", "?", "")
_MOST_VALUES = 100
"""Of a column whose values are items."""


def _baskets(rows: int, owners: Ints, items: Texts) -> Baskets:
    """From each item's row. A missing item is none."""
    is_there = items.codes >= 0
    owners, codes = owners[is_there], items.codes[is_there]
    offsets = starts_of(np.bincount(owners, minlength=rows))
    labels: list[Any] = items.values
    if all(map(is_number, labels)):
        labels = [*map(int, labels)]
    names = sorted(set(labels))
    places = {name: place for place, name in enumerate(names)}
    numbers = np.array([places[label] for label in labels], np.int64)
    baskets = Baskets.of_numbers(offsets, numbers[codes[np.argsort(owners, kind="stable")]])
    return Baskets(baskets.block, [names[int(place)] for place in baskets.names])


def _plain_column(sheet: Sheet, name: str, field: str) -> Texts:
    column = sheet.index(name, field)
    if sheet.types[column] == "list":
        raise RecipeError.about(field, f"names {show(name)}, which holds lists and not one value.")
    return sheet.texts(column)


def _of_order_lines(sheet: Sheet, order: str, item: str) -> Baskets:
    orders = _plain_column(sheet, order, "order")
    if len(missing := np.flatnonzero(orders.codes < 0)):
        raise RecipeError.about(
            "order",
            f"names {show(order)}, which is blank in {len(missing):,} rows, the first being row "
            f"{missing[0] + 1:,} of the data. Fill it in, or remove those rows.",
        )
    owners = orders.codes.astype(np.int64)
    return _baskets(len(orders.values), owners, _plain_column(sheet, item, "item"))


def _of_lists(sheet: Sheet, item: str | None) -> Baskets:
    lists = [name for name, held in zip(sheet.names, sheet.types, strict=True) if held == "list"]
    if item is None and len(lists) != 1:
        found = f"{len(lists)} columns hold lists"
        raise RecipeError.about("item", f"must name the column with the baskets, since {found}.")
    column = sheet.index(lists[0] if item is None else item, "item")
    if sheet.types[column] != "list":
        raise RecipeError.about("order", f"is required, since {show(item)} holds no lists.")
    offsets, items = sheet.lists(column)
    owners = np.repeat(np.arange(sheet.rows, dtype=np.int64), np.diff(offsets))
    return _baskets(sheet.rows, owners, items)


def _items_of_column(sheet: Sheet, column: int, is_arff: bool) -> Texts:
    """A flag is one item. Any other nominal attribute has one for each value, as in Weka."""
    name, cells = sheet.names[column], sheet.texts(column)
    odd = [value for value in cells.values if value.lower() not in PRESENT + ABSENT]
    if not odd:
        codes = [0 if value.lower() in PRESENT else -1 for value in cells.values]
        return Texts(np.array([*codes, -1], np.int32)[cells.codes], [name])
    if is_arff and sheet.types[column] == "text" and len(cells.values) <= _MOST_VALUES:
        return Texts(cells.codes, [f"{name}={value}" for value in cells.values])
    raise RecipeError(
        f"The column {show(name)} holds {show(odd[-1])}, but a table of baskets has 0 or 1 for "
        "each item. List the column in drop or, if the rows are order lines, name order and item.",
        "drop",
    )


def _of_flags(sheet: Sheet, drop: list[str], is_arff: bool) -> Baskets:
    if sum(name.lower() in PRESENT[:3] + ABSENT[:3] for name in sheet.names) > 2:
        raise RecipeError.about("header", "must be false, since the first row holds 0 and 1 too.")
    listed = ([name] if name in sheet.names else name.split(",") for name in drop)
    dropped = {sheet.index(name.strip(), "drop") for names in listed for name in names}
    owners, codes, names = [np.empty(0, np.int64)], [np.empty(0, np.int32)], list[str]()
    for column in sorted(set(range(len(sheet.names))) - dropped):
        items = _items_of_column(sheet, column, is_arff)
        owners.append(np.flatnonzero(items.codes >= 0))
        codes.append(items.codes[owners[-1]] + np.int32(len(names)))
        names += items.values
    return _baskets(sheet.rows, np.concatenate(owners), Texts(np.concatenate(codes), names))


def read_sheet(source: Any, options: BasketFitOptions) -> Baskets:
    """The baskets of an unpacked file or a frame."""
    with open_sheet(source, options.header is not False, max_columns=MOST_COLUMNS) as sheet:
        has_lists = options.item is not None or "list" in sheet.types
        layout = options.stated_layout or ("baskets" if has_lists else "table")
        options.check_layout(layout)
        if options.order is not None and options.item is not None:
            return _of_order_lines(sheet, options.order, options.item)
        if layout == "baskets":
            return _of_lists(sheet, options.item)
        is_arff = isinstance(source, Unpacked) and source.format == "arff"
        return _of_flags(sheet, options.drop or [], is_arff)
