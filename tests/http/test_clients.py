"""Clients and proxies as they really behave, and addresses that they have kept."""

import hashlib
import json
import socket
import subprocess

import pytest

from support import download, need_program

SMALL = {"rows": 100, "columns": 9, "seed": 1}
JAVA = (
    b"POST /v1/datasets/lucs HTTP/1.1\r\nConnection: Upgrade, HTTP2-Settings\r\nHost: test\r\n"
    b"HTTP2-Settings: AAEAAEAAAAIAAAABAAMAAABkAAQBAAAAAAUAAEAA\r\nUpgrade: h2c\r\n"
)


def receive(connection, ending):
    received = b""
    while not received.endswith(ending):
        piece = connection.recv(1 << 16)
        assert piece, received
        received += piece
    return received


@pytest.mark.parametrize("piece", [7, 10_000])
def test_an_offer_of_http2_is_declined_and_the_body_kept(server, piece):
    body = json.dumps(SMALL).encode()
    whole = JAVA + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    chunked = JAVA + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    with socket.create_connection(("127.0.0.1", server.port), 30) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for request in (whole, chunked, whole):
            for start in range(0, len(request), piece):
                connection.sendall(request[start : start + piece])
            assert receive(connection, download("lucs", **SMALL)).startswith(b"HTTP/1.1 200")


def test_curl_with_http2(server):
    command = [need_program("curl"), "-sf", "--http2", "-d", json.dumps(SMALL)]
    content = subprocess.check_output([*command, f"{server.url}/v1/datasets/lucs"])
    assert content == download("lucs", **SMALL)


@pytest.mark.parametrize("dribble", [b"GET /healthz HTTP/1.1\r\nHo", b"\r\n"])
def test_a_later_request_must_also_send_its_headers_in_time(start_server, dribble):
    server = start_server(stall_seconds=1, ready=("warming", "warm"))
    with server.open("/healthz") as connection:
        receive(connection, b"}")
        connection.sendall(dribble)
        assert connection.recv(1) == b""


def test_all_headers_together_fit_a_proxys_buffer(server):
    sizes, with_address = [], 0
    for columns in range(560, 800, 8):
        answer = server.post("lucs", rows=1, column_probabilities=[0.25] * columns, bundle=True)
        sizes.append(sum(len(name) + len(value) + 4 for name, value in answer.headers.raw))
        with_address += "content-location" in answer.headers
    assert 0 < with_address < len(sizes)
    assert max(sizes) < 4096 - 400  # Room for the status line, CORS and a cookie.


# Each is the Content-Location that 1.0.0 sent, with the SHA-256 of the body that came with it.
FIRST_RELEASE = {
    "seed=1&rows=200&columns=10&density=10.0&column_profile=varied": (
        "8c1c04660701e4ae4a297426d7eee91eeffae727bcf4395a64df9a9db5493e2a"
    ),
    "seed=1&format=csv&header=false&rows=200&columns=5&column_probabilities=%5B0.5,0.3,0.2,0.1,"
    "0.05%5D": ("305e0b79c0e69675c0c8d834437b6e1247d9e6f438f9c2288833f738d3564883"),
    "seed=1&parts=3&part=1&separator=tab&rows=200&columns=9&density=20.0&column_profile=zipf&zi"
    "pf_exponent=1.0&planted=%5B%7B%22items%22:%5B1,2%5D,%22count%22:5%7D%5D": (
        "1a0d4825af7cbad3351f69fb4102132726907f5923e2bec6d0a0a5bfef64aa3a"
    ),
}


@pytest.mark.parametrize(("query", "digest"), FIRST_RELEASE.items())
def test_an_address_of_the_first_release_keeps_its_data(server, query, digest):
    answer = server.client.get(f"/v1/datasets/lucs?{query}")
    assert hashlib.sha256(answer.content).hexdigest() == digest
    assert "empty_rows=avoid" in answer.headers["content-location"]


def test_a_typed_address_gets_the_new_default_and_a_new_one_spells_it_out(server):
    answer = server.client.get("/v1/datasets/lucs?rows=200&columns=10&density=10&seed=1")
    assert answer.content == download("lucs", rows=200, columns=10, density=10, empty_rows="allow")
    assert "empty_rows=allow" in answer.headers["content-location"]
    address = server.post("subspace", points=9, dimensions=2).headers["content-location"]
    assert all(f"{name}=" in address for name in ("shuffle", "std", "decimals", "value_range"))


def test_an_empty_value_is_refused(server):
    answer = server.client.get("/v1/datasets/lucs?rows=1&columns=1&seed=")
    assert "'seed' is empty" in answer.json()["detail"]


def test_scripts_keep_their_type_whatever_the_system_says(start_server):
    prelude = "import mimetypes; mimetypes.add_type('text/plain', '.js')"
    server = start_server(prelude=prelude, ready=("warming", "warm"))
    assert server.client.get("/assets/main.js").headers["content-type"] == "text/javascript"


def test_a_dry_run_makes_the_checks_and_no_data(server):
    def ask(route, **fields):
        return server.client.post(f"/v1/datasets/{route}?dry_run=true", json=fields).json()

    told = ask("lucs", **SMALL, format="csv")
    size = len(download("lucs", **SMALL, format="csv"))
    assert told == {"file_name": "lucs-1.csv", "estimated_bytes": size, "datasets": 1}
    assert "KDDGEN_MAX_OUTPUT_BYTES" in ask("lucs", rows=1e12, columns=1)["detail"]
    request = {"recipe": SMALL, "sweep": {"rows": [5000, 9000]}, "repeats": 2}
    told = ask("lucs/batch", **request)
    assert (told["datasets"], told["swept"], told["recipe"]["rows"]) == (4, ["rows"], 5000)
    real = len(server.post("lucs/batch", **request).content)
    assert told["estimated_bytes"] == pytest.approx(real, rel=0.1)
