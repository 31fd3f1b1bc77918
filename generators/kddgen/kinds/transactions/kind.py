"""The record of transactions."""

from typing import TYPE_CHECKING

from kddgen.engine.kind import Kind
from kddgen.kinds.transactions.dataset import Transactions
from kddgen.kinds.transactions.formats import FORMATS
from kddgen.kinds.transactions.plan import TransactionsPlan

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _draw(plan: TransactionsPlan) -> "Figure":
    from kddgen.kinds.transactions.preview import draw

    return draw(plan)


TRANSACTIONS = Kind("transactions", FORMATS, Transactions, _draw)
