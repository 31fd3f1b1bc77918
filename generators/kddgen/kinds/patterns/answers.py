"""Gives a dataset its `key` and `score`, and a kind of data its two questions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, create_model

from kddgen.engine.kind import Answer, Question
from kddgen.engine.plan import Plan
from kddgen.errors import RecipeError
from kddgen.files.file import CSV, TEXT
from kddgen.files.json import json_file
from kddgen.kinds.patterns.comparing import Comparison
from kddgen.kinds.patterns.database import Database
from kddgen.kinds.patterns.documents import PatternScore
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.found.notation import Notation
from kddgen.kinds.patterns.found.objects import read_claims
from kddgen.kinds.patterns.found.text import decoded
from kddgen.kinds.patterns.key import Key
from kddgen.kinds.patterns.limits import current_limits
from kddgen.kinds.patterns.request import Found, KeyOptions, Supports, Written
from kddgen.kinds.patterns.score import Score
from kddgen.kinds.patterns.search import excess
from kddgen.recipes.base import Cost, Recipe

_PASSES = 2
"""One counts the items, and one keeps the frequent ones."""
_SEARCH_WORK = 1_000_000
"""However few the rows are, their search may be long, so it is never a small job."""


class Mineable(ABC):
    """Rows whose patterns can be asked for."""

    key_options: ClassVar[type[KeyOptions]] = KeyOptions

    @abstractmethod
    def _database(self) -> Database:
        """The rows, for one key or score."""

    def _origin(self) -> Plan | None:
        """The plan that generates the rows, unless they are the user's own."""
        return None

    def _key(self, database: Database, options: KeyOptions) -> Key:
        plan, limits = self._origin(), current_limits()
        if plan and _PASSES * plan.work() > limits.work:
            raise RecipeError(f"Reading the rows {excess(limits, 'work')}. Use fewer rows.")
        return Key(database, options, plan.recipe if plan else None)

    def key(self, **fields: Any) -> Key:
        """The exact patterns, which a right miner finds.

        kind: frequent (the default), closed, maximal, or for itemsets also rules.
        min_count, min_support or top: the threshold as rows, as a share from 0 to 1, or as the
            highest count that gives at least so many patterns.
        max_length: the most items in a pattern.
        min_confidence, max_consequent: for rules.
        """
        return self._key(self._database(), self.key_options.parse(fields))

    def score(self, found: Any, *, supports: str | None = None, **fields: Any) -> Score:
        """Compare a miner's result with the key of these fields.

        `found` is a frame, a dict, a list of patterns or pairs, a miner's output as text, or the
        Path of that. `supports` says whether its numbers are counts, shares or percent.
        """
        options, database = self.key_options.parse(fields), self._database()
        unit = Supports.parse({"supports": supports}).supports
        form = Form.of(options.kind, database.sequential)
        claims = read_claims(found, Notation(form, database.names))
        return Comparison(claims, database, form, unit).score(self._key(database, options))


def _cost(recipe: Recipe, request: KeyOptions) -> Cost:
    own = recipe.cost()
    return Cost(own.plan_size + recipe.shape[1], _PASSES * own.work + _SEARCH_WORK)


def _key(subject: Mineable, request: Any) -> Answer:
    fields = dict(request)
    chosen = fields.pop("format")
    return Answer(subject.key(**fields).file(chosen))


def _score(subject: Mineable, request: Any) -> Answer:
    score = subject.score(**dict(request))
    return Answer(json_file("score.json", dict(score)), score.correct)


def _read_found(subject: Mineable, path: Path) -> dict[str, Any]:
    return {"found": decoded(path.read_bytes(), str(path))}


def questions(
    noun: str,
    options: type[KeyOptions],
    document: type[BaseModel],
    key_examples: Mapping[str, Mapping[str, Any]],
    score_examples: Mapping[str, Mapping[str, Any]],
) -> tuple[Question[Any], Question[Any]]:
    """The `key` and the `scorer` of a kind whose patterns are a `noun`, such as "itemset"."""

    def request(name: str, more: type[BaseModel]) -> Any:
        title = f"{noun.title()}{name}Request"
        return create_model(title, __base__=(more, options), __doc__=options.__doc__)

    key = Question(
        description=f"Finds the exact {noun}s of the data, with their counts: the answer key.",
        request=request("Key", Written),
        examples=key_examples,
        cost=_cost,
        answer=_key,
        document=document,
        other_media_types=(TEXT, CSV),
    )
    scorer = Question(
        description="Compares a miner's result with the key, and says what is wrong and why.",
        request=request("Score", Found),
        examples=score_examples,
        cost=_cost,
        answer=_score,
        document=PatternScore,
        read_found=_read_found,
    )
    return key, scorer
