"""The plan of a `sequences` dataset."""

from functools import cached_property
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Ints
from kddgen.engine.plan import rows_per_block
from kddgen.kinds.sequences.block import Block, concatenate
from kddgen.kinds.sequences.kind import SEQUENTIAL
from kddgen.kinds.sequences.plan import SequentialPlan
from kddgen.methods.sequences.patterns import draw_patterns
from kddgen.methods.sequences.recipe import WORK_PER_ITEM, SequencesRecipe
from kddgen.methods.sequences.rows import Drawn, Sampler

_PILOT_ITEMS = 20_000


class SequencesPlan(SequentialPlan):
    """Patterns, and the sampler that fills sequences with them."""

    kind = SEQUENTIAL
    recipe: SequencesRecipe

    def __init__(self, recipe: SequencesRecipe) -> None:
        super().__init__(recipe)
        self._planted = draw_patterns(recipe, self.key)
        self._watch(self._planted.sequences)
        self._sampler = Sampler(recipe, self._planted, self.key)
        self._length = recipe.aim + recipe.pattern_length
        run = self._sampler.run
        self.block_rows = run * rows_per_block(run * self._length / 2)

    def block(self, rows: range) -> Block:
        """The sampler's buffers suit a block, so more rows than that are drawn in pieces."""
        starts = range(0, len(rows), self.block_rows)
        pieces = (rows[start : start + self.block_rows] for start in starts)
        return concatenate([self._sampler.draw(piece).block for piece in pieces])

    @cached_property
    def _pilot(self) -> Drawn:
        return self._sampler.draw(
            range(min(self.recipe.rows, 1 + int(_PILOT_ITEMS / self._length)))
        )

    @property
    def typical_block(self) -> Block:
        return self._pilot.block

    def row_work(self, counted: bool) -> float:
        """Sequences that the patterns cannot fill try many more of them, as a pilot run shows."""
        drawing = WORK_PER_ITEM * self._pilot.steps / self._pilot.block.rows
        if not counted:
            return drawing
        return drawing + self.recipe.counting_work(len(np.unique(self.patterns.items)))

    def _own_truth(self, supports: Ints | None) -> dict[str, Any]:
        columns = {
            # As a tuple, a pattern stays on one line of the manifest.
            "elements": list(map(tuple, self.patterns.to_lists())),
            "weight": self._planted.weights.tolist(),
            "confidence": self._planted.confidences.tolist(),
        }
        if supports is not None:
            columns["count"] = supports.tolist()
        rows = zip(*columns.values(), strict=True)
        return {"patterns": [dict(zip(columns, row, strict=True)) for row in rows]}

    def own_counts(self) -> list[str]:
        return [*super().own_counts(), "patterns[].count"]
