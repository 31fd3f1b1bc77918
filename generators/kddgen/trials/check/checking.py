"""`check_miner`, and the check behind `kddgen check`."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from kddgen.files.saving import save
from kddgen.trials.check.judge import Judge
from kddgen.trials.check.options import CheckOptions
from kddgen.trials.check.report import Report
from kddgen.trials.check.search import Search
from kddgen.trials.check.selection import PLACEHOLDERS, refuse_uninformed, select
from kddgen.trials.running.choice import Program, runner_for
from kddgen.trials.running.progress import progress_bar


class MinerError(AssertionError):
    """A miner is wrong. The message is the whole report."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


def run_check(
    miner: Program,
    options: CheckOptions,
    junit: str | os.PathLike[str] | None = None,
    isolate: bool = False,
    progress: bool = True,
) -> Report:
    """The report, whatever it says. Every refusal comes before the miner's first run."""
    selected = select(options)
    with (
        tempfile.TemporaryDirectory(prefix="kddgen-", ignore_cleanup_errors=True) as folder,
        closing(runner_for(miner, options.timeout, isolate, PLACEHOLDERS)) as runner,
    ):
        if runner.command:
            refuse_uninformed(runner.command, options)
        judge = Judge(runner, options, Path(folder))
        samples = [sample for family in selected for sample in family.samples]
        first = judge.case(samples[0])
        first.truth().key(**first.question())  # Or a bad question would be blamed on the miner.
        if junit is not None:
            Path(junit).expanduser().parent.mkdir(parents=True, exist_ok=True)
        with progress_bar(len(samples), "case", progress) as bar:
            report = Search(judge, options, runner.command, bar).run(selected)
    if junit is not None:
        save([report.to_junit()], junit)
    return report


def check_miner(
    miner: Program,
    *,
    kind: str = "frequent",
    data: str = "transactions",
    max_length: int | None = None,
    max_consequent: int | None = None,
    supports: str | None = None,
    separator: str = "space",
    skip: Iterable[str] = (),
    only: Iterable[str] = (),
    include: Iterable[str] = (),
    seed: int = 0,
    timeout: float = 10,
    replay: str | None = None,
    junit: str | os.PathLike[str] | None = None,
    isolate: bool = False,
    progress: bool = True,
) -> Report:
    """If the miner is wrong, raise an AssertionError with the smallest cases that show it.

    `miner(case)` returns what `score` takes. A case has `.rows`, `.to_frame()`, `.path`,
    `.min_count`, `.min_support` and `.min_confidence`. The miner may also be a command, as a list.

    kind: frequent, closed, maximal or rules.
    data: transactions, sequences, or events (sequences with one item in each element).
    max_length, max_consequent: the most items that it gives in a pattern, or in a consequent.
    supports: counts, shares or percent, where its numbers could be either.
    separator: space, tab or comma, between the items of `.path`.
    skip, only, include: names of families. `blank_rows` runs only if it is named.
    seed: decides the random families.
    timeout: seconds after which a run counts as a hang.
    replay: one case from a report, to run in place of the families.
    junit: a file to write JUnit XML to.
    isolate: run the function in a process of its own, to survive crashes and hangs in native code.
    progress: show a bar, if stderr is a terminal.
    """
    given = {name: value for name, value in locals().items() if name in CheckOptions.model_fields}
    __tracebackhide__ = True  # pytest then shows the caller's line, and not this function.
    report = run_check(miner, CheckOptions.parse(given), junit, isolate, progress)
    if not report:
        raise MinerError(report)
    return report
