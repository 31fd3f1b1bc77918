"""Times a small dataset with an empty kernel cache, beside a script that calls make_blobs."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request

from interfaces import free_port
from kddgen.registry import GENERATORS
from timing import KDDGEN, timed

PEER = (
    "import numpy, sklearn.datasets\n"
    "data, _ = sklearn.datasets.make_blobs(1000, 20, random_state=1)\n"
    "numpy.savetxt('blobs.csv', data, delimiter=',')"
)
PYTHON = (
    "import json, sys, kddgen\n"
    "getattr(kddgen, 'make_' + sys.argv[1])(**json.load(sys.stdin)).write('data')"
)
SMALL = {
    "lucs": {"rows": 1000, "columns": 30, "density": 10},
    "quest": {"rows": 1000},
    "subspace": {"points": 1000, "dimensions": 20},
    "sequences": {"rows": 1000},
}


def surroundings(folder):
    return {
        "cwd": folder,
        "env": os.environ | {"NUMBA_CACHE_DIR": folder, "KDDGEN_KERNELS": "auto"},
    }


def cold_seconds(command, recipe=None):
    def once():
        with tempfile.TemporaryDirectory() as folder:
            options = {"input": json.dumps(recipe).encode(), "capture_output": True, "check": True}
            return timed(lambda: subprocess.run(command, **options, **surroundings(folder)))

    return statistics.median(once() for _ in range(5))


def small_recipe(generator):
    example = next(iter(generator.recipe.examples.values()))
    return SMALL.get(generator.name, example | {"rows": 1000}) | {"seed": 1}


def answer_seconds(port, path, recipe=None):
    body = json.dumps(recipe).encode() if recipe else None
    return timed(lambda: urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", body).read())


def service():
    """Seconds to the first dataset and to warm kernels, and the slowest /healthz meanwhile."""
    port, began = free_port(), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        command = [KDDGEN, "serve", "--port", str(port)]
        server = subprocess.Popen(command, stderr=subprocess.DEVNULL, **surroundings(folder))
        try:
            first, slowest = None, 0
            while first is None and server.poll() is None:
                try:
                    answer_seconds(port, "/v1/datasets/subspace", SMALL["subspace"])
                    first = time.perf_counter() - began
                except urllib.error.URLError:
                    time.sleep(0.02)
            for name, generator in GENERATORS.items():
                answer_seconds(port, f"/v1/datasets/{name}", small_recipe(generator))
            while (
                b'"warm"' not in urllib.request.urlopen(f"http://127.0.0.1:{port}/healthz").read()
            ):
                slowest = max(slowest, answer_seconds(port, "/healthz"))
                time.sleep(0.05)
            return first, time.perf_counter() - began, slowest
        finally:
            server.terminate()
            server.wait()


def main():
    peer = cold_seconds([sys.executable, "-c", PEER])
    print(f"The script takes {peer:.2f} s.\n")
    print("| 1,000 rows | command s | Python s | slower / script | at most |\n" + "|---" * 5 + "|")
    for name, generator in GENERATORS.items():
        recipe = small_recipe(generator)
        command = cold_seconds([KDDGEN, name, "--recipe", "-"], recipe)
        python = cold_seconds([sys.executable, "-c", PYTHON, name], recipe)
        ratio = max(command, python) / peer
        print(f"| `{name}` | {command:.2f} | {python:.2f} | {ratio:.1f}x | 1.5x |", flush=True)
    first, warm, slowest = service()
    print(
        f"\nThe service's first dataset: {first:.1f} s ({first / peer:.1f}x; at most 4x). "
        f"Warm after {warm:.0f} s. The slowest /healthz meanwhile: {slowest * 1e3:.0f} ms."
    )


if __name__ == "__main__":
    main()
