"""From a user's baskets to a recipe and its report."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kddgen.compiled.arrays import Ints, Words, starts_of
from kddgen.engine.generator import Fit
from kddgen.engine.pool import map_blocks
from kddgen.errors import RecipeError
from kddgen.kinds.transactions.baskets import Baskets
from kddgen.kinds.transactions.block import Block, concatenate
from kddgen.methods.basket_twin.fitting.learning import learn
from kddgen.methods.basket_twin.fitting.options import BasketFitOptions
from kddgen.methods.basket_twin.fitting.reading import read_baskets
from kddgen.methods.basket_twin.fitting.report import Comparison, look_alikes
from kddgen.methods.basket_twin.labels import MOST_LABELS, MOST_NAME_LENGTH, MOST_NUMBER, NAME
from kddgen.methods.basket_twin.model import MOST_LENGTH, BasketModel
from kddgen.methods.basket_twin.rows import RowSource
from kddgen.random.stream import random_order, stream_key, words
from kddgen.recipes.messages import show

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_ROWS, MOST_ROWS, MOST_OCCURRENCES = 20, 20_000_000, 200_000_000
_HELD_OUT_SHARE = 0.25
_MOST_HELD_OUT, _MOST_TRIAL_ROWS = 50_000, 150_000
_FEWEST_TWIN_ROWS = 2000
_SAMPLE_CURE = "Use a sample of its rows."


def _checked(baskets: Baskets) -> Baskets:
    """The baskets, within the limits, and with names that a model can hold."""
    block, names = baskets.block, baskets.names
    if block.rows < FEWEST_ROWS:
        raise RecipeError(f"The data has {block.rows} baskets, but a fit needs {FEWEST_ROWS}.")
    if not len(block.items):
        raise RecipeError("The data's baskets are all empty, so there is nothing to fit.")
    sizes = (
        (block.rows, MOST_ROWS, "baskets", _SAMPLE_CURE),
        (len(block.items), MOST_OCCURRENCES, "items in all its baskets", _SAMPLE_CURE),
        (len(names), MOST_LABELS, "different items", "Check that no id is read as an item."),
        (np.diff(block.offsets).max(), MOST_LENGTH, "items in one basket", "Leave it out."),
    )
    for size, most, what, cure in sizes:
        if size > most:
            raise RecipeError(f"The data has {size:,} {what}, but the limit is {most:,}. {cure}")
    if isinstance(names[0], int):
        odd = [name for name in (names[0], names[-1]) if not 0 <= int(name) <= MOST_NUMBER]
        return Baskets.of_names(block.offsets, _as_texts(baskets)) if odd else baskets
    for name in map(str, names):
        if not re.fullmatch(NAME, name):
            raise RecipeError(
                f"The data has the item {show(name)}, but a name has 1 to {MOST_NAME_LENGTH} "
                "characters, and no line break. Rename it, or check the separator."
            )
    return baskets


def _as_texts(baskets: Baskets) -> list[str]:
    texts: list[str] = np.array(["", *map(str, baskets.names)], object)[
        baskets.block.items
    ].tolist()
    return texts


def _hashes(block: Block, items: int) -> Words:
    """For each row, the sum of a random word for each of its items."""
    sums = np.zeros(len(block.items) + 1, np.uint64)
    np.cumsum(words(stream_key(0, "items"), 0, items + 1)[block.items], out=sums[1:])
    hashes: Words = np.diff(sums[block.offsets])
    return hashes


def _take(block: Block, rows: Ints) -> Block:
    lengths = np.diff(block.offsets)[rows]
    offsets = starts_of(lengths)
    places = np.repeat(block.offsets[rows] - offsets[:-1], lengths)
    places += np.arange(len(places), dtype=np.int64)
    return Block(offsets, block.items[places])


def _twin_rows(model: BasketModel, rows: int) -> Block:
    source = RowSource(model, partial(stream_key, 0, "report"))
    rows = max(rows, _FEWEST_TWIN_ROWS)
    return concatenate(list(map_blocks(source.block, range(rows), source.run_rows)))


def _copied_share(rows: Block, real_hashes: Words, items: int) -> float:
    return round(float(np.isin(_hashes(rows, items), real_hashes).mean()), 4)


def _draw(comparison: Comparison, copied_share: float) -> "Figure":
    from kddgen.methods.basket_twin.fitting.picture import draw

    return draw(comparison, copied_share)


def fit_baskets(source: Any, options: BasketFitOptions) -> Fit:
    """Fit all rows, and then some of them, to compare their twin with the others."""
    baskets = _checked(read_baskets(source, options))
    block, names, rows = baskets.block, baskets.names, len(baskets)
    hashes = _hashes(block, len(names))
    # Shuffled from an order of their own, the same baskets give the same model in any layout.
    order = np.argsort(hashes, kind="stable")[random_order(stream_key(0, "rows"), rows)]
    fields = learn(_take(block, order), names)

    held_out_rows, fitted_rows = np.split(order, [min(int(rows * _HELD_OUT_SHARE), _MOST_HELD_OUT)])
    fitted_rows = fitted_rows[:_MOST_TRIAL_ROWS]
    held_out, fitted = _take(block, held_out_rows), _take(block, fitted_rows)
    trial_twin = _twin_rows(BasketModel.parse(learn(fitted, names)), fitted.rows)
    comparison = Comparison(*(Baskets(each, names) for each in (held_out, fitted, trial_twin)))
    copied = _copied_share(_twin_rows(BasketModel.parse(fields), held_out.rows), hashes, len(names))
    report = {
        "rows": rows,
        "items": len(names),
        "look_alikes": look_alikes(names),
        "copied_share": copied,
        "held_out_copied_share": _copied_share(held_out, hashes[fitted_rows], len(names)),
        **comparison.figures(),
    }
    return Fit({"model": fields, "rows": rows}, report, partial(_draw, comparison, copied))
