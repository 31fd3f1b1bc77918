"""The report of a fit as a picture: supports, row lengths and frequent itemsets."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from kddgen.compiled.arrays import Floats
from kddgen.methods.basket_twin.fitting.report import Comparison
from kddgen.output.canvas import COLOURS, panel, whole_ticks

_HEIGHT, _SIDE = 4.1, 2.45
_MOST_POINTS, _MOST_BARS = 4000, 60
_GREY = "#999999"
_SHOWN_LENGTHS = 0.998
"""A few very long rows would squeeze all the others into one bar."""


def _panel(figure: Figure, place: int, title: str, x: str, y: str) -> Axes:
    box = 0.07 + 0.328 * place, 0.55 / _HEIGHT, _SIDE / 10, _SIDE / _HEIGHT
    return panel(figure, box, title, x, y)


def _scatter(figure: Figure, place: int, title: str, real: Floats, twin: Floats) -> Axes:
    """Supports against each other. The scales are logarithmic where they span enough."""
    axes = _panel(figure, place, title, "% of held-out rows", "% of twin rows")
    is_shown = (real > 0) & (twin > 0)
    every = 1 + int(is_shown.sum()) // _MOST_POINTS
    order = np.argsort(-real[is_shown], kind="stable")
    shown = np.union1d(order[: _MOST_POINTS // 4], order[::every])
    points = 100 * np.array([real[is_shown][shown], twin[is_shown][shown]])
    if not points.size:
        axes.text(0.5, 0.5, "none", ha="center", color=_GREY, transform=axes.transAxes)
        return axes
    low, high = points.min(), points.max()
    axes.plot([low, high], [low, high], color=_GREY, linewidth=0.8)
    axes.plot(*points, ".", color=COLOURS[0], markersize=3)
    if high > 10 * low:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 3)))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
    return axes


def _lengths(figure: Figure, comparison: Comparison) -> None:
    real, twin = comparison.samples["real"].lengths, comparison.samples["twin"].lengths
    axes = _panel(figure, 1, "Row lengths", "items in a row", "% of rows")
    least = min(real.min(), twin.min())
    most = int(max(np.quantile(real, _SHOWN_LENGTHS), np.quantile(twin, _SHOWN_LENGTHS)))
    step = 1 + (most - least) // _MOST_BARS
    edges = np.arange(least - step, most + 2 * step + 1, step) - 0.5
    for name, lengths, colour in (("real", real, _GREY), ("twin", twin, COLOURS[0])):
        shares = 100 * np.histogram(lengths, edges)[0] / len(lengths)
        label = f"{name}: mean {lengths.mean():,.2f}, sd {lengths.std():,.2f}"
        axes.stairs(shares, edges, fill=name == "real", color=colour, linewidth=1.4, label=label)
    axes.set_ylim(0, 1.2 * axes.get_ylim()[1])
    axes.legend(fontsize=8, loc="upper right", frameon=False)
    whole_ticks(axes, y=False)


def _itemsets(figure: Figure, comparison: Comparison) -> None:
    real, twin = (comparison.samples[name].itemset_supports for name in ("real", "twin"))
    percent = 100 * comparison.threshold.min_support
    axes = _scatter(figure, 2, f"{len(real):,} frequent itemsets at {percent:.3g}%", real, twin)
    f1, ceiling = comparison.f1("twin"), comparison.f1("resample")
    if f1 is not None and ceiling is not None:
        note = f"F1 {f1:.2f}; other real rows get {ceiling:.2f}"
        axes.text(0.04, 0.93, note, fontsize=8, transform=axes.transAxes)


def draw(comparison: Comparison, copied_share: float) -> Figure:
    """It shows no item's name."""
    real, twin = comparison.samples["real"], comparison.samples["twin"]
    figure = Figure(figsize=(10, _HEIGHT), dpi=100)
    heading = f"A trial twin against {len(real.lengths):,} held-out rows"
    note = f"{copied_share:.1%} of the twin's rows equal a real one."
    figure.text(0.07, 1 - 0.3 / _HEIGHT, heading, fontsize=12, fontweight="bold")
    figure.text(0.07, 1 - 0.53 / _HEIGHT, note, fontsize=10, color="#444444")
    _scatter(figure, 0, "Item supports", real.item_supports, twin.item_supports)
    _lengths(figure, comparison)
    _itemsets(figure, comparison)
    return figure
