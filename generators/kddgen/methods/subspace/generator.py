"""The record of `subspace`."""

from typing import TYPE_CHECKING

from kddgen.engine.generator import Generator
from kddgen.methods.subspace.recipe import SubspaceRecipe
from kddgen.methods.subspace.suites import SUITES

if TYPE_CHECKING:
    from kddgen.engine.plan import Plan

_SHAPED = {
    "points": 20,
    "dimensions": 2,
    "clusters": 2,
    "correlation": [[1, 0], [0, 1]],
    "rotate": True,
    "truncate": 3,
    "separation": 1,
}
_SMALL = {"points": 40, "dimensions": 4, "clusters": 4}


def _load_plan() -> type["Plan"]:
    from kddgen.methods.subspace.plan import SubspacePlan

    return SubspacePlan


SUBSPACE = Generator(
    SubspaceRecipe,
    _load_plan,
    warm_ups=[
        {"points": 20, "dimensions": 3, "decimals": 2},
        {"points": 20, "dimensions": 3, "subspaces": [_SHAPED], "parts": 2},
        _SMALL | {"separation": [1, 9], "outlier_points": 1},
        _SMALL | {"hidden": True},
        _SMALL | {"hidden": True, "truncate": 3},
        {"preset": "opensubspace", "points": 100},
    ],
    suites=SUITES,
)
