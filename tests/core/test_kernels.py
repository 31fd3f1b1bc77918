"""The cache of kernels, their uncompiled run, and stopping them."""

import itertools
import os
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest

from kddgen.compiled import intrinsics, jit
from kddgen.compiled.arrays import i64, u64
from kddgen.compiled.jit import CALLEES, kernel
from kddgen.compiled.stopping import Stop, StoppedError
from kddgen.compiled.uncompiled.running import run_uncompiled
from kddgen.engine.pool import cpu_quota, for_blocks

KERNEL = """
from kddgen.compiled.jit import kernel
from outside.middle import twice
@kernel
def answer():
    return twice()
print(answer(), sum(answer._dispatcher._cache_hits.values()))
"""
MIDDLE = """
from kddgen.compiled.jit import inline
from .far.away import VALUE
@inline
def twice():
    return 2 * VALUE
"""


def test_the_cache_follows_shared_code_and_survives_damage(tmp_path):
    cache, package = tmp_path / "cache", tmp_path / "outside"
    (package / "far").mkdir(parents=True)
    (package / "main.py").write_text(KERNEL)
    (package / "middle.py").write_text(MIDDLE)

    def run(value, folder=cache):
        (package / "far" / "away.py").write_text(f"VALUE = {value}")
        command = [sys.executable, "-B", "-c", "import outside.main"]
        env = os.environ | {"NUMBA_CACHE_DIR": str(folder), "KDDGEN_KERNELS": "compiled"}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    assert [run(1), run(1), run(2)] == [["2", "0"], ["2", "1"], ["4", "0"]]
    for file in cache.glob("*/*"):
        file.write_bytes(b"")
    assert run(2) == ["4", "0"]
    shutil.rmtree(cache)
    cache.write_text("A file, so that not even root can make a folder here.")
    assert run(2, cache / "kernels") == ["4", "0"]


@kernel
def arithmetic(lefts, rights, out, floats):
    a, b = lefts[0], rights[0]
    out[0], out[1], out[2] = a & b, a | b, a ^ b
    out[3], out[4] = (a + b) >> 1, (a - b) >> 1
    out[5], out[6] = a >> (b & 7), (a & 255) << (b & 7)
    out[7], out[8] = (a > 1) + (b > 1), ~(a > 1)
    out[9], out[10] = u64(a) * u64(b) >> u64(3), i64(a) >> 3
    out[11], out[12] = (a & 255) // ((b & 7) + 1), int(a) >> 1
    floats[0], floats[1] = a * 0.5, a / ((b & 7) + 1)


@pytest.mark.parametrize(
    "dtypes", [("u8", "u8"), ("u8", "i8"), ("i8", "u8"), ("i4", "i4"), ("u1", "u1"), ("u1", "i4")]
)
def test_uncompiled_arithmetic_is_numbas(dtypes):
    for pair in itertools.product([0, 1, 200, -1, -77, 2**31 - 1, 2**40 + 3], repeat=2):
        inputs = [
            np.array([value]).astype(dtype) for value, dtype in zip(pair, dtypes, strict=True)
        ]
        compiled, plain = ((np.zeros(13, np.uint64), np.zeros(2)) for _ in range(2))
        arithmetic.compiled(*inputs, *compiled)
        run_uncompiled(arithmetic.function, (*inputs, *plain), CALLEES, 10)
        assert [each.tolist() for each in plain] == [each.tolist() for each in compiled], pair


@kernel
def add_then_divide(values, divisor, turns):
    for _ in range(turns):
        values[0] += 1
    return values[0] / divisor


@pytest.mark.parametrize(("divisor", "turns"), [(0.0, 3), (1.0, 10**8)])
def test_an_uncompiled_run_that_cannot_finish_is_undone(monkeypatch, divisor, turns):
    monkeypatch.setenv("KDDGEN_KERNELS", "auto")
    monkeypatch.setitem(jit._UNCOMPILED_SECONDS, "auto", 0.05)
    monkeypatch.setattr(jit, "may_be_cached", lambda function: False)
    monkeypatch.setattr(jit._this_thread, "compiles", False)
    values, fresh = np.zeros(1), kernel(add_then_divide.function)
    assert fresh(values, divisor, turns) == (turns if divisor else np.inf)
    assert values[0] == turns
    assert fresh._seconds_used > 0


@kernel
def spin():
    while not intrinsics.should_stop():
        pass


@pytest.mark.parametrize("work", [spin, lambda: for_blocks(lambda rows: spin(), range(99), 1)])
def test_a_stop_reaches_kernels_on_every_thread(work):
    stop = Stop()
    threading.Timer(0.05, stop.request).start()
    with pytest.raises(StoppedError):
        stop.run(work)
    done = []
    for_blocks(done.append, range(9), 1)
    assert len(done) == 9


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({}, None),
    ],
)
def test_a_containers_quota_is_read(tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert cpu_quota(tmp_path) == cores
