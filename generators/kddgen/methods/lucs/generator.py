"""The record of `lucs`."""

from typing import TYPE_CHECKING

from kddgen.engine.generator import Generator
from kddgen.methods.lucs.recipe import LucsRecipe

if TYPE_CHECKING:
    from kddgen.engine.plan import Plan

_PLANTED = {"planted": [{"items": [1], "count": 1}], "bundle": True}


def _load_plan() -> type["Plan"]:
    from kddgen.methods.lucs.plan import LucsPlan

    return LucsPlan


LUCS = Generator(
    LucsRecipe,
    _load_plan,
    warm_ups=[
        {"rows": 20, "columns": 4, "column_profile": "zipf", "empty_rows": "avoid", **_PLANTED},
        {"rows": 20, "columns": 1000, "density": 0.2, "empty_rows": "avoid", **_PLANTED},
    ],
)
