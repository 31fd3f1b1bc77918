"""Keys and scores over HTTP and by command."""

import json
import socket
import subprocess

import pytest

import kddgen
from support import KDDGEN, wait_for

RECIPE = {"rows": 200, "columns": 10, "density": 50, "seed": 1}
FIELDS = {"kind": "rules", "min_support": 0.14, "min_confidence": 0.6}


@pytest.mark.parametrize("format", ["json", "spmf", "csv"])
def test_a_key_is_pythons_and_scores_as_correct(server, format):
    key = kddgen.make_lucs(**RECIPE).key(**FIELDS).file(format)
    answer = server.post("lucs/key", recipe=RECIPE, format=format, **FIELDS)
    assert answer.content == b"".join(key.chunks())
    assert answer.headers["content-type"] == key.media_type
    request = {"recipe": RECIPE, "found": answer.text, **FIELDS}
    assert server.client.post("/v1/scores/lucs", json=request).json()["correct"] is True


def test_a_key_that_would_explode_is_refused_before_any_byte(server):
    answer = server.post("lucs/key", recipe={"rows": 9, "columns": 60, "density": 100}, min_count=2)
    assert answer.status_code == 422
    assert "It would fit with max_length" in answer.json()["detail"]


def test_found_is_never_taken_for_a_path(server, tmp_path):
    (tmp_path / "found").write_text("1\n")
    request = {"recipe": RECIPE, "found": str(tmp_path / "found"), "top": 1}
    assert "Line 1 of found" in server.client.post("/v1/scores/lucs", json=request).json()["detail"]


def test_mining_stops_when_the_client_leaves(server):
    recipe = {"rows": 1e6, "columns": 60, "density": 50, "seed": 1}
    body = json.dumps({"recipe": recipe, "kind": "maximal", "min_support": 0.01})
    head = f"POST /v1/datasets/lucs/key HTTP/1.1\r\nHost: test\r\nContent-Length: {len(body)}"
    before = server.metric("process_cpu_seconds_total")
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"{head}\r\n\r\n{body}".encode())
        wait_for(lambda: server.metric("process_cpu_seconds_total") > before + 0.6, 60)
    left = server.metric("process_cpu_seconds_total")
    wait_for(lambda: server.metric("kddgen_slots_taken") == 0, 60)
    assert server.metric("process_cpu_seconds_total") < left + 1


def test_the_command_scores_a_users_file(tmp_path):
    (tmp_path / "baskets").write_bytes(b"4,5,6\r\n\r\n0,0\r\n")
    command = [KDDGEN, "score", "baskets", "-", "--kind", "closed", "--min-support", "1%"]
    for found, status in (("0 (1)\n6 5 4 (1)", 0), ("0 (1)\n6 5 4 (1)\n4 5 (1)", 1)):
        done = subprocess.run(command, cwd=tmp_path, input=found, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
    assert json.loads(done.stdout)["examples"] == ["{4,5} is not closed: {4,5,6} also has 1"]
