"""A kind of data and a generator that kddgen knows nothing of: throws of a die."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from kddgen.engine.generator import Generator
from kddgen.engine.kind import Answer, Format, Kind, Question
from kddgen.engine.plan import Plan
from kddgen.engine.pool import map_blocks
from kddgen.files.digits import sequence_text
from kddgen.files.file import TEXT, File
from kddgen.files.json import json_file
from kddgen.output.dataset import Dataset
from kddgen.random.stream import words
from kddgen.recipes.base import Cost, Model, OneFileRecipe
from kddgen.recipes.values import Columns, Rows


class DiceRecipe(OneFileRecipe):
    """Throws of a die."""

    generator: ClassVar = "dice"
    main_fields: ClassVar = ("throws", "faces")
    examples: ClassVar = {"Ten throws": {"throws": 10}}

    format: Literal["txt"] = Field(default="txt", description="A throw on each line.")
    throws: Rows = Field(description="Number of throws.")
    faces: Columns = Field(default=6, description="Number of faces.")

    @property
    def shape(self):
        return self.throws, 1

    def cost(self):
        return Cost(self.faces, len(self.row_range))


class Guess(Model):
    """A guess at the sum."""

    found: int = Field(description="The sum of all throws.")


class Verdict(Model):
    """Whether a guess is right."""

    correct: bool = Field(description="Whether it is the sum.")


def encode(plan, tally):
    def lines(rows):
        return sequence_text(plan.block(rows), "\n")

    return [
        File(
            "throws.txt", lambda: map_blocks(lines, plan.rows, plan.block_rows), 2 * len(plan.rows)
        )
    ]


def draw(plan):
    from matplotlib.figure import Figure

    figure = Figure()
    figure.add_subplot().hist(plan.block(plan.rows[:100]))
    return figure


def judge(dataset, guess):
    correct = guess.found == int(dataset.plan.block(dataset.plan.rows).sum())
    return Answer(json_file("score.json", {"correct": correct}), correct)


SCORER = Question(
    description="Judges a guess.",
    request=Guess,
    examples={"A guess": {"found": 35}},
    cost=lambda recipe, guess: recipe.cost(),
    answer=judge,
    document=Verdict,
    read_found=lambda dataset, path: {"found": path.read_text()},
)
FORMATS = {"txt": Format(encode, lambda recipe: Cost(), "txt", TEXT)}


class DicePlan(Plan):
    kind = Kind("throws", FORMATS, Dataset, draw, scorer=SCORER)
    block_rows = 100

    def __init__(self, recipe):
        super().__init__(recipe)
        self.counters = {"faces": recipe.faces}

    def block(self, rows):
        drawn = words(self.key("throws"), rows.start, rows.stop)
        return (drawn % np.uint64(self.recipe.faces)).astype(np.int64) + 1

    def count_rows(self, rows, counts):
        counts["faces"] += np.bincount(self.block(rows) - 1, minlength=self.recipe.faces)

    def truth(self, counts):
        return {"faces": counts["faces"]} if counts else {}

    def own_counts(self):
        return ["faces"]


DICE = Generator(DiceRecipe, lambda: DicePlan)
