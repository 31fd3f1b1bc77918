"""What a fit keeps of a table, what it refuses, and what its report says."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_blobs
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import kddgen
from kddgen import RecipeError
from kddgen.methods.table_twin.fitting import leaves, linear, steps

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NUMBERS = {"area": 0, "age, years": 1, "rent": 2, "rooms": 0}


@pytest.fixture(scope="module")
def made(twin):
    return twin.make(rows=100_000, seed=1).to_frame()


def test_columns_keep_their_names_types_ranges_and_decimals(homes, made):
    assert list(made) == list(homes)
    assert [str(made[name].dtype) for name in ("area", "rooms", "class")] == [
        "int64",
        "Int64",
        "bool",
    ]
    assert set(made["town"].dropna()) == set(homes["town"].dropna())
    for name, decimals in NUMBERS.items():
        real, own = homes[name].dropna(), made[name].dropna()
        assert real.min() <= own.min() < own.max() <= real.max()
        assert (own == own.round(decimals)).all()
        assert (own != own.round(decimals - 1)).mean() > 0.8


def test_marginals_and_missing_shares_are_the_real_ones(homes, made):
    assert (made.isna().mean() - homes.isna().mean()).abs().max() < 0.006
    for name in [*NUMBERS, "+score"]:
        real, own = (frame[name].dropna().to_numpy(float) for frame in (homes, made))
        assert stats.ks_2samp(real, own, method="asymp").statistic < 0.02


def test_rules_and_causes_of_missing_cells_carry_over(made):
    assert (made["class"] == (made["area"] > 80)).mean() > 0.99
    missing = made["rent"].isna().groupby(made["age, years"] > 60).mean()
    assert missing.tolist() == pytest.approx([0.05, 0.45], abs=0.04)


def auc(real, other):
    points = np.vstack([real, other])
    is_real = np.arange(len(points)) < len(real)
    with threadpool_limits(1):
        judge = HistGradientBoostingClassifier(max_iter=25, learning_rate=0.3)
        judge.fit(points[::2], is_real[::2])
        return roc_auc_score(is_real[1::2], judge.predict_proba(points[1::2])[:, 1])


def ring(random):
    angles = random.uniform(0, 2 * np.pi, 4000)
    return np.column_stack([np.cos(angles), np.sin(angles), np.sin(5 * angles)]) + random.normal(
        0, 0.05, (4000, 3)
    )


SHAPES = {
    "smooth": lambda random: random.normal(size=(1000, 12)) @ random.normal(size=(12, 12)),
    "clumps": lambda random: make_blobs(4000, 6, centers=8, random_state=0)[0],
    "ring": ring,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_classifier_hardly_tells_the_twin_from_held_out_rows(shape):
    random = np.random.default_rng(0)
    fitted, held_out = np.split(SHAPES[shape](random), 2)
    made = kddgen.fit_table(fitted).make(seed=1).data
    assert auc(held_out, made) < 0.62 < 0.8 < auc(held_out, random.permuted(fitted, axis=0))


def test_every_form_of_a_table_gives_the_same_recipe(make_homes, tmp_path, monkeypatch):
    frame = make_homes(200, 1)
    expected = kddgen.fit_table(frame).recipe
    text = frame.assign(**{"class": frame["class"].map({True: "true", False: "false"})})
    forms = [
        (text.to_csv(index=False).encode(), {}),
        (
            gzip.compress(text.to_csv(index=False, sep=";", decimal=",").encode()),
            {"decimal_comma": True},
        ),
        (frame.to_parquet(), {}),
    ]
    monkeypatch.setenv("KDDGEN_THREADS", "1")
    for content, options in forms:
        (tmp_path / "upload").write_bytes(content)
        assert kddgen.fit_table(tmp_path / "upload", **options).recipe == expected
    assert "-0.0," not in json.dumps(expected)


def test_no_leaf_piece_or_component_rests_on_fewer_than_ten_rows(homes, monkeypatch):
    sizes = []

    def watch(name):
        original = getattr(leaves, name)
        monkeypatch.setattr(
            leaves,
            name,
            lambda firsts, *rest: sizes.extend(np.diff(firsts)) or original(firsts, *rest),
        )

    watch("_fit_pieces")
    watch("_tally")
    model = kddgen.fit_table(homes[:1000]).recipe["model"]
    assert len(sizes) > 500
    assert min(sizes) == 10 <= min(model["components"])


def test_no_line_gives_away_the_few_rows_with_a_rare_value():
    points = np.random.default_rng(0).normal(size=(60, 3))
    points[:, 1] = points[:, 0] >= np.sort(points[:, 0])[-3]
    model = kddgen.fit_table(points).recipe["model"]
    _, flag, last = (
        np.reshape(step["coefficients"], (len(model["components"]), -1)) for step in model["steps"]
    )
    assert not flag[:, 1].any()
    assert not last[:, 2].any()
    assert last[:, 1].all()


def test_lines_are_least_squares():
    random = np.random.default_rng(0)
    points = random.normal(size=(700, 6)) @ random.normal(size=(6, 6)) + 3
    np.testing.assert_allclose(linear.moments(points)[1], 700 * np.cov(points.T, bias=True))
    line = steps._regressions(points, [np.arange(700)])[3]
    expected = np.linalg.lstsq(
        np.column_stack([np.ones(700), points[:, :3]]), points[:, 3], rcond=None
    )
    np.testing.assert_allclose(line, expected[0], atol=0.02)


ODD = {
    "constant": [7.0] * 40,
    "empty": [np.nan] * 40,
    "nearly empty": [np.nan] * 31 + list(np.arange(9) / 7),
    "tiny": 10.0 ** -np.linspace(0, 200, 40),
    "huge": np.linspace(-1, 1, 40) ** 3 * 1e30 + 0.5,
    "far from 0": 1e15 + np.arange(40) // 2,
    "almost round": [100.0, 100.00000000000001] * 10 + list(np.linspace(1, 99, 20) / 3),
    "one category": ["a"] * 39 + [None],
}


@pytest.mark.parametrize("names", [*([name] for name in ODD), list(ODD)], ids=str)
def test_odd_columns_stay_in_range_and_survive_text(names, tmp_path):
    real = pd.DataFrame({name: ODD[name] for name in names})
    made = kddgen.fit_table(real).make(rows=500, seed=1, only="data")
    frame = made.to_frame()
    read = pd.read_csv(made.write(tmp_path / "out"), dtype=str)
    for name in real.select_dtypes("number"):
        assert frame[name].dropna().between(real[name].min(), real[name].max()).all()
        np.testing.assert_array_equal(
            read[name].astype(float), frame[name].to_numpy(float, na_value=np.nan)
        )
        assert frame[name].nunique() >= min(real[name].nunique(), 9)
    assert (read.isna().mean() - real.isna().mean()).abs().max() < 0.06


def test_one_refusal_names_every_column_that_cannot_be_modelled(make_homes):
    frame = make_homes(120, 1)
    unfit = {
        "row": np.random.default_rng(0).permutation(120),
        "PatientId": np.arange(120)[::-1] ** 3,
        "note": [f"note {index}" for index in range(120)],
        "day": pd.date_range("2020-01-01", periods=120),
        "tags": [[1]] * 120,
        "ratio": [np.inf, *range(119)],
    }
    with pytest.raises(RecipeError) as refusal:
        kddgen.fit_table(frame.assign(**unfit))
    assert str(refusal.value).endswith(f"list it in drop: {json.dumps(list(unfit))}.")
    assert (
        kddgen.fit_table(frame.assign(**unfit), drop=list(unfit)).recipe
        == kddgen.fit_table(frame).recipe
    )


def test_options_overrule_what_a_column_looks_like():
    frame = pd.DataFrame({"year": range(1950, 2000), "code": [1, 20] * 25, 3: 0, "a": 0, "b": 0})
    columns = kddgen.fit_table(
        frame, numeric="year", categorical=["code"], drop=[3, "a, b"]
    ).recipe["model"]["columns"]
    assert [column.get("categories") for column in columns] == [None, ["1", "20"]]


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["1,5", "2,5"] * 15, {}, "'1,5' in row 1 .if that is a decimal comma, set decimal_comma"),
        (["1.5", "2.5"] * 15, {"decimal_comma": True}, "leave out decimal_comma"),
        (["1", "2"] * 15 + ["Total"], {}, "also 'Total' in row 31"),
        (["1", "2"] * 15 + ["45"], {}, "last row holds the total of 'x'"),
        (["1"] * 19, {}, "19 rows, but a fit needs 20"),
        (["1"] * 30, {"drop": "xs"}, "Did you mean 'x'"),
        (["1"] * 30, {"drop": "x,y"}, "leaves no column"),
        (["1"] * 30, {"drop": "x", "numeric": "x"}, "but so does drop"),
        ([f"c{index}" for index in range(1001)], {"categorical": "x"}, "1,001 values"),
    ],
)
def test_a_refusal_names_the_cause(cells, options, cause, tmp_path):
    (tmp_path / "upload").write_text("x;y\n" + "".join(f"{cell};0\n" for cell in cells))
    with pytest.raises(RecipeError, match=cause):
        kddgen.fit_table(tmp_path / "upload", **options)


def test_the_report_compares_on_held_out_rows(homes, twin):
    report = json.loads(json.dumps(twin.report, allow_nan=False))
    assert (report["rows"], report["held_out_rows"], report["trial_rows"]) == (3000, 750, 2250)
    assert report["copied_share"] == 0
    assert (
        0
        < report["correlation_gap"]["twin"]["mean"]
        < 2 * report["correlation_gap"]["resample"]["mean"]
    )
    for column in report["columns"]:
        assert 0 < column["distance"]["twin"] < 0.08
        assert column["missing_share"]["twin"] == pytest.approx(
            homes[column["name"]].isna().mean(), abs=0.03
        )
    assert report["columns"][1]["mean"]["real"] == pytest.approx(homes["area"].mean(), rel=0.05)


def test_the_reports_copied_share_is_that_of_a_recount():
    real = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (300, 5))).add_prefix("c")
    twin = kddgen.fit_table(real)
    known = set(map(tuple, real.to_numpy().tolist()))
    share = np.mean([tuple(row) in known for row in twin.make(rows=5000, seed=1).data.tolist()])
    assert 0.2 < share == pytest.approx(twin.report["copied_share"], abs=0.04)


def test_pictures_show_the_users_names_as_plain_text(make_homes):
    twin = kddgen.fit_table(make_homes(60, 1).rename(columns={"area": r"$\bad{$"}))
    for picture in (twin.plot(), twin.make(seed=1).plot()):
        titles = [axes.get_title("left") for axes in picture.figure.axes]
        assert titles[:2] == ["town", r"\$\bad{\$"]
