import csv
import io
import runpy
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import kddgen
import released_miners
from kddgen.registry import GENERATORS
from support import KDDGEN, ROOT, need, need_program, unzip

SMALL = {"dimensions": 4, "clusters": 3, "cluster_dimensions": 4, "seed": 1}
BATCH = {"recipe": SMALL, "sweep": {"points": [60, 90]}}
SUITES = GENERATORS["subspace"].suites


def kmeans(data, clusters, seed):
    return KMeans(clusters, random_state=seed).fit_predict(data)


def one_cluster(data):
    return np.zeros(len(data), int)


def test_each_record_is_the_score_of_its_dataset(tmp_path):
    def spoiling(data):
        data[:] = 0
        return one_cluster(data)

    algorithms = {"=spoiling, too": spoiling, "k-means": kmeans}
    results = kddgen.evaluate(algorithms, **BATCH, repeats=2, output=tmp_path)
    frame = results.to_frame()
    assert list(frame)[:6] == ["algorithm", "points", "repeat", "seed", "status", "seconds"]
    assert list(frame.points) == [60, 60, 90, 90] * 2
    assert list(frame.ari.round(6)) == [0, 1] * 4
    for record in results.records[::2]:
        matrix = kddgen.make_subspace(**SMALL | {name: record[name] for name in ("points", "seed")})
        assert matrix.score(one_cluster(matrix.data)).items() <= record.items()
    stored = pd.read_csv(tmp_path / "results.csv")
    assert stored.algorithm[0] == "'=spoiling, too"
    pd.testing.assert_frame_equal(stored.iloc[:, 1:-1], frame.iloc[:, 1:-1])

    figure = results.plot("ari").figure
    assert [axes.get_title("left") for axes in figure.axes] == ["ari", "seconds"]
    curves = [line.get_xydata() for line in figure.axes[0].lines if len(line.get_xydata())]
    np.testing.assert_allclose(curves, [[[60, 0], [90, 0]], [[60, 1], [90, 1]]], atol=1e-9)
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")


def test_failures_are_rows_and_a_rerun_skips_what_is_finished(tmp_path):
    calls = []

    def fragile(data):
        calls.append(len(data))
        if len(data) == 60:
            time.sleep(60)
        if len(data) == 70:
            raise ValueError("no luck")
        return [0] if len(data) == 80 else one_cluster(data)

    def run(algorithm, timeout=0.2, **batch):
        calls.clear()
        batch = {"recipe": SMALL | {"seed": None}, "sweep": {"points": [60, 70, 80, 90]}} | batch
        return kddgen.evaluate({"-a": algorithm}, timeout=timeout, output=tmp_path, **batch)

    first = run(fragile).to_frame()
    assert list(first.status) == ["timeout", "crash", "unreadable", "ok"]
    assert (first.error[1], list(first.ari.isna())) == ("ValueError: no luck", [True] * 3 + [False])
    run(fragile)
    assert calls == [70, 80]
    last = run(lambda data: calls.append(len(data)) or one_cluster(data), timeout=9)
    assert (calls, last.failures, len(last)) == ([60, 70, 80], [], 4)
    assert set(last.to_frame().seed) == set(first.seed)
    with pytest.raises(kddgen.RecipeError, match="holds results with another recipe"):
        run(fragile, recipe=SMALL | {"std": 9})


def test_an_interrupted_evaluation_keeps_its_finished_runs(tmp_path):
    def impatient(data):
        if len(data) == 90:
            raise KeyboardInterrupt
        return one_cluster(data)

    with pytest.raises(KeyboardInterrupt):
        kddgen.evaluate({"a": impatient}, **BATCH, output=tmp_path)
    assert list(pd.read_csv(tmp_path / "results.csv").points) == [60]


@pytest.mark.parametrize("name", ["results.csv", "evaluation.json"])
def test_another_file_of_that_name_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(kddgen.RecipeError, match="of something else"):
        kddgen.evaluate({"a": one_cluster}, **BATCH, output=tmp_path)
    assert (tmp_path / name).read_text() == "{}"


def test_a_miner_gets_the_cases_of_a_check():
    results = kddgen.evaluate(
        {"apyori": released_miners.apyori, "idle": lambda case: []},
        generator="quest",
        recipe={"items": 30, "patterns": 10, "mean_length": 4, "seed": 1},
        sweep={"rows": [50, 100]},
        scoring={"min_support": 0.2},
    )
    assert [(each["correct"], each["recall"]) for each in results] == [(True, 1), (False, 0)] * 2


def test_commands_of_different_names_share_a_folder(tmp_path):
    def turns(script):
        batch = {"suite": "noise", "recipe": {"points": 100}, "sweep": {"noise_share": [0, 0.5]}}
        command = ["awk", "-v", "k={clusters}", script, "{input}"]
        return kddgen.evaluate({"turns": command}, **batch, output=tmp_path / "results")

    assert not turns("NR > 1 {print NR % k}").failures
    flags = ["--suite", "noise", "--set", "points=100", "--sweep", "noise-share=0,0.5"]
    command = [KDDGEN, "evaluate", *flags, "--name", "short", "--", "awk", "NR > 2 {print 1}"]
    failed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert failed.returncode == 1
    assert "2 of the runs failed" in failed.stderr
    with (tmp_path / "results" / "results.csv").open() as file:
        rows = [
            (row["algorithm"], row["noise_share"], row["status"]) for row in csv.DictReader(file)
        ]
    assert rows[1:3] == [("turns", "0.5", "ok"), ("short", "0", "unreadable")]
    with pytest.raises(kddgen.RecipeError, match="from another program"):
        turns("NR > 1 {print 1}")


@pytest.mark.parametrize(
    ("algorithms", "options", "words"),
    [
        (kmeans, BATCH, "must be like"),
        ({"a": kmeans}, {}, "Name a suite"),
        ({"a": kmeans}, {"suite": "nois"}, "Did you mean 'noise'"),
        ({"a": kmeans}, {"suite": "size", "recipe": {"points": 9}}, "is what suite size varies"),
        ({"a": kmeans}, {"suite": "size", "generator": "lucs"}, "no suite of lucs"),
        ({"a": kmeans}, BATCH | {"sweep": {"points": [60, 1]}}, "With points=1"),
        ({"a": kmeans}, BATCH | {"scoring": {"nois": 0}}, "Did you mean 'noise'"),
        ({"a": lambda data, k: k}, BATCH, "needs the parameter k"),
        ({"a": kmeans}, {"generator": "quest", "recipe": {"rows": 9}}, "threshold is required"),
    ],
)
def test_refusals_come_before_any_run(tmp_path, algorithms, options, words):
    with pytest.raises(kddgen.RecipeError, match=words):
        kddgen.evaluate(algorithms, **options, output=tmp_path / "results")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", SUITES)
def test_a_suite_changes_one_quantity_in_at_least_five_steps(name):
    [(field, values)] = SUITES[name]["sweep"].items()
    assert len(values) >= 5
    for value in values:
        fields = SUITES[name]["recipe"] | {field: value}
        truth = kddgen.make_subspace(**fields).manifest["truth"]
        assert sum(len(each["clusters"]) for each in truth["subspaces"]) == fields["clusters"]
        assert truth["noise_points"] == round(fields["noise_share"] * fields["points"])


def test_the_documented_elki_command_is_scored_from_its_folder():
    script = runpy.run_path(str(ROOT / "docs" / "draw_evaluation.py"))
    need(need_program("java") and Path(script["ELKI"]).exists(), "ELKI")
    recipe = SMALL | {"points": 300, "dimensions": 8}
    [record] = kddgen.evaluate({"PROCLUS": script["ALGORITHMS"]["PROCLUS"]}, recipe=recipe)
    assert record["e4sc"] > 0.7, record


def test_a_suite_comes_over_http(server):
    answer = server.post("subspace/batch", suite="noise", recipe={"points": 100})
    index = pd.read_csv(io.BytesIO(unzip(answer.content)["index.csv"]))
    assert list(index.noise_share) == SUITES["noise"]["sweep"]["noise_share"]


def test_difficulty_runs_from_solved_by_k_means_to_chance():
    scores = [each["ari"] for each in kddgen.evaluate({"a": kmeans}, suite="difficulty")]
    assert scores[0] > 0.99
    assert scores[-1] < 0.2
