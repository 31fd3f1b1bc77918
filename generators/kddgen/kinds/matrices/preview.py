"""The two label matrices as in the subspace paper's Figure 1, and the largest subspaces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from kddgen.compiled.arrays import Ids, Ints, starts_of
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.output.canvas import COLOURS, NOISE, new_figure, panel, whole_ticks

SUBSPACE_COLOURS = (
    *("#222222", "#A97C50", "#B39DDB", "#9BE0C8", "#FF4F6E"),
    *("#5F7A8A", "#FFC9B0", "#8E24AA", "#B6E354", "#5D3A1A"),
)
"""None is among the clusters' colours, so that a colour has one meaning in the picture."""
_MOST_ROWS, _MOST_CELLS, _PIECES = 3000, 1_000_000, 100
_PIXELS = 400
_SCATTERS = 3


class _Sample(NamedTuple):
    """Rows from across the part."""

    tables: dict[str, Any]
    rows: Ints
    clusters: Ints
    """With `rows`, every membership in the sample: the cluster's index, and the row's there."""

    @classmethod
    def of(cls, plan: MatrixPlan) -> "_Sample":
        count = max(1, min(_MOST_ROWS, _MOST_CELLS // plan.columns))
        pieces = min(_PIECES, count)
        runs = plan.spread_sample(pieces, count // pieces)
        tables = {name: np.concatenate([*map(t.block, runs)]) for name, t in plan.tables.items()}
        firsts = starts_of([len(run) for run in runs]).tolist()
        lines = np.concatenate(
            [
                plan.membership_table.block(run) - np.array([run.start - first, 1], np.int64)
                for run, first in zip(runs, firsts, strict=False)
            ]
        )
        return cls(tables, lines[:, 0], lines[:, 1])


def _colour_index(ids: Any, colours: Sequence[str]) -> Any:
    return np.where(ids > 0, (ids - 1) % len(colours) + 1, 0)


def _label_matrix(
    figure: Figure, left: float, name: str, labels: Ids, colours: Sequence[str]
) -> None:
    rows, dimensions = labels.shape
    box = (left, 0.49, 0.34, 0.38)
    axes = panel(figure, box, f"{name} labels", "dimension", "rows, grouped by cluster")
    if rows:
        shown = labels[:: 1 + rows // (2 * _PIXELS), :: 1 + dimensions // (2 * _PIXELS)]
        palette = (255 * to_rgba_array([NOISE, *colours])).astype(np.uint8)
        image, extent = palette[_colour_index(shown, colours)], (-0.5, dimensions - 0.5, rows, 0)
        axes.imshow(image, aspect="auto", extent=extent, interpolation="nearest")
    whole_ticks(axes)
    largest = int(labels.max(initial=0))
    keys = [Patch(color=NOISE, label="noise")]
    if largest <= len(colours):
        keys += [Patch(color=colours[index], label=str(index + 1)) for index in range(largest)]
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


def _scatter(figure: Figure, slot: int, plan: MatrixPlan, subspace: int, sample: _Sample) -> None:
    """The subspace's first two dimensions. With only one, another serves to spread the points."""
    table, data = plan.tables["data"], sample.tables["data"]

    def label(column: int) -> str:
        return table.columns[column].name if table.columns else f"dimension {column}"

    own = np.sort(plan.dimensions_of(subspace))
    x = own[0]
    y = own[1] if len(own) > 1 else (x + 1) % plan.columns
    heights, y_label = data[:, y], label(y) + ("" if len(own) > 1 else " (not its own)")
    if x == y:
        heights, y_label = np.arange(len(data)), "row of the sample"
    count = f"2 of its {len(own)} dimensions" if len(own) > 2 else f"{len(own)}-dimensional"
    box = (0.07 + 0.325 * slot, 0.07, 0.25, 0.29)
    axes = panel(figure, box, f"Subspace {subspace + 1}, {count}", label(x), y_label)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set_parse_math(False)  # A column's name is the user's text.

    is_inside, ids = plan.subspace_of[sample.clusters] == subspace, np.zeros(len(data), np.int64)
    ids[sample.rows[is_inside]] = sample.clusters[is_inside] + 1
    indexes, size = _colour_index(ids, COLOURS), 3 if len(data) > 300 else 7
    for index in np.unique(indexes):
        chosen, colour = indexes == index, (NOISE, *COLOURS)[index]
        axes.plot(data[chosen, x], heights[chosen], ".", color=colour, markersize=size)
    if "outliers" in sample.tables:
        near = np.isin(sample.tables["outliers"][:, x], ids[ids > 0])
        axes.plot(data[near, x], heights[near], "x", color="black", markersize=3, label="outliers")
        axes.legend(fontsize=7, loc="upper right", handletextpad=0)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _content(plan: MatrixPlan) -> str:
    if not plan.cluster_count:
        return "No clusters"
    subspaces = _counted(int(plan.subspace_of[-1]) + 1, "subspace")
    return f"{_counted(plan.cluster_count, 'cluster')} in {subspaces}"


def draw(plan: MatrixPlan) -> Figure:
    """The preview of a labelled matrix."""
    sample = _Sample.of(plan)
    clusters = sample.tables["cluster_labels"]
    lowest = np.where(clusters > 0, clusters, plan.cluster_count + 1).min(axis=1)
    grouped = np.lexsort((clusters.max(axis=1), lowest))

    size = f"{_counted(plan.recipe.shape[0], 'point')}, {_counted(plan.columns, 'dimension')}"
    figure = new_figure(plan, 7.4, size, len(clusters))
    figure.text(0.57, 0.928, _content(plan), fontsize=10, fontweight="bold")
    _label_matrix(figure, 0.07, "Subspace", sample.tables["labels"][grouped], SUBSPACE_COLOURS)
    _label_matrix(figure, 0.57, "Cluster", clusters[grouped], COLOURS)

    subspaces, points = np.unique(plan.subspace_of[sample.clusters], return_counts=True)
    for slot, index in enumerate(np.argsort(-points, kind="stable")[:_SCATTERS]):
        _scatter(figure, slot, plan, int(subspaces[index]), sample)
    note = "The largest subspaces, in their clusters' colours. Points outside a subspace are grey."
    figure.text(
        0.07, 0.405, note if len(points) else "These rows are in no cluster.", color="#444444"
    )
    return figure
