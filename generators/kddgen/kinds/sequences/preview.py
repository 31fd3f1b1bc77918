"""The commonest patterns, and the lengths of sequences and of their elements."""

import itertools

import numpy as np
from matplotlib.figure import Figure

from kddgen.compiled.arrays import Ints
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.sequences.block import Block, concatenate
from kddgen.kinds.sequences.plan import SequentialPlan
from kddgen.output.canvas import COLOURS, histogram, new_figure, panel

_MOST_ROWS, _MOST_WORK = 10_000, 30_000_000
_PATTERNS, _LABEL_LENGTH = 14, 58
_MOST_LOOKED_AT = 1000
"""With few items, many patterns are the same."""


def _label(patterns: Block, index: int) -> str:
    """As a score quotes it, such as <{3} {1,7}>."""
    bounds = patterns.element_offsets[patterns.offsets[index] : patterns.offsets[index + 1] + 1]
    elements = [patterns.items[start:stop].tolist() for start, stop in itertools.pairwise(bounds)]
    return Form.SEQUENCE.show(elements)


def _shortened(text: str) -> str:
    return text if len(text) <= _LABEL_LENGTH else text[:_LABEL_LENGTH].rstrip("0123456789") + "…"


def _commonest(figure: Figure, patterns: Block, counts: Ints, rows: int) -> None:
    """Single items would crowd out the rest, and are shown only if there is nothing else."""
    longer = np.flatnonzero(patterns.lengths > 1)
    eligible = longer if len(longer) else np.arange(patterns.rows)
    shares: dict[str, float] = {}
    for index in eligible[np.argsort(-counts[eligible], kind="stable")][:_MOST_LOOKED_AT]:
        shares.setdefault(_label(patterns, index), 100 * counts[index] / max(1, rows))
        if len(shares) == _PATTERNS:
            break
    title = "The commonest patterns" + (" of two or more items" if len(longer) else "")
    axes = panel(figure, (0.07, 0.09, 0.46, 0.74), title, "% of sequences", "")
    axes.barh(range(len(shares)), list(shares.values()), color=COLOURS[5], alpha=0.55)
    for place, label in enumerate(shares):
        axes.text(
            0.012,
            place,
            _shortened(label),
            fontsize=9,
            va="center",
            transform=axes.get_yaxis_transform(),
        )
    axes.set(yticks=[], ylim=(_PATTERNS - 0.4, -0.6), xlim=(0, 1.05 * max(*shares.values(), 1e-3)))


def draw(plan: SequentialPlan) -> Figure:
    """The preview of sequences."""
    rows = max(1, min(_MOST_ROWS, int(_MOST_WORK / plan.row_work(counted=True))))
    sample = concatenate([plan.block(run) for run in plan.spread_sample(1, rows)])
    counts = plan.zero_counts()
    plan.count_block(sample, counts)

    size = f"{plan.recipe.shape[0]:,} sequences, {plan.columns:,} items"
    figure = new_figure(plan, 5.6, size, sample.rows)
    _commonest(figure, plan.patterns, counts["patterns"], sample.rows)
    histogram(
        figure,
        (0.62, 0.54, 0.35, 0.29),
        np.diff(sample.offsets),
        ("Sequence lengths", "elements in a sequence", "sequences"),
    )
    histogram(
        figure,
        (0.62, 0.09, 0.35, 0.29),
        np.diff(sample.element_offsets),
        ("Element lengths", "items in an element", "elements"),
    )
    return figure
