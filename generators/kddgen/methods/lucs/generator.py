"""The record of `lucs`."""

from typing import TYPE_CHECKING

from kddgen.engine.generator import Generator
from kddgen.methods.lucs.recipe import LucsRecipe

if TYPE_CHECKING:
    from kddgen.engine.plan import Plan

_PLANTED = {"planted": [{"items": [1], "count": 1}], "bundle": True}
_NESTED = [{"items": items, "count": 5} for items in ([1], [1, 2], [2, 3])]


def _load_plan() -> type["Plan"]:
    from kddgen.methods.lucs.plan import LucsPlan

    return LucsPlan


LUCS = Generator(
    LucsRecipe,
    _load_plan,
    warm_ups=[
        {"rows": 20, "columns": 4, "column_profile": "zipf", "empty_rows": "avoid", **_PLANTED},
        {"rows": 20, "columns": 1000, "density": 0.2, "empty_rows": "avoid", **_PLANTED},
        {"rows": 20, "columns": 9, "row_length": [1, 3], "planted": _NESTED},
        {"rows": 20, "columns": 9, "row_length": 3, "column_profile": "varied"},
        {"rows": 20_000, "columns": 4},
    ],
)
