"""Measures matrices in memory beside make_blobs, and the cluster options beside a plain recipe."""

from functools import partial

from sklearn.datasets import make_blobs

from interfaces import Server, by_command, by_python, in_memory
from timing import medians, row, timed

IN_MEMORY = [(500_000, 50, 20), (2_000_000, 7, 8), (9000, 1500, 15)]
"""Points, dimensions, and the ratio to reach."""
MOST_TIMES_AS_LONG = 1.5

SIZE = {"points": 400_000, "dimensions": 30}
PLAIN = SIZE | {"subspaces": [[36_000, 15, 1, 1]] * 10}
COUNTED = SIZE | {"clusters": 10, "noise_share": 0.1}
OPTIONS = {
    "clusters, imbalance, noise_share": COUNTED | {"imbalance": 10},
    "separation [3, 5]": COUNTED | {"separation": [3, 5]},
    "outlier_points, 2%": COUNTED | {"outlier_points": 8000},
    "hidden": COUNTED | {"hidden": True},
    "overlaps: opensubspace": SIZE | {"preset": "opensubspace"},
}


def verdict(ratio, is_met):
    return f"{ratio:.2f}x" + ("" if is_met else " **missed**")


def beside_blobs():
    for points, dimensions, target in IN_MEMORY:
        ours, blobs = medians(
            9,
            partial(timed, partial(in_memory, {"points": points, "dimensions": dimensions})),
            partial(timed, partial(make_blobs, points, dimensions, centers=10, random_state=1)),
        )
        ratio = verdict(blobs / ours, blobs / ours >= target)
        case = f"{points:,} x {dimensions:,} in memory, with both label matrices"
        row(case, f"{ours:.3f} s", f"make_blobs {blobs:.3f} s", ratio, f"at least {target}x")


def beside_plain(server):
    interfaces = {
        "in memory": (5, lambda recipe: timed(partial(in_memory, recipe))),
        "`.write()`": (5, lambda recipe: timed(partial(by_python, "subspace", recipe))),
        "HTTP": (5, lambda recipe: server.download("subspace", recipe)[0]),
        "command": (1, lambda recipe: by_command("subspace", recipe)[0]),
    }
    for name, recipe in OPTIONS.items():
        for interface, (repeats, measure) in interfaces.items():
            ours, plain = medians(repeats, partial(measure, recipe), partial(measure, PLAIN))
            ratio = verdict(ours / plain, ours / plain <= MOST_TIMES_AS_LONG)
            times = f"{ours:.3f} s", f"plain {plain:.3f} s"
            row(f"{name}, {interface}", *times, ratio, f"at most {MOST_TIMES_AS_LONG}x")


if __name__ == "__main__":
    row("case", "kddgen", "peer", "ratio", "target")
    row(*["---"] * 5)
    beside_blobs()
    with Server() as running:
        beside_plain(running)
