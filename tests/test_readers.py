"""Real mining programs read our files as they are."""

import re
import subprocess
from pathlib import Path

import kddgen
from support import download, need, need_program, run_spmf, unzip


def java(jar, main, *words):
    path = Path("/usr/share/java", jar)
    need(path.exists(), jar)
    return subprocess.check_output(
        [need_program("java"), "-cp", path, main, *map(str, words)], text=True
    )


def elki(folder, points, *words):
    """Runs an algorithm on a dataset's ARFF file, and gives the dataset and ELKI's output."""
    recipe = {"points": points, "dimensions": 10, "subspaces": [[300, 3, 1, 1]] * 3, "seed": 1}
    (folder / "data.arff").write_bytes(
        unzip(download("subspace", **recipe, format="arff"))["data.arff"]
    )
    output = java(
        "elki.jar",
        "de.lmu.ifi.dbs.elki.application.KDDCLIApplication",
        *("-dbc.in", folder / "data.arff", "-dbc.parser", "ArffParser"),
        *("-resulthandler", "ResultWriter", *words),
    )
    return kddgen.make_subspace(**recipe), output


def test_elki_recovers_the_planted_subspaces(tmp_path):
    dataset, _ = elki(
        tmp_path,
        900,
        *("-algorithm", "clustering.subspace.PROCLUS", "-proclus.seed", 1),
        *("-projectedclustering.k", 3, "-projectedclustering.l", 3, "-out", tmp_path / "out"),
    )
    scores = dataset.score(tmp_path / "out", matches=True)
    assert scores["e4sc"] > 0.95 > 0.1 > scores["ce"]
    assert not any(m["missing_dimensions"] + m["extra_dimensions"] for m in scores["matches"])
    other = kddgen.make_subspace(**dataset.manifest["recipe"] | {"seed": 2}).score(tmp_path / "out")
    assert other["e4sc"] < 0.45 < 0.7 < other["ce"]


def test_elkis_standard_output_with_noise(tmp_path):
    dish = ("-algorithm", "clustering.subspace.DiSH", "-dish.epsilon", 3, "-dish.mu", 100)
    dataset, output = elki(tmp_path, 1000, *dish)
    assert "Dimensions: []" in output
    scores = dataset.score(output)
    assert min(scores["e4sc"], scores["ari"]) > 0.9


def test_weka_finds_the_planted_rule_and_no_absent_items(tmp_path):
    rule = {"antecedent": [3], "consequent": [7], "count": 450, "antecedent_count": 470}
    path = kddgen.make_lucs(rows=1000, columns=12, density=10, planted=[rule], seed=1).write(
        tmp_path / "t.arff", format="arff"
    )
    report = java("weka.jar", "weka.associations.Apriori", "-t", path, "-M", 0.4, "-C", 0.95)
    assert re.findall(r"\d+\. (.* ==> \S+ \d+)", report) == ["3=t 470 ==> 7=t 450"]


def test_spmf_reads_transactions_as_the_docs_say(tmp_path):
    fields = {"rows": 1000, "columns": 12, "density": 30, "seed": 1}
    baskets, found = kddgen.make_lucs(**fields), tmp_path / "out.txt"
    words = ["run", "Apriori", baskets.write(tmp_path / "spaces.txt"), found, "12.5%"]
    run_spmf(*words)
    assert baskets.score(found, min_count=125).correct
