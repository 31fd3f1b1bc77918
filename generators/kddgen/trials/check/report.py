"""What a check found, as text and as JUnit XML."""

import re
import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree

from kddgen.trials.check.judge import Verdict
from kddgen.trials.check.options import CheckOptions
from kddgen.trials.check.sample import Sample
from kddgen.trials.check.subjects import SUBJECTS

_LINES_SHOWN = 15
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
"""What a miner's output may hold, but neither XML nor a terminal should get."""


def _counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _section(title: str, lines: Sequence[str]) -> str:
    shown = [*lines[:_LINES_SHOWN], "..."] if len(lines) > _LINES_SHOWN else lines or ["nothing"]
    return f"{title}:\n" + textwrap.indent("\n".join(shown), "  ")


def replay_line(sample: Sample, options: CheckOptions, command: Sequence[str]) -> str:
    """A command, or a line of Python, that runs this one case."""
    fields = options.given() | {"replay": sample.spelled()}
    if not command:
        keywords = ", ".join(f"{name}={value!r}" for name, value in fields.items())
        return f"kddgen.check_miner(miner, {keywords})"
    flags = [word for k, v in fields.items() for word in (f"--{k.replace('_', '-')}", str(v))]
    return shlex.join(["kddgen", "check", *flags, "--", *command])


@dataclass
class Finding:
    """A shrunk case on which the miner fails."""

    sample: Sample
    verdict: Verdict
    expected: list[str]
    replay: str
    data: str
    families: list[str] = field(default_factory=list)
    """Those whose failures came down to this one."""
    notes: list[str] = field(default_factory=list)

    @property
    def faults(self) -> list[str]:
        """Such as `missing`, `not closed` or `crash`."""
        return sorted(fault.name for fault in self.verdict.faults)

    @property
    def rows(self) -> list[list[object]]:
        """As the miner got them."""
        lists = SUBJECTS[self.data].lists
        return [lists(row) for row, times in self.sample.runs for _ in range(times)]

    def __str__(self) -> str:
        sample, line = self.sample, SUBJECTS[self.data].line
        thresholds = f"min_count {sample.min_count}, min_support {sample.min_support:f}"
        if sample.min_confidence is not None:
            thresholds += f", min_confidence {sample.min_confidence:f}"
        rows = [
            (line(row, " ") or "(blank)") + (f"    ({times:,} times)" if times > 1 else "")
            for row, times in sample.runs
        ]
        sections = [
            _section(f"{_counted(sample.rows, 'row')} at {thresholds}", rows),
            _section("expected", self.expected),
            _section("got", self.verdict.got.splitlines()),
            _section("why", [*self.notes, *self.verdict.reasons]),
            _section("replay", [self.replay]),
        ]
        head = f"{', '.join(self.faults)} (in {', '.join(self.families)})"
        return _UNPRINTABLE.sub("?", "\n".join([head, textwrap.indent("\n".join(sections), "  ")]))


@dataclass
class FamilyResult:
    """How one family went."""

    name: str
    cases: int = 0
    failures: int = 0
    seconds: float = 0.0
    not_run: str = ""
    """The reason, if it was left out."""


@dataclass
class Report:
    """The result of a check. It is true if nothing was found."""

    options: CheckOptions
    families: list[FamilyResult]
    findings: list[Finding]

    def __bool__(self) -> bool:
        return not self.findings

    @property
    def _topic(self) -> str:
        kind = self.options.kind
        return kind if kind == "rules" else f"{kind} {SUBJECTS[self.options.data].patterns}"

    def _summary(self) -> str:
        ran = [family for family in self.families if not family.not_run]
        cases = _counted(sum(family.cases for family in ran), "case")
        scope = f"{cases} in {_counted(len(ran), 'family', 'families')}, seed {self.options.seed}"
        if self.options.replay:
            scope = "1 replayed case"
        if not self.findings:
            return f"PASSED: the {self._topic} are right on {scope}."
        failures = sum(family.failures for family in ran)
        findings = _counted(len(self.findings), "finding")
        return f"FAILED: the {self._topic} are wrong on {failures} of {scope}. {findings}."

    def __str__(self) -> str:
        left_out: dict[str, list[str]] = {}
        for family in self.families:
            if family.not_run:
                left_out.setdefault(family.not_run, []).append(family.name)
        head = [self._summary(), *(f"{why}: {', '.join(each)}." for why, each in left_out.items())]
        findings = (f"{number}. {finding}" for number, finding in enumerate(self.findings, 1))
        return "\n\n".join(["\n".join(head), *findings])

    def __repr__(self) -> str:
        return f"<{self._summary()}>"

    def to_junit(self) -> bytes:
        """JUnit XML, with a test case for each family."""
        name = f"kddgen.check.{self._topic.replace(' ', '_')}"
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=name,
            tests=str(len(self.families)),
            failures=str(sum(family.failures > 0 for family in self.families)),
            errors="0",
            skipped=str(sum(bool(family.not_run) for family in self.families)),
            time=f"{sum(family.seconds for family in self.families):.3f}",
        )
        for family in self.families:
            test = ElementTree.SubElement(
                suite, "testcase", classname=name, name=family.name, time=f"{family.seconds:.3f}"
            )
            if family.not_run:
                ElementTree.SubElement(test, "skipped", message=family.not_run)
            if own := [finding for finding in self.findings if family.name in finding.families]:
                faults = ", ".join(sorted({fault for finding in own for fault in finding.faults}))
                message = f"{family.failures} of {_counted(family.cases, 'case')}: {faults}"
                failure = ElementTree.SubElement(test, "failure", message=message)
                failure.text = "\n\n".join(map(str, own))
        ElementTree.indent(root)
        document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
        return document + b"\n"
