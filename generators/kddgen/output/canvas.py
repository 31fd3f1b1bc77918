"""What all previews share: colours, and panels at fixed places, which is quicker than a layout."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kddgen.compiled.arrays import Ints
from kddgen.engine.plan import Plan

# Okabe and Ito's colours, then some of Paul Tol's: all can be told apart with colour blindness.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#F0E442"),
    *("#332288", "#882255", "#117733", "#999933"),
)
NOISE = "#D4D4D4"


def new_figure(plan: Plan, height: float, size: str, sampled_rows: int) -> Figure:
    """A figure whose heading names the dataset, and says if it shows a sample."""
    recipe, rows = plan.recipe, len(plan.rows)
    part = f", part {recipe.part} of {recipe.parts}" if recipe.parts > 1 else ""
    shown = f"A sample of {sampled_rows:,} of the" if sampled_rows < rows else "All"
    figure = Figure(figsize=(10, height), dpi=100)
    heading = f"{recipe.generator}: {size}, seed {recipe.seed}{part}"
    figure.text(0.07, 1 - 0.3 / height, heading, fontsize=12, fontweight="bold")
    figure.text(0.07, 1 - 0.53 / height, f"{shown} {rows:,} rows", fontsize=10, color="#444444")
    return figure


def panel(
    figure: Figure, box: tuple[float, float, float, float], title: str, x: str, y: str
) -> Axes:
    """Labelled axes in `box`: left, bottom, width and height, as shares of the figure."""
    axes = figure.add_axes(box)
    axes.set_title(title, fontsize=10, loc="left", y=1.0)
    axes.set_xlabel(x, fontsize=9)
    axes.set_ylabel(y, fontsize=9)
    axes.tick_params(labelsize=8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return axes


def whole_ticks(axes: Axes, x: bool = True, y: bool = True) -> None:
    """Put ticks at whole numbers only."""
    for axis, wanted in ((axes.xaxis, x), (axes.yaxis, y)):
        if wanted:
            axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def histogram(
    figure: Figure,
    box: tuple[float, float, float, float],
    lengths: Ints,
    labels: tuple[str, str, str],
) -> None:
    """A panel that shows how often each length occurs. The labels are the title, x and y."""
    lengths = lengths if len(lengths) else np.zeros(1, np.int64)
    title, x, y = labels
    axes = panel(figure, box, f"{title}: mean {lengths.mean():,.1f}", x, y)
    step = 1 + int(lengths.max() - lengths.min()) // 50
    edges = np.arange(lengths.min() - step, lengths.max() + 2 * step + 1, step) - 0.5
    axes.stairs(np.histogram(lengths, edges)[0], edges, fill=True, color=COLOURS[0])
    whole_ticks(axes)
