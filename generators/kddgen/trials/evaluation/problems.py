"""What algorithms are asked of each kind of data, and how their answers are scored."""

import inspect
import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from kddgen.engine.kind import Kind
from kddgen.errors import RecipeError
from kddgen.files.saving import save
from kddgen.kinds.matrices.dataset import Matrix
from kddgen.output.download import data_files
from kddgen.trials.check.case import Case
from kddgen.trials.check.options import CheckOptions
from kddgen.trials.check.sample import Run, Sample, joined
from kddgen.trials.check.selection import PLACEHOLDERS, refuse_uninformed
from kddgen.trials.check.subjects import SUBJECTS
from kddgen.trials.running.choice import Program
from kddgen.trials.running.runner import Function, Task

_FACTS = ("clusters", "cluster_dimensions", "points", "dimensions", "seed")
_SEEDS_THAT_ALL_TAKE = 2**31


class Problem(ABC):
    """One kind of data under one way of scoring."""

    placeholders: ClassVar[tuple[str, ...]]
    plotted: ClassVar[tuple[str, ...]]
    """The measures that a plot shows unless others are asked for."""

    def __init__(self, kind: Kind[Any], scoring: Mapping[str, Any]) -> None:
        assert kind.scorer is not None
        self._request = kind.scorer.request.parse({**scoring, "found": []})
        self._kind, self._scoring = kind, scoring
        fields = kind.scorer.document.model_fields
        self.measures = [name for name, f in fields.items() if f.annotation in (float, int, bool)]

    @abstractmethod
    def refuse_unfit(self, name: str, program: Program) -> None:
        """Refuse an algorithm that asks for what it cannot get."""

    @abstractmethod
    def task(self, dataset: Any, folder: Path) -> Task:
        """The dataset as an algorithm gets it. What one run changes, the next does not see."""

    def score(self, dataset: Any, found: Any) -> dict[str, float]:
        """A value for each measure."""
        scores = dataset.score(found, **self._scoring)
        return {name: scores[name] for name in self.measures}


def _further_parameters(function: Function) -> list[str]:
    """Those after the first that have no default."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[1:]
    except ValueError:  # A compiled function may not tell.
        return []
    return [
        each.name
        for each in parameters
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


class _Points:
    """A matrix without its labels, and the few facts that algorithms take as parameters."""

    def __init__(self, matrix: Matrix, folder: Path) -> None:
        self._matrix, self._folder = matrix, folder

    def _facts(self) -> dict[str, int]:
        matrix = self._matrix
        widths = [len(cluster.dimensions) for cluster in matrix.plan.members()]
        mean_width = round(statistics.fmean(widths or [0]))
        values = len(widths), mean_width, *matrix.shape, matrix.seed % _SEEDS_THAT_ALL_TAKE
        return dict(zip(_FACTS, values, strict=True))

    @property
    def path(self) -> Path:
        file = data_files(self._matrix.plan, None)[0]
        return save(file.chunks(), self._folder / file.name)

    def placeholders(self) -> dict[str, str]:
        return {name: str(value) for name, value in self._facts().items()}

    def bind(self, function: Function) -> Callable[[], Any]:
        facts = self._facts()
        asked = {name: facts[name] for name in _further_parameters(function)}
        return partial(function, self._matrix.data.copy(), **asked)


class _Clustering(Problem):
    placeholders = _FACTS
    plotted = ("e4sc", "ari")

    def refuse_unfit(self, name: str, program: Program) -> None:
        for parameter in _further_parameters(program) if callable(program) else ():
            if parameter not in _FACTS:
                raise RecipeError(
                    f"{name} needs the parameter {parameter}. After the data, a function can ask "
                    f"for {', '.join(_FACTS)}."
                )

    def task(self, dataset: Any, folder: Path) -> Task:
        return _Points(dataset, folder)


class _Mining(Problem):
    """Miners get the cases that a check gives them, so one function serves both."""

    placeholders = PLACEHOLDERS
    plotted = ("precision", "recall")

    def __init__(self, kind: Kind[Any], scoring: Mapping[str, Any]) -> None:
        super().__init__(kind, scoring)
        fields = self._request.model_dump(exclude_none=True, exclude={"found", "supports"})
        self._question = fields
        shared = {name: fields[name] for name in fields if name in CheckOptions.model_fields}
        self._options = CheckOptions.parse(shared | {"data": kind.name})

    def refuse_unfit(self, name: str, program: Program) -> None:
        if not callable(program):
            refuse_uninformed([str(argument) for argument in program], self._options)

    def task(self, dataset: Any, folder: Path) -> Task:
        row_of = SUBJECTS[self._kind.name].row
        confidence = self._question.get("min_confidence")
        sample = Sample(
            joined(Run(row_of(row), 1) for row in dataset.to_lists()),
            dataset.key(**self._question).min_count,
            min_confidence=None if confidence is None else Decimal(repr(confidence)),
        )
        return Case(sample, self._options, folder)


_PROBLEMS: dict[str, type[Problem]] = {
    "matrices": _Clustering,
    "transactions": _Mining,
    "sequences": _Mining,
}


def problem_of(kind: Kind[Any], scoring: Mapping[str, Any]) -> Problem:
    """`scoring` holds the keywords of the dataset's `score`."""
    if kind.name not in _PROBLEMS:
        raise RecipeError(f"Algorithms can be evaluated on {', '.join(_PROBLEMS)} only.")
    return _PROBLEMS[kind.name](kind, scoring)
