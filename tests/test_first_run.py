"""With an empty cache, small datasets come without the compiler, and are the same."""

import json
import os
import socket
import subprocess
import sys

import pytest

from support import KDDGEN, RECIPES, download

PROGRAM = """
import json, sys, kddgen
getattr(kddgen, f"make_{sys.argv[1]}")(**json.load(sys.stdin)).write("/dev/stdout")
sys.exit("numba" in sys.modules)
"""


@pytest.mark.parametrize("generator", RECIPES)
def test_the_first_example_needs_no_compiler(generator, tmp_path):
    example = next(iter(RECIPES[generator].examples.values())) | {"seed": 1}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, generator],
        input=json.dumps(example).encode(),
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "KDDGEN_KERNELS": "uncompiled"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout == download(generator, **example)


def test_the_service_answers_while_it_compiles(start_server, monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    server = start_server(ready=("warming",), kernels="auto")
    monkeypatch.undo()
    for generator in ("subspace", "lucs"):
        example = next(iter(RECIPES[generator].examples.values())) | {"seed": 1}
        assert server.post(generator, **example).content == download(generator, **example)
    assert server.client.get("/healthz").json() == {"status": "ok", "kernels": "warming"}
    server.process.terminate()
    assert server.process.wait(20) in (0, 143)


def test_a_taken_port_fails_the_start_while_kernels_compile(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [KDDGEN, "serve", "--port", str(taken.getsockname()[1])]
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        done = subprocess.run(command, env=env, capture_output=True, timeout=100)
    assert done.returncode > 0
    assert b"already in use" in done.stderr
