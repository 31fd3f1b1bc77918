"""The record of `table_twin`."""

from typing import TYPE_CHECKING, Any

from kddgen.engine.generator import Fit, Fitter, Generator
from kddgen.methods.table_twin.example import EXAMPLE_MODEL
from kddgen.methods.table_twin.fitting.options import TableOptions
from kddgen.methods.table_twin.recipe import TableTwinRecipe

if TYPE_CHECKING:
    from kddgen.engine.plan import Plan


def _load_plan() -> type["Plan"]:
    from kddgen.methods.table_twin.plan import TableTwinPlan

    return TableTwinPlan


def _fit(source: Any, options: TableOptions) -> Fit:
    from kddgen.methods.table_twin.fitting.fit import fit_table

    return fit_table(source, options)


def _tiny_table() -> Any:
    """Two clumps, with a column that tells them apart."""
    import numpy as np

    rows = np.arange(90)
    return np.column_stack([rows % 2, np.sin(rows), rows % 2 * 9 + np.cos(rows)])


TABLE_TWIN = Generator(
    TableTwinRecipe,
    _load_plan,
    warm_ups=[{"model": EXAMPLE_MODEL, "rows": 20, "subspaces": [[10, 2, 1, 0.1]]}],
    fitter=Fitter("table", TableOptions, _fit, _tiny_table),
)
