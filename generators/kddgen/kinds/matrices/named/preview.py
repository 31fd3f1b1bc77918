"""Pictures of a named table's columns. Their names are the user's, so none is read as a formula."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kddgen.compiled.arrays import Floats
from kddgen.kinds.matrices.named.column import NamedColumn
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.output.canvas import COLOURS, new_figure, panel

PANELS = 12
ROW_HEIGHT = 1.9
"""In inches."""
_ACROSS = 4
_BARS, _MOST_CATEGORIES = 30, 8
_SAMPLE_PIECES, _SAMPLE_CELLS = 10, 200_000
_TAIL = 0.005
"""So much at each end of a column goes into its outer bars."""


def short(text: str, length: int = 24) -> str:
    """Text that fits a label, on one line and with no mathematics."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return (text if len(text) <= length else text[: length - 1] + "…").replace("$", r"\$")


def _bars(axes: Axes, column: NamedColumn, samples: list[Floats]) -> list[tuple[Any, Any]]:
    """The heights and edges for each sample."""
    cells = np.concatenate(samples)
    if column.categories:
        counts = np.bincount(cells.astype(np.int64), minlength=len(column.categories))
        shown = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES])
        labels = [short(column.categories[code], 9) for code in shown]
        axes.set_xticks(range(len(shown)), labels, rotation=30, ha="right", fontsize=7)
        edges = np.arange(len(shown) + 1) - 0.5
        return [((own[:, None] == shown).sum(axis=0) / max(len(own), 1), edges) for own in samples]
    low, high = np.quantile(cells, [_TAIL, 1 - _TAIL]) if len(cells) else (0, 1)
    if np.array_equal(cells, np.rint(cells)) and high < 2**50 > -low:
        step = 1 + (high - low) // _BARS
        edges = np.arange(np.floor(low), high + step + 1, step) - 0.5
    else:
        margin = (high - low or abs(high) or 1) / 1000
        edges = np.linspace(low - margin, high + margin, _BARS + 1)
    return [
        (np.histogram(own.clip(low, high), edges)[0] / max(len(own), 1), edges) for own in samples
    ]


def panel_rows(columns: int) -> int:
    """The rows of panels for so many columns."""
    return -(-min(columns, PANELS) // _ACROSS)


def draw_marginals(
    figure: Figure, columns: Sequence[NamedColumn], samples: Mapping[str, Floats], top: float
) -> None:
    """A panel for each column, from `top` inches down. The first sample is filled in, and any
    other is a line over it."""
    height = figure.get_figheight()
    for index, column in enumerate(columns):
        row, place = divmod(index, _ACROSS)
        bottom = 1 - (top + (row + 0.75) * ROW_HEIGHT) / height
        box = (0.07 + 0.235 * place, bottom, 0.19, 0.6 * ROW_HEIGHT / height)
        axes = panel(figure, box, short(column.name), "", "" if place else "share of cells")
        cells = [sample[:, index] for sample in samples.values()]
        bars = _bars(axes, column, [own[~np.isnan(own)] for own in cells])
        for order, (label, (shares, edges)) in enumerate(zip(samples, bars, strict=True)):
            look: dict[str, Any] = {
                "alpha": 1 if order else 0.5,
                "linewidth": 1.5 * order,
                "label": label,
            }
            axes.stairs(shares, edges, fill=not order, color=COLOURS[4 * order], **look)
        if any(missing := [np.isnan(own).mean() for own in cells if len(own)]):
            note = "missing: " + ", ".join(f"{share:.0%}" for share in missing)
            axes.text(0.98, 0.96, note, ha="right", va="top", fontsize=7, transform=axes.transAxes)
        if len(samples) > 1 and not index:
            figure.legend(*axes.get_legend_handles_labels(), loc="upper right", frameon=False)


def draw_columns(plan: MatrixPlan) -> Figure:
    """The preview of a table that has no clusters."""
    data = plan.tables["data"]
    runs = plan.spread_sample(
        _SAMPLE_PIECES, min(500, _SAMPLE_CELLS // _SAMPLE_PIECES // data.width)
    )
    sample = np.concatenate([*map(data.block, runs)])
    size = f"{plan.recipe.shape[0]:,} rows, {data.width:,} columns"
    size += f" (the first {PANELS})" if data.width > PANELS else ""
    figure = new_figure(plan, 0.8 + ROW_HEIGHT * panel_rows(data.width), size, len(sample))
    draw_marginals(figure, data.named_columns[:PANELS], {"twin": sample}, 0.7)
    return figure
