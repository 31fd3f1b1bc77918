"""No request can hold the service, whatever its stated cost."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from support import Server, download, unzip, wait_for

# Seed 13 is planned for ever, seed 14 cannot be stopped either, and seed 15 is merely slow.
WRONG_COSTS = """
import time
from kddgen.compiled.stopping import checkpoint
from kddgen.methods.lucs.plan import LucsPlan
from kddgen_service.http.transport import lanes
lanes._STUCK_SECONDS = 1
plan = LucsPlan.__init__
def endless(self, recipe):
    end = time.monotonic() + {13: 1e9, 14: 1e9, 15: 0.7}.get(recipe.seed, 0)
    while time.monotonic() < end:
        time.sleep(0.01)
        if recipe.seed != 14:
            checkpoint()
    plan(self, recipe)
LucsPlan.__init__ = endless
"""
SMALL = {"rows": 10, "columns": 5}
HUGE_IN_PARTS = {"points": 1e15, "dimensions": 2, "subspaces": [[1e15, 2, 1, 1]], "parts": 1e14}


@pytest.fixture(scope="module")
def misled(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("misled"), WRONG_COSTS, work_seconds=2, drain_seconds=1)
    yield server
    server.stop()


def slots(server):
    return server.metric("kddgen_slots_taken")


def test_small_jobs_that_overrun_leave_their_lane_and_meet_the_deadline(misled):
    with ThreadPoolExecutor(8) as pool:
        endless = [pool.submit(misled.post, "lucs", **SMALL, seed=13) for _ in range(8)]
        wait_for(lambda: slots(misled) == 8)
        assert misled.post("lucs", **SMALL, seed=1).content == download("lucs", **SMALL)
        assert not any(each.done() for each in endless)
    assert all("KDDGEN_WORK_SECONDS" in each.result().json()["detail"] for each in endless)
    assert misled.post("lucs", **SMALL, seed=15).content == download("lucs", **SMALL, seed=15)


def test_planning_stops_when_its_client_leaves(misled):
    with misled.open("/v1/datasets/lucs?rows=10&columns=5&seed=13"):
        wait_for(lambda: slots(misled) == 1)
    wait_for(lambda: "outcome=disconnected" in misled.log)
    assert slots(misled) == 0


def test_work_that_cannot_be_stopped_fails_the_health_check_and_not_the_exit(misled):
    with misled.open("/v1/datasets/lucs?rows=10&columns=5&seed=14"):
        wait_for(lambda: misled.client.get("/healthz").status_code == 503)
        misled.process.terminate()
        assert misled.process.wait(20) in (0, 143)


def test_a_part_costs_its_own_rows_as_arff_and_in_scoring(server):
    recipe = HUGE_IN_PARTS | {"seed": 1}
    true = unzip(server.post("subspace", **recipe, format="arff").content)["data.true"]
    numbers = [*map(int, true.splitlines()[1].split())]
    assert (numbers[:3], sorted(numbers[3:])) == ([1, 1, 10], [*range(10)])
    found = [{"points": [*range(10)], "dimensions": [0, 1]}]
    scores = server.client.post("/v1/scores/subspace", json={"recipe": recipe, "found": found})
    assert scores.json()["e4sc"] == 1


@pytest.mark.parametrize("dimensions", [1e5, 1e7])
@pytest.mark.parametrize("route", ["subspace", "subspace/plan"])
def test_very_wide_parquet_is_refused(server, route, dimensions):
    answer = server.post(route, points=1e5, dimensions=dimensions, subspaces=[], format="parquet")
    assert "KDDGEN_MAX_PLAN_SIZE" in answer.json()["detail"]


def test_a_preview_of_wasteful_rows_is_small(server):
    lengths = dict.fromkeys(["items", "mean_length", "mean_pattern_length"], 1e4)
    corrupt = {"patterns": 1, "corruption_mean": 1, "corruption_variance": 0}
    assert server.post("quest/preview", rows=1e4, seed=1, **lengths, **corrupt).is_success


def test_real_planning_stops_when_its_client_leaves(server):
    recipe = {"points": 1e5, "dimensions": 200, "subspaces": [[1e5, 100, 1e4, 1]]}
    body = json.dumps({"recipe": recipe, "repeats": 50}).encode()
    head = b"POST /v1/datasets/subspace/batch HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n"
    wait_for(lambda: slots(server) == 0)
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head % len(body) + body)
        wait_for(lambda: slots(server) > 0)
    wait_for(lambda: slots(server) == 0, 3)
    assert psutil.Process(server.process.pid).cpu_percent(interval=0.3) < 30
