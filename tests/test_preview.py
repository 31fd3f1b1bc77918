import subprocess
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import numpy as np
import pytest

import kddgen
from support import KDDGEN


def texts(picture):
    return " ".join(text.get_text() for text in picture.figure.texts)


def test_every_interface_draws_the_same_picture_also_at_once(server, tmp_path):
    requests = [
        ("subspace", {"preset": "mdcgen"}),
        ("quest", {"rows": 500}),
        ("lucs", {"rows": 9, "columns": 9}),
    ]
    with mpl.rc_context({"axes.facecolor": "black"}):
        expected = [getattr(kddgen, f"make_{name}")(**f, seed=1).plot().png for name, f in requests]
    with ThreadPoolExecutor(9) as pool:
        answers = pool.map(
            lambda r: server.post(f"{r[0]}/preview", **r[1], seed=1).content, requests * 3
        )
    assert list(answers) == expected * 3
    subprocess.run(
        [KDDGEN, "lucs", "9", "9", "--seed=1", "--preview=p.png"], cwd=tmp_path, check=True
    )
    assert (tmp_path / "p.png").read_bytes() == expected[2]


def test_the_matrix_shows_the_rows_with_columns_by_probability():
    dataset = kddgen.make_lucs(rows=100, columns=30, seed=1)
    picture = dataset.plot()
    order = np.argsort(dataset.manifest["truth"]["column_probabilities"])[::-1]
    assert np.array_equal(
        picture.figure.axes[0].images[0].get_array(), dataset.to_numpy()[:, order]
    )
    assert "All 100 rows" in texts(picture)


def test_shuffled_rows_are_grouped():
    image = (
        kddgen.make_subspace(preset="figure1", shuffle=True, seed=1)
        .plot()
        .figure.axes[1]
        .images[0]
        .get_array()
    )
    changes = (image[1:] != image[:-1]).any(axis=(1, 2)).sum()
    assert changes + 1 == len(np.unique(image, axis=0))


@pytest.mark.parametrize(
    ("make", "fields"),
    [
        (kddgen.make_lucs, {"rows": 1e12, "columns": 1e6}),
        (kddgen.make_lucs, {"rows": 1e5, "columns": 1, "density": 0}),
        (kddgen.make_quest, {"rows": 1e12}),
        (kddgen.make_subspace, {"points": 1e4, "dimensions": 1e4}),
        (kddgen.make_subspace, {"points": 1e7, "dimensions": 1}),
        (kddgen.make_subspace, {"preset": "null", "points": 1e9}),
    ],
)
def test_a_sample_is_called_one(make, fields):
    assert "A sample of" in texts(make(**fields, seed=1).plot())


def test_an_empty_part():
    for dataset in (
        kddgen.make_lucs(rows=1, columns=3, parts=2, seed=1),
        kddgen.make_subspace(points=1, dimensions=3, parts=2, seed=1),
    ):
        assert "All 0 rows" in texts(dataset.plot())
