"""An answer key: all the patterns that a right miner finds."""

import json
import os
from collections.abc import Iterator
from itertools import pairwise, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kddgen.compiled.stopping import checkpoint
from kddgen.files.file import CSV, JSON, TEXT, Chunks, File, with_head
from kddgen.files.saving import save
from kddgen.kinds.patterns.database import Database
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.names import Label
from kddgen.kinds.patterns.request import KeyOptions, Written
from kddgen.kinds.patterns.search import find
from kddgen.kinds.patterns.table import BLOCK_PATTERNS, BREAK, Codes, parts_of
from kddgen.kinds.patterns.writing import Writer, csv_style, json_style, spmf_style
from kddgen.recipes.base import Recipe

if TYPE_CHECKING:
    import pandas as pd

_FORMATS_BY_SUFFIX = {".csv": "csv", ".txt": "spmf", ".spmf": "spmf"}


class Key:
    """Patterns with their exact counts, by length and then by items. Each is a dict, as in JSON."""

    def __init__(self, database: Database, options: KeyOptions, recipe: Recipe | None) -> None:
        self._options, self._recipe = options, recipe
        self.search, self.patterns = find(database, options)
        self.kind, self.min_count = self.search.kind, self.search.min_count
        self.rows, self.names = database.rows, database.names
        self.form = Form.of(self.kind, database.sequential)

    def __repr__(self) -> str:
        what = "rules" if self.form is Form.RULE else f"{self.kind} {self.form.name.lower()}s"
        return f"<key of {len(self):,} {what}, min_count {self.min_count} of {self.rows:,} rows>"

    def __len__(self) -> int:
        return self.patterns.size

    def blocks(self) -> Iterator[range]:
        """The patterns' numbers, a few at a time."""
        for first in range(0, len(self), BLOCK_PATTERNS):
            checkpoint()
            yield range(first, min(first + BLOCK_PATTERNS, len(self)))

    def labels(self, pattern: Codes) -> list[list[Label]]:
        """A pattern's parts, with the items as the user knows them."""
        return [self.names.labels(part) for part in parts_of(pattern)]

    def _columns(self, block: range) -> list[list[Any]]:
        """A list for each field."""
        offsets = self.patterns.offsets[block.start : block.stop + 1]
        codes, offsets = self.patterns.codes[offsets[0] : offsets[-1]], offsets - offsets[0]
        breaks = np.flatnonzero(codes == BREAK)
        starts, ends = np.append(offsets[:-1], breaks + 1), np.append(offsets[1:], breaks)
        starts, ends = np.sort(starts), np.sort(ends)
        parts = self.names.of_runs(codes, starts, ends)
        if self.form is Form.SEQUENCE:
            firsts = np.searchsorted(starts, offsets).tolist()
            columns = [[parts[first:stop] for first, stop in pairwise(firsts)]]
        else:
            columns = [parts[0::2], parts[1::2]] if self.form is Form.RULE else [parts]
        counts = [self.patterns.field(field) for field in self.form.count_fields]
        return [*columns, *(column[block.start : block.stop].tolist() for column in counts)]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        fields = self.form.value
        for block in self.blocks():
            rows = zip(*self._columns(block), strict=True)
            yield from map(dict, map(zip, repeat(fields), rows))

    def lines(self) -> list[str]:
        """Each pattern for a person to read, as `{1,2}: 3` or `{1} -> {2}: 3 of 4`."""
        lines = []
        for codes, pattern in zip(self.patterns.to_tuples(range(len(self))), self, strict=True):
            of_body = f" of {pattern['antecedent_count']}" if self.form is Form.RULE else ""
            lines.append(f"{self.form.show(self.labels(codes))}: {pattern['count']}{of_body}")
        return lines

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each pattern, and a column for each field."""
        import pandas as pd

        if not len(self):
            return pd.DataFrame(columns=list(self.form.value))
        columns = self._columns(range(len(self)))
        return pd.DataFrame(dict(zip(self.form.value, columns, strict=True)))

    def _json(self) -> File:
        head = {
            "recipe": self._recipe and self._recipe.to_fields(),
            "kind": self.kind,
            "rows": self.rows,
            "min_count": self.min_count,
            **self._options.model_dump(include={"max_length"}, exclude_none=True),
            **self._options.rule_fields(),
        }
        opening = json.dumps(head).removesuffix("}").encode() + b', "patterns": ['
        writer = Writer(self.patterns, self.names, json_style(self.form))

        def body() -> Chunks:
            for index, chunk in enumerate(writer.chunks()):
                yield chunk if index else chunk[1:]
            yield b"\n]}\n"

        return with_head("json", opening, body, writer.size(), exact=False)._replace(
            media_type=JSON
        )

    def _spmf(self) -> File:
        writer = Writer(self.patterns, self.names, spmf_style(self.form))
        return File("txt", writer.chunks, writer.size(), media_type=TEXT)

    def _csv(self) -> File:
        writer = Writer(self.patterns, self.names, csv_style(self.form, self.names))
        header = ",".join(self.form.value).encode() + b"\n"
        file = with_head("csv", header, writer.chunks, writer.size(), exact=False)
        return file._replace(media_type=CSV)

    def file(self, format: str = "json") -> File:
        """The service's answer in `json`, `spmf` or `csv`."""
        encoders = {"json": self._json, "spmf": self._spmf, "csv": self._csv}
        file = encoders[Written.parse({"format": format}).format]()
        source = f"{self._recipe.generator}-{self._recipe.seed}-" if self._recipe else ""
        return file._replace(name=f"{source}{self.kind}-key.{file.name}")

    def write(self, path: str | os.PathLike[str], *, format: str | None = None) -> Path:
        """Write a file, whole or not at all.

        Without a `format`, a name that ends in .csv gets csv, .txt or .spmf spmf, and others json.
        """
        by_name = _FORMATS_BY_SUFFIX.get(Path(path).suffix.lower(), "json")
        return save(self.file(format or by_name).chunks(), path)
