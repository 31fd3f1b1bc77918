"""Times `row_length` against numpy with pyarrow, and planting against the same rows without it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from interfaces import Server, by_command, by_python
from timing import best

ROWS, BLOCK = 1_000_000, 20_000
SPARSE = {"rows": ROWS, "columns": 1000, "density": 1}
TRIPLES = [{"items": [3 * i + 1, 3 * i + 2, 3 * i + 3], "count": 50_000} for i in range(10)]
CHAIN = [
    {"antecedent": [i], "consequent": [i + 1], "count": 50_000, "antecedent_count": 100_000}
    for i in range(1, 11)
]


def distinct_items(random, columns, length):
    """Redraws rows with a repeat if that is rare, and otherwise takes the lowest random keys."""
    if length**2 > columns:
        keys = random.random((BLOCK, columns), np.float32)
        return np.sort(keys.argpartition(length)[:, :length])
    items, repeats = np.empty((BLOCK, length), np.int32), np.arange(BLOCK)
    while len(repeats):
        drawn = items[repeats] = np.sort(random.integers(columns, size=(len(repeats), length)))
        repeats = repeats[(drawn[:, 1:] == drawn[:, :-1]).any(axis=1)]
    return items


def peer(columns, length):
    random, names = np.random.default_rng(1), pa.array(np.arange(1, columns + 1)).cast(pa.string())
    for _ in range(ROWS // BLOCK):
        items = names.take(distinct_items(random, columns, length).ravel())
        lines = pc.binary_join(pa.ListArray.from_arrays(np.arange(BLOCK + 1) * length, items), " ")
        pc.binary_join(pa.ListArray.from_arrays([0, BLOCK], lines), "\n")


def seconds(server, request):
    return {
        "Python": best(lambda: by_python("lucs", request)),
        "HTTP": best(lambda: server.download("lucs", request)),
        "command, with its start-up": best(lambda: by_command("lucs", request)),
    }


def report(server):
    print("| case | kddgen | peer | ratio | target |\n|---|---|---|---|---|")
    for columns, length in (1000, 10), (100, 50):
        theirs = best(lambda columns=columns, length=length: peer(columns, length))
        request = {"rows": ROWS, "columns": columns, "row_length": length}
        for way, ours in seconds(server, request).items():
            case = f"1M rows of {length} in {columns}, {way}"
            print(f"| {case} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.1f}x | 2x |")
    plain = seconds(server, SPARSE)
    for name, planted in {"ten triples": TRIPLES, "a chain of ten rules": CHAIN}.items():
        for way, ours in seconds(server, SPARSE | {"planted": planted}).items():
            ratio = f"{ours / plain[way]:.1f}x as long"
            print(
                f"| {name} in sparse rows, {way} | {ours:.3f} | {plain[way]:.3f} | {ratio} | 1.5x |"
            )


if __name__ == "__main__":
    with Server() as running:
        report(running)
