"""A result in one of three forms, before it is held against the dataset's shape."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ints
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.scoring.clustering import Clustering
from kddgen.kinds.matrices.scoring.numbering import renumber
from kddgen.kinds.matrices.scoring.request import Label
from kddgen.kinds.matrices.scoring.selection import LARGEST, Selection
from kddgen.recipes.messages import show


class Extent(NamedTuple):
    """What a result tells of the number of points."""

    points: int
    is_exact: bool
    """If not, there may be more."""


class Found(ABC):
    """What an algorithm found."""

    @abstractmethod
    def extent(self) -> Extent:
        """For a truth that does not know the number of its points."""

    @abstractmethod
    def clustering(self, shape: tuple[int, int], noise: Label | None) -> Clustering:
        """Its clusters in a dataset of this shape, or a refusal if they do not fit in it."""


def as_label(value: Label) -> Label:
    """Text that spells a whole number is that number."""
    if isinstance(value, int):
        return value
    try:
        number = float(value.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return value.strip()
    return int(number) if number.is_integer() and abs(number) < LARGEST else value.strip()


@dataclass(frozen=True)
class Labels(Found):
    """A label for each point."""

    values: NDArray[Any]
    """Of int64, or of text."""
    field: str

    def extent(self) -> Extent:
        return Extent(len(self.values), True)

    def clustering(self, shape: tuple[int, int], noise: Label | None) -> Clustering:
        if (count := len(self.values)) != shape[0]:
            hint = " If the first is a header, remove it." if count == shape[0] + 1 else ""
            raise RecipeError.about(
                self.field, f"has {count} labels, but the dataset has {shape[0]} points.{hint}"
            )
        distinct, places = renumber(self.values)
        labels = [as_label(value) for value in distinct.tolist()]
        noise = None if noise is None else as_label(noise)
        if isinstance(noise, str) and self.values.dtype == np.int64:
            raise RecipeError.about("noise", f"is {show(noise)}, but the labels are numbers.")
        names = [label for label in labels if isinstance(label, str) and label != noise]
        if names and any(isinstance(label, int) and label >= 0 for label in labels):
            raise RecipeError.about(
                self.field,
                f"has {show(names[0])} among labels that are numbers. If it means noise, give it "
                "as noise.",
            )
        clusters: dict[Label, int] = {}
        for label in labels:
            if label != noise and (isinstance(label, str) or label >= 0):
                clusters.setdefault(label, len(clusters))
        cluster_of = np.array([clusters.get(label, -1) for label in labels], np.int64)[places]
        return Clustering.of_partition(list(clusters), cluster_of, shape[1])


class Listed(NamedTuple):
    """One cluster of a list."""

    name: Label
    points: Selection
    dimensions: Selection | None = None
    """None stands for all."""

    def within(self, shape: tuple[int, int]) -> tuple[Label, Ints, Ints | None]:
        """Its name, points and dimensions."""
        points, chosen = self.points.indexes(shape[0], "points"), self.dimensions
        if chosen is None:
            return self.name, points, None
        if self.points.values.dtype != bool and self.points.is_mask(shape[0]) and shape[1] == 2:
            # Here [0, 1] could be indexes or a mask, so it is read as the points are.
            is_doubtful = sorted(chosen.values) == [0, 1]
            chosen = chosen._replace(values=chosen.values.astype(bool)) if is_doubtful else chosen
        if len(points) and not len(chosen.values):
            raise RecipeError.about(
                chosen.field, "is empty. Leave it out for all dimensions, or the cluster for noise."
            )
        return self.name, points, chosen.indexes(shape[1], "dimensions")


def _refuse_noise(noise: Label | None) -> None:
    if noise is not None:
        raise RecipeError.about(
            "noise", "names a label, but found has none. Points in no cluster are its noise."
        )


@dataclass(frozen=True)
class Clusters(Found):
    """Clusters, one by one."""

    listed: list[Listed]
    points: int | None = None
    """The number of all points, if the source lists its noise too."""

    def extent(self) -> Extent:
        if self.points is not None:
            return Extent(self.points, True)
        selections = [cluster.points for cluster in self.listed]
        if mask := next((points for points in selections if points.is_mask()), None):
            return Extent(len(mask.values), True)
        ends = (int(points.values.max(initial=-1)) + 1 - points.first for points in selections)
        return Extent(max(ends, default=0), False)

    def clustering(self, shape: tuple[int, int], noise: Label | None) -> Clustering:
        _refuse_noise(noise)
        return Clustering.of([cluster.within(shape) for cluster in self.listed], shape)


@dataclass(frozen=True)
class Grid(Found):
    """A table: a row of indexes or a mask for each cluster, or the masks as columns."""

    values: NDArray[Any]
    field: str

    def _is_masks(self) -> bool:
        return Selection(self.values.ravel(), self.field).is_mask()

    def extent(self) -> Extent:
        if self._is_masks() and max(self.values.shape) > 2:
            return Extent(max(self.values.shape), True)
        return Extent(int(self.values.max(initial=-1)) + 1, False)

    def clustering(self, shape: tuple[int, int], noise: Label | None) -> Clustering:
        rows = self.values
        if len(rows) == shape[0] != rows.shape[1]:
            if not self._is_masks():
                raise RecipeError.about(
                    self.field,
                    f"has {rows.shape[1]} numbers for each point. Give one label for each point, "
                    "or a mask for each cluster.",
                )
            rows = rows.T
        listed = [Listed(i, Selection(row, f"{self.field}[{i}]")) for i, row in enumerate(rows)]
        return Clusters(listed).clustering(shape, noise)
