"""The 0/1 matrix as in the LUCS-KDD paper's figures, item supports, and row lengths."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from kddgen.compiled.arrays import Floats, Ints
from kddgen.kinds.transactions.block import Block, concatenate
from kddgen.kinds.transactions.plan import TransactionsPlan
from kddgen.output.canvas import COLOURS, histogram, new_figure, panel, whole_ticks

_MOST_ROWS, _MOST_ITEMS, _PIECE_ROWS = 4000, 2_000_000, 512
_MOST_WORK = 500_000_000
_MATRIX_ROWS, _MATRIX_COLUMNS = 150, 380


def _evenly(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _matrix(figure: Figure, sample: Block, order: Ints) -> None:
    rows, columns = min(sample.rows, _MATRIX_ROWS), order[_evenly(len(order), _MATRIX_COLUMNS)]
    place = np.full(len(order) + 1, len(columns))
    place[columns + 1] = np.arange(len(columns))
    cells = np.zeros((max(rows, 1), len(columns) + 1), np.uint8)
    owners = np.repeat(np.arange(rows), np.diff(sample.offsets[: rows + 1]))
    cells[owners, place[sample.items[: len(owners)]]] = 1
    which = f", {len(columns)} of the columns" if len(columns) < len(order) else ""
    title = f"Cells that are set: {rows} rows{which}"
    axes = panel(figure, (0.07, 0.09, 0.46, 0.74), title, "items, most probable first", "rows")
    colours, extent = ListedColormap(["white", COLOURS[0]]), (0.5, len(order) + 0.5, len(cells), 0)
    axes.imshow(
        cells[:, :-1],
        colours,
        vmin=0,
        vmax=1,
        aspect="auto",
        extent=extent,
        interpolation="nearest",
    )
    whole_ticks(axes)


def _supports(figure: Figure, seen: Floats, expected: Floats | None) -> None:
    box = (0.62, 0.54, 0.35, 0.29)
    axes = panel(figure, box, "Item supports", "items, most probable first", "% of rows")
    ranks = np.union1d(np.arange(min(len(seen), 100)), _evenly(len(seen), 600))
    axes.plot(ranks + 1, 100 * seen[ranks], ".", color=COLOURS[0], markersize=4, label="observed")
    if expected is not None:
        axes.plot(ranks + 1, 100 * expected[ranks], color=COLOURS[1], label="probability")
        axes.legend(fontsize=8, loc="upper right", frameon=False)
    axes.set_ylim(0, max(1e-3, 1.15 * axes.get_ylim()[1]))
    whole_ticks(axes, y=False)


def draw(plan: TransactionsPlan) -> Figure:
    """The preview of transactions."""
    affordable = _MOST_WORK * len(plan.rows) // max(1, plan.work())
    rows = max(1, min(_MOST_ROWS, affordable, int(_MOST_ITEMS / (1 + plan.item_shares.sum()))))
    pieces = 1 + rows // _PIECE_ROWS
    runs = plan.spread_sample(pieces, max(1, rows // pieces))
    sample = concatenate([plan.block(run) for run in runs if run])
    seen = np.bincount(sample.items, minlength=plan.columns + 1)[1:] / max(1, sample.rows)
    expected = plan.probabilities
    order = np.argsort(-(seen if expected is None else expected))

    size = f"{plan.recipe.shape[0]:,} rows, {plan.columns:,} items"
    figure = new_figure(plan, 5.6, size, sample.rows)
    _matrix(figure, sample, order)
    _supports(figure, seen[order], None if expected is None else expected[order])
    labels = "Row lengths", "items in a row", "rows"
    histogram(figure, (0.62, 0.09, 0.35, 0.29), np.diff(sample.offsets), labels)
    return figure
