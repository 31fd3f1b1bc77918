"""Loads CSV, ARFF, Parquet or a frame into DuckDB, as the table `sheet` with columns c0, c1..."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import Any

import arff
import duckdb
import numpy as np

from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.files.quoting import GUARDED
from kddgen.files.unpacking import Unpacked
from kddgen.recipes.messages import show

MAX_CELLS = 200_000_000
_MOST_TITLE_ROWS = 20
_DIALECT = "header = false, all_varchar = true, quote = '\"', escape = '\"', comment = ''"
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?")
_UNEVEN = (
    "The rows of the file do not all have the same number of cells. Look for a note among or "
    "below them, a stray quote, or a separator inside a cell without quotes."
)


def _numbered(count: int) -> list[str]:
    return [f"d{index}" for index in range(count)]


def _with_text_categories(frame: Any) -> Any:
    """A pandas frame. DuckDB would take categories that are numbers for plain numbers."""
    frame = frame.copy(deep=False)
    for index, dtype in enumerate(frame.dtypes):
        if dtype.name == "category":
            frame.isetitem(index, frame.iloc[:, index].cat.rename_categories(str))
    return frame


class Loader:
    """Loads one table. The user's column names stay out of SQL."""

    def __init__(self, database: duckdb.DuckDBPyConnection, max_columns: int) -> None:
        self.database, self._max_columns = database, max_columns
        self.names: list[str] = []
        self.rows = 0
        self.is_csv = False

    def load(self, source: Any, header: bool | None) -> None:
        """Fill `sheet`, `names` and `rows`."""
        self.is_csv = isinstance(source, Unpacked) and source.format == "text"
        if self.is_csv:
            self._csv(source.path, header)
        elif not isinstance(source, Unpacked):
            self._frame(source)
        elif source.format == "arff":
            self._arff(source.path)
        else:
            self._parquet(source.path)
        self.rows = self._count(self.database.table("sheet"))
        if not self.rows:
            raise RecipeError("The table has no rows.")
        name, count = Counter(self.names).most_common(1)[0]
        if count > 1:
            raise RecipeError(f"{count} columns are named {show(name)}. Give each its own name.")

    def cell(self, column: int) -> str:
        """SQL for a cell, without what CSV puts around it, and with its accents composed."""
        if not self.is_csv:
            return f"c{column}"
        return f"regexp_replace(nfc_normalize(trim(c{column})), $${GUARDED}$$, '\\1')"

    def explain(self, error: duckdb.Error) -> RecipeError:
        """DuckDB's complaint, without its advice on options that kddgen does not have."""
        text = str(error)
        if line := re.search(r"CSV Error on Line: (\d+)", text):
            return RecipeError(f"Line {line[1]} of the file does not fit the others. {_UNEVEN}")
        if "sniffing" in text:
            return RecipeError(_UNEVEN)
        cause = re.sub(r""" ?['"]?\S*kddgen-\S*input['"]?""", "", text.splitlines()[0])
        return RecipeError(f"The table cannot be read: {cause.partition('Error: ')[2][:200]}")

    @staticmethod
    def _count(relation: duckdb.DuckDBPyRelation) -> int:
        return int(relation.aggregate("count(*)").fetchall()[0][0])

    def _check_size(self, columns: int, rows: int = 0) -> None:
        if columns > self._max_columns:
            raise RecipeError(
                f"The table has {columns:,} columns, but at most {self._max_columns:,} are read."
            )
        if columns * rows > MAX_CELLS:
            raise RecipeError(
                f"The table has more than {MAX_CELLS:,} cells. Use a sample of its rows."
            )

    def _store(self, relation: duckdb.DuckDBPyRelation, skip_empty: bool = False) -> None:
        checkpoint()
        columns = range(len(relation.columns))
        self._check_size(len(columns), 0 if self.is_csv else self._count(relation))
        relation = relation.project(", ".join(f"#{each + 1} AS c{each}" for each in columns))
        if skip_empty:
            cells = ", ".join(f"nullif(trim(c{each}), '')" for each in columns)
            relation = relation.filter(f"coalesce({cells}) IS NOT NULL")
        relation.limit(MAX_CELLS // len(columns) + 1).create("sheet")
        self._check_size(len(columns), self._count(self.database.table("sheet")))

    def _frame(self, frame: Any) -> None:
        if isinstance(frame, np.ndarray) and frame.ndim == 2 and frame.dtype.kind in "biuf":
            names = _numbered(frame.shape[1])
            frame = dict(zip(names, np.ascontiguousarray(frame.T), strict=True))
        elif hasattr(frame, "columns"):
            is_arrow = hasattr(type(frame), "column_names")
            names = list(map(str, frame.column_names if is_arrow else frame.columns))
        else:
            raise RecipeError(
                f"The table is a {type(frame).__name__}, but it must be a path, a data frame or "
                "a matrix of numbers."
            )
        if not names:
            raise RecipeError("The table has no columns.")
        self._check_size(len(names))
        self.database.register(
            "frame", _with_text_categories(frame) if hasattr(type(frame), "iloc") else frame
        )
        self._store(self.database.view("frame"))
        self.names = names

    def _parquet(self, path: Path) -> None:
        """The names come from the schema, since DuckDB renames those that differ only in case."""
        self._store(self.database.read_parquet(str(path), hive_partitioning=False))
        schema = "SELECT name, coalesce(num_children, 0) FROM parquet_schema(?) OFFSET 1"
        self.names, nested = [], 0
        for name, children in self.database.execute(schema, [str(path)]).fetchall():
            if not nested:
                self.names.append(name)
            nested = max(nested - 1, 0) + children

    def _read_csv(
        self, path: Path, columns: Any, separator: str, skipped: int
    ) -> duckdb.DuckDBPyRelation:
        return self.database.read_csv(
            path,
            columns=columns,
            auto_detect=False,
            header=False,
            sep=separator,
            quotechar='"',
            escapechar='"',
            skiprows=skipped,
        )

    def _arff(self, path: Path) -> None:
        """DuckDB knows neither ARFF's quotes nor its sparse rows, so they go by way of CSV."""
        plain = path.with_name("rows")
        with path.open(encoding="utf-8") as lines, plain.open("w", encoding="utf-8") as out:
            try:
                content = arff.load(lines, return_type=arff.DENSE_GEN)
                names, types = zip(*content["attributes"], strict=True)
                writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL)
                for count, row in enumerate(content["data"], 1):
                    self._check_size(len(names), count)
                    checkpoint()
                    writer.writerow(row)
            except RecipeError:
                raise
            except (arff.ArffException, ValueError, IndexError) as error:
                cause = str(error).replace(" at line -1", "").replace(" in line -1", "")
                cause = cause.replace(
                    "@ATTRIBUTE type", "@ATTRIBUTE type (declare a date as string)"
                )
                raise RecipeError(f"The ARFF file cannot be read: {cause[:200]}") from None
        columns = {
            f"c{index}": "DOUBLE" if declared in ("NUMERIC", "REAL", "INTEGER") else "VARCHAR"
            for index, declared in enumerate(types)
        }
        self._store(self._read_csv(plain, columns, ",", 0))
        self.names = list(names)

    def _csv(self, path: Path, header: bool | None) -> None:
        sniffed = f"SELECT Delimiter, SkipRows, len(Columns) FROM sniff_csv(?, {_DIALECT})"
        ((separator, skipped, width),) = self.database.execute(sniffed, [str(path)]).fetchall()
        self._check_size(width)
        if skipped > _MOST_TITLE_ROWS:
            raise RecipeError(f"Line {skipped + 1} of the file does not fit the others. {_UNEVEN}")
        columns = {f"c{index}": "VARCHAR" for index in range(width)}
        self._store(self._read_csv(path, columns, separator, skipped), skip_empty=True)
        self.names = _numbered(width)
        cells = ", ".join(map(self.cell, range(width)))
        top = self.database.sql(f"SELECT {cells} FROM sheet LIMIT {_MOST_TITLE_ROWS}").fetchall()
        # With uneven rows, the one reading that DuckDB finds to fit is a single column.
        others = set(",;|\t") - {separator}
        if width == 1 and 2 * sum(not others.isdisjoint(cell) for (cell,) in top) > len(top):
            raise RecipeError(_UNEVEN)
        if header is not False and top:
            self._take_header(top, stated=bool(header))

    def _take_header(self, top: list[tuple[str | None, ...]], stated: bool) -> None:
        """A spreadsheet pads a title to the table's width, so it fills its first cell alone."""
        at = next((index for index, row in enumerate(top) if any(row[1:])), 0)
        self.names = [name or number for name, number in zip(top[at], self.names, strict=True)]
        if not stated and (number := next(filter(_NUMBER.fullmatch, self.names), None)):
            raise RecipeError(
                f"The table's first row holds the number {number}, so it may be data or column "
                "names. Set header to false or to true.",
                "header",
            )
        self.database.execute(f"DELETE FROM sheet WHERE rowid <= {at}")
        # A separator at the end of each line makes a column without a name or a cell.
        while (last := len(self.names) - 1) and not top[at][last]:
            if self._count(self.database.table("sheet").filter(f"trim(c{last}) != ''")):
                break
            self.database.execute(f"ALTER TABLE sheet DROP COLUMN c{last}")
            self.names.pop()
