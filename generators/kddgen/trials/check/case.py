"""A sample, as a miner gets it."""

from collections.abc import Callable
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kddgen.kinds.patterns.answers import Mineable
from kddgen.trials.check.options import CheckOptions
from kddgen.trials.check.sample import Sample
from kddgen.trials.check.subjects import SUBJECTS, Rows
from kddgen.trials.running.runner import Function

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = {"space": " ", "tab": "\t", "comma": ","}


def _share(value: Decimal) -> str:
    """Always with a point, since some programs read a bare 1 as a count."""
    return "1.0" if value == 1 else f"{value.normalize():f}"


def _percent(value: Decimal) -> str:
    return f"{(100 * value).normalize():f}"


class Case:
    """Rows and thresholds. `min_count` and `min_support` ask for the same patterns."""

    def __init__(self, sample: Sample, options: CheckOptions, folder: Path) -> None:
        self._sample, self._options, self._folder = sample, options, folder
        self.min_count = sample.min_count
        self.min_support = float(sample.min_support)
        confidence = sample.min_confidence
        self.min_confidence = None if confidence is None else float(confidence)
        self.max_length = options.max_length

    def __repr__(self) -> str:
        return f"<Case {self._sample.spelled()}>"

    def _new_rows(self) -> Rows:
        lists = SUBJECTS[self._options.data].lists
        return [lists(row) for row, times in self._sample.runs for _ in range(times)]

    @cached_property
    def rows(self) -> Rows:
        """Lists of items, or for sequences lists of elements. The miner may change them."""
        return self._new_rows()

    def to_frame(self) -> "pd.DataFrame":
        """As a dataset's `to_frame` gives it. Only items that occur have a column."""
        return SUBJECTS[self._options.data].frame(self._new_rows())

    @cached_property
    def path(self) -> Path:
        """A file with a line for each row, as FIMI programs and SPMF read it."""
        line, separator = SUBJECTS[self._options.data].line, _SEPARATORS[self._options.separator]
        text = "".join(f"{line(row, separator)}\n" * times for row, times in self._sample.runs)
        path = self._folder / "input.txt"
        path.write_bytes(text.encode())
        return path

    def truth(self) -> Mineable:
        """The rows, untouched by the miner, with their `key` and `score`."""
        return SUBJECTS[self._options.data].truth(self._new_rows())

    def question(self) -> dict[str, Any]:
        """The keywords of the key that answers this case."""
        fields = self._options.model_dump(include={"kind", "max_length", "max_consequent"})
        fields |= {"min_count": self.min_count, "min_confidence": self.min_confidence}
        return {name: value for name, value in fields.items() if value is not None}

    def placeholders(self) -> dict[str, str]:
        """What a command may ask for."""
        sample = self._sample
        values = {
            "min_count": str(self.min_count),
            "min_support": _share(sample.min_support),
            "min_percent": _percent(sample.min_support),
        }
        if sample.min_confidence is not None:
            values["min_confidence"] = _share(sample.min_confidence)
            values["min_confidence_percent"] = _percent(sample.min_confidence)
        if self.max_length:
            values["max_length"] = str(self.max_length)
        return values

    def bind(self, function: Function) -> Callable[[], Any]:
        """The call of a miner. Its rows are listed now, so that this is not timed."""
        self.rows = self._new_rows()
        return partial(function, self)
