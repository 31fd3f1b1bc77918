"""Times answer keys against the faster of pyfim's Eclat and FP-growth (pip install pyfim).

In Python both start from rows in memory, and end with the patterns in memory. Over HTTP and by
command both end with lines of text: the service starts from the recipe, and the others from a file.
Arguments such as `retail.dat:closed:0.001` time your own files instead, in Python.
"""

import gc
import sys
import tempfile
from functools import partial
from pathlib import Path

import fim

import kddgen
from interfaces import Server
from timing import KDDGEN, best, run, timed

TARGET = "2x"
DATA = {
    "T10I4D100K": ("quest", {"preset": "T10I4D100K"}),
    "T20I6D50K": ("quest", {"preset": "T20I6D50K"}),
    "20,000 x 40, density 50": ("lucs", {"rows": 20_000, "columns": 40, "density": 50}),
    "50,000 x 100, 30 long patterns": (
        "quest",
        {
            "rows": 50_000,
            "items": 100,
            "mean_length": 25,
            "patterns": 30,
            "mean_pattern_length": 10,
        },
    ),
}
CASES = [
    ("T10I4D100K", "frequent", 0.001),
    ("T10I4D100K", "closed", 0.001),
    ("T20I6D50K", "frequent", 0.002),
    ("20,000 x 40, density 50", "frequent", 0.08),
    ("20,000 x 40, density 50", "closed", 0.08),
    ("50,000 x 100, 30 long patterns", "closed", 0.2),
]
PYFIM_TARGETS = {"frequent": "s", "closed": "c", "maximal": "m"}
PYFIM_PROGRAM = """
import fim, gc, sys
gc.disable()
miner, path, target, count = sys.argv[1:]
rows = [line.split() for line in open(path)]
found = getattr(fim, miner)([*rows, []], target=target, supp=-int(count))
sys.stdout.writelines(f"{' '.join(items)} #SUP: {count}\\n" for items, count in found)
"""


def by_pyfim(baskets, key):
    """The faster miner's name and seconds. It is right once it has an empty row, and is fastest
    without the garbage collector."""
    rows, seconds = [*baskets.to_lists(), []], {}
    gc.disable()
    for miner in (fim.eclat, fim.fpgrowth):
        mine = partial(miner, rows, target=PYFIM_TARGETS[key.kind], supp=-key.min_count)
        assert len(mine()) == len(key)
        seconds[miner.__name__] = best(mine, 2)
    gc.enable()
    return min(seconds.items(), key=lambda pair: pair[1])


def show(case, ours, theirs, target=""):
    print(
        f"| {case} | {ours:.3f} s | {theirs:.3f} s | {theirs / ours:.1f}x | {target} |", flush=True
    )


def in_python(name, baskets, kind, share):
    mine = partial(baskets.key, kind=kind, min_support=share)
    key = mine()
    miner, seconds = by_pyfim(baskets, key)
    case = f"{name}, {kind} at {100 * share:g}% ({len(key):,} patterns; {miner})"
    show(case, best(mine), seconds, TARGET)
    return key, miner


def as_text(server, name, key, miner, folder):
    generator, fields = DATA[name]
    recipe, asked = fields | {"seed": 1}, {"kind": key.kind, "min_count": key.min_count}
    path = getattr(kddgen, f"make_{generator}")(**recipe).write(Path(folder, "rows.txt"))
    words = [miner, path, PYFIM_TARGETS[key.kind], str(key.min_count)]
    theirs = timed(partial(run, sys.executable, "-c", PYFIM_PROGRAM, *words))
    request = {"recipe": recipe, "format": "spmf", **asked}
    served = min(server.curl(f"/v1/datasets/{generator}/key", request)[0] for _ in range(3))
    show("the same over HTTP", served, theirs)
    command = [KDDGEN, "key", path, "--format=spmf"]
    command += [f"--{field.replace('_', '-')}={value}" for field, value in asked.items()]
    show("the same by command", best(partial(run, *command), 2), theirs)


def main(files):
    print("| case | kddgen | pyfim | ratio | target |\n|---|---|---|---|---|")
    for path, kind, share in (argument.rsplit(":", 2) for argument in files):
        in_python(Path(path).name, kddgen.read_transactions(path), kind, float(share))
    if files:
        return
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        server.curl("/v1/datasets/lucs/key", {"recipe": {"rows": 9, "columns": 9}, "top": 1})
        for index, (name, kind, share) in enumerate(CASES):
            generator, fields = DATA[name]
            baskets = kddgen.read_transactions(
                getattr(kddgen, f"make_{generator}")(**fields, seed=1)
            )
            key, miner = in_python(name, baskets, kind, share)
            if index in (0, 3):
                as_text(server, name, key, miner, folder)


if __name__ == "__main__":
    main(sys.argv[1:])
