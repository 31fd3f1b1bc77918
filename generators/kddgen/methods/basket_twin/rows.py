"""Makes rows from drafts. The dataset is cut into equal runs, each with drafts of its own."""

import functools
from collections.abc import Callable

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, u64
from kddgen.compiled.jit import kernel
from kddgen.kinds.transactions.block import Block, concatenate
from kddgen.methods.basket_twin.draft import Draft, draw_draft
from kddgen.methods.basket_twin.model import BasketModel
from kddgen.methods.basket_twin.process import lay_out
from kddgen.random.stream import draw, unit

_MOST_DRAFTS = 8
"""After so many, a run takes rows of any length but 0. No fitted model comes near that."""
_RECENT_RUNS = 4
"""Kept for blocks that are smaller than a run, as those of a wide 0/1 table are."""
_REFUSED = -1


@kernel
def _choose_rows(lengths: Ids, keep: Floats, key: Word, places: Ints, offsets: Ints) -> int:
    """Count the rows that are kept, as far as `offsets` has room. Set where each starts."""
    rows = 0
    for row in range(len(lengths)):
        places[row] = _REFUSED
        if rows + 1 < len(offsets) and unit(draw(key, row)) < keep[u64(lengths[row])]:
            places[row] = offsets[rows]
            offsets[rows + 1] = offsets[rows] + lengths[row]
            rows += 1
    return rows


@kernel
def _transpose(draft: Draft, order: Ids, places: Ints, items: Ids) -> None:
    """Going through the items in order leaves each row ascending. The last of `items` is spare."""
    spare = len(items) - 1
    for index in range(len(order)):
        item = u64(order[index])
        for at in range(draft.starts[item], draft.starts[item + u64(1)]):
            row = u64(draft.rows[u64(at)])
            is_kept = places[row] != _REFUSED
            items[u64(places[row] if is_kept else spare)] = index + 1
            places[row] += int(is_kept)


class RowSource:
    """The rows of a model, where item i is the i-th of its numbers or names in ascending order."""

    def __init__(self, model: BasketModel, key: Callable[..., Word]) -> None:
        self._process, self._key = lay_out(model), key
        self.order = np.array(
            sorted(range(len(model.items)), key=model.items.__getitem__), np.int32
        )
        """Each item's place in the model."""
        self._keep = np.array([*model.keep, 0], np.float64)
        self._draft_rows, self.run_rows = model.draft_rows, model.run_rows
        self._recent_run = functools.lru_cache(_RECENT_RUNS)(self._run)

    def _kept_rows(self, run: int, attempt: int, keep: Floats, most_rows: int) -> Block:
        key = self._key("draft", run, attempt)
        draft = draw_draft(self._process, key, self._draft_rows, len(keep) - 1)
        places, offsets = np.empty(self._draft_rows, np.int64), np.zeros(most_rows + 1, np.int64)
        rows = _choose_rows(draft.lengths, keep, self._key("keep", run, attempt), places, offsets)
        items = np.empty(offsets[rows] + 1, np.int32)
        _transpose(draft, self.order, places, items)
        return Block(offsets[: rows + 1], items[:-1])

    def _any_rows(self, run: int, rows: int) -> Block:
        """A row that must not be empty gets the model's first item."""
        block = self._kept_rows(run, _MOST_DRAFTS, np.ones_like(self._keep), rows)
        lacking = (np.diff(block.offsets) == 0) & (self._keep[0] == 0)
        items = np.insert(block.items, block.offsets[:-1][lacking], self.order.argmin() + 1)
        return Block(block.offsets + np.append(0, np.cumsum(lacking, dtype=np.int64)), items)

    def _run(self, run: int) -> Block:
        blocks, rows = [], self.run_rows
        for attempt in range(_MOST_DRAFTS):
            block = self._kept_rows(run, attempt, self._keep, rows)
            if block.rows:
                blocks.append(block)
            rows -= block.rows
            if not rows:
                return concatenate(blocks)
        return concatenate([*blocks, self._any_rows(run, rows)])

    def _piece(self, run: int, rows: range) -> Block:
        """Those of the rows that are in this run."""
        first = run * self.run_rows
        start, stop = max(rows.start - first, 0), min(rows.stop - first, self.run_rows)
        if stop - start == self.run_rows:
            return self._run(run)
        offsets, items = self._recent_run(run)
        offsets = offsets[start : stop + 1]
        return Block(offsets - offsets[0], items[offsets[0] : offsets[-1]].copy())

    def block(self, rows: range) -> Block:
        """These rows of the whole dataset."""
        runs = range(rows.start // self.run_rows, -(-rows.stop // self.run_rows))
        return concatenate([self._piece(run, rows) for run in runs])
