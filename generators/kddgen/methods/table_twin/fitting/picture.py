"""The report as a picture: marginals, and the correlations of all pairs of columns."""

import numpy as np
from matplotlib.figure import Figure

from kddgen.kinds.matrices.named.column import NamedColumn
from kddgen.kinds.matrices.named.preview import PANELS, ROW_HEIGHT, draw_marginals, panel_rows
from kddgen.methods.table_twin.fitting.report import Comparison
from kddgen.output.canvas import COLOURS, panel, whole_ticks

_HEAD, _FOOT = 0.9, 3.2
"""Inches above and below the marginals."""
_SIDE = 2.3
_MOST_PAIRS = 5000


def _correlations(figure: Figure, comparison: Comparison) -> None:
    height = figure.get_figheight()
    boxes = [(0.07 + 0.33 * place, 0.55 / height, _SIDE / 10, _SIDE / height) for place in range(3)]
    real, twin = comparison.real_correlations, comparison.twin_correlations
    for box, name, matrix in ((boxes[0], "real", real), (boxes[1], "twin", twin)):
        axes = panel(figure, box, f"Rank correlations, {name}", "column", "column")
        image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest")
        whole_ticks(axes)
    scale = figure.add_axes((0.64, boxes[0][1], 0.008, boxes[0][3]))
    figure.colorbar(image, scale, ticks=[-1, 0, 1]).ax.tick_params(labelsize=8)

    gap = comparison.report["correlation_gap"]["twin"]["mean"]
    axes = panel(figure, boxes[2], f"Each pair: mean gap {gap:.3f}", "real", "twin")
    pairs = np.triu_indices(len(real), 1)
    every = 1 + len(pairs[0]) // _MOST_PAIRS
    axes.plot([-1, 1], [-1, 1], color="#999999", linewidth=0.8)
    axes.plot(real[pairs][::every], twin[pairs][::every], ".", color=COLOURS[0], markersize=4)
    axes.yaxis.labelpad = 0


def draw(comparison: Comparison, copied_share: float) -> Figure:
    """Of a wide table it shows the columns in which the twin is furthest off."""
    entries = comparison.report["columns"]
    distances = np.array([entry["distance"]["twin"] or 0 for entry in entries])
    shown = np.sort(np.argsort(-distances, kind="stable")[:PANELS])
    height = _HEAD + ROW_HEIGHT * panel_rows(len(shown)) + _FOOT
    figure = Figure(figsize=(10, height), dpi=100)
    heading = f"A trial twin against {len(comparison.real):,} held-out rows"
    note = f"{copied_share:.1%} of the twin's rows equal a real one."
    if len(entries) > PANELS:
        note += f" Of {len(entries):,} columns, these {PANELS} differ most."
    figure.text(0.07, 1 - 0.3 / height, heading, fontsize=12, fontweight="bold")
    figure.text(0.07, 1 - 0.53 / height, note, fontsize=10, color="#444444")
    columns = [NamedColumn(entries[at]["name"], comparison.categories[at]) for at in shown]
    samples = {"real": comparison.real[:, shown], "twin": comparison.twin[:, shown]}
    draw_marginals(figure, columns, samples, _HEAD - 0.15)
    _correlations(figure, comparison)
    return figure
