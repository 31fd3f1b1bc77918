"""Families of baskets, each built to break itemset and rule miners in one way."""

import itertools
from collections.abc import Iterable, Iterator
from decimal import Decimal
from random import Random

from kddgen.trials.check.family import Family, between, generated, samples_of
from kddgen.trials.check.sample import Run, Sample, joined, tidy
from kddgen.trials.check.shares import CONVERSIONS, exact_shares

_WORD_LIMITS = (64, 256, 65_536)
"""Where a bitset needs a second word, and where 8 and 16 bits overflow."""


def _at(rows: Iterable[Iterable[int]], *counts: int) -> Iterator[Sample]:
    return samples_of(([row] for row in rows), counts)


def _repeated(*runs: tuple[int, Iterable[int]]) -> tuple[Run, ...]:
    return joined(Run(tidy([items]), times) for times, items in runs)


def one_row(_: Random) -> Iterator[Sample]:
    """A single row, of one to six items."""
    for row in ([1], [1, 2], [4, 5, 6], range(1, 7)):
        yield from _at([row], 1)


def equal_rows(_: Random) -> Iterator[Sample]:
    """Copies of one row, or of two."""
    yield from _at([[1, 2, 3]] * 4, 1, 2, 4)
    yield from _at([[1, 2], [3, 4]] * 2, 1, 2)


def one_item_a_row(_: Random) -> Iterator[Sample]:
    """No pair ever occurs."""
    yield from _at([[1], [2], [3], [4]], 1)
    yield from _at([[1], [2], [1], [3], [2], [1]], 1, 2, 3)


def nothing_frequent(_: Random) -> Iterator[Sample]:
    """The answer is empty."""
    yield from _at([[1], [2]], 2)
    yield from _at([[1, 2], [2, 3], [1, 3], [4]], 3, 4)


def item_in_every_row(_: Random) -> Iterator[Sample]:
    """The first, a middle or the last item is in all rows."""
    yield from _at([[1, 2], [1, 3], [1, 2, 3], [1]], 1, 2, 4)
    yield from _at([[1, 3], [2, 3, 4], [3, 4, 5], [1, 3, 5]], 2)
    yield from _at([[1, 4, 5], [2, 4, 5], [1, 3, 4, 5], [2, 3, 4, 5]], 1, 2)


def single_path(_: Random) -> Iterator[Sample]:
    """Each row is the start of the next, so an FP-tree has one branch."""
    yield from _at((range(1, stop) for stop in range(2, 7)), 1, 2, 4)
    yield from _at((range(start, 6) for start in range(1, 6)), 1, 3)


def all_subsets(_: Random) -> Iterator[Sample]:
    """All k-subsets of a few items, so that all sets of one size tie."""
    yield from _at(itertools.combinations(range(1, 4), 2), 1, 2)
    yield from _at(itertools.combinations(range(1, 5), 3), 1, 2, 3)
    yield from _at(itertools.combinations(range(1, 7), 4), 3, 6)


def ties(_: Random) -> Iterator[Sample]:
    """Items have equal counts, so their order is the miner's choice."""
    yield from _at([[1, 2], [2, 3], [3, 4], [1, 4]], 1, 2)
    yield from _at([[1, 2, 3], [3, 4, 5], [1, 5, 6], [2, 4, 6]] * 2, 2, 4)
    yield from _at([[1, 2, 3, 4], [3, 4, 5, 6], [1, 2, 5, 6]], 1, 2)


def nested(_: Random) -> Iterator[Sample]:
    """Patterns lie inside others, with the same count or a higher one, and maximal sets overlap."""
    yield from _at([[1, 2]] * 3 + [[1, 2, 3]] * 2 + [[1, 2, 3, 4, 5], [6]], 1, 2, 4)
    yield from _at([[1, 2, 3]] * 3 + [[2, 3, 4]] * 2 + [[3, 4, 5]] * 2 + [[1, 5]], 1, 2, 3)
    yield from _at([[1, 2, 3], [1, 2, 4], [1, 2], [1], [2], [5]], 1, 2)


def exact_count(_: Random) -> Iterator[Sample]:
    """Patterns lie at the threshold and one row below, at shares that floats hold exactly."""
    for count, rows in ((1, 2), (2, 4), (3, 4), (2, 8), (5, 8)):
        yield Sample(_around(count, rows), count)


def _around(count: int, rows: int) -> tuple[Run, ...]:
    """{1,2} is in `count` of the rows, and {3,4} in one fewer."""
    shared = max(0, 2 * count - 1 - rows)
    return _repeated(
        (count - shared, [1, 2]),
        (shared, [1, 2, 3, 4]),
        (count - 1 - shared, [3, 4]),
        (rows - (2 * count - 1 - shared), [5]),
    )


def _rule_at(count: int, antecedent_count: int, rows: int, confidence: Decimal) -> Sample:
    """1 -> 2 holds in `count` of `antecedent_count` rows."""
    runs = _repeated(
        (count, [1, 2]), (antecedent_count - count, [1]), (rows - antecedent_count, [3])
    )
    return Sample(runs, 1, min_confidence=confidence)


def exact_confidence(_: Random) -> Iterator[Sample]:
    """A rule's confidence is the threshold or just below it, at values that floats hold exactly."""
    half = Decimal("0.5")
    yield _rule_at(1, 1, 2, Decimal(1))
    yield _rule_at(1, 2, 3, half)
    yield _rule_at(1, 4, 5, Decimal("0.25"))
    yield _rule_at(4, 9, 10, half)
    yield _rule_at(9, 10, 11, Decimal(1))


def no_confident_rule(_: Random) -> Iterator[Sample]:
    """A frequent set of three or four items gives no rule, or none with a long consequent."""
    for size, left_out in itertools.product((3, 4), (1, 2)):
        whole = range(1, size + 1)
        for sample in _at([whole, *itertools.combinations(whole, size - left_out)], 1):
            yield sample._replace(min_confidence=Decimal(1))


def random_dense(random: Random) -> Iterator[Sample]:
    """A few rows over a few items, with 30% to 80% of the cells set."""
    for index in range(40):
        items, density = range(1, between(random, 3, 7) + 1), between(random, 3, 8) / 10
        drawn = ([item for item in items if random.random() < density] for _ in itertools.count())
        rows = between(random, 2, 5 + index // 3)
        yield from _at(
            itertools.islice(filter(None, drawn), rows), between(random, 1, 1 + rows // 3)
        )


def quest(random: Random) -> Iterator[Sample]:
    """Up to 300 baskets from the Quest process."""
    for rows in (20, 40, 100, 300):
        sizes = {"items": 25, "patterns": 10, "mean_length": 4, "mean_pattern_length": 3}
        yield from _at(filter(None, generated("quest", random, rows=rows, **sizes)), rows // 10)


def large_items(_: Random) -> Iterator[Sample]:
    """Item numbers cross 64, 256 and 65,536, and some differ by exactly that."""
    for limit in _WORD_LIMITS:
        near = [limit - 1, limit, limit + 1]
        yield from _at([[1, *near], [2, *near[1:]], [1, 2, limit + 2], [1, limit - 1]], 1, 2)


def many_items(_: Random) -> Iterator[Sample]:
    """Over 64 and over 256 different items are frequent, in rows of two."""
    for limit in _WORD_LIMITS[:2]:
        yield from _at(([item, item + 1] for item in range(1, limit + 3)), 1, 2)


def many_rows(_: Random) -> Iterator[Sample]:
    """Row counts cross 64, 256 and 65,536, and the last rows decide a pattern."""
    for limit in _WORD_LIMITS:
        yield Sample(_repeated((limit - 2, [1, 2]), (2, [2, 3])), 2)
        yield Sample(_repeated((1, [3, 4]), (limit, [1, 2]), (2, [1, 3, 4])), 3)


def rounding(_: Random) -> Iterator[Sample]:
    """Share x rows misses the whole number in floats, as 0.28 x 25 does, or lies between two."""
    for share, rows in (("0.3", 5), ("0.3", 4), ("0.7", 10)):
        sample = Sample(_repeated((rows, [1])), 1).at_share(Decimal(share))
        yield sample._replace(runs=_around(sample.min_count, rows))
    for convert, sign in itertools.product(CONVERSIONS, (1, -1)):
        awkward = (
            Sample(_around(count, rows), count, share)
            for count, rows, share in exact_shares(100)
            if sign * (convert(share, rows) - count) > 0
        )
        yield from itertools.islice(awkward, 2)


def confidence_rounding(_: Random) -> Iterator[Sample]:
    """A confidence is the threshold, but falls below it as a quotient of shares or as a product."""
    as_quotient = (
        _rule_at(count, antecedent_count, rows, confidence)
        for rows in itertools.count(2)
        for count, antecedent_count, confidence in exact_shares(rows)
        if (count / rows) / (antecedent_count / rows) < float(confidence)
    )
    as_product = (
        _rule_at(count, antecedent_count, antecedent_count + 1, confidence)
        for count, antecedent_count, confidence in exact_shares(100)
        if float(confidence) * antecedent_count > count
    )
    yield from itertools.islice(as_quotient, 3)
    yield from itertools.islice(as_product, 2)


def blank_rows(_: Random) -> Iterator[Sample]:
    """Rows without items, which count towards the number of rows."""
    yield from _at([[], [1, 2], [1, 2], [1]], 1, 2)
    yield from _at([[1, 2], [], [], [], [1, 2, 3], [], [1], [2, 3]], 2, 3)
    yield from _at([[1, 2], [1], [], []], 2)
    yield from _at([[]], 1)


FAMILIES = (
    Family(one_row),
    Family(equal_rows),
    Family(one_item_a_row),
    Family(nothing_frequent),
    Family(item_in_every_row),
    Family(single_path),
    Family(all_subsets),
    Family(ties),
    Family(nested),
    Family(exact_count),
    Family(exact_confidence, for_rules=True),
    Family(no_confident_rule, for_rules=True),
    Family(random_dense),
    Family(quest),
    Family(large_items),
    Family(many_items),
    Family(many_rows),
    Family(rounding),
    Family(confidence_rounding, for_rules=True),
    Family(blank_rows, on_request=True),
)
