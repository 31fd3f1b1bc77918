"""How large a key may be, and how much it may take to find."""

import os
import threading
from typing import NamedTuple

from kddgen.errors import RecipeError
from kddgen.recipes.messages import show
from kddgen.recipes.values import count_or_none

_BYTES_PER_PATTERN, _BYTES_PER_CODE = 64, 12
"""What a key takes at its peak, while it is sorted."""


def variable(limit: str) -> str:
    """The environment variable that sets a limit."""
    return f"KDDGEN_MAX_KEY_{limit.upper()}"


class Limits(NamedTuple):
    """They hold alike for the service, the command and Python."""

    patterns: int = 5_000_000
    bytes: int = 2**31
    work: int = 2 * 10**10
    """In steps of roughly a nanosecond of one core."""


HIGHEST = Limits(patterns=10**9, bytes=10**15, work=10**15)
"""What the variables may be set to. Patterns are numbered with 32 bits."""


def current_limits() -> Limits:
    """The defaults, and whatever the environment sets."""
    values = []
    for limit, default, highest in zip(Limits._fields, Limits(), HIGHEST, strict=True):
        text = os.environ.get(variable(limit), default)
        if not (value := count_or_none(text)) or value > highest:
            raise RecipeError(
                f"{variable(limit)} is {show(text)}, but it must be a whole number from 1 to "
                f"{highest:,}."
            )
        values.append(value)
    return Limits(*values)


class ExceededError(Exception):
    """Mining would pass a limit."""

    def __init__(self, limit: str) -> None:
        super().__init__(limit)
        self.limit = limit


class Budget:
    """What is left of the limits for one search, which any thread may spend."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._left = limits._asdict()
        self._lock = threading.Lock()

    def foresee(self, **amounts: int) -> None:
        """Raise an ExceededError if so many more `patterns`, `bytes` or `work` would not fit."""
        for limit, amount in amounts.items():
            if amount > self._left[limit]:
                raise ExceededError(limit)

    def spend(self, **amounts: int) -> None:
        """Take the amounts from what is left. A negative one is given back."""
        with self._lock:
            self.foresee(**amounts)
            for limit, amount in amounts.items():
                self._left[limit] -= amount

    def keep(self, patterns: int, codes: int) -> None:
        """Spend what it takes to hold so many patterns, with so many codes between them."""
        self.spend(patterns=patterns, bytes=_BYTES_PER_PATTERN * patterns + _BYTES_PER_CODE * codes)
