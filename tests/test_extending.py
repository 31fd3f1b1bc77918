"""One line gives an outside kind and generator all that the built-in ones have."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from support import ROOT, Server, unzip

REGISTER = f"""
import sys; sys.path.append({str(ROOT / "tests")!r})
import kddgen.registry, toy
kddgen.registry.register(toy.DICE)
"""
RECIPE = {"throws": 1000, "seed": 1}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("toy"), REGISTER, ready=("warming", "warm"))
    yield server
    server.stop()


@pytest.fixture
def run(tmp_path):
    def run(words):
        program = f"{REGISTER}from kddgen_service.command.main import main; main()"
        command = [sys.executable, "-c", program, *words.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True)

    return run


def test_its_routes(served):
    answer = served.post("dice", **RECIPE)
    throws = [*map(int, answer.text.split())]
    assert (len(throws), set(throws)) == (1000, {1, 2, 3, 4, 5, 6})
    assert served.client.get(answer.headers["content-location"]).content == answer.content
    assert served.post("dice/plan", **RECIPE).json()["estimated_bytes"] == 2000
    assert served.post("dice/preview", **RECIPE).content.startswith(b"\x89PNG")
    guess = {"recipe": RECIPE, "found": sum(throws)}
    assert served.client.post("/v1/scores/dice", json=guess).json() == {"correct": True}
    batch = unzip(served.post("dice/batch", recipe=RECIPE, sweep={"faces": [2, 6]}).content)
    assert batch["2-faces_6/throws.txt"] == answer.content
    assert "/v1/datasets/dice/batch" in served.client.get("/openapi.json").json()["paths"]


def test_its_command_and_parts(served, run, tmp_path):
    whole = served.post("dice", **RECIPE).content
    assert run("dice --throws 1000 --seed 1 -o -").stdout == whole
    assert run("dice --throws 1000 --seed 1 --parts 3 --folder out").returncode == 0
    assert b"".join(part.read_bytes() for part in sorted(tmp_path.glob("out/part-*"))) == whole
    counted = json.loads((tmp_path / "out" / "manifest.json").read_text())["truth"]["faces"]
    assert counted == [Counter(whole.split())[b"%d" % face] for face in range(1, 7)]
    (tmp_path / "guess").write_text("7")
    wrong = run("score out guess")
    assert (wrong.returncode, json.loads(wrong.stdout)) == (1, {"correct": False})


@pytest.mark.parametrize(
    ("path", "source", "contract"),
    [
        ("kddgen/extra/__init__.py", "", "In the core, imports point one way"),
        ("kddgen/methods/extra/__init__.py", "import kddgen.methods.lucs.plan", "No method"),
        ("kddgen/kinds/matrices/extra.py", "import kddgen.kinds.transactions.plan", "No kind"),
        (
            "kddgen_service/http/routes/extra.py",
            "import kddgen_service.command.main",
            "In the service",
        ),
        ("kddgen_service/command/extra.py", "import kddgen.methods.lucs.plan", "Front ends"),
    ],
)
def test_the_import_contracts_catch_a_wrong_import(tmp_path, path, source, contract):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for package in ("generators/kddgen", "service/kddgen_service"):
        shutil.copytree(ROOT / package, tmp_path / package.partition("/")[2])
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text(source)
    linter = shutil.which("lint-imports", path=sys.executable.rpartition("/")[0])
    done = subprocess.run([linter], cwd=tmp_path, capture_output=True, text=True)
    broken = [line for line in done.stdout.splitlines() if line.endswith("BROKEN")]
    assert any(line.startswith(contract) for line in broken)
