"""The record of `basket_twin`."""

from typing import TYPE_CHECKING, Any

from kddgen.engine.generator import Fit, Fitter, Generator
from kddgen.methods.basket_twin.example import EXAMPLE_MODEL
from kddgen.methods.basket_twin.fitting.options import BasketFitOptions
from kddgen.methods.basket_twin.recipe import BasketTwinRecipe

if TYPE_CHECKING:
    from kddgen.engine.plan import Plan


def _load_plan() -> type["Plan"]:
    from kddgen.methods.basket_twin.plan import BasketTwinPlan

    return BasketTwinPlan


def _fit(source: Any, options: BasketFitOptions) -> Fit:
    from kddgen.methods.basket_twin.fitting.fit import fit_baskets

    return fit_baskets(source, options)


def _tiny_baskets() -> list[list[int]]:
    return [[row % 2, 2 + row % 4, 6 + row % 11] for row in range(120)]


BASKET_TWIN = Generator(
    BasketTwinRecipe,
    _load_plan,
    warm_ups=[{"model": EXAMPLE_MODEL, "rows": 20, "planted": [{"items": ["jam"], "count": 5}]}],
    fitter=Fitter("baskets", BasketFitOptions, _fit, _tiny_baskets),
)
