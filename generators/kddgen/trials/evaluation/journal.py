"""The folder of an evaluation, from which a rerun goes on."""

import csv
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kddgen.errors import RecipeError
from kddgen.files.quoting import GUARDED
from kddgen.files.saving import save
from kddgen.output.batch.labels import csv_line, label
from kddgen.recipes.text import from_json

RESULTS_NAME, SETTINGS_NAME, PLOT_NAME = "results.csv", "evaluation.json", "results.png"

Record = dict[str, Any]
"""One run, by column. A measure that it lacks is an empty string."""


def _as_stored(value: Any) -> Any:
    return json.loads(label([value]))[0]


def _read_value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _foreign(path: Path) -> RecipeError:
    return RecipeError(f"{path} is a file of something else. Use another folder.")


class Journal:
    """`results.csv` gains a line as each run ends. `evaluation.json` says what its lines are of."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._results, self._settings = folder / RESULTS_NAME, folder / SETTINGS_NAME
        self.settings: dict[str, Any] = {}
        """As the earlier runs had them."""
        if self._settings.exists():
            self.settings = from_json(self._settings.read_bytes(), str(self._settings))
            if not isinstance(self.settings, dict) or "commands" not in self.settings:
                raise _foreign(self._settings)
        elif self._results.exists():
            raise _foreign(self._results)

    def refuse_other(self, settings: Mapping[str, Any]) -> None:
        """Results of different data or scoring must not share a table."""
        for name, value in settings.items():
            if self.settings and self.settings.get(name) != _as_stored(value):
                raise RecipeError(
                    f"{self.folder} holds results with another {name}: "
                    f"{label(self.settings.get(name))}. Use another folder."
                )

    def read(self, columns: Sequence[str], texts: Sequence[str]) -> list[Record]:
        """The runs so far. Columns other than `texts` hold JSON, or names."""
        if not self._results.exists():
            return []
        with self._results.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            lines = [line for line in csv.reader(file) if line]
        if lines[:1] != [list(columns)] or any(len(line) != len(columns) for line in lines):
            raise RecipeError(
                f"{self._results} does not have the columns {','.join(columns)} on every line. "
                "Restore it, or use another folder."
            )
        cells = ([re.sub(GUARDED, r"\1", cell) for cell in line] for line in lines[1:])
        return [
            {
                c: cell if c in texts else _read_value(cell)
                for c, cell in zip(columns, line, strict=True)
            }
            for line in cells
        ]

    def begin(
        self, settings: Mapping[str, Any], columns: Sequence[str], records: Sequence[Record]
    ) -> None:
        """Write the settings, and the runs that stand."""
        self.folder.mkdir(parents=True, exist_ok=True)
        save([json.dumps(_as_stored(settings), indent=1).encode(), b"\n"], self._settings)
        lines = [csv_line(columns), *(csv_line(record.values()) for record in records)]
        save(["".join(lines).encode()], self._results)

    def add(self, record: Record) -> None:
        """Append a run."""
        with self._results.open("ab") as file:
            file.write(csv_line(record.values()).encode())
