"""Download, and the lines that stand for it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import KDDGEN, download, unzip, wait_for

STEPS = {"rows": {"start": 10, "end": 30, "step": 10}, "density": [10, 20]}
PLANTED = [{"items": [1], "count": 2}]


def run_snippets(user, folder):
    """The files that each snippet leaves. Where a file of that name is, it is replaced."""
    env = os.environ | {"PATH": f"{Path(KDDGEN).parent}:{os.environ['PATH']}"}
    shells = {"curl": "sh", "command": "sh", "requests": sys.executable}
    for name, shell in shells.items():
        (folder / user.file_name).write_text("from an earlier run")
        lines = user[f"snippet-{name}"].inner_text()
        subprocess.run([shell, "-c", lines], cwd=folder, env=env, check=True)
        yield {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("batch", [None, {"sweep": STEPS, "repeats": 2}])
def test_each_snippet_leaves_the_downloaded_file(user, tmp_path, batch):
    user.visit("lucs", batch, rows=50, columns=9, header=False, planted=PLANTED)
    content = user.save()
    assert list(run_snippets(user, tmp_path)) == [{user.file_name: content}] * 3


def test_a_long_request_is_saved_for_the_snippets(user, page, tmp_path):
    user.visit("lucs", rows=5, column_probabilities=[0.125] * 800)
    content = user.save()
    with page.expect_download() as started:
        user["snippets"].get_by_role("link").click()
    started.value.save_as(tmp_path / started.value.suggested_filename)
    assert len(user["snippets"].inner_text()) < 1000
    assert [files[user.file_name] for files in run_snippets(user, tmp_path)] == [content] * 3


def test_a_batch_shows_its_whole_size_and_takes_compress(user):
    user.visit("lucs", {"sweep": {"rows": [1000, 9000]}, "repeats": 5}, columns=20, density=50)
    expect(user["summary"]).to_contain_text("10 datasets, about 1.")
    expect(user["summary"]).to_contain_text("MB in all")
    user["more"].locator("summary").click()
    user.choose("Compress")
    content = user.save()
    assert len(unzip(content)) == 1 + 2 * 10
    assert len(content) < 800_000


def test_a_download_shows_its_work_and_a_double_click_starts_one(user, page):
    held = []
    page.route("**/datasets/lucs", lambda route: held.append(route))
    user.visit("lucs", rows=10, columns=3)
    user.wait()
    user["download"].dblclick()
    expect(user["download"]).to_have_text("Starting…")
    wait_for(lambda: page.wait_for_timeout(20) or held)
    held[0].continue_()
    expect(user["summary"]).to_contain_text("lucs-1.txt is in your browser's downloads")
    expect(user["download"]).to_have_text("Download")
    assert len(held) == 1


def test_behind_a_prefix_with_a_key(user, page, guarded):
    page.goto(f"{guarded.url}/")
    user.is_told("key", "Enter this service's API key.")
    user.fill({"key": "open ☃"})
    user.is_told("key", "This API key is wrong.")
    user.fill({"key": guarded.key})
    assert user.save() == download("lucs", rows=1000, columns=30, density=10)
    expect(user["summary"]).to_contain_text("downloads")
    kept = page.url + user["snippets"].inner_text() + page.evaluate("JSON.stringify(history.state)")
    assert "sesame" not in kept
