"""Which samples a check runs, and the refusal of a check that could tell nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from kddgen.errors import RecipeError
from kddgen.recipes.messages import show, suggest
from kddgen.trials.check.family import Family
from kddgen.trials.check.options import CheckOptions
from kddgen.trials.check.sample import Sample, read_sample
from kddgen.trials.check.subjects import SUBJECTS
from kddgen.trials.running.command import placeholders_in

_SUPPORT = ("min_count", "min_support", "min_percent")
_CONFIDENCE = ("min_confidence", "min_confidence_percent")
PLACEHOLDERS = (*_SUPPORT, *_CONFIDENCE, "max_length")


class Selected(NamedTuple):
    """A family's samples. One that is skipped has none."""

    name: str
    samples: list[Sample]


def _replayed(line: str, options: CheckOptions) -> Sample:
    if options.skip or options.only or options.include:
        raise RecipeError.about("replay", "runs one case, so leave out skip, only and include.")
    sample = read_sample(line)
    rows = [run.row for run in sample.runs]
    if options.data == "transactions" and any(len(row) > 1 for row in rows):
        raise RecipeError.about("replay", "holds a sequence. Set data to sequences or events.")
    if options.data == "events" and any(len(element) > 1 for row in rows for element in row):
        raise RecipeError.about("replay", "has an element of several items. Set data to sequences.")
    return sample


def _refuse_unknown_names(options: CheckOptions, families: Sequence[Family]) -> None:
    known = [family.name for family in families]
    for field in ("skip", "only", "include"):
        for name in getattr(options, field):
            if name not in known:
                raise RecipeError.about(
                    field,
                    f"has {show(name)}, which is no family of {options.data}. "
                    + suggest(name, known),
                )


def select(options: CheckOptions) -> list[Selected]:
    """The families that apply, in the order in which they run."""
    if options.replay is not None:
        return [Selected("replay", [_replayed(options.replay, options)])]
    families, rules = SUBJECTS[options.data].families, options.kind == "rules"
    _refuse_unknown_names(options, families)
    usual = options.only or [family.name for family in families if not family.on_request]
    selected = [
        Selected(each.name, [] if each.name in options.skip else each.samples(options.seed, rules))
        for each in families
        if each.name in (*usual, *options.include) and (rules or not each.for_rules)
    ]
    if not any(samples for _, samples in selected):
        raise RecipeError(f"skip and only leave no family to run for kind {options.kind}.")
    return selected


def refuse_uninformed(command: Sequence[str], options: CheckOptions) -> None:
    """A command must be told each threshold that varies, and can ask for no other."""
    asked = placeholders_in(command)
    for names in (_SUPPORT, _CONFIDENCE) if options.kind == "rules" else (_SUPPORT,):
        if asked.isdisjoint(names):
            choice = " or ".join(f"{{{name}}}" for name in names)
            raise RecipeError(f"The command needs {choice}, since cases differ in that threshold.")
    if options.kind != "rules" and not asked.isdisjoint(_CONFIDENCE):
        raise RecipeError(f"The command asks for a confidence, but kind is {options.kind}.")
    if "max_length" in asked and not options.max_length:
        raise RecipeError("The command has {max_length}, but max_length is not set.")
