"""Measures table twins beside a Gaussian copula, a mixture and scikit-learn's sequential trees.

Files that are named as arguments are measured in place of the built-in tables.
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

import kddgen
from interfaces import Server, by_command, by_python
from kddgen.methods.table_twin.fitting.columns import read_table
from kddgen.methods.table_twin.fitting.options import TableOptions
from timing import timed

CELLS = 10_000_000
MOST_AUC_ABOVE = 0.03
RANDOM = np.random.default_rng(0)


def lumpy(rows):
    """Clumps, a curve, a count and a product."""
    clumps, _ = datasets.make_blobs(rows, 8, centers=12, random_state=0)
    curve = np.sin(clumps[:, 0]) + RANDOM.normal(0, 0.1, rows)
    count = RANDOM.poisson(np.abs(clumps[:, 1]))
    price = RANDOM.lognormal(clumps[:, 2] / 5, 0.3)
    return np.column_stack([clumps, curve, count, price, count * price]).round(3)


def tables(paths):
    if paths:
        read = (read_table(Path(path), TableOptions()) for path in paths)
        matrices = (np.column_stack([column.cells for column in table]) for table in read)
        return {
            Path(path).stem: np.nan_to_num(own) for path, own in zip(paths, matrices, strict=True)
        }
    return {
        "breast cancer": datasets.load_breast_cancer().data,
        "digits": datasets.load_digits().data,
        "lumpy": lumpy(20_000),
    }


class Trees:
    """A tree for each column on those before it. A row takes a real value from its leaf."""

    def __init__(self, real, fewest=5):
        self.first, self.steps = real[:, 0], []
        inputs = np.asfortranarray(real, np.float32)
        for column in range(1, real.shape[1]):
            tree = DecisionTreeRegressor(min_samples_leaf=fewest, random_state=0)
            leaves = tree.fit(inputs[:, :column], real[:, column]).apply(inputs[:, :column])
            counts = np.bincount(leaves)
            self.steps.append(
                (tree, real[np.argsort(leaves), column], np.cumsum(counts) - counts, counts)
            )

    def sample(self, rows, dtype=np.float32):
        """In 32 bits, scikit-learn need not copy its inputs."""
        out = np.empty((rows, 1 + len(self.steps)), dtype, order="F")
        out[:, 0] = RANDOM.choice(self.first, rows)
        for column, (tree, values, firsts, counts) in enumerate(self.steps, 1):
            leaves = tree.apply(out[:, :column])
            out[:, column] = values[
                firsts[leaves] + (RANDOM.random(rows) * counts[leaves]).astype(int)
            ]
        return out


def on_normal_scores(real, rows, components):
    """With one component, this is the Gaussian copula."""
    ranks = np.lexsort((RANDOM.random(real.shape), real), axis=0).argsort(axis=0)
    mixture = GaussianMixture(components, reg_covar=1e-3, tol=0.05, random_state=0)
    scores, _ = mixture.fit(ndtri((ranks + 0.5) / len(real))).sample(rows)
    places = (ndtr(scores) * len(real)).astype(int).clip(max=len(real) - 1)
    return np.take_along_axis(np.sort(real, axis=0), places, axis=0)


def auc(real, other):
    points = np.vstack([real, other])
    is_real = np.arange(len(points)) < len(real)
    judge = HistGradientBoostingClassifier(max_iter=50, learning_rate=0.2, early_stopping=False)
    folds = StratifiedKFold(2, shuffle=True, random_state=0)
    chances = cross_val_predict(judge, points, is_real, cv=folds, method="predict_proba")
    return roc_auc_score(is_real, chances[:, 1])


def row(case, ours, peer, figure, target, is_met=True):
    print(
        f"| {case} | {ours} | {peer} | {figure}{'' if is_met else ' **missed**'} | {target} |",
        flush=True,
    )


def quality(name, table):
    """Half of the rows are fitted. A small table is split several times."""
    figures = []
    for _ in range(max(1, 3000 // len(table))):
        fitted, held_out = np.array_split(RANDOM.permutation(table), 2)
        rows = len(held_out)
        samples = {
            "kddgen": kddgen.fit_table(fitted).make(rows=rows, seed=1).data,
            "copula": on_normal_scores(fitted, rows, 1),
            "mixture": on_normal_scores(fitted, rows, min(30, 2 + rows // 150)),
            "trees": Trees(fitted).sample(rows, np.float64),
        }
        figures.append([auc(held_out, sample) for sample in samples.values()])
    ours, *others = np.mean(figures, axis=0)
    peers = ", ".join(
        f"{peer} {each:.2f}" for peer, each in zip(list(samples)[1:], others, strict=True)
    )
    above = ours - min(others)
    row(
        f"AUC, {name}",
        f"{ours:.2f}",
        peers,
        f"{above:+.2f}",
        f"at most +{MOST_AUC_ABOVE}",
        above <= MOST_AUC_ABOVE,
    )


def best(action, repeats=3):
    return min(timed(action) for _ in range(repeats))


def race(case, ours, peer, target=None):
    goal = f"at least {target}x" if target else ""
    row(
        case,
        f"{ours:.3f} s",
        f"trees {peer:.3f} s",
        f"{peer / ours:.1f}x",
        goal,
        peer / ours >= (target or 0),
    )


def speed(name, table):
    race(f"fit {name}", best(partial(kddgen.fit_table, table)), best(partial(Trees, table), 1), 1)
    twin, trees, rows = kddgen.fit_table(table), Trees(table), CELLS // table.shape[1]
    ours = best(lambda: twin.make(rows=rows, seed=1).data)
    race(f"{rows:,} rows of {name}, in memory", ours, best(partial(trees.sample, rows), 1), 10)


def interfaces(name, table, folder):
    """The peer reads and writes CSV with polars, in a process that has already started."""
    path, rows = folder / "real.csv", CELLS // table.shape[1]
    pl.DataFrame(table).write_csv(path)
    fitting = best(lambda: Trees(pl.read_csv(path).to_numpy()), 1)
    trees = Trees(table)
    writing = best(lambda: pl.DataFrame(trees.sample(rows)).write_csv(os.devnull), 1)
    request = kddgen.fit_table(path).recipe | {"rows": rows, "only": "data", "seed": 1}
    (folder / "request.json").write_text(json.dumps(request))
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    fit = [Path(sys.executable).with_name("kddgen"), "fit", "table", path, "-o", folder / "recipe"]
    with Server() as server:

        def post(route, file):
            url = f"http://127.0.0.1:{server.port}/v1/{route}"
            run(["curl", "-sSf", "--data-binary", f"@{file}", url])

        ways = {
            "Python": (partial(kddgen.fit_table, path), partial(by_python, "table_twin", request)),
            "HTTP": (
                partial(post, "fit/table", path),
                partial(post, "datasets/table_twin", folder / "request.json"),
            ),
            "command": (partial(run, fit), partial(by_command, "table_twin", request)),
        }
        for way, (fits, writes) in ways.items():
            race(f"fit {name} from CSV, {way}", best(fits, 2), fitting)
            race(f"{rows:,} rows of it as CSV, {way}", best(writes, 2), writing)


def scaling():
    small, large = (best(partial(kddgen.fit_table, lumpy(rows)), 1) for rows in (50_000, 500_000))
    times = f"{large:.2f} s", f"50,000 rows {small:.2f} s"
    row(
        "fit 500,000 rows of lumpy",
        *times,
        f"{large / small:.1f}x",
        "at most 12x",
        large <= 12 * small,
    )


def main():
    print("| case | kddgen | peer | ratio | target |\n|---|---|---|---|---|")
    named = {
        f"{name} ({len(own):,} x {own.shape[1]})": own for name, own in tables(sys.argv[1:]).items()
    }
    for measure in (quality, speed):
        for name, table in named.items():
            measure(name, table)
    with tempfile.TemporaryDirectory() as folder:
        interfaces(*named.popitem(), Path(folder))
    scaling()


if __name__ == "__main__":
    main()
