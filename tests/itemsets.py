"""The plain, slow definitions of itemsets and rules, to hold keys against."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def subsets(items, sizes):
    return (subset for size in sizes for subset in combinations(sorted(items), size))


def all_counts(rows):
    """The rows of every itemset that occurs."""
    return Counter(s for row in rows for s in subsets(set(row), range(1, len(row) + 1)))


def _rules(counts, frequent, min_confidence, max_consequent):
    for items, count in frequent.items():
        for body in subsets(items, range(1, len(items))):
            head = tuple(item for item in items if item not in body)
            is_confident = Fraction(count, counts[body]) >= min_confidence
            if is_confident and len(head) <= (max_consequent or len(head)):
                yield {
                    "antecedent": list(body),
                    "consequent": list(head),
                    "count": count,
                    "antecedent_count": counts[body],
                    "consequent_count": counts[head],
                }


def slow_key(counts, kind, min_count, max_length=None, min_confidence=None, max_consequent=None):
    """The patterns of a key, from `all_counts`. `min_confidence` is a Fraction."""
    frequent = {items: count for items, count in counts.items() if count >= min_count}
    above = Counter()
    for items, count in frequent.items():
        for smaller in combinations(items, len(items) - 1):
            above[smaller] = max(above[smaller], count)
    short = {s: count for s, count in frequent.items() if len(s) <= (max_length or len(s))}
    if kind == "rules":
        return sorted(
            _rules(counts, short, min_confidence, max_consequent),
            key=lambda r: (
                len(r["antecedent"] + r["consequent"]),
                r["antecedent"],
                r["consequent"],
            ),
        )
    bounds = {"frequent": lambda count: count + 1, "closed": int, "maximal": lambda count: 1}
    kept = [items for items, count in short.items() if above[items] < bounds[kind](count)]
    return [{"items": list(s), "count": counts[s]} for s in sorted(kept, key=lambda s: (len(s), s))]
