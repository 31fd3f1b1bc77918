"""`evaluate`, and the evaluation behind `kddgen evaluate`."""

import os
import shlex
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from kddgen.errors import RecipeError
from kddgen.output.batch.effect import refuse_idle_sweeps
from kddgen.output.batch.labels import label, naming
from kddgen.output.batch.request import Batch, BatchRequest, Entry
from kddgen.output.batch.steps import tidy
from kddgen.recipes.base import Model
from kddgen.recipes.messages import show
from kddgen.registry import generator_named
from kddgen.trials.evaluation.journal import PLOT_NAME, Journal, Record
from kddgen.trials.evaluation.problems import Problem, problem_of
from kddgen.trials.evaluation.results import Results
from kddgen.trials.running.choice import Program, runner_for
from kddgen.trials.running.progress import progress_bar
from kddgen.trials.running.runner import Failure, Runner, Seconds

_LONGEST_ERROR = 500


class _Limit(Model):
    timeout: Seconds = 600


def _error_text(failure: Failure, is_command: bool) -> str:
    """A command's summary is only its status, so its last words follow."""
    words = failure.details[-_LONGEST_ERROR:] if is_command else ""
    return " ".join(f"{failure.summary[:_LONGEST_ERROR]} {words}".split())


def _essence(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that decide values, spelled alike from Python and from the command."""
    return {
        name: tidy(value)
        for name, value in fields.items()
        if value is not None and name not in ("format", "header", "bundle")
    }


class _Evaluation:
    """Every algorithm on every dataset, but for the runs that a journal already has."""

    def __init__(
        self, batch: Batch, problem: Problem, runners: dict[str, Runner], timeout: float
    ) -> None:
        self._batch, self._problem, self._runners, self._timeout = batch, problem, runners, timeout
        self._identity = ["algorithm", *batch.values, "repeat"]
        self._columns = [*self._identity, "seed", "status", "seconds", *problem.measures, "error"]
        self._records: list[Record] = []
        self._journal: Journal | None = None

    def _key(self, record: Record) -> tuple[str, ...]:
        return tuple(label(record[name]) for name in self._identity)

    def _head(self, name: str, entry: Entry) -> Record:
        return {
            "algorithm": name,
            **entry.values,
            "repeat": entry.repeat,
            "seed": entry.recipe.seed,
        }

    def _is_finished(self, record: Record) -> bool:
        """A crash is tried again, and so is a run that now has more time."""
        is_hopeless = record["status"] == "timeout" and record["seconds"] >= self._timeout
        return bool(record["status"] == "ok" or is_hopeless)

    def resume(self, journal: Journal, scoring: Mapping[str, Any]) -> None:
        """Take over the journal's runs, and write to it from now on."""
        batch = self._batch
        settings = {
            "generator": batch.generator.name,
            "recipe": _essence(batch.shared | {"seed": batch.seed}),
            "sweep": list(batch.values),
            "scoring": _essence(scoring),
        }
        journal.refuse_other(settings)
        records = journal.read(self._columns, texts=("algorithm", "error"))
        commands = dict(journal.settings.get("commands", {}))
        for name, runner in self._runners.items():
            command = shlex.join(runner.command)
            if commands.get(name, command) != command:
                if any(each["algorithm"] == name and each["status"] == "ok" for each in records):
                    raise RecipeError(
                        f"{journal.folder} holds results of {show(name)} from another program: "
                        f"{commands[name] or 'a function'}. Give this one another name."
                    )
                records = [each for each in records if each["algorithm"] != name]
            commands[name] = command
        due = {self._key(self._head(n, entry)) for entry in batch.entries() for n in self._runners}
        self._records = [r for r in records if self._is_finished(r) or self._key(r) not in due]
        journal.begin(settings | {"commands": commands}, self._columns, self._records)
        self._journal = journal

    def _outcome(self, runner: Runner, dataset: Any, folder: Path) -> Record:
        outcome = runner.run(self._problem.task(dataset, folder))
        if not isinstance(outcome, Failure):
            try:
                scores = self._problem.score(dataset, outcome.found)
            except RecipeError as error:
                outcome = Failure("unreadable", str(error))
            else:
                return {"status": "ok", "seconds": round(outcome.seconds, 6), **scores}
        return {
            "status": outcome.reason,
            "seconds": self._timeout if outcome.reason == "timeout" else "",
            "error": _error_text(outcome, bool(runner.command)),
        }

    def run(self, folder: Path, progress: bool) -> Results:
        """Dataset by dataset, so that one is in memory at a time."""
        batch, finished = self._batch, set(map(self._key, self._records))
        with progress_bar(batch.size * len(self._runners), "run", progress) as bar:
            for entry in batch.entries():
                plan = batch.generator.plan(entry.recipe)
                dataset = plan.kind.dataset(plan)
                for name, runner in self._runners.items():
                    record = dict.fromkeys(self._columns, "") | self._head(name, entry)
                    if self._key(record) not in finished:
                        bar.set_description_str(f"{name} on {entry.folder}")
                        self._records.append(record | self._outcome(runner, dataset, folder))
                        if self._journal:
                            self._journal.add(self._records[-1])
                    bar.update()
        problem = self._problem
        return Results(self._records, list(batch.values), problem.measures, problem.plotted)


def _checked_batch(generator: str, request: BatchRequest, journal: Journal | None) -> Batch:
    """With every dataset planned once, so that no refusal comes after hours of runs."""
    chosen = generator_named(generator)
    request = request.spelled_out(chosen)
    if journal and journal.settings and request.recipe.get("seed") is None:
        seed = {"seed": journal.settings["recipe"]["seed"]}
        request = request.model_copy(update={"recipe": request.recipe | seed})
    batch = Batch(chosen, request)
    for entry in batch.entries():
        with naming(entry.values):
            chosen.plan(entry.recipe)
    refuse_idle_sweeps(batch)
    return batch


def evaluate(
    algorithms: Mapping[str, Program],
    *,
    suite: str | None = None,
    generator: str = "subspace",
    recipe: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    repeats: int = 1,
    scoring: Mapping[str, Any] | None = None,
    timeout: float = 600,
    output: str | os.PathLike[str] | None = None,
    isolate: bool = False,
    progress: bool = True,
) -> Results:
    """Score and time algorithms on each dataset of a suite or a batch.

    algorithms: functions, or commands as lists, by name. A function gets the points as an array,
        and returns what `score` takes. Its further parameters may be `clusters`,
        `cluster_dimensions`, `points`, `dimensions` and `seed`. A miner gets a case, as in
        `check_miner`.
    suite, generator, recipe, sweep, repeats: the batch, as in `write_batch`.
    scoring: keywords of `score`, such as the noise label, or a miner's kind and threshold.
    timeout: seconds that a run may take.
    output: a folder for results.csv and results.png. A rerun skips the runs that it holds.
    isolate: run functions in processes of their own, to survive crashes and hangs in native code.
    progress: show a bar, if stderr is a terminal.
    """
    is_named = isinstance(algorithms, Mapping) and all(type(n) is str and n for n in algorithms)
    if not is_named or not algorithms:
        raise RecipeError.about(
            "algorithms", f"is {show(algorithms)}, but it must be like {{'name': function}}."
        )
    if suite is None and not recipe and not sweep:
        raise RecipeError("Name a suite, or give a recipe and a sweep.", "suite")
    timeout, scoring = _Limit.parse({"timeout": timeout}).timeout, scoring or {}
    journal = None if output is None else Journal(Path(output).expanduser())
    fields = {"suite": suite, "recipe": recipe, "sweep": sweep, "repeats": repeats}
    batch = _checked_batch(generator, BatchRequest.parse(fields), journal)
    problem = problem_of(batch.generator.kind, scoring)
    with ExitStack() as stack:
        runners = {}
        for name, program in algorithms.items():
            runner = runner_for(program, timeout, isolate, problem.placeholders)
            runners[name] = stack.enter_context(closing(runner))
            problem.refuse_unfit(name, program)
        evaluation = _Evaluation(batch, problem, runners, timeout)
        if journal:
            evaluation.resume(journal, scoring)
        scratch = tempfile.TemporaryDirectory(prefix="kddgen-", ignore_cleanup_errors=True)
        results = evaluation.run(Path(stack.enter_context(scratch)), progress)
    if journal:
        results.plot().save(journal.folder / PLOT_NAME)
    return results
