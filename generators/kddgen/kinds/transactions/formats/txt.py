"""Transactions as lines of item numbers, as the LUCS-KDD generator writes them."""

import math

import numpy as np

from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.files.digits import lists_text
from kddgen.files.file import TEXT, File
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.formats.cost import list_cost
from kddgen.kinds.transactions.plan import TransactionsPlan

_SEPARATORS = {"space": " ", "tab": "\t", "comma": ","}


def _line_length(plan: TransactionsPlan) -> float:
    """An item takes a separator, and a digit for each power of ten that it reaches."""
    shares = plan.item_shares
    firsts = [10**power - 1 for power in range(len(str(plan.columns)))]
    by_digits = np.add.reduceat(shares, firsts).tolist()
    text = math.fsum(share * (2 + power) for power, share in enumerate(by_digits))
    return text + plan.empty_share


def _encode(plan: TransactionsPlan, tally: Tally | None) -> list[File]:
    separator = _SEPARATORS[plan.recipe.separator]

    def lines(block: Block) -> memoryview:
        return lists_text(block.offsets, block.items, plan.columns, separator)

    size = round(len(plan.rows) * _line_length(plan))
    return [File("transactions.txt", lambda: plan.scan(lines, tally), size)]


FORMAT = Format(_encode, list_cost, "txt", TEXT)
