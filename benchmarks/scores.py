"""Times the scoring of a million labels against scikit-learn's adjusted_rand_score alone."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import kddgen
from interfaces import Server
from timing import KDDGEN, best, run

POINTS = 1_000_000
SCRIPT = """import sys, numpy, sklearn.metrics
print(sklearn.metrics.adjusted_rand_score(*(numpy.loadtxt(name, int) for name in sys.argv[1:])))"""


def report(case, ours, peer):
    print(f"| {case} | {ours:.3f} | {peer:.3f} | {peer / ours:.1f}x | 1x |", flush=True)


def result(clusters, found):
    """A dataset, and labels of which a fifth are wrong."""
    subspaces = [[POINTS * 9 // 10 // clusters, 5, 1, 1]] * clusters
    matrix = kddgen.make_subspace(points=POINTS, dimensions=50, subspaces=subspaces, seed=1)
    random = np.random.default_rng(1)
    wrong = random.integers(-1, found, POINTS)
    return matrix, np.where(random.random(POINTS) < 0.2, wrong, matrix.point_labels - 1)


def in_python(clusters, found):
    matrix, labels = result(clusters, found)
    peer = best(lambda: adjusted_rand_score(matrix.point_labels, labels))
    report(f"Python, {clusters} true and {found} found", best(lambda: matrix.score(labels)), peer)


def from_files(folder):
    """The peer reads the same labels, in the same form."""
    matrix, labels = result(10, 10)
    manifest, true, found, request = (folder / name for name in ("manifest.json", *"tfr"))
    manifest.write_text(json.dumps(matrix.manifest))
    np.savetxt(true, matrix.point_labels, "%d")
    np.savetxt(found, labels, "%d")
    ours = best(lambda: run(KDDGEN, "score", manifest, found))
    report(
        "command, against a script",
        ours,
        best(lambda: run(sys.executable, "-c", SCRIPT, true, found)),
    )

    body = json.dumps({"recipe": matrix.manifest["recipe"], "found": labels.tolist()})
    request.write_text(body)
    with Server() as server:
        url = f"http://127.0.0.1:{server.port}/v1/scores/subspace"
        ours = best(lambda: run("curl", "-sSf", "--data-binary", f"@{request}", url))
    peer = best(lambda: adjusted_rand_score(matrix.point_labels, json.loads(body)["found"]))
    report("HTTP, against the same JSON in memory", ours, peer)


if __name__ == "__main__":
    print("| a million labels | kddgen | scikit-learn | ratio | target |\n|---|---|---|---|---|")
    for sizes in (10, 10), (100, 1000):
        in_python(*sizes)
    with tempfile.TemporaryDirectory() as folder:
        from_files(Path(folder))
