"""OpenSubspace's `.true` files: a title, and then on each line a cluster.

A cluster is a flag for each dimension, the number of its rows, and the rows. The title may give the
number of dimensions as `DIM=10`.
"""

import itertools
import re
from typing import NamedTuple

import numpy as np

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.scoring.found import Clusters, Listed
from kddgen.kinds.matrices.scoring.selection import Selection
from kddgen.recipes.messages import show

_DIM = re.compile(r"\s*DIM\s*=\s*(\d{1,9})", re.IGNORECASE)
_FLAGS = re.compile(r"^[ \t]*[01][ \t]+\d+[ \t]+\d", re.MULTILINE)
_MOST_DIGITS = 18


class TrueFile(NamedTuple):
    """What such a file holds."""

    clusters: Clusters
    dimensions: int


def _is_number(word: str) -> bool:
    return word.isdecimal() and len(word) <= _MOST_DIGITS


def _possible_dimensions(words: list[str]) -> list[int]:
    """The places, after nothing but flags, of a word that counts the words after it."""
    flags = len(list(itertools.takewhile({"0", "1"}.__contains__, words)))
    places = range(1, min(flags + 1, len(words)))
    return [place for place in places if words[place] == str(len(words) - place - 1)]


def is_true_file(text: str) -> bool:
    """Whether it starts with `DIM=`, or with a title and then a cluster."""
    if _DIM.match(text):
        return True
    lines = list(itertools.islice(filter(str.strip, text.split("\n", 99)), 2))
    if not lines or not _FLAGS.match(lines[-1]):
        return False
    return bool(_possible_dimensions(lines[-1].split())) and len(lines) == 2


def _cluster(index: int, words: list[str], dimensions: int, line: str) -> Listed:
    if not "".join(words).isdecimal() or max(map(len, words)) > _MOST_DIGITS:
        odd = next(word for word in words if not _is_number(word))
        raise RecipeError(f"{line} has {show(odd)} where a whole number belongs.")
    numbers = np.array(list(map(int, words)), np.int64)
    flags, rows = numbers[:dimensions], numbers[dimensions + 1 :]
    if len(numbers) <= dimensions or flags.max(initial=0) > 1:
        raise RecipeError(
            f"{line} must start with {dimensions} flags, 0 or 1, and a count of rows."
        )
    if numbers[dimensions] != len(rows):
        raise RecipeError(f"{line} announces {numbers[dimensions]} rows, but lists {len(rows)}.")
    return Listed(index, Selection(np.unique(rows), line), Selection(flags.astype(bool), line))


def _count_dimensions(lines: dict[int, list[str]], source: str) -> int:
    """From the first cluster that can be read in one way only."""
    readings = [places for words in lines.values() if (places := _possible_dimensions(words))]
    if not readings:
        raise RecipeError(
            f"{source} has neither DIM= nor a line of flags, a count of rows, and so many rows."
        )
    return min(readings, key=len)[0]


def read_true_file(text: str, source: str) -> TrueFile:
    """The clusters of a file's text. `source` names it in errors."""
    numbered = enumerate(text.splitlines(), 1)
    lines = {number: line.replace(";", " ").split() for number, line in numbered if line.strip()}
    first, head = min(lines, default=0), _DIM.match(text)
    title = []
    if lines and not "".join(lines[first][:1]).isdecimal():
        title = lines.pop(first)
    dimensions = int(head[1]) if head else _count_dimensions(lines, source)
    if head:
        title = " ".join(title)[len(" ".join(head[0].split())) :].split()
    ending = list(itertools.takewhile(_is_number, reversed(title)))[::-1]
    if len(ending) > dimensions or (title and _is_number(title[0])):
        lines = {first: title if _is_number(title[0]) else ending} | lines
    listed = [
        _cluster(index, words, dimensions, f"Line {number} of {source}")
        for index, (number, words) in enumerate(lines.items())
        if words
    ]
    return TrueFile(Clusters(listed), dimensions)
