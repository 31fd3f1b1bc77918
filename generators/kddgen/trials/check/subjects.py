"""The kinds of data that miners can be checked on. A further one is a further record."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kddgen.kinds.patterns.answers import Mineable
from kddgen.kinds.sequences.reading import read_sequences
from kddgen.kinds.transactions.reading import read_transactions
from kddgen.trials.check import baskets, sequences
from kddgen.trials.check.family import Family
from kddgen.trials.check.sample import Row, tidy

if TYPE_CHECKING:
    import pandas as pd

Rows = list[list[Any]]


class Subject(NamedTuple):
    """How one kind of data is built, handed over and judged."""

    patterns: str
    """What its miners find."""
    families: tuple[Family, ...]
    lists: Callable[[Row], list[Any]]
    """A row as a function gets it."""
    row: Callable[[list[Any]], Row]
    """The inverse of `lists`."""
    line: Callable[[Row, str], str]
    """A row as a command gets it, with a separator."""
    frame: Callable[[Rows], "pd.DataFrame"]
    truth: Callable[[Rows], Mineable]


def _items(row: Row) -> list[int]:
    return [item for element in row for item in element]


def _elements(row: Row) -> list[list[int]]:
    return [list(element) for element in row]


def _basket_line(row: Row, separator: str) -> str:
    return separator.join(map(str, _items(row)))


def _sequence_line(row: Row, separator: str) -> str:
    return separator.join(map(str, [*(word for each in row for word in (*each, -1)), -2]))


def _basket_frame(rows: Rows) -> "pd.DataFrame":
    import pandas as pd

    items, columns = np.unique([item for row in rows for item in row], return_inverse=True)
    cells = np.zeros((len(rows), len(items)), np.bool_)
    cells[np.repeat(np.arange(len(rows)), [len(row) for row in rows]), columns] = True
    return pd.DataFrame(cells, columns=[str(item) for item in items])


def _sequence_frame(rows: Rows) -> "pd.DataFrame":
    return read_sequences(rows).to_frame()


SUBJECTS = {
    "transactions": Subject(
        patterns="itemsets",
        families=baskets.FAMILIES,
        lists=_items,
        row=lambda items: tidy([items]),
        line=_basket_line,
        frame=_basket_frame,
        truth=read_transactions,
    ),
    "sequences": Subject(
        patterns="sequences",
        families=sequences.FAMILIES,
        lists=_elements,
        row=tidy,
        line=_sequence_line,
        frame=_sequence_frame,
        truth=read_sequences,
    ),
    "events": Subject(
        patterns="sequences",
        families=sequences.EVENT_FAMILIES,
        lists=_items,
        row=lambda items: tidy([item] for item in items),
        line=_sequence_line,
        frame=_sequence_frame,
        truth=read_sequences,
    ),
}
