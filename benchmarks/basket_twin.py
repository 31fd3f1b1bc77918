"""Measures basket twins: their itemsets beside a resample's, and their speed beside `lucs`.

Files that are named as arguments are measured in place of the built-in data. The first is timed.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import kddgen
from interfaces import Server
from timing import KDDGEN, best, row, run, timed

ITEMSETS, SEEDS, TIMES_REAL = 2000, 3, 100
LEAST_F1, MOST_F1_BELOW, MOST_MEAN_GAP, MOST_SD_GAP = 0.86, 0.05, 0.02, 0.15
MOST_TIMES_LUCS, MOST_FIT_GROWTH = 10, 12
RANDOM = np.random.default_rng(0)


def shop(rows):
    """Heavy-tailed items, very unequal lengths, and items that come in bundles."""
    lengths = 1 + RANDOM.lognormal(1.9, 0.8, rows).astype(int)
    weights = 1 / np.arange(1, 15_001)
    items = RANDOM.choice(len(weights), lengths.sum(), p=weights / weights.sum())
    follows = np.flatnonzero((RANDOM.random(len(items)) < 0.5) & (np.roll(items, 1) % 7 == 6))
    items[follows] = items[follows - 1] + 1
    return kddgen.Baskets.of_numbers(np.append(0, np.cumsum(lengths)), items)


def datasets(paths):
    if paths:
        return {Path(path).stem: kddgen.read_transactions(path) for path in paths}
    quest = kddgen.make_quest(rows=50_000, seed=1)
    return {"shop": shop(60_000), "Quest T10I4": kddgen.read_transactions(quest)}


def report(case, ours, peer, figure, target, is_met):
    missed = "" if is_met else " **missed**"
    row(case, ours, peer, figure + missed, target)


def itemsets(data, count):
    return {tuple(each["items"]) for each in data.key(min_count=count) if len(each["items"]) > 1}


def f1(real, samples, count):
    found = (itemsets(sample, count) for sample in samples)
    return np.mean([2 * len(real & own) / (len(real) + len(own)) for own in found])


def quality(name, real, twin):
    rows, count = real.to_lists(), real.key(top=ITEMSETS).min_count
    twins = [twin.make(seed=seed) for seed in range(SEEDS)]
    picks = RANDOM.integers(len(rows), size=(SEEDS, len(rows))).tolist()
    resamples = [kddgen.read_transactions([rows[at] for at in pick]) for pick in picks]
    frequent = itemsets(real, count)
    ours, peer = f1(frequent, twins, count), f1(frequent, resamples, count)
    report(
        f"F1 of {len(frequent):,} itemsets at {count / len(rows):.2%}, {name}",
        f"{ours:.3f}",
        f"resample {peer:.3f}",
        f"{ours - peer:+.3f}",
        f"{LEAST_F1}, and within {MOST_F1_BELOW}",
        ours >= max(LEAST_F1, peer - MOST_F1_BELOW),
    )
    lengths = np.concatenate([np.diff(each.offsets) for each in twins])
    for what, measure, most in (("mean", np.mean, MOST_MEAN_GAP), ("sd", np.std, MOST_SD_GAP)):
        ours, peer = measure(lengths), measure(np.diff(real.block.offsets))
        gap = (ours - peer) / (peer or 1)
        figures = f"{ours:.2f}", f"real {peer:.2f}", f"{gap:+.1%}"
        report(f"{what} of lengths, {name}", *figures, f"within {most:.0%}", abs(gap) <= most)


def in_python(generator, path):
    for _ in getattr(kddgen, f"make_{generator}")(**json.loads(path.read_text())).blocks():
        pass


def by_command(generator, path):
    run(KDDGEN, generator, "--recipe", path, "--output", "-")


def by_http(server, generator, path):
    url = f"http://127.0.0.1:{server.port}/v1/datasets/{generator}"
    run("curl", "-sSf", "--data-binary", f"@{path}", url)


def speed(name, real, twin, folder):
    size = {"rows": TIMES_REAL * len(real), "seed": 1}
    shares = np.bincount(real.block.items)[1:] / len(real)
    requests = {"basket_twin": twin.recipe, "lucs": {"column_probabilities": shares.tolist()}}
    for generator, request in requests.items():
        (folder / generator).write_text(json.dumps(request | size))
    with Server() as server:
        ways = {"Python": in_python, "HTTP": partial(by_http, server), "command": by_command}
        for way, make in ways.items():
            ours, peer = (best(partial(make, each, folder / each)) for each in requests)
            figures = f"{ours:.2f} s", f"lucs {peer:.2f} s", f"{ours / peer:.1f}x"
            is_met = ours <= MOST_TIMES_LUCS * peer
            case = f"{size['rows']:,} rows of {name}, {way}"
            report(case, *figures, f"at most {MOST_TIMES_LUCS}x", is_met)


def scaling():
    for rows in (6000, 60_000):
        small, large = (timed(partial(kddgen.fit_baskets, shop(n))) for n in (rows, 10 * rows))
        figures = f"{large:.2f} s", f"{rows:,} rows {small:.2f} s", f"{large / small:.1f}x"
        is_met = large <= MOST_FIT_GROWTH * small
        report(f"fit {10 * rows:,} rows of shop", *figures, f"at most {MOST_FIT_GROWTH}x", is_met)


def main():
    print("| case | kddgen | peer | ratio | target |\n|---|---|---|---|---|")
    named = datasets(sys.argv[1:])
    fitted = [(name, real, kddgen.fit_baskets(real)) for name, real in named.items()]
    for case in fitted:
        quality(*case)
    with tempfile.TemporaryDirectory() as folder:
        speed(*fitted[0], Path(folder))
    scaling()


if __name__ == "__main__":
    main()
