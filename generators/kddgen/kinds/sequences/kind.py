"""The record of sequences."""

from typing import TYPE_CHECKING

from kddgen.engine.kind import Kind, Reader
from kddgen.kinds.patterns.answers import questions
from kddgen.kinds.patterns.documents import SequenceKey
from kddgen.kinds.patterns.request import KeyOptions
from kddgen.kinds.sequences.dataset import Sequences
from kddgen.kinds.sequences.formats import FORMATS
from kddgen.kinds.sequences.plan import SequentialPlan
from kddgen.kinds.sequences.reading import SequenceOptions, holds_sequences, read_sequences

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _draw(plan: SequentialPlan) -> "Figure":
    from kddgen.kinds.sequences.preview import draw

    return draw(plan)


_KEY, _SCORER = questions(
    "sequence",
    KeyOptions,
    SequenceKey,
    key_examples={
        "The 20 commonest sequences": {"top": 20},
        "Closed ones, as SPMF writes them": {
            "kind": "closed",
            "min_support": 0.01,
            "format": "spmf",
        },
    },
    score_examples={
        "Sequences with counts": {"top": 5, "found": [{"elements": [[1], [2, 3]], "count": 30}]},
        "SPMF's output": {"kind": "maximal", "top": 5, "found": "1 -1 2 3 -1 #SUP: 30\n"},
    },
)
_READER = Reader(holds_sequences, read_sequences, SequenceOptions)

SEQUENTIAL = Kind("sequences", FORMATS, Sequences, _draw, _KEY, _SCORER, _READER)
