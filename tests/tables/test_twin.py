"""A twin's formats, parts and planted clusters."""

import io
import json

import arff
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import kddgen
from kddgen import RecipeError
from kddgen.files.sheets import open_sheet
from support import download, unzip

SUBSPACES = [
    {"points": 1200, "dimensions": ["rent", "age, years"], "clusters": 2, "std": 0.1},
    {"points": 600, "dimensions": [6, 1], "clusters": [{"center": [-1.5, 100]}], "std": [0.2, 0.1]},
    {"share": 0.1, "dimensions": 3},
]


@pytest.fixture(scope="module")
def fields(twin):
    return twin.recipe | {"rows": 4000, "seed": 1, "subspaces": SUBSPACES}


@pytest.fixture(scope="module")
def planted(fields):
    return kddgen.make_table_twin(**fields)


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def test_all_formats_hold_the_same_cells(fields, planted, tmp_path):
    frame = planted.to_frame()
    files = {}
    for name in ("csv", "parquet", "arff", "npz"):
        files |= unzip(download("table_twin", **fields, format=name))
    table = pq.read_table(io.BytesIO(files["data.parquet"]))
    assert [list(row.values()) for row in table.to_pylist()] == records(frame)
    assert [str(each) for each in table.schema.types[:5]] == [
        "string",
        "int64",
        "double",
        "double",
        "int64",
    ]
    np.testing.assert_array_equal(np.load(io.BytesIO(files["data.npy"])), planted.data)

    content = arff.loads(files["data.arff"].decode())
    assert [name for name, _ in content["attributes"]] == [*frame, "planted_class"]
    as_text = frame.assign(**{"class": frame["class"].map({True: "true", False: "false"})})
    classes = [str(label or -1) for label in planted.point_labels]
    assert content["data"] == records(as_text.assign(planted_class=classes))

    (tmp_path / "data").write_bytes(files["data.csv"])
    with open_sheet(tmp_path / "data") as sheet:
        assert sheet.names == list(frame)
        np.testing.assert_array_equal(
            sheet.texts(0).codes, np.nan_to_num(planted.data[:, 0], nan=-1)
        )
        for column in (1, 2, 3, 4, 6):
            np.testing.assert_array_equal(sheet.numbers(column), planted.data[:, column])


def test_csv_has_no_formulas_and_no_decimals_on_whole_numbers(fields):
    files = unzip(download("table_twin", **fields))
    data, labels = (
        pd.read_csv(io.BytesIO(files[f"{name}.csv"]), dtype=str) for name in ("data", "labels")
    )
    assert list(data) == list(labels)
    assert data.columns[-1] == "'+score"
    assert "'=Aa" in set(data["town"])
    assert data["rooms"].dropna().str.fullmatch(r"\d+").all()
    assert data["rent"].dropna().str.fullmatch(r"\d+\.\d\d").all()


def test_without_subspaces_arff_is_the_bare_table(twin):
    content = arff.loads(download("table_twin", **twin.recipe, format="arff", only="data").decode())
    assert len(content["attributes"]) == len(content["data"][0]) == 7


def test_rows_depend_on_neither_parts_nor_the_number_of_rows(twin, fields, planted):
    parts = [kddgen.make_table_twin(**fields, parts=7, part=part).data for part in range(7)]
    np.testing.assert_array_equal(np.vstack(parts), planted.data)
    few, many = (twin.make(rows=rows, seed=1).data for rows in (3, 200_000))
    np.testing.assert_array_equal(few, many[:3])
    assert twin.make(rows=10**15, parts=10**13, part=10**13 - 1, seed=1).data.shape == (100, 7)


def test_a_manifest_gives_the_same_files_again(fields, tmp_path):
    first = download("table_twin", **fields)
    again = kddgen.regenerate(json.loads(unzip(first)["manifest.json"]))
    assert again.write(tmp_path / "again.zip").read_bytes() == first


def test_clusters_are_where_the_truth_says_and_the_rest_is_untouched(homes, twin, planted):
    truth, is_noise = planted.manifest["truth"], planted.cluster_labels == 0
    np.testing.assert_array_equal(
        planted.data[is_noise], twin.make(rows=4000, seed=1).data[is_noise]
    )
    assert [subspace["points"] for subspace in truth["subspaces"]] == [1200, 600, 400]
    assert truth["subspaces"][0]["dimensions"] == [3, 2]
    assert truth["subspaces"][1]["clusters"][0]["center"] == [-1.5, 100]
    found = []
    for subspace in truth["subspaces"]:
        own = subspace["dimensions"]
        real = homes.iloc[:, own].astype(float)
        for cluster in subspace["clusters"]:
            is_member = planted.cluster_labels == cluster["id"]
            rows = np.flatnonzero(is_member.any(axis=1))
            assert (
                is_member.sum()
                == is_member[np.ix_(rows, own)].sum()
                == cluster["points"] * len(own)
            )
            cells = planted.data[np.ix_(rows, own)]
            assert ((cells >= real.min().to_numpy()) & (cells <= real.max().to_numpy())).all()
            np.testing.assert_allclose(
                cluster["std"], real.std(ddof=0) * cluster["relative_std"], rtol=1e-4
            )
            for name, values, center, std in zip(
                real, cells.T, cluster["center"], cluster["std"], strict=True
            ):
                assert name not in ("area", "rooms") or (values == values.round()).all()
                if name != "rooms":  # Its rounding is coarser than the cluster.
                    assert abs(values.mean() - center) < 0.2 * std
                    assert values.std() == pytest.approx(std, rel=0.12)
            found.append({"points": rows.tolist(), "dimensions": own})
    assert planted.score(found)["e4sc"] == 1 > planted.score(found[1:])["e4sc"]


def test_the_true_file_and_the_preview_count_the_tables_own_columns(fields, planted):
    scatter = planted.plot().figure.axes[2]
    assert (scatter.get_xlabel(), scatter.get_ylabel()) == ("age, years", "rent")
    lines = (
        unzip(download("table_twin", **fields, format="arff"))["data.true"].decode().splitlines()
    )
    assert lines[1].startswith("0 0 1 1 0 0 0 600 ")


def test_outliers_lie_outside_their_cluster_and_turned_clusters_report_their_spread(twin):
    subspaces = [
        {"points": 500, "dimensions": [2, 3], "outlier_share": 0.1},
        {"points": 2000, "dimensions": [2, 6], "std": [0.02, 0.2], "rotate": True},
    ]
    matrix = twin.make(seed=2, subspaces=subspaces)
    plain, turned = (each["clusters"][0] for each in matrix.manifest["truth"]["subspaces"])
    offsets = (matrix.data[matrix.outliers[:, 2] > 0][:, [2, 3]] - plain["center"]) / plain["std"]
    assert len(offsets) == 50
    assert np.abs(offsets).max(axis=1).min() > 4.9
    np.testing.assert_allclose(
        matrix.data[matrix.point_labels == 2][:, [2, 6]].std(axis=0), turned["std"], rtol=0.06
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"subspaces": [[9, ["town"], 1, 0.1]]}, "'town', which holds no numbers"),
        ({"subspaces": [[9, ["aera"], 1, 0.1]]}, "Did you mean 'area'"),
        ({"subspaces": [[9, [7], 1, 0.1]]}, "columns are 0 to 6"),
        ({"subspaces": [[9, 6, 1, 0.1]]}, "only 5 columns"),
        ({"subspaces": [[3001, 2, 1, 0.1]]}, "raise rows"),
        (
            {"subspaces": [{"points": 9, "dimensions": 1, "clusters": [{"center": [1]}]}]},
            "must list",
        ),
        (
            {"subspaces": [{"points": 9, "dimensions": [2], "clusters": [{"center": [99]}]}]},
            "ranges from",
        ),
        ({"subspaces": [[90, ["rooms"], 1, 0.05]], "outlier_share": 0.1}, "too coarsely"),
        ({"subspaces": [[90, [2], 1, 0.5]], "outlier_share": 0.1}, "no room"),
        ({"std": 0.1}, "no effect without subspaces"),
        ({"decimals": 2}, "not a field"),
    ],
)
def test_a_refusal_names_the_cause(twin, change, cause):
    with pytest.raises(RecipeError, match=cause):
        twin.make(seed=1, **change)
