"""Reads each column of a user's table as numbers or as categories, or says why it is neither."""

import json
import re
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats
from kddgen.errors import Fault, RecipeError
from kddgen.files.sheets import Sheet, Texts, open_sheet
from kddgen.methods.table_twin.fitting.marginals import FEWEST_ROWS, RealColumn
from kddgen.methods.table_twin.fitting.options import TableOptions
from kddgen.methods.table_twin.model import LARGEST, MAX_CATEGORIES, MAX_COLUMNS, MAX_TEXT
from kddgen.recipes.messages import show

MAX_CELLS = 50_000_000
_ROWS_PER_CATEGORY = 3
_MOST_NAMED = 10
_ID_NAME = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$")
_SURE_TIES = 7
"""Where chance would give so many ties, having none shows that the numbers were handed out."""
_LONG_RUN = 100


class _UnfitError(Exception):
    """What a column is, if it cannot be modelled."""


def _looks_like_ids(name: str, cells: Floats) -> bool:
    """Whole numbers that never repeat, and are named as ids, dense, or long in order."""
    if not np.array_equal(cells, np.rint(cells)):
        return False
    ordered = np.sort(cells)
    if (ordered[1:] == ordered[:-1]).any():
        return False
    is_dense = len(cells) ** 2 / 2 > _SURE_TIES * (ordered[-1] - ordered[0] + 1)
    is_in_order = len(cells) >= _LONG_RUN and np.array_equal(cells, ordered)
    return bool(_ID_NAME.search(name) or is_dense or is_in_order)


def _is_few(texts: Texts) -> bool:
    present = int((texts.codes >= 0).sum())
    return len(texts.values) <= min(max(present // _ROWS_PER_CATEGORY, FEWEST_ROWS), MAX_CATEGORIES)


def _categories(name: str, texts: Texts) -> RealColumn:
    if len(texts.values) > MAX_CATEGORIES:
        raise _UnfitError(
            f"has {len(texts.values):,} values, where {MAX_CATEGORIES:,} categories is the limit"
        )
    if max(map(len, texts.values), default=0) > MAX_TEXT:
        raise _UnfitError(f"holds free text of more than {MAX_TEXT} characters")
    return RealColumn(name, np.where(texts.codes < 0, np.nan, texts.codes), texts.values)


def _numbers(name: str, cells: Floats, listed_in: str | None) -> RealColumn:
    if (np.abs(cells) > LARGEST).any():
        raise _UnfitError(f"holds a number beyond {LARGEST:g}")
    if listed_in != "numeric" and _looks_like_ids(name, cells):
        raise _UnfitError("looks like an id (if it is none, list it in numeric)")
    return RealColumn(name, cells)


def _read_column(
    sheet: Sheet, index: int, listed_in: str | None, decimal_comma: bool
) -> RealColumn:
    name, stored = sheet.names[index], sheet.types[index]
    if stored == "list":
        raise _UnfitError("holds lists")
    if not 0 < len(name) <= MAX_TEXT:
        raise _UnfitError(f"needs a name of 1 to {MAX_TEXT} characters")
    if listed_in == "categorical":
        return _categories(name, sheet.texts(index))
    must_be_numbers = stored == "number" or listed_in == "numeric"
    if stored == "text" and not must_be_numbers and _is_few(texts := sheet.texts(index)):
        return _categories(name, texts)
    cells = sheet.numbers(index, decimal_comma)
    is_text = np.isinf(cells)
    if not is_text.any():
        return _numbers(name, cells, listed_in)

    texts, row = sheet.texts(index), int(is_text.argmax())
    example = f"{show(texts.values[texts.codes[row]])} in row {row + 1:,}"
    if stored != "number" and not np.isinf(sheet.numbers(index, not decimal_comma)).any():
        cure = "leave out" if decimal_comma else "if that is a decimal comma, set"
        raise _UnfitError(f"holds {example} ({cure} decimal_comma)")
    numbers = int(np.isfinite(cells).sum())
    if must_be_numbers or numbers > is_text.sum() * (9 if _is_few(texts) else 1):
        raise _UnfitError(
            f"holds numbers, but also {example} (mend that, or list it in categorical)"
        )
    if not _is_few(texts):
        raise _UnfitError(f"holds {len(texts.values):,} different texts, such as {example}")
    return _categories(name, texts)


def _refusal(unfit: dict[str, str]) -> RecipeError:
    faults = tuple(Fault("drop", f"The column {show(name)} {why}.") for name, why in unfit.items())
    names = json.dumps([name[:MAX_TEXT] for name in unfit], ensure_ascii=False)
    reasons = " ".join(fault.message for fault in faults[:_MOST_NAMED])
    return RecipeError(
        f"{reasons} To go without what cannot be modelled, list it in drop: {names}.", faults=faults
    )


def _listings(sheet: Sheet, options: TableOptions) -> dict[int, str]:
    """For each column that an option lists, that option. Commas part names that hold none."""
    fields: dict[int, str] = {}
    for field in ("drop", "categorical", "numeric"):
        for entry in getattr(options, field) or ():
            for name in [entry] if entry in sheet.names else map(str.strip, entry.split(",")):
                if (first := fields.setdefault(sheet.index(name, field), field)) != field:
                    raise RecipeError.about(field, f"names {show(name)}, but so does {first}.")
    return fields


def _kept(sheet: Sheet, fields: dict[int, str]) -> list[int]:
    kept = [index for index in range(len(sheet.names)) if fields.get(index) != "drop"]
    if not kept:
        raise RecipeError.about("drop", "leaves no column.")
    if sheet.rows < 2 * FEWEST_ROWS:
        raise RecipeError(f"The table has {sheet.rows} rows, but a fit needs {2 * FEWEST_ROWS}.")
    if sheet.rows * len(kept) > MAX_CELLS:
        raise RecipeError(
            f"The table has {sheet.rows * len(kept):,} cells, but a fit takes at most "
            f"{MAX_CELLS:,}. Use a sample of its rows, or drop columns."
        )
    return kept


def _ends_with_total(column: RealColumn) -> bool:
    last, others = column.cells[-1], column.cells[:-1]
    if column.categories is not None or (others < 0).any() or (others > 0).sum() < FEWEST_ROWS:
        return False
    return bool(last > 2 * np.nanmax(others) and np.isclose(last, np.nansum(others), atol=0))


def read_table(source: Any, options: TableOptions) -> list[RealColumn]:
    """The columns that are not dropped. One refusal names all that cannot be modelled."""
    columns, unfit = [], {}
    with open_sheet(source, options.header, options.encoding, MAX_COLUMNS) as sheet:
        fields = _listings(sheet, options)
        for index in _kept(sheet, fields):
            try:
                columns.append(_read_column(sheet, index, fields.get(index), options.decimal_comma))
            except _UnfitError as error:
                unfit[sheet.names[index]] = str(error)
    if unfit:
        raise _refusal(unfit)
    for column in filter(_ends_with_total, columns):
        raise RecipeError(f"The last row holds the total of {show(column.name)}. Remove that row.")
    return columns
