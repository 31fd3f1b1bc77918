"""Measures the service under load, and its refusals, previews and scores."""

import json
import os
import statistics
import subprocess
import time
import urllib.error
import urllib.request

import numpy as np

from interfaces import Server, watching_memory
from timing import timed

MIXED = [
    "lucs?rows=4e6&columns=100",
    "subspace?points=7e5&dimensions=50",
    "quest?rows=2e6&bundle=true",
    "subspace?points=2e5&dimensions=50&format=parquet",
]


def post(server, path, request):
    url = f"http://127.0.0.1:{server.port}/v1/{path}"
    body = request if isinstance(request, bytes) else json.dumps(request).encode()
    try:
        with urllib.request.urlopen(url, body) as answer:
            answer.read()
            return answer.status
    except urllib.error.HTTPError as error:
        return error.status


def slowest(server, path_and_requests, status):
    def ask(path, request):
        assert post(server, path, request) == status, request

    return max((timed(lambda each=each: ask(*each)), str(each)[:90]) for each in path_and_requests)


def under_load(server):
    base = f"http://127.0.0.1:{server.port}/v1/datasets/"
    with watching_memory(server.process.pid) as peak:
        urls = [f"{base}{MIXED[index % len(MIXED)]}&seed={index}" for index in range(64)]
        clients = [subprocess.Popen(["curl", "-sSf", "-o", os.devnull, url]) for url in urls]
        small, health = [], []
        while any(client.poll() is None for client in clients):
            small.append(server.download("lucs", {"rows": 1000, "columns": 30})[0])
            health.append(server.curl("/healthz")[0])
            time.sleep(0.05)
    print(
        f"64 downloads at once: {sum(client.returncode == 0 for client in clients)} complete, peak "
        f"{peak[0]:.0f} MB; a small request {statistics.median(small) * 1e3:.0f} ms (worst "
        f"{max(small) * 1e3:.0f}), /healthz at worst {max(health) * 1e3:.0f} ms."
    )


def main():
    rng = np.random.default_rng(1)
    found = [
        {
            "points": rng.choice(100_000, 10_000, False).tolist(),
            "dimensions": rng.choice(50, 10, False).tolist(),
        }
        for _ in range(100)
    ]
    recipe = {"points": 100_000, "dimensions": 50, "multi_membership": True, "seed": 1}
    steps = {"start": 1e8, "end": 1e12, "step": 1e8}
    refused = [
        ("datasets/lucs", {"rows": 1e12, "columns": 1, "density": 0}),
        ("datasets/lucs", {"rows": 1e6, "columns": 1e6}),
        ("datasets/subspace", {"points": 1e15, "dimensions": 1e8}),
        ("datasets/quest", {"rows": 1, "patterns": 1e7}),
        ("datasets/lucs/batch", {"recipe": {"columns": 9}, "sweep": {"rows": steps}}),
    ]
    previews = [
        ("datasets/lucs/preview", {"rows": 1e12, "columns": 1e6}),
        ("datasets/quest/preview", {"rows": 1e12, "items": 1e5}),
        *(
            ("datasets/subspace/preview", {"points": 1e8, "dimensions": 50, "seed": s})
            for s in range(3)
        ),
        ("datasets/subspace/preview", {"points": 1e5, "dimensions": 1e4, "seed": 1}),
    ]
    scoring = [("scores/subspace", json.dumps({"recipe": recipe, "found": found}).encode())]
    with Server() as server:
        under_load(server)
        for name, requests, status in (
            ("First preview", previews[1:2], 200),
            ("Slowest preview", previews, 200),
            ("Slowest refusal", refused, 422),
            ("Scoring 100 clusters of 10,000 points in 100k x 50", scoring, 200),
        ):
            seconds, request = slowest(server, requests, status)
            print(f"{name}: {seconds * 1e3:.0f} ms {request}")


if __name__ == "__main__":
    main()
