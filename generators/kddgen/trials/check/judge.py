"""Runs a miner on a sample, and says what is wrong with its answer."""

import reprlib
from pathlib import Path
from typing import Any, NamedTuple

from kddgen.errors import RecipeError
from kddgen.trials.check.case import Case
from kddgen.trials.check.options import CheckOptions
from kddgen.trials.check.sample import Sample
from kddgen.trials.running.runner import Failure, Runner

_CHARACTERS_KEPT = 4000
_SAME_FAULT = {"missing at the threshold": "missing", "timeout": "hang"}
"""One bug loses patterns at the threshold and above it, and should shrink to one case."""

_BRIEF = reprlib.Repr()
_BRIEF.maxlist = _BRIEF.maxtuple = _BRIEF.maxset = _BRIEF.maxfrozenset = _BRIEF.maxdict = 20
_BRIEF.maxother = _BRIEF.maxstring = 200


class Fault(NamedTuple):
    """One sort of wrongness. Shrinking keeps it."""

    name: str
    signature: str = ""
    """Tells crashes apart."""


HANG = Fault("hang")


class Verdict(NamedTuple):
    """What came of one run. A right answer has no faults."""

    faults: frozenset[Fault] = frozenset()
    got: str = ""
    reasons: tuple[str, ...] = ()


def _as_text(found: Any) -> str:
    """The start of an answer, in the miner's own words."""
    if isinstance(found, Path) and found.is_file():
        with found.open("rb") as file:
            found = file.read(_CHARACTERS_KEPT)
    if isinstance(found, bytes):
        found = found.decode(errors="replace")
    if isinstance(found, str):
        return found[:_CHARACTERS_KEPT]
    if hasattr(found, "to_string"):
        return str(found.head(50).to_string(index=False)) if len(found) else ""
    if isinstance(found, dict):
        return "\n".join(f"{_BRIEF.repr(k)}: {_BRIEF.repr(v)}" for k, v in [*found.items()][:50])
    if isinstance(found, list):
        return "\n".join(map(_BRIEF.repr, found[:50]))
    return _BRIEF.repr(found)


def _failed(failure: Failure) -> Verdict:
    fault = Fault(_SAME_FAULT.get(failure.reason, failure.reason), failure.signature)
    return Verdict(frozenset([fault]), failure.details, (failure.summary,))


class Judge:
    """Remembers its verdicts, since shrinking leads many samples to the same few."""

    def __init__(self, runner: Runner, options: CheckOptions, folder: Path) -> None:
        self._runner, self._options, self._folder = runner, options, folder
        self._verdicts: dict[Sample, Verdict] = {}
        self.runs = self.hangs = 0

    def case(self, sample: Sample) -> Case:
        """A new case, which no miner has touched."""
        return Case(sample, self._options, self._folder)

    def verdict(self, sample: Sample) -> Verdict:
        """From the sample's first run."""
        if sample not in self._verdicts:
            self._verdicts[sample] = self.run(sample)
        return self._verdicts[sample]

    def run(self, sample: Sample) -> Verdict:
        """Run the miner, whether or not it has seen the sample."""
        self.runs += 1
        outcome = self._runner.run(self.case(sample))
        if isinstance(outcome, Failure):
            self.hangs += outcome.reason == "timeout"
            return _failed(outcome)
        case = self.case(sample)
        try:
            score = case.truth().score(
                outcome.found, supports=self._options.supports, **case.question()
            )
        except RecipeError as error:
            return _failed(Failure("unreadable", str(error), _as_text(outcome.found)))
        if score.correct:
            return Verdict()
        faults = frozenset(Fault(_SAME_FAULT.get(name, name)) for name in score.faults)
        return Verdict(faults, _as_text(outcome.found), tuple(score.examples))
