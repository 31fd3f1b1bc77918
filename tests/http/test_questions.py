"""Keys, scores and fits give the same over HTTP, by command and in Python."""

import base64
import json
import os
import subprocess

import pytest

import kddgen
from kddgen.registry import GENERATORS
from support import KDDGEN, download, wait_for

MINED = [name for name, generator in GENERATORS.items() if generator.kind.key]
ROWS = [f"{i % 7},{i * i % 11}.5,{'secret' if i % 3 else 'other'}" for i in range(200)]
FILES = {
    "table": "\n".join(["a,b,c", *ROWS, ""]),
    "baskets": "".join(f"secret{i % 5} b{i % 3} c\n" for i in range(200)),
}


def example(name):
    return next(iter(GENERATORS[name].recipe.examples.values())) | {"seed": 1}


@pytest.mark.parametrize("name", MINED)
def test_a_key_scores_as_correct_and_less_of_it_does_not(server, tmp_path, name):
    asked = {"recipe": example(name), "kind": "closed", "top": 20}
    answer = server.client.post(f"/v1/datasets/{name}/key", json=asked)
    key = answer.json()
    assert (answer.headers["x-seed"], key["recipe"]["seed"]) == ("1", 1)
    (tmp_path / "d.zip").write_bytes(download(name, **example(name), bundle=True))
    flags = ["--kind", "closed", "--top", "20"]
    by_command = json.loads(subprocess.check_output([KDDGEN, "key", tmp_path / "d.zip", *flags]))
    assert by_command["patterns"] == key["patterns"]
    for found, missing in ((key["patterns"], 0), (key["patterns"][1:], 1)):
        score = server.client.post(f"/v1/scores/{name}", json=asked | {"found": found}).json()
        assert (score["correct"], score["missing"]) == (not missing, missing)
    command = [KDDGEN, "score", tmp_path / "d.zip", "-", *flags]
    done = subprocess.run(command, input=json.dumps(found).encode(), capture_output=True)
    assert (done.returncode, json.loads(done.stdout)) == (1, score)


@pytest.mark.parametrize(
    ("route", "body", "words"),
    [
        ("datasets/lucs/key", {"top": 5}, "recipe is required"),
        ("datasets/lucs/key", [], "must be an object"),
        ("datasets/lucs/key", {"recipe": {"rows": 0, "columns": 1}, "top": 5}, "recipe.rows is 0"),
        (
            "scores/lucs",
            {"recipe": {"rows": 1, "columns": 1}, "top": 5, "found": []},
            "recipe.seed",
        ),
        (
            "datasets/lucs/key",
            {"recipe": {"rows": 100, "columns": 60, "density": 100}, "min_count": 1},
            "KDDGEN_MAX_KEY_PATTERNS",
        ),
    ],
)
def test_refusals(server, route, body, words):
    answer = server.client.post(f"/v1/{route}", json=body)
    assert answer.status_code == 422
    assert words in answer.json()["detail"]


@pytest.mark.parametrize("subject", FILES)
def test_a_fit_is_the_same_every_way(server, tmp_path, subject):
    (tmp_path / "mine").write_text(FILES[subject])
    twin = getattr(kddgen, f"fit_{subject}")(tmp_path / "mine")
    answer = server.client.post(f"/v1/fit/{subject}?picture=true", content=FILES[subject]).json()
    assert base64.b64decode(answer.pop("picture")).startswith(b"\x89PNG")
    assert answer == {"generator": twin.generator, "recipe": twin.recipe, "report": twin.report}
    report = subprocess.check_output([KDDGEN, "fit", subject, "mine"], cwd=tmp_path)
    assert json.loads(report) == twin.report
    words = [twin.generator, "--recipe", "recipe.json", "--rows", "50", "--seed", "1", "-o", "-"]
    made = server.post(twin.generator, **twin.recipe | {"rows": 50, "seed": 1}).content
    assert subprocess.check_output([KDDGEN, *words], cwd=tmp_path) == made
    assert twin.make(rows=50, seed=1).write(tmp_path / "made").read_bytes() == made


FAULTY = """
import kddgen.output.twin
fit = kddgen.output.twin.Twin.__init__
def failing(self, generator, path, options):
    if path.read_bytes().startswith(b"fail"):
        raise ValueError(path.read_text())
    fit(self, generator, path, options)
kddgen.output.twin.Twin.__init__ = failing
"""


def test_uploads_are_limited_and_leave_no_trace(start_server, tmp_path, monkeypatch):
    spool = tmp_path / "spool"
    spool.mkdir()
    monkeypatch.setenv("TMPDIR", str(spool))
    server = start_server(prelude=FAULTY, max_upload_bytes="10kB")

    def fit(**request):
        return server.client.post("/v1/fit/table", **request)

    assert fit(content=FILES["table"]).is_success
    assert fit(content="fail secret").status_code == 500
    assert "KDDGEN_MAX_UPLOAD_BYTES" in fit(content=iter([b"1\n" * 3000] * 2)).json()["detail"]
    assert "--data-binary" in fit(files={"file": b"1"}).json()["detail"]
    empty = fit(content=b"")
    assert empty.status_code == 422
    assert str(spool) not in empty.text
    assert wait_for(lambda: "ValueError" in server.log)
    assert "secret" not in server.log
    assert wait_for(lambda: not os.listdir(spool))
