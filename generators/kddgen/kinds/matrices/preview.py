"""The two label matrices as in the subspace paper's Figure 1, and the largest subspaces."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from kddgen.compiled.arrays import Ids
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.output.canvas import COLOURS, NOISE, new_figure, panel, whole_ticks

_MOST_ROWS, _MOST_CELLS, _PIECES = 3000, 1_000_000, 100
_PIXELS = 400
_SCATTERS = 3
_PALETTE = (255 * to_rgba_array([NOISE, *COLOURS])).astype(np.uint8)


def _colour_index(ids: Any) -> Any:
    return np.where(ids > 0, (ids - 1) % len(COLOURS) + 1, 0)


def _label_matrix(figure: Figure, left: float, name: str, labels: Ids) -> None:
    rows, dimensions = labels.shape
    box = (left, 0.49, 0.34, 0.38)
    axes = panel(figure, box, f"{name} labels", "dimension", "rows, grouped by cluster")
    if rows:
        shown = labels[:: 1 + rows // (2 * _PIXELS), :: 1 + dimensions // (2 * _PIXELS)]
        extent = (-0.5, dimensions - 0.5, rows, 0)
        axes.imshow(
            _PALETTE[_colour_index(shown)], aspect="auto", extent=extent, interpolation="nearest"
        )
    whole_ticks(axes)
    largest = int(labels.max(initial=0))
    keys = [Patch(color=NOISE, label="noise")]
    if largest <= len(COLOURS):
        keys += [Patch(color=COLOURS[index], label=str(index + 1)) for index in range(largest)]
    else:
        keys.append(Patch(color="white", label="colours\nrepeat"))
    axes.legend(
        handles=keys,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        fontsize=8,
        frameon=False,
        handlelength=1,
    )


def _scatter(figure: Figure, slot: int, subspace: int, sample: dict[str, Any]) -> None:
    """The subspace's first two dimensions. With only one, another serves to spread the points."""
    data, inside = sample["data"], sample["labels"] == subspace
    own = np.flatnonzero(inside.any(axis=0))
    x = own[0]
    y = own[1] if len(own) > 1 else (x + 1) % data.shape[1]
    heights, y_label = data[:, y], f"dimension {y}" + ("" if len(own) > 1 else " (not its own)")
    if x == y:
        heights, y_label = np.arange(len(data)), "row of the sample"
    count = f"2 of its {len(own)} dimensions" if len(own) > 2 else f"{len(own)}-dimensional"
    box = (0.07 + 0.325 * slot, 0.07, 0.25, 0.29)
    axes = panel(figure, box, f"Subspace {subspace}, {count}", f"dimension {x}", y_label)

    clusters = sample["cluster_labels"][:, x] * inside[:, x]
    colours, size = _colour_index(clusters), 3 if len(data) > 300 else 7
    for index in np.unique(colours):
        chosen = colours == index
        axes.plot(
            data[chosen, x], heights[chosen], ".", color=_PALETTE[index] / 255, markersize=size
        )
    if "outliers" in sample:
        near = np.isin(sample["outliers"][:, x], clusters[clusters > 0])
        axes.plot(data[near, x], heights[near], "x", color="black", markersize=3, label="outliers")
        axes.legend(fontsize=7, loc="upper right", handletextpad=0)


def draw(plan: MatrixPlan) -> Figure:
    """The preview of a labelled matrix."""
    rows = max(1, min(_MOST_ROWS, _MOST_CELLS // plan.columns))
    pieces = min(_PIECES, rows)
    runs = plan.spread_sample(pieces, rows // pieces)
    sample = {
        name: np.concatenate([*map(table.block, runs)]) for name, table in plan.tables.items()
    }
    clusters = sample["cluster_labels"]
    lowest = np.where(clusters > 0, clusters, plan.cluster_count + 1).min(axis=1)
    grouped = np.lexsort((clusters.max(axis=1), lowest))

    size = f"{plan.recipe.shape[0]:,} points, {plan.columns:,} dimensions"
    figure = new_figure(plan, 7.4, size, len(clusters))
    _label_matrix(figure, 0.07, "Subspace", sample["labels"][grouped])
    _label_matrix(figure, 0.57, "Cluster", clusters[grouped])

    # Each subspace's points, as its cells in the one of its dimensions that has the most.
    ids, cells = np.unique(
        sample["labels"].astype(np.int64) * plan.columns + np.arange(plan.columns),
        return_counts=True,
    )
    points = dict(zip((ids // plan.columns).tolist(), cells.tolist(), strict=True))
    points.pop(0, None)
    for slot, subspace in enumerate(sorted(points, key=lambda id_: -points[id_])[:_SCATTERS]):
        _scatter(figure, slot, subspace, sample)
    note = "The largest subspaces. Points outside a subspace are grey."
    figure.text(0.07, 0.405, note if points else "These rows are in no cluster.", color="#444444")
    return figure
