"""The plain definitions of sequential patterns, which the kernels are held against."""

import collections
import itertools


def holds(sequence, pattern):
    rest = iter(sequence)
    return all(any(set(wanted).issubset(element) for element in rest) for wanted in pattern)


def length(pattern):
    return sum(map(len, pattern))


def subsequences(sequence):
    found = {()}
    for element in sequence:
        sizes = range(1, len(element) + 1)
        parts = [part for size in sizes for part in itertools.combinations(sorted(element), size)]
        found |= {(*start, part) for start in found for part in parts}
    return found - {()}


def shorter(pattern):
    """The patterns with one item less."""
    for index, element in enumerate(pattern):
        for rest in itertools.combinations(element, len(element) - 1):
            yield tuple(filter(None, (*pattern[:index], rest, *pattern[index + 1 :])))


def brute_force(sequences, kind, min_count):
    """Each pattern with its count, in the order of a key."""
    counts = collections.Counter(pattern for row in sequences for pattern in subsequences(row))
    above = collections.Counter()
    for pattern, count in counts.items():
        for less in shorter(pattern):
            above[less] = max(above[less], count)

    def is_wanted(pattern):
        limit = {"frequent": len(sequences) + 1, "closed": counts[pattern], "maximal": min_count}
        return counts[pattern] >= min_count and above[pattern] < limit[kind]

    wanted = sorted(filter(is_wanted, counts), key=lambda pattern: (length(pattern), pattern))
    return {pattern: counts[pattern] for pattern in wanted}
