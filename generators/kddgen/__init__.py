"""Reproducible test data for data mining, with its ground truth."""

import importlib
from typing import TYPE_CHECKING, Any

from kddgen.errors import RecipeError

if TYPE_CHECKING:
    from kddgen.api import (
        fit_baskets,
        fit_table,
        make_basket_twin,
        make_lucs,
        make_quest,
        make_sequences,
        make_subspace,
        make_table_twin,
        read_clusters,
        regenerate,
        score_subspace,
        write_batch,
    )
    from kddgen.kinds.matrices.dataset import Matrix
    from kddgen.kinds.patterns.key import Key
    from kddgen.kinds.patterns.score import Score
    from kddgen.kinds.sequences.dataset import Sequences
    from kddgen.kinds.sequences.reading import read_sequences
    from kddgen.kinds.sequences.stored import StoredSequences
    from kddgen.kinds.transactions.baskets import Baskets
    from kddgen.kinds.transactions.dataset import Transactions
    from kddgen.kinds.transactions.reading import read_transactions
    from kddgen.output.twin import Twin
    from kddgen.trials.check.checking import MinerError, check_miner
    from kddgen.trials.evaluation.evaluating import evaluate

__all__ = [
    "Baskets",
    "Key",
    "Matrix",
    "MinerError",
    "RecipeError",
    "Score",
    "Sequences",
    "StoredSequences",
    "Transactions",
    "Twin",
    "check_miner",
    "evaluate",
    "fit_baskets",
    "fit_table",
    "make_basket_twin",
    "make_lucs",
    "make_quest",
    "make_sequences",
    "make_subspace",
    "make_table_twin",
    "read_clusters",
    "read_sequences",
    "read_transactions",
    "regenerate",
    "score_subspace",
    "write_batch",
]

_OUTSIDE_API = {
    "Baskets": "kinds.transactions.baskets",
    "Key": "kinds.patterns.key",
    "Matrix": "kinds.matrices.dataset",
    "MinerError": "trials.check.checking",
    "Score": "kinds.patterns.score",
    "Sequences": "kinds.sequences.dataset",
    "StoredSequences": "kinds.sequences.stored",
    "Transactions": "kinds.transactions.dataset",
    "Twin": "output.twin",
    "check_miner": "trials.check.checking",
    "evaluate": "trials.evaluation.evaluating",
    "read_sequences": "kinds.sequences.reading",
    "read_transactions": "kinds.transactions.reading",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Each name is imported on first use, so that the command's help needs no numpy."""
        if name not in __all__:
            raise AttributeError(f"module 'kddgen' has no attribute {name!r}")
        return getattr(importlib.import_module(f"kddgen.{_OUTSIDE_API.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return __all__
