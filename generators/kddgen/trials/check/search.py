"""Goes through the families, and turns their failures into distinct, shrunk findings."""

import time
from collections.abc import Sequence
from typing import Never

from tqdm import tqdm

from kddgen.trials.check.judge import HANG, Fault, Judge
from kddgen.trials.check.options import CheckOptions
from kddgen.trials.check.report import FamilyResult, Finding, Report, replay_line
from kddgen.trials.check.sample import Sample
from kddgen.trials.check.selection import Selected
from kddgen.trials.check.shrinking import complexity, outline, shrink

MOST_HANGING_FAMILIES = 3
MOST_HANGS_IN_SHRINKING = 12
"""Each hang costs the whole time limit, so only these two bound a check's duration."""


class Search:
    """A family's first failure of each fault is shrunk. Those that end alike are one finding."""

    def __init__(
        self, judge: Judge, options: CheckOptions, command: Sequence[str], bar: "tqdm[Never]"
    ) -> None:
        self._judge, self._options, self._command, self._bar = judge, options, command, bar
        self._findings: dict[tuple[Sample, frozenset[Fault]], Finding] = {}
        self._hanging_families = 0

    def _shrunk(self, sample: Sample, fault: Fault) -> tuple[Sample, list[str]]:
        """The simplest sample with this fault, and what the reader should know about it."""
        judge = self._judge
        most_hangs = judge.hangs + MOST_HANGS_IN_SHRINKING

        def fails(variant: Sample) -> bool:
            self._bar.update(0)
            return judge.hangs < most_hangs and fault in judge.verdict(variant).faults

        for simpler in shrink(sample, fails):
            sample = simpler
            self._bar.set_postfix_str(f"shrinking '{fault.name}', rows: {sample.rows}", False)
        self._bar.set_postfix_str("", False)
        if judge.hangs >= most_hangs:
            return sample, [f"Shrinking stopped after {MOST_HANGS_IN_SHRINKING} hangs."]
        return sample, []

    def _finding(self, sample: Sample, fault: Fault) -> Finding:
        if fault.signature or fault == HANG or fault.name == "unreadable":
            for known in self._findings.values():  # These need no shrinking to be told apart.
                if fault in known.verdict.faults:
                    return known
        is_replay = self._options.replay is not None
        sample, notes = (sample, []) if is_replay else self._shrunk(sample, fault)
        verdict = self._judge.verdict(sample)
        identity = outline(sample), verdict.faults
        if identity not in self._findings:
            if not is_replay and fault != HANG and fault not in self._judge.run(sample).faults:
                notes.append("It did not fail so again: the miner is random, or keeps state.")
            case = self._judge.case(sample)
            expected = case.truth().key(**case.question()).lines()
            replay = replay_line(sample, self._options, self._command)
            self._findings[identity] = Finding(
                sample, verdict, expected, replay, self._options.data, notes=notes
            )
        return self._findings[identity]

    def _run_family(self, name: str, samples: list[Sample]) -> FamilyResult:
        if not samples:
            return FamilyResult(name, not_run="Skipped")
        if self._hanging_families == MOST_HANGING_FAMILIES:
            return FamilyResult(name, not_run=f"Not run after {MOST_HANGING_FAMILIES} hangs")
        result, start = FamilyResult(name), time.perf_counter()
        shown: set[Fault] = set()
        self._bar.set_description_str(name, False)
        for sample in samples:
            faults = self._judge.verdict(sample).faults
            result.cases += 1
            result.failures += bool(faults)
            for fault in sorted(faults):
                if fault not in shown:
                    finding = self._finding(sample, fault)
                    shown |= finding.verdict.faults
                    finding.families = list(dict.fromkeys([*finding.families, name]))
            self._bar.update()
            if HANG in faults:
                self._hanging_families += 1
                break
        result.seconds = time.perf_counter() - start
        return result

    def run(self, selected: list[Selected]) -> Report:
        """The report, with the simplest finding first."""
        families = [self._run_family(*family) for family in selected]
        findings = sorted(self._findings.values(), key=lambda each: complexity(each.sample))
        return Report(self._options, families, findings)
