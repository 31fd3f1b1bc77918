"""Times one request through HTTP, the command or Python."""

import contextlib
import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

import kddgen
from timing import KDDGEN, timed

os.environ.setdefault("KDDGEN_KERNELS", "compiled")  # first_run.py times an empty cache.


@contextlib.contextmanager
def watching_memory(pid):
    """Yields a list whose last entry becomes the process's peak resident MB."""
    process, peak, done = psutil.Process(pid), [0], threading.Event()

    def watch():
        with contextlib.suppress(psutil.Error):
            while not done.wait(0.01):
                peak[0] = max(peak[0], process.memory_info().rss / 1e6)

    peak[0] = process.memory_info().rss / 1e6
    thread = threading.Thread(target=watch)
    thread.start()
    yield peak
    done.set()
    thread.join()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server(contextlib.AbstractContextManager):
    def __init__(self):
        self.port = free_port()
        command = [sys.executable, Path(__file__).with_name("server.py"), str(self.port)]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            with contextlib.suppress(OSError):
                if self.get("/healthz")["kernels"] == "warm":
                    return
            time.sleep(0.2)
        raise RuntimeError("The server did not start.")

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait()

    def get(self, path):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path)
            return json.load(connection.getresponse())

    def curl(self, path, request=None):
        """Seconds in all, seconds to the first byte, and bytes."""
        body = ["--data-binary", json.dumps(request)] if request else []
        report = "%{time_total} %{time_starttransfer} %{size_download}"
        url = f"http://127.0.0.1:{self.port}{path}"
        command = ["curl", "-sSf", "-o", os.devnull, "-w", report, *body, url]
        return tuple(map(float, subprocess.check_output(command).split()))

    def download(self, route, request):
        return self.curl(f"/v1/datasets/{route}", seeded(route, request))

    def latency(self, path, request=None):
        """The median seconds of small requests on one connection."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        body = json.dumps(request).encode() if request else None

        def ask():
            connection.request("POST" if request else "GET", path, body)
            answer = connection.getresponse()
            answer.read()
            assert answer.status == 200

        return statistics.median(timed(ask) for _ in range(1000))


def seeded(route, request):
    return request if route.endswith("/batch") else {"seed": 1} | request


def by_command(route, request):
    """Seconds, start-up included, and peak MB."""
    generator, _, batch = route.partition("/")
    words = ["batch", generator, "-"] if batch else [generator, "--recipe", "-"]
    command = [KDDGEN, *words, "--output", "-"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.PIPE, **quiet)
    with watching_memory(process.pid) as peak:
        process.communicate(json.dumps(seeded(route, request)).encode())
    assert process.returncode == 0
    return time.perf_counter() - start, peak[0]


def by_python(route, request):
    generator, _, batch = route.partition("/")
    if batch:
        kddgen.write_batch(generator, os.devnull, **request)
    else:
        getattr(kddgen, f"make_{generator}")(**seeded(route, request)).write(os.devnull)


def in_memory(request):
    dataset = kddgen.make_subspace(**seeded("subspace", request))
    return dataset.data, dataset.labels, dataset.cluster_labels
