"""The items as the user knows them."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ids, Ints
from kddgen.files.quoting import GUARDED

Label: TypeAlias = int | str
Labels: TypeAlias = Sequence[int] | Sequence[str]
MOST_DIGITS = 18


def is_number(text: str) -> bool:
    """Whether a name is a whole number as it is usually written, so that 007 stays a name."""
    plain = text.isascii() and text.isdecimal() and len(text) <= MOST_DIGITS
    return plain and (text[0] != "0" or text == "0")


def unguarded(text: str) -> str:
    """A name without the apostrophe that our files put before what looks like a formula."""
    return re.sub(GUARDED, r"\1", text) if text.startswith("'") else text


class Names:
    """Code i stands for `labels[i - 1]`, or without labels for the number i."""

    def __init__(self, count: int, labels: Labels | None = None) -> None:
        self.count = count
        self._labels = range(1, count + 1) if labels is None else labels
        self._are_codes = labels is None
        self.are_text = count > 0 and isinstance(self._labels[0], str)

    def labels(self, codes: Iterable[int]) -> list[Label]:
        """What the codes stand for."""
        labels = self._labels
        return [labels[code - 1] for code in codes]

    @cached_property
    def _by_code(self) -> NDArray[Any]:
        return np.array([None, *self._labels], object)

    def of_runs(self, codes: Ids, starts: Ints, ends: Ints) -> list[list[Any]]:
        """The labels of `codes[start:end]`, for each start and end."""
        labels = (codes if self._are_codes else self._by_code[codes]).tolist()
        return list(map(labels.__getitem__, map(slice, starts.tolist(), ends.tolist())))

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {str(label): code for code, label in enumerate(self._labels, 1)}

    def code(self, text: str) -> int | None:
        """The code of the item that is written so, if there is one."""
        if self._are_codes:
            return int(text) if is_number(text) and int(text) in self._labels else None
        return self._codes.get(text) or self._codes.get(unguarded(text))
