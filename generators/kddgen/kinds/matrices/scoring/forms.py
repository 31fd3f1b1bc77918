"""Tells what form a result has, as Python or JSON holds it."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.scoring.found import Clusters, Found, Grid, Labels, Listed
from kddgen.kinds.matrices.scoring.selection import Selection, whole_numbers
from kddgen.recipes.messages import show, suggest

_FIELDS = ("points", "dimensions")


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is_pair(value: Any) -> bool:
    return isinstance(value, Sequence) and len(value) == 2 and all(map(_is_collection, value))


def _cluster(name: Any, cluster: Any, field: str) -> Listed:
    if isinstance(cluster, Mapping):
        for key in cluster.keys() - _FIELDS:
            raise RecipeError(
                f"{field}: {show(key)} is not a field. {suggest(key, _FIELDS)}", field
            )
        if cluster.get("points") is None:
            raise RecipeError.about(f"{field}.points", "is required.")
        points, dimensions = cluster["points"], cluster.get("dimensions")
    elif _is_pair(cluster):
        points, dimensions = cluster
    else:
        return Listed(name, Selection.of(cluster, field))
    chosen = None if dimensions is None else Selection.of(dimensions, f"{field}.dimensions")
    return Listed(name, Selection.of(points, f"{field}.points"), chosen)


def _clusters(clusters: Iterable[Any], field: str) -> Clusters:
    return Clusters([_cluster(i, each, f"{field}[{i}]") for i, each in enumerate(clusters)])


def _is_biclusters(value: Any) -> bool:
    """scikit-learn's two tables, of each cluster's rows and of its columns.

    Two (points, dimensions) pairs have the same depth, but not tables of equally long masks.
    """
    if _is_pair(value) and all(getattr(table, "ndim", 0) == 2 for table in value):
        return len(value[0]) == len(value[1])
    if not _is_pair(value) or not all(isinstance(table, list) and table for table in value):
        return False
    masks = [mask for table in value for mask in table]
    if len(value[0]) != len(value[1]) or not all(isinstance(m, list | np.ndarray) for m in masks):
        return False
    is_table = (len({len(mask) for mask in table}) == 1 for table in value)
    return all(is_table) and all(np.asarray(mask[:1]).dtype == bool for mask in masks)


def _vector(values: Any, field: str) -> Found:
    """Labels, or the mask of one cluster."""
    is_typed = isinstance(values, np.ndarray) and values.dtype != object
    kinds = set(map(type, values)) if not is_typed else set()
    if kinds == {int}:
        with contextlib.suppress(OverflowError):
            return Labels(np.fromiter(values, np.int64, len(values)), field)
    if any(issubclass(kind, str) for kind in kinds):
        for odd in (v for v in values if not isinstance(v, str | int | np.integer)):
            raise RecipeError.about(field, f"has {show(odd)} where a label belongs.")
        return Labels(np.array(values, object).astype(str).astype(object), field)
    if isinstance(values, np.ndarray) and values.dtype.kind in "US":
        return Labels(values.astype(str), field)
    numbers = whole_numbers(values, field)
    return _clusters([numbers], field) if numbers.dtype == bool else Labels(numbers, field)


def _array(array: Any, field: str) -> Found:
    if array.ndim == 2 and array.shape[1] != 1:
        return Grid(whole_numbers(array, field), field)
    if array.ndim not in (1, 2):
        raise RecipeError.about(field, f"has {array.ndim} axes, but it must have one or two.")
    return _vector(array.ravel(), field)


def _is_table(rows: Sequence[Any]) -> bool:
    """Lists of numbers that are equally long."""
    if not all(isinstance(row, list) and len(row) == len(rows[0]) for row in rows):
        return False
    return len(rows[0]) > 1 and not any(_is_collection(row[0]) for row in rows)


def from_value(found: Any, field: str = "found") -> Found:
    """The result that a Python or JSON value stands for."""
    for fitted in ("biclusters_", "labels_"):
        found = getattr(found, fitted, found)
    if hasattr(found, "toarray"):
        found = found.toarray()
    if hasattr(found, "__array__"):
        found = np.asarray(found)
        if found.dtype != object or found.ndim != 1:
            return _array(found, field)
    if isinstance(found, Mapping):
        if "points" in found:
            return _clusters([found], field)
        named = ((k.item() if isinstance(k, np.generic) else k, v) for k, v in found.items())
        return Clusters([_cluster(str(k), each, f"{field}[{show(k)}]") for k, each in named])
    if not _is_collection(found):
        raise RecipeError.about(
            field, f"is {show(found)}, but it must be a label for each point or a list of clusters."
        )
    found = found if isinstance(found, list) else list(found)
    if found and not _is_collection(found[0]):
        return _vector(found, field)
    if _is_biclusters(found):
        return _clusters(zip(*found, strict=True), field)
    if found and _is_table(found):
        return _array(whole_numbers(found, field), field)
    return _clusters(found, field)
