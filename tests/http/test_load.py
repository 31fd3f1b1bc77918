import hashlib
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from corpus import CORPUS
from support import download, wait_for

ENDLESS = "/v1/datasets/lucs?rows=1e8&columns=100"
MEDIUM = {"rows": 100_000, "columns": 100, "seed": 1}
FAULTY = """
from kddgen.methods.lucs.plan import LucsPlan
block = LucsPlan.block
def failing(self, rows):
    if self.seed == 13 and rows.stop == self.rows.stop:
        raise RuntimeError("injected")
    return block(self, rows)
LucsPlan.block = failing
"""


def read_to_end(connection):
    while connection.recv(1 << 20):
        pass


def slots(server):
    return server.metric("kddgen_slots_taken")


def test_64_downloads_at_once_are_exact_in_bounded_memory(start_server):
    server = start_server()
    kinds = [
        ("lucs", {"rows": 150_000, "columns": 100}),
        ("subspace", {"points": 40_000, "dimensions": 40}),
    ]
    expected = [hashlib.md5(download(generator, **fields)).digest() for generator, fields in kinds]

    def fetch(index):
        generator, fields = kinds[index % 2]
        digest = hashlib.md5()
        with server.client.stream(
            "POST", f"/v1/datasets/{generator}", json=fields | {"seed": 1}
        ) as answer:
            for chunk in answer.iter_raw():
                digest.update(chunk)
        return digest.digest()

    process, peak = psutil.Process(server.process.pid), 0
    with ThreadPoolExecutor(64) as pool:
        downloads = [pool.submit(fetch, index) for index in range(64)]
        while not all(each.done() for each in downloads):
            assert server.post("lucs", rows=10, columns=5).is_success
            peak = max(peak, process.memory_info().rss)
    assert [each.result() for each in downloads] == expected * 32
    assert peak < 1e9


def test_beyond_capacity_requests_queue_and_then_get_503(start_server):
    server = start_server(max_downloads=1, max_queue=1, queue_seconds=2, busy_stall_seconds=60)
    with ThreadPoolExecutor(1) as pool, server.open(ENDLESS) as holder:
        wait_for(lambda: slots(server) == 1)
        assert "no slot came free" in server.post("lucs", **MEDIUM).json()["detail"]
        queued = pool.submit(server.post, "lucs", **MEDIUM)
        wait_for(lambda: server.metric("kddgen_queued_requests") == 1)
        refused = server.post("lucs", **MEDIUM)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
        assert server.post("lucs", rows=10, columns=5).is_success
        holder.close()
        assert queued.result().content == download("lucs", **MEDIUM)


@pytest.mark.parametrize(
    "target", [ENDLESS, "/v1/datasets/lucs?rows=1e10&columns=1&density=0&bundle=true&compress=true"]
)
def test_a_client_that_leaves_stops_its_work(server, target):
    wait_for(lambda: slots(server) == 0)
    with server.open(target) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
    wait_for(lambda: slots(server) == 0)
    process = psutil.Process(server.process.pid)
    assert process.cpu_percent(interval=0.5) < 30
    assert server.log.splitlines()[-1].endswith("outcome=disconnected")


def test_stalled_and_silent_clients_are_timed_out(start_server):
    server = start_server(stall_seconds=1)
    address = ("127.0.0.1", server.port)
    with (
        server.open(ENDLESS) as stalled,
        socket.create_connection(address, 10) as silent,
        socket.create_connection(address, 10) as slow,
    ):
        slow.sendall(b"POST /v1/datasets/lucs HTTP/1.1\r\nHost: test\r\nContent-Length: 9\r\n\r\n{")
        wait_for(lambda: "outcome=stalled" in server.log)
        with pytest.raises(ConnectionResetError):
            read_to_end(stalled)
        assert silent.recv(1) == b""
        assert slow.recv(12) == b"HTTP/1.1 408"
    assert slots(server) == 0


def test_a_slow_reader_is_not_taken_for_a_stalled_one(start_server):
    server = start_server(stall_seconds=1)
    with server.open(ENDLESS) as connection:
        for _ in range(300):
            assert connection.recv(2000)
            time.sleep(0.01)
        assert slots(server) == 1


def test_stalled_clients_make_way_for_others(start_server):
    server = start_server(
        max_downloads=2, busy_stall_seconds=0.5, stall_seconds=600, queue_seconds=20
    )
    with server.open(ENDLESS), server.open(ENDLESS):
        wait_for(lambda: slots(server) == 2)
        assert server.post("lucs", **MEDIUM).content == download("lucs", **MEDIUM)


def test_an_error_never_looks_like_a_complete_file(start_server):
    server = start_server(prelude=FAULTY)
    with pytest.raises(httpx.TransportError):
        server.post("lucs", **MEDIUM | {"rows": 400_000, "density": 1, "seed": 13})
    with (
        server.open(
            "/v1/datasets/lucs?rows=4e5&columns=100&density=1&seed=13", "1.0"
        ) as connection,
        pytest.raises(ConnectionResetError),
    ):
        read_to_end(connection)
    small = server.post("lucs", rows=1, columns=100, density=1, seed=13)
    assert (small.status_code, small.headers["content-type"]) == (500, "application/problem+json")
    assert "injected" not in small.text
    assert wait_for(lambda: server.log.count("outcome=failed") == 3)
    assert slots(server) == 0


def test_sigterm_drains_for_a_bounded_time(start_server):
    server = start_server(drain_seconds=3)
    with (
        server.open(ENDLESS) as stalled,
        server.client.stream(
            "POST", "/v1/datasets/lucs", json=MEDIUM | {"rows": 300_000}
        ) as answer,
    ):
        server.process.send_signal(signal.SIGTERM)
        wait_for(lambda: "Shutting down" in server.log)
        assert answer.read() == download("lucs", **MEDIUM | {"rows": 300_000})
        server.process.wait(20)
        with pytest.raises(ConnectionResetError):
            read_to_end(stalled)


def test_no_request_waits_for_the_compiler(start_server):
    prelude = """
import numba.core.dispatcher as dispatcher, sys, kddgen.warmup
warm_up, compile = kddgen.warmup.warm_up, dispatcher.Dispatcher.compile
def noisy(self, signature):
    print("compiling", self.py_func, signature, file=sys.stderr, flush=True)
    return compile(self, signature)
def watched():
    warm_up()
    dispatcher.Dispatcher.compile = noisy
kddgen.warmup.warm_up = watched
"""
    server = start_server(prelude=prelude)
    for entry in (entry for entry in CORPUS.values() if not {"sweep", "suite"} & set(entry)):
        for route in ("", "/plan"):
            assert server.post(entry["generator"] + route, **entry["recipe"]).is_success
    assert "compiling" not in server.log
