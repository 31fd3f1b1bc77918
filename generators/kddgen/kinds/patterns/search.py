"""Settles a request's threshold and mines at it, or says which threshold would fit."""

import math
from collections.abc import Callable

import numpy as np

from kddgen.errors import RecipeError
from kddgen.kinds.patterns.database import ANY_LENGTH, Database, Search
from kddgen.kinds.patterns.limits import Budget, ExceededError, Limits, current_limits, variable
from kddgen.kinds.patterns.order import in_order
from kddgen.kinds.patterns.request import KeyOptions
from kddgen.kinds.patterns.shares import least_count
from kddgen.kinds.patterns.table import Patterns

_TRIAL_PATTERNS, _TRIAL_WORK = 250_000, 200_000_000
"""What a search may take that only tries out a threshold."""
_TRIALS = 8
_LONGEST_ADVISED = 16
_NEEDS = {
    "patterns": "has more than {:,} patterns",
    "bytes": "needs more than {:,} bytes of memory",
    "work": "needs more than {:,} steps",
}


def _for_trials(limits: Limits) -> Limits:
    return Limits(
        min(limits.patterns, _TRIAL_PATTERNS), limits.bytes, min(limits.work, _TRIAL_WORK)
    )


def _between(low: int, high: int) -> int:
    """Strictly between, and halfway by ratio, as thresholds act."""
    return min(max(math.isqrt(low * high), low + 1), high - 1)


def _nearest_fit(fits: Callable[[int], bool], good: int, bad: int) -> int:
    """A value that fits, as near to `bad` as a few trials get from `good`."""
    for _ in range(_TRIALS):
        if abs(good - bad) <= 1:
            break
        middle = _between(min(good, bad), max(good, bad))
        good, bad = (middle, bad) if fits(middle) else (good, middle)
    return good


def _advice(database: Database, search: Search, limits: Limits) -> str:
    """Changes to the request that are known to fit, because they were tried."""

    def fits(changed: Search) -> bool:
        try:
            database.mine(changed, Budget(_for_trials(limits)))
        except ExceededError:
            return False
        return True

    def count_fits(count: int) -> bool:
        return fits(search._replace(min_count=count))

    def length_fits(length: int) -> bool:
        return fits(search._replace(max_length=length))

    cures, highest = [], database.highest_count()
    shortest = 2 if search.kind == "rules" else 1
    if highest > search.min_count and count_fits(highest):
        cures.append(f"min_count {_nearest_fit(count_fits, highest, search.min_count)}")
    elif search.max_length > shortest and length_fits(shortest):
        too_long = min(search.max_length, _LONGEST_ADVISED + 1)
        cures.append(f"max_length {_nearest_fit(length_fits, shortest, too_long)}")
    if search.kind == "frequent" and fits(search._replace(kind="closed")):
        cures.append("kind closed")
    return f"It would fit with {', or with '.join(cures)}." if cures else "Use fewer rows or items."


def excess(limits: Limits, limit: str) -> str:
    """How a refusal says that a limit is passed."""
    return f"{_NEEDS[limit].format(getattr(limits, limit))}, which is the limit ({variable(limit)})"


def _sizes(patterns: Patterns, search: Search) -> tuple[list[int], list[int]]:
    """The thresholds at which the key changes, from the search's own up, and its size at each.

    A pattern is in the key at every threshold up to its count. A closed pattern is maximal at
    those of them that are higher than the count of every larger pattern.
    """
    counts = np.sort(patterns.counts)
    thresholds = np.unique(counts)
    sizes = len(counts) - np.searchsorted(counts, thresholds)
    if search.with_above:
        assert patterns.above is not None
        sizes -= len(counts) - np.searchsorted(np.sort(patterns.above), thresholds)
    return thresholds.tolist(), sizes.tolist()


def _top_count(database: Database, search: Search, top: int, limits: Limits) -> int:
    """The highest count that gives at least `top` patterns.

    One search shows the key's size at every higher threshold. So halve the threshold until a
    search shows enough, and step back up whenever one is too large: first within a trial's limits,
    then within the real ones.
    """
    if search.kind == "maximal":
        search = search._replace(kind="closed", with_above=True)
    too_high, most, limit = database.highest_count() + 1, 0, ""
    for allowed in (_for_trials(limits), limits):
        too_low = 0
        while too_high - too_low > 1:
            count = _between(too_low, too_high) if too_low else too_high // 2
            try:
                patterns = database.mine(search._replace(min_count=count), Budget(allowed))
            except ExceededError as error:
                too_low, limit = count, error.limit
                continue
            thresholds, sizes = _sizes(patterns, search)
            if enough := [at for at, size in zip(thresholds, sizes, strict=True) if size >= top]:
                return enough[-1]
            too_high, most = count, max(sizes, default=0)
    if too_high == 1:
        cure = f"Use top {most}, or min_count 1." if most else "There are none at min_count 1."
        raise RecipeError.about("top", f"is {top}, but no count gives so many patterns. {cure}")
    cure = f"It would fit with top {most}." if most else "Set max_length, or use kind closed."
    raise RecipeError.about(
        "top",
        f"is {top}, but the search at min_count {too_high - 1} {excess(limits, limit)}. {cure}",
    )


def find(database: Database, options: KeyOptions) -> tuple[Search, Patterns]:
    """The search that the options mean, and its patterns in order."""
    limits = current_limits()
    search = Search(options.kind, options.min_count or 1, options.max_length or ANY_LENGTH)
    search = search._replace(**options.rule_fields())
    if options.min_support is not None:
        search = search._replace(min_count=least_count(options.min_support, database.rows))
    elif options.top is not None:
        search = search._replace(min_count=_top_count(database, search, options.top, limits))
    try:
        return search, in_order(database.mine(search, Budget(limits)))
    except ExceededError as error:
        limit = error.limit
    raise RecipeError(
        f"The key at min_count {search.min_count} {excess(limits, limit)}. "
        + _advice(database, search, limits),
        options.threshold,
    )
