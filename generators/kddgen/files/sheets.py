"""A user's table, held by DuckDB and handed out a column at a time."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Literal, NamedTuple

import duckdb
import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints
from kddgen.compiled.stopping import Stop, checkpoint
from kddgen.engine.pool import thread_count
from kddgen.errors import RecipeError
from kddgen.files.loading import Loader
from kddgen.files.unpacking import Unpacked, unpacked
from kddgen.recipes.messages import show, suggest

MAX_COLUMNS = 1000
_MEMORY = "6GB"
_NO_NUMBER = "'', '?', '.', '-', 'na', 'n/a', '#n/a', 'nan', 'null', 'none', '<na>', '\\n'"
_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
}

ColumnType = Literal["number", "text", "list", "untyped", "other"]
_WHOLE = ("tinyint", "smallint", "integer", "bigint", "hugeint")
_TYPES: dict[str, ColumnType] = {
    **dict.fromkeys([*_WHOLE, *(f"u{name}" for name in _WHOLE)], "number"),
    **dict.fromkeys(["float", "double", "decimal"], "number"),
    **dict.fromkeys(["varchar", "enum", "boolean"], "text"),
    **dict.fromkeys(["list", "array"], "list"),
}


class Texts(NamedTuple):
    """Cells as indexes into their distinct values, which are sorted. -1 is a missing cell."""

    codes: Ids
    values: list[str]


def _as_text(value: str, stored: Any) -> str:
    """SQL for a value's text. A whole number has no decimals, however it is stored."""
    if stored.id in ("float", "double"):
        return f"nullif(regexp_replace({value}::VARCHAR, '\\.0$', ''), 'nan')"
    return f"nullif({value}::VARCHAR, '')"


class Sheet:
    """Named columns, all of `rows` cells."""

    def __init__(self, loader: Loader) -> None:
        self._loader, self._database = loader, loader.database
        self._stored = self._database.table("sheet").types
        self.names, self.rows = loader.names, loader.rows
        self.types: list[ColumnType] = [
            "untyped" if loader.is_csv else _TYPES.get(stored.id, "other")
            for stored in self._stored
        ]

    def index(self, name: str, field: str) -> int:
        """The column that the request's `field` names."""
        if name not in self.names:
            advice = suggest(name, [show(each)[1:-1] for each in self.names[:50]])
            raise RecipeError.about(field, f"names {show(name)}, which is no column. {advice}")
        return self.names.index(name)

    def _fetch(self, query: str) -> Any:
        checkpoint()
        (values,) = self._database.execute(query).fetchnumpy().values()
        return values

    def _encode(self, cells: str) -> Texts:
        """The texts of a query whose one column is `cell`."""
        distinct = f"SELECT DISTINCT cell FROM ({cells}) WHERE cell IS NOT NULL ORDER BY cell"
        self._database.execute(f"CREATE OR REPLACE TYPE texts AS ENUM ({distinct})")
        codes = self._fetch(f"SELECT coalesce(enum_code(cell::texts)::INT, -1) FROM ({cells})")
        return Texts(codes, self._fetch("SELECT unnest(enum_range(NULL::texts))").tolist())

    def texts(self, column: int) -> Texts:
        """A column's cells as they are written."""
        cell = _as_text(self._loader.cell(column), self._stored[column])
        return self._encode(f"SELECT {cell} AS cell FROM sheet")

    def numbers(self, column: int, decimal_comma: bool = False) -> Floats:
        """A column's numbers. A missing cell is NaN, and any other that has none is infinite."""
        cell = f"c{column}"
        if self.types[column] == "number":
            # Through its text, a 32-bit 0.1 stays 0.1.
            number = cell + "::VARCHAR" * (self._stored[column].id == "float") + "::DOUBLE"
            query = f"coalesce({number}, 'nan'::DOUBLE)"
        else:
            cell += "::VARCHAR"
            digits = f"translate({cell}, ',.', '.,')" if decimal_comma else cell
            missing = f"{cell} IS NULL OR lower(trim({cell})) IN ({_NO_NUMBER})"
            other = f"CASE WHEN {missing} THEN 'nan'::DOUBLE ELSE 'inf'::DOUBLE END"
            # DuckDB would read 1_2 as 12, and the code 007 as 7.
            is_code = f"contains({cell}, '_') OR ({cell} >= '00' AND {cell} < '0:')"
            number = f"CASE WHEN NOT ({is_code}) THEN try_cast({digits} AS DOUBLE) END"
            query = f"coalesce({number}, {other})"
        values: Floats = self._fetch(f"SELECT {query} FROM sheet")
        return np.where(np.isinf(values), np.inf, values)

    def lists(self, column: int) -> tuple[Ints, Texts]:
        """Where each row of a list column starts and the last ends, and all their elements."""
        lengths = self._fetch(f"SELECT coalesce(len(c{column}), 0) FROM sheet")
        cell = _as_text("element", self._stored[column].children[0][1])
        elements = f"SELECT {cell} AS cell FROM (SELECT unnest(c{column}) AS element FROM sheet)"
        return np.cumsum(np.append(0, lengths), dtype=np.int64), self._encode(elements)


def _connect(file: Unpacked | None) -> duckdb.DuckDBPyConnection:
    """A database in memory that can read the file's own folder, and reach nothing else."""
    limits: dict[str, Any] = {
        "threads": thread_count(),
        "memory_limit": _MEMORY,
        "temp_directory": "",
    }
    database = duckdb.connect(config=_OFFLINE | limits)
    if file:
        database.execute("SET allowed_directories = ?", [[str(file.path.parent)]])
    database.execute("SET enable_progress_bar = false; SET enable_external_access = false")
    return database


class _Interrupter(Stop):
    """Ends the running query when the work that opened the database is told to stop."""

    def __init__(self, database: duckdb.DuckDBPyConnection) -> None:
        self._database = database
        super().__init__()

    def request(self) -> None:
        super().request()
        with suppress(duckdb.ConnectionException):  # It was closed in the meantime.
            self._database.interrupt()


@contextmanager
def open_sheet(
    source: Any,
    header: bool | None = None,
    encoding: str | None = None,
    max_columns: int = MAX_COLUMNS,
) -> Iterator[Sheet]:
    """Read a path, an Unpacked file, a frame of pandas, polars or pyarrow, or a numpy matrix."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            source = stack.enter_context(unpacked(source, encoding))
        file = source if isinstance(source, Unpacked) else None
        loader = Loader(stack.enter_context(_connect(file)), max_columns)
        stack.callback(_Interrupter(loader.database).request)
        try:
            loader.load(source, header)
            yield Sheet(loader)
        except duckdb.OutOfMemoryException:
            message = f"The table needs more than {_MEMORY} of memory. Use a sample of its rows."
            raise RecipeError(message) from None
        except duckdb.Error as error:
            checkpoint()
            raise loader.explain(error) from None
