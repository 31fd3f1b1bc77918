"""What all benchmarks share: clocks, quiet commands and rows of a Markdown table."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

KDDGEN = Path(sys.executable).with_name("kddgen")


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def best(action, times=3):
    return min(timed(action) for _ in range(times))


def medians(repeats, *measures):
    """Takes turns between the measures, so that a busy moment hits them alike. A first round warms
    them up."""
    rounds = [[measure() for measure in measures] for _ in range(repeats + 1)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


def run(*command):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([*map(str, command)], check=True, **quiet)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings):
    print()
    row(*headings)
    row(*("---" for _ in headings))
