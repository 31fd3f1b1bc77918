"""The record of transactions."""

from typing import TYPE_CHECKING

from kddgen.engine.kind import Kind, Reader
from kddgen.kinds.patterns.answers import questions
from kddgen.kinds.patterns.documents import ItemsetKey
from kddgen.kinds.patterns.request import ItemsetOptions
from kddgen.kinds.transactions.dataset import Transactions
from kddgen.kinds.transactions.formats import FORMATS
from kddgen.kinds.transactions.plan import TransactionsPlan
from kddgen.kinds.transactions.reading import BasketOptions, read_transactions

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _draw(plan: TransactionsPlan) -> "Figure":
    from kddgen.kinds.transactions.preview import draw

    return draw(plan)


_KEY, _SCORER = questions(
    "itemset",
    ItemsetOptions,
    ItemsetKey,
    key_examples={
        "The 20 commonest itemsets": {"top": 20},
        "Closed itemsets, as SPMF writes them": {"kind": "closed", "top": 20, "format": "spmf"},
        "Rules": {"kind": "rules", "top": 20, "min_confidence": 0.5},
    },
    score_examples={
        "Itemsets with counts": {"top": 5, "found": [{"items": [1, 2], "count": 30}]},
        "SPMF's output": {"kind": "closed", "top": 5, "found": "1 #SUP: 50\n1 2 #SUP: 30\n"},
    },
)
_ANY_FILE = Reader(recognises=lambda path: True, read=read_transactions, options=BasketOptions)

TRANSACTIONS = Kind("transactions", FORMATS, Transactions, _draw, _KEY, _SCORER, _ANY_FILE)
