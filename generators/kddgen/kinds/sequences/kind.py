"""The record of sequences."""

from typing import TYPE_CHECKING

from kddgen.engine.kind import Kind
from kddgen.kinds.sequences.dataset import Sequences
from kddgen.kinds.sequences.formats import FORMATS
from kddgen.kinds.sequences.plan import SequentialPlan

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _draw(plan: SequentialPlan) -> "Figure":
    from kddgen.kinds.sequences.preview import draw

    return draw(plan)


SEQUENTIAL = Kind("sequences", FORMATS, Sequences, _draw)
