"""A named table's columns in the types of pandas and pyarrow, which functions import."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kddgen.compiled.arrays import Floats
from kddgen.files.parquet import arrow_view
from kddgen.kinds.matrices.named.column import NamedColumn

if TYPE_CHECKING:
    import pandas as pd


def _plain(column: NamedColumn, cells: Floats) -> Any:
    """Booleans, the indexes of categories, or numbers. A missing cell may be any of them."""
    if not (column.categories or column.is_whole):
        return cells
    whole = (np.nan_to_num(cells) if column.may_be_missing else cells).astype(np.int64)
    return np.array(column.truths)[whole] if column.truths else whole


def _pandas_array(column: NamedColumn, cells: Floats) -> Any:
    import pandas as pd

    values = _plain(column, cells)
    if column.categories and not column.truths:
        codes = np.where(np.isnan(cells), -1, values)
        return pd.Categorical.from_codes(codes, pd.Index(column.categories))
    if values is cells or not column.may_be_missing:
        return values
    masked = pd.arrays.BooleanArray if column.truths else pd.arrays.IntegerArray
    return masked(values, np.isnan(cells))


def to_frame(columns: Sequence[NamedColumn], data: Floats) -> "pd.DataFrame":
    """A frame with a type for each column."""
    import pandas as pd

    pairs = zip(columns, data.T, strict=True)
    return pd.DataFrame({column.name: _pandas_array(column, cells) for column, cells in pairs})


def arrow_field(column: NamedColumn) -> Any:
    """The column's name and type."""
    import pyarrow as pa

    if column.categories:
        arrow_type = pa.bool_() if column.truths else pa.string()
    else:
        arrow_type = pa.int64() if column.is_whole else pa.float64()
    return pa.field(column.name, arrow_type, nullable=column.may_be_missing)


def arrow_array(column: NamedColumn, cells: Floats) -> Any:
    """Some contiguous cells of the column."""
    import pyarrow as pa

    values = _plain(column, cells)
    array = arrow_view(values.view(np.uint8) if column.truths else values)
    if column.may_be_missing:
        present = pa.py_buffer(np.packbits(~np.isnan(cells), bitorder="little"))
        array = pa.Array.from_buffers(array.type, len(array), [present, array.buffers()[1]])
    if column.truths:
        return array.cast(pa.bool_())
    return pa.array(column.categories, pa.string()).take(array) if column.categories else array
