import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from kddgen.methods.subspace.presets import PRESETS
from kddgen_service.http.settings import Settings
from support import KDDGEN, RECIPES, ROOT, need_program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SET_UP = ("make ", "pip ", "docker ", "kddgen serve")


def examples(page):
    blocks = re.findall(
        r"^```(sh|python|json)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )
    return [(language, code) for language, code in blocks if not code.startswith(SET_UP)]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_the_examples_run(page, server, tmp_path):
    need_program("curl")
    env = os.environ | {"PATH": f"{Path(KDDGEN).parent}:{os.environ['PATH']}"}
    for language, code in examples(page):
        if language == "json":  # A recipe of the generator that the page is about.
            generator = page.stem if page.stem in RECIPES else "subspace"
            answer = server.client.post(f"/v1/datasets/{generator}", content=code)
            assert answer.is_success, answer.text
            continue
        runner = ["bash", "-euc"] if language == "sh" else [sys.executable, "-c"]
        command = [*runner, code.replace("http://127.0.0.1:8000", server.url)]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr


def test_the_notebook_runs(server, monkeypatch):
    monkeypatch.setenv("KDDGEN_URL", server.url)
    notebook = NotebookClient(nbformat.read(ROOT / "docs" / "example.ipynb", 4)).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_links_lead_to_files():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_setting_field_and_preset_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    names = [f"KDDGEN_{name.upper()}" for name in [*Settings.model_fields, "threads"]]
    names += [*PRESETS, *(name for kind in RECIPES.values() for name in kind.model_fields)]
    assert [name for name in names if f"`{name}`" not in text] == []
