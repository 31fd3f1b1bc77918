"""Runs the evaluation that evaluate.md shows. It needs scikit-learn and Debian's package elki.

python docs/draw_evaluation.py [FOLDER]    # a rerun goes on from the results in the folder
"""

import sys
from pathlib import Path

from sklearn.cluster import HDBSCAN, KMeans

import kddgen

ELKI = "/usr/share/java/elki.jar"


def kmeans(data, clusters, seed):
    return KMeans(clusters, n_init=10, random_state=seed).fit_predict(data)


def hdbscan(data):
    return HDBSCAN(min_cluster_size=50, min_samples=5, copy=True).fit_predict(data)


def elki(algorithm, parameters):
    program = ["java", "-cp", ELKI, "de.lmu.ifi.dbs.elki.application.KDDCLIApplication"]
    files = ["-dbc.in", "{input}", "-resulthandler", "ResultWriter", "-out", "{output}"]
    return [*program, *files, "-algorithm", f"clustering.subspace.{algorithm}", *parameters.split()]


ALGORITHMS = {
    "PROCLUS": elki(
        "PROCLUS",
        "-projectedclustering.k {clusters} -projectedclustering.l {cluster_dimensions} "
        "-proclus.seed {seed}",
    ),
    "DiSH": elki("DiSH", "-dish.epsilon 20 -dish.mu 30"),
    "k-means": kmeans,
    "HDBSCAN": hdbscan,
}

if __name__ == "__main__":
    folder = sys.argv[1] if sys.argv[1:] else None
    results = kddgen.evaluate(ALGORITHMS, suite="difficulty", repeats=3, timeout=60, output=folder)
    results.plot().save(Path(__file__).parent / "images" / "evaluation.png")
    print(results)
