"""Turns a count into a share of the rows, and finds the shares that floats get wrong."""

import itertools
from collections.abc import Callable, Iterator
from decimal import Decimal

_MOST_DIGITS = 4

Conversion = Callable[[Decimal, int], float]
CONVERSIONS: tuple[Conversion, ...] = (
    lambda share, rows: float(share) * rows,
    lambda share, rows: float(share * 100) / 100 * rows,
    lambda share, rows: float(share * 100) * 0.01 * rows,
)
"""The ways in which miners get from a share or a percentage to a number of rows."""


def exact_share(count: int, rows: int) -> Decimal | None:
    """count / rows, if that is a short decimal."""
    return None if count * 10**_MOST_DIGITS % rows else Decimal(count) / rows


def safe_share(count: int, rows: int) -> Decimal:
    """A share that admits `count` rows and no fewer, in exact arithmetic and in floats alike.

    It is count / rows where no conversion is off, and else the shortest decimal that lies from a
    tenth to four tenths of a row lower. So rounding is tested by its own family alone.
    """
    exact = exact_share(count, rows)
    if exact and all(convert(exact, rows) == count for convert in CONVERSIONS):
        return exact
    for digits in itertools.count(1):
        share = Decimal((10 * count - 1) * 10**digits // (10 * rows)).scaleb(-digits)
        if 10 * share * rows >= 10 * count - 4:
            break
    return share


def exact_shares(most_rows: int) -> Iterator[tuple[int, int, Decimal]]:
    """Every count, number of rows and their short decimal share, the fewest rows first."""
    for rows in range(2, most_rows + 1):
        for count in range(1, rows):
            if share := exact_share(count, rows):
                yield count, rows, share
