"""Any recipe within the fields' bounds gives a dataset or a refusal, never a crash."""

import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kddgen import RecipeError
from kddgen.output.download import dataset_file
from kddgen.output.estimate import estimated_bytes
from support import plan_of, unzip


def pick(*values):
    return st.sampled_from(values)


def some(most, **fields):
    names = st.sets(st.sampled_from(sorted(fields)), max_size=most)
    return names.flatmap(
        lambda chosen: st.fixed_dictionaries({n: fields[n] for n in sorted(chosen)})
    )


SHARES = pick(0, 5e-324, 1e-300, 1e-17, 0.25, 0.5, 1 - 1e-16, 1)
SIZES = pick(0, 5e-324, 1e-9, 0.5, 3, 1e6, 1e15)
LAWS = pick(
    {},
    {"distribution": "student_t", "degrees_of_freedom": 2 + 1e-15},
    {"distribution": "student_t", "degrees_of_freedom": 1e6},
    {"distribution": "gamma", "gamma_shape": 0.01},
    {"distribution": "gamma", "gamma_shape": 1e6},
    {"distribution": "ring", "ring_thickness": 0},
    {"distribution": [0, 5e-324]},
    {"distribution": [-1e15, 0, 0, 0, 1e15]},
    {"outlier_share": 1 - 1e-16, "outlier_distance": 1e6},
    {"free_directions": 1, "spread": 5e-324},
)
SHAPES = some(
    2,
    std=SIZES | pick([], [0, 1]),
    truncate=SIZES,
    correlation=pick(-1, 1, [], [[]], [[1]], [[1, -1], [-1, 1]]),
    rotate=st.booleans(),
    free_directions=pick(1, 10**8),
    outlier_share=SHARES,
    separation=SIZES,
)


def outcome(generator, fields):
    try:
        plan = plan_of(generator, **fields)
        file = dataset_file(plan)
    except RecipeError:
        return None
    assert estimated_bytes(plan) > 0
    files = unzip(b"".join(file.chunks()))
    assert json.loads(files["manifest.json"])["recipe"]["seed"] == 1
    return files


LUCS = some(
    2,
    density=SHARES | pick(100, 100 - 1e-14),
    column_profile=pick("equal", "zipf"),
    zipf_exponent=pick(0, 10),
    planted=pick([], [{"items": [1], "count": 0}], [{"items": [1], "count": 9}]),
).flatmap(
    lambda fields: pick(1, 2, 65, 999).map(lambda columns: fields | {"columns": columns})
) | st.lists(SHARES, min_size=1, max_size=70).map(lambda given: {"column_probabilities": given})


def test_lucs():
    made = []

    @settings(max_examples=300)
    @given(LUCS)
    def check(fields):
        if files := outcome("lucs", fields | {"rows": 9, "bundle": True}):
            assert files["transactions.txt"].count(b"\n") == 9
        made.append(bool(files))

    check()
    assert 0.5 < np.mean(made) < 1


SUBSPACE = st.tuples(
    some(
        2,
        value_range=pick([0, 5e-324], [0, 1e-9], [-1e15, 1e15], [1e9, 1e9 + 1], [0.1, 0.9]),
        decimals=pick(0, 12, 15),
        background=pick("gaussian"),
        multi_membership=pick(True),
        noise_points=pick(1, 30),
    ),
    pick(None, [[20, 2, 3, None]], [[1, 1, 1, None]], [[9, 2, [{"center": [1e15, 0]}, {}], None]]),
    LAWS,
    SHAPES,
)


def test_subspace():
    made = []

    @settings(max_examples=700)
    @given(SUBSPACE)
    def check(parts):
        fields, subspaces, law, options = parts
        sizes = {"points": 30, "dimensions": 3, "subspaces": subspaces, "header": False}
        if files := outcome("subspace", sizes | fields | law | options):
            data = np.loadtxt(files["data.csv"].splitlines(), delimiter=",")
            assert data.shape == (30, 3)
            assert np.abs(data).max() < 1e15
        made.append(bool(files))

    check()
    assert 0.15 < np.mean(made) < 1
