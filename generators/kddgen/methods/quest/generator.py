"""The record of `quest`."""

from typing import TYPE_CHECKING

from kddgen.engine.generator import Generator
from kddgen.methods.quest.recipe import QuestRecipe

if TYPE_CHECKING:
    from kddgen.engine.plan import Plan


def _load_plan() -> type["Plan"]:
    from kddgen.methods.quest.plan import QuestPlan

    return QuestPlan


QUEST = Generator(QuestRecipe, _load_plan, warm_ups=[{"rows": 20, "patterns": 10}])
