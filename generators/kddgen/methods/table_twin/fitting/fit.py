"""From a user's table to a recipe and its report."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kddgen.compiled.arrays import Floats, Ints
from kddgen.compiled.stopping import Stop
from kddgen.engine.generator import Fit
from kddgen.methods.table_twin.fitting.columns import read_table
from kddgen.methods.table_twin.fitting.marginals import RealColumn
from kddgen.methods.table_twin.fitting.options import TableOptions
from kddgen.methods.table_twin.fitting.report import Comparison, copied_share
from kddgen.methods.table_twin.fitting.steps import fit_model
from kddgen.methods.table_twin.model import TableModel
from kddgen.methods.table_twin.sampler import Sampler
from kddgen.random.stream import random_order, stream_key

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HELD_OUT_SHARE = 0.25
_MOST_HELD_OUT = 10_000
_MOST_TRIAL_ROWS = 50_000
_FEWEST_TWIN_ROWS = 2000


def _matrix(table: Sequence[RealColumn], rows: Ints | slice) -> Floats:
    return np.column_stack([column.cells[rows] for column in table])


def _twin_rows(model: TableModel, table: Sequence[RealColumn], rows: int) -> Floats:
    """With categories numbered as in the table, which may have some that the model has not."""
    out = np.empty((max(rows, _FEWEST_TWIN_ROWS), len(table)))
    Sampler(model, stream_key(0, "report")).fill(range(len(out)), out)
    for cells, column, real in zip(out.T, model.columns, table, strict=True):
        if column.categories and real.categories:
            codes = {category: code for code, category in enumerate(real.categories)}
            known = np.array([*map(codes.get, column.categories), np.nan], np.float64)
            cells[:] = known[np.nan_to_num(cells, nan=-1).astype(np.int64)]
    return out


def _trial(table: Sequence[RealColumn], held_out: Ints, fitted: Ints) -> Comparison:
    model = fit_model([column._replace(cells=column.cells[fitted]) for column in table])
    twin = _twin_rows(model, table, len(held_out))
    return Comparison(table, _matrix(table, held_out), _matrix(table, fitted), twin)


def _final(table: Sequence[RealColumn], twin_rows: int) -> tuple[TableModel, float]:
    model = fit_model(table)
    return model, copied_share(_twin_rows(model, table, twin_rows), _matrix(table, slice(None)))


def _draw(comparison: Comparison, copied: float) -> "Figure":
    from kddgen.methods.table_twin.fitting.picture import draw

    return draw(comparison, copied)


def fit_table(source: Any, options: TableOptions) -> Fit:
    """Fit all rows, and beside that some of them, to compare their twin with the others."""
    table = read_table(source, options)
    rows = len(table[0].cells)
    count = min(int(rows * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    held_out, fitted = np.split(random_order(stream_key(0, "held out"), rows), [count])
    stop = Stop()
    with ThreadPoolExecutor(1) as beside:  # Not the pool's, whose blocks would wait for it.
        trial = beside.submit(stop.run, _trial, table, held_out, fitted[:_MOST_TRIAL_ROWS])
        try:
            model, copied = _final(table, count)
            comparison = trial.result()
        finally:
            stop.request()
    recipe = {"model": model.model_dump(exclude_none=True), "rows": rows}
    report = {"rows": rows, "copied_share": copied} | comparison.report
    return Fit(recipe, report, partial(_draw, comparison, copied))
