"""Reproducible test data for data mining, with its ground truth."""

import importlib
from typing import TYPE_CHECKING, Any

from kddgen.errors import RecipeError

if TYPE_CHECKING:
    from kddgen.api import (
        fit_table,
        make_lucs,
        make_quest,
        make_subspace,
        make_table_twin,
        read_clusters,
        regenerate,
        score_subspace,
        write_batch,
    )
    from kddgen.kinds.matrices.dataset import Matrix
    from kddgen.kinds.transactions.dataset import Transactions
    from kddgen.output.twin import Twin

__all__ = [
    "Matrix",
    "RecipeError",
    "Transactions",
    "Twin",
    "fit_table",
    "make_lucs",
    "make_quest",
    "make_subspace",
    "make_table_twin",
    "read_clusters",
    "regenerate",
    "score_subspace",
    "write_batch",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """The API starts numba, so it is imported on first use."""
        if name not in __all__:
            raise AttributeError(f"module 'kddgen' has no attribute {name!r}")
        return getattr(importlib.import_module("kddgen.api"), name)

    def __dir__() -> list[str]:
        return __all__
