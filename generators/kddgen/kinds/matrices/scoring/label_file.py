"""Labels as text: one on each line, alone or after its row's number, or all on one line."""

import csv
import re

import numpy as np

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.scoring.found import Labels, as_label
from kddgen.recipes.messages import show

_BETWEEN = re.compile(r"\s*[,;\t]\s*| +")
_MISSING = {"", "na", "nan", "null", "none"}


def _is_number(word: str) -> bool:
    return isinstance(as_label(word), int)


def _cells(line: str) -> list[str]:
    if '"' not in line:
        return _BETWEEN.split(line)
    delimiter = next((mark for mark in ",;\t" if mark in line), " ")
    return next(csv.reader([line], delimiter=delimiter))


def _last_column(lines: list[str], source: str) -> list[str]:
    """The labels of lines that may start with their number, as pandas and R write them."""
    rows = [_cells(line) for line in lines]
    if all(len(row) == 1 for row in rows[1:]):
        return [" ".join(row) for row in rows]
    rows = rows if _is_number(rows[0][0]) else rows[1:]
    first = 1 if as_label(rows[0][0]) == 1 else 0
    for index, row in enumerate(rows):
        if len(row) != 2 or as_label(row[0]) != first + index:
            raise RecipeError(
                f"{source} has {show(' '.join(row))} where the label of point {index} belongs. "
                "Give one label on each line, alone or after the rows' numbers in order."
            )
    return [row[1] for row in rows]


def read_labels(text: str, source: str) -> Labels:
    """The labels in a file's text. A word that stands once, above numbers, is a header."""
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    if not lines:
        raise RecipeError(f"{source} is empty. For a result without clusters, give [].")
    if len(lines) == 1:
        words = _cells(lines[0].rstrip(",;"))
    elif any(mark in line for line in set(lines[1:]) for mark in ',;\t "'):
        words = _last_column(lines, source)
    else:
        words = [*lines]
    labels = {word: as_label(word) for word in set(words[1:])}
    if not _is_number(words[0]) and words[0] not in labels:
        words = words[1:] if labels and all(map(_is_number, labels)) else words
    labels[words[0]] = as_label(words[0])
    for word, label in labels.items():
        if isinstance(label, str) and (label.lower() in _MISSING or re.match(r"-?\d*\.\d+", label)):
            raise RecipeError(
                f"{source} has {show(word)} where the label of point {words.index(word)} belongs. "
                "A label is a whole number or a name, and noise is -1."
            )
    if all(isinstance(label, int) for label in labels.values()):
        return Labels(np.array(list(map(labels.__getitem__, words)), np.int64), source)
    return Labels(np.array(words, object), source)
