"""How long a whole check takes, for miners that answer at once."""

import itertools
import subprocess
import time
from collections import Counter

import kddgen
from timing import KDDGEN

_AWK = """
function grow(from, prefix,    i) {
    for (i = from; i <= NF; i++) { n[prefix $i]++; grow(i + 1, prefix $i " ") }
}
{ grow(1, "") }
END { for (set in n) if (n[set] %s least) print set " #SUP: " n[set] }
"""


def count_subsets(case, least):
    counts = Counter()
    for row, times in Counter(map(tuple, case.rows)).items():
        for size in range(1, len(row) + 1):
            counts.update(dict.fromkeys(itertools.combinations(row, size), times))
    return {items: count for items, count in counts.items() if count >= least}


def in_python(offset):
    try:
        return bool(kddgen.check_miner(lambda case: count_subsets(case, case.min_count + offset)))
    except AssertionError:
        return False


def by_command(offset):
    miner = ["awk", "-v", "least={min_count}", _AWK % (">" if offset else ">=")]
    command = [KDDGEN, "check", "--", *miner]
    return subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 0


if __name__ == "__main__":
    in_python(0)
    print("| case | kddgen | peer | ratio | target |\n|---|---|---|---|---|")
    for interface, check in (("`check_miner`", in_python), ("`kddgen check`", by_command)):
        for miner, offset in (("a right miner", 0), ("a wrong one, with shrinking", 1)):
            start = time.perf_counter()
            assert check(offset) == (offset == 0)
            seconds = time.perf_counter() - start
            print(f"| {interface}, {miner} | {seconds:.1f} s | none | | a few seconds |")
