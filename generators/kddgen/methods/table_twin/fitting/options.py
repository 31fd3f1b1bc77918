"""The options of fitting a table."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from kddgen.recipes.reading import ReadingOptions


def _names(value: Any) -> Any:
    """One name stands for a list of it, and a frame's columns may be named by numbers."""
    listed = value if isinstance(value, list | tuple) else [value]
    return [str(name) if type(name) is int else name for name in listed]


_Names = Annotated[list[str], BeforeValidator(_names)]


class TableOptions(ReadingOptions):
    """Fit a table (CSV, ARFF or Parquet, gzipped or not), for the generator table_twin.

    A twin is not anonymisation: its model holds real values, and its rows can equal real ones.
    """

    drop: _Names | None = Field(
        default=None, description="Columns to leave out, such as ids and free text."
    )
    categorical: _Names | None = Field(
        default=None, description="Columns whose numbers, or many texts, are to be categories."
    )
    numeric: _Names | None = Field(
        default=None, description="Columns that are to be numbers, though they look like ids."
    )
    decimal_comma: bool = Field(default=False, description="Numbers are written as 1,5 for 1.5.")
