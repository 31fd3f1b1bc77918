"""Splits lines of text into their items. Every line ends with a line feed."""

import csv
import re

import numpy as np

from kddgen.compiled.arrays import Bytes, Ints, i64, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.patterns.names import MOST_DIGITS, unguarded
from kddgen.recipes.messages import show

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "space": " "}
_ZERO, _NEWLINE = b"0\n"
_QUOTED = re.compile(r'"[^"\n]*+"')
_SAMPLE_LINES = 10_000


@kernel
def _read_numbers(text: Bytes, separates: Bytes, offsets: Ints, numbers: Ints) -> bool:
    """Read lines of whole numbers. Returns False at anything else, such as the name 007."""
    row = count = number = digits = 0
    for byte in text:
        digit = i64(byte) - _ZERO
        if 0 <= digit <= 9:
            if (digits and not number) or digits == MOST_DIGITS:
                return False
            number, digits = 10 * number + digit, digits + 1
            continue
        numbers[u64(count)] = number
        count, number, digits = count + (digits > 0), 0, 0
        if byte == _NEWLINE:
            row += 1
            offsets[row] = count
            if should_stop():
                return False
        elif not separates[byte]:
            return False
    return True


def as_numbers(text: str, separator: str | None) -> tuple[Ints, Ints] | None:
    """Offsets and items, if the lines hold nothing but numbers, with this separator or any."""
    content = np.frombuffer(text.encode(), np.uint8)
    separates = np.zeros(256, np.uint8)
    separates[[*map(ord, separator or SEPARATORS.values())]] = 1
    offsets = np.zeros(text.count("\n") + 1, np.int64)
    numbers = np.empty(len(content) // 2 + 1, np.int64)
    is_read = _read_numbers(content, separates, offsets, numbers)
    return (offsets, numbers[: offsets[-1]]) if is_read else None


def separator_of(text: str) -> str:
    """That of tab, comma and semicolon which is in the most lines, or else a space."""
    lines = text.split("\n", _SAMPLE_LINES)[:-1]
    bare = [_QUOTED.sub("", line).strip() for line in lines]
    holders = {mark: sum(mark in line for line in bare) for mark in "\t,;"}
    return max(holders, key=holders.__getitem__) if any(holders.values()) else " "


def _fields(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(separator)
    return next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True, strict=True))


def as_names(text: str, separator: str, source: str) -> list[list[str]]:
    """Each line's names, which may be quoted as in CSV."""
    rows = []
    for number, line in enumerate(text.split("\n")[:-1], 1):
        checkpoint()
        try:
            names = [name for field in _fields(line, separator) if (name := field.strip())]
        except csv.Error:
            raise RecipeError(
                f"Line {number} of {source}, {show(line)}, has a quote that is out of place. "
                "Quote a name whole and on one line, and double the quotes in it."
            ) from None
        rows.append(list(map(unguarded, names)) if "'" in line else names)
    return rows
