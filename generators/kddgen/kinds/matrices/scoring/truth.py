"""Scores a result against a truth: a dataset's plan, or a `.true` file."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.kinds.matrices.scoring.clustering import Clustering
from kddgen.kinds.matrices.scoring.found import Found
from kddgen.kinds.matrices.scoring.measures import compare
from kddgen.kinds.matrices.scoring.reading import from_document, from_path, from_text, text_of
from kddgen.kinds.matrices.scoring.request import ScoreRequest, Scores
from kddgen.kinds.matrices.scoring.true_file import read_true_file
from kddgen.recipes.messages import show

_MOST_POINTS = 10**9
_PACKAGING = {"format", "header", "compress", "only"}
"""The fields of a recipe that decide no value."""


class TrueClusters:
    """The clusters of a `.true` file, as the truth against which results are scored."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self._clusters, self.dimensions = read_true_file(text_of(self.path), str(self.path))

    def score(self, found: Any, **fields: Any) -> dict[str, Any]:
        """How well found clusters match these, as for a dataset."""
        return score_found(self, found, fields)

    def _points_in_arff(self) -> int | None:
        """The rows of the data, if it lies beside the file as OpenSubspace has it."""
        arff = self.path.with_suffix(".arff")
        if not arff.is_file():
            return None
        with arff.open(encoding="utf-8-sig", errors="replace") as lines:
            return sum(line.lstrip()[:1] not in ("", "%", "@") for line in lines)

    def _count_points(self, found: Found) -> int:
        """The file lists no noise, so the number of points has to come from elsewhere."""
        if points := self._points_in_arff():
            return points
        ours, theirs = self._clusters.extent(), found.extent()
        if theirs.is_exact:
            return theirs.points
        points = max(1, ours.points, theirs.points)
        warnings.warn(
            f"{self.path} does not say how many points are noise, so ari, nmi and f1_merged take "
            f"the highest index for the last of {points} points. Give points to be sure.",
            stacklevel=5,
        )
        return points

    def clustering(self, points: int | None, found: Found) -> Clustering:
        """These clusters, with ids from 1."""
        shape = (points or self._count_points(found), self.dimensions)
        if shape[0] > _MOST_POINTS:
            raise RecipeError(
                f"{self.path} would have {shape[0]} points, but at most {_MOST_POINTS} are scored."
            )
        true = self._clusters.clustering(shape, None)
        return true._replace(names=[position + 1 for position in true.names])


Truth = MatrixPlan | TrueClusters


def _regenerate(plan: MatrixPlan, points: int | None) -> Clustering:
    if points not in (None, len(plan.rows)):
        raise RecipeError.about("points", f"is {points}, but the dataset has {len(plan.rows)}.")
    clusters = [
        (id_, np.concatenate([*cluster.rows]), cluster.dimensions)
        for id_, cluster in enumerate(plan.members(), 1)
        if cluster.points
    ]
    return Clustering.of(clusters, (len(plan.rows), plan.columns))


def _check_recipe(truth: Truth, fields: Any) -> None:
    """Refuse a result that says that it was found in other data."""
    if isinstance(truth, TrueClusters):
        raise RecipeError.about(
            "found", f"has a recipe, but {truth.path} has none. Score it against its dataset."
        )
    try:
        recipe = type(truth.recipe).parse(fields)
        given = (recipe if recipe.seed is None else type(truth)(recipe).recipe).to_fields()
    except RecipeError as error:
        raise RecipeError.about(
            "found", f"has a recipe that is not the dataset's: {error}"
        ) from None
    ours = truth.recipe.to_fields()
    for name in dict.fromkeys(["seed", *ours, *given]):
        if name not in _PACKAGING and given.get(name) != ours.get(name):
            raise RecipeError.about(
                "found",
                f"has a recipe that is not the dataset's: its {name} is {show(given.get(name))}, "
                f"and the dataset's is {show(ours.get(name))}. Score it against its own dataset.",
            )


def _read(found: Any) -> dict[str, Any]:
    if isinstance(found, Path):
        return from_path(found)
    return from_text(found) if isinstance(found, str) else from_document(found)


def score(truth: Truth, request: ScoreRequest) -> Scores:
    """Compare what was found with the truth. A string is a file's text, never its name."""
    fields = _read(request.found)
    if "recipe" in fields:
        _check_recipe(truth, fields.pop("recipe"))
    given = {name: getattr(request, name) for name in request.model_fields_set - {"found"}}
    request = ScoreRequest.parse(fields | given)
    if isinstance(truth, TrueClusters):
        true = truth.clustering(request.points, request.found)
    else:
        true = _regenerate(truth, request.points)
    shape = (true.members.shape[0], true.subspaces.shape[1])
    return compare(true, request.found.clustering(shape, request.noise), request.matches)


def score_found(truth: Truth, found: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
    """`score` as Python offers it, where a string of one line names a file."""
    if isinstance(found, os.PathLike) or (isinstance(found, str) and "\n" not in found):
        found = Path(found).expanduser()
    # Validation would turn an array into a list, so the result joins the request after it.
    request = ScoreRequest.parse({**fields, "found": []}).model_copy(update={"found": found})
    return score(truth, request).to_fields()
