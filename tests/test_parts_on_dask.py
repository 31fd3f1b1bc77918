import hashlib
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import distributed
import fsspec
import pandas as pd
import polars as pl
import pytest

import kddgen
from kddgen.methods.lucs.plan import LucsPlan
from kddgen.methods.lucs.recipe import LucsRecipe
from kddgen.output.parts import write_parts
from support import KDDGEN, download, read_rows, wait_for

PLANTED = {"rows": 5000, "columns": 20, "planted": [{"items": [1, 2], "count": 77}], "seed": 1}


def parts_of(folder):
    return sorted(folder.glob("part-*"))


def test_a_killed_worker_loses_no_row(tmp_path):
    fields = PLANTED | {"rows": 3_000_000}
    dataset = kddgen.make_lucs(**fields)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        victim, _ = client.run(os.getpid).values()
        writing = pool.submit(
            dataset.write_parts, tmp_path, 200, scheduler=cluster.scheduler_address
        )
        wait_for(lambda: len(parts_of(tmp_path)) >= 20, 100)
        os.kill(victim, signal.SIGKILL)
        assert not (tmp_path / "manifest.json").exists()
        manifest = writing.result()
    joined = b"".join(part.read_bytes() for part in parts_of(tmp_path))
    assert hashlib.md5(joined).digest() == hashlib.md5(download("lucs", **fields)).digest()
    listed = [part["file"] for part in manifest["truth"].pop("parts")]
    assert sorted(os.listdir(tmp_path)) == ["manifest.json", *listed]
    assert manifest == dataset.manifest


def test_a_rerun_skips_finished_parts(tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    unseeded = LucsRecipe.parse(PLANTED | {"seed": None, "parts": 40})
    with pytest.raises(KeyboardInterrupt):
        write_parts(LucsPlan, unseeded, str(tmp_path), on_part=interrupt)
    assert not (tmp_path / "manifest.json").exists()
    parts_of(tmp_path)[0].write_bytes(b"kept")
    manifest = write_parts(LucsPlan, unseeded, str(tmp_path))
    assert b"kept" in [part.read_bytes() for part in parts_of(tmp_path)]
    assert (
        manifest["truth"]["column_counts"]
        == kddgen.regenerate(tmp_path).manifest["truth"]["column_counts"]
    )

    last = parts_of(tmp_path)[-1]
    last.unlink()
    assert write_parts(LucsPlan, unseeded, str(tmp_path)) == manifest
    assert last.read_bytes() == download("lucs", **manifest["recipe"] | {"parts": 40, "part": 39})


def test_another_recipes_folder_is_refused(tmp_path):
    kddgen.make_lucs(**PLANTED).write_parts(tmp_path, 2)
    before = [file.read_bytes() for file in sorted(tmp_path.iterdir())]
    for change, parts, name in (({"seed": 2}, 2, "seed"), ({}, 3, "parts")):
        with pytest.raises(kddgen.RecipeError, match=f"another recipe: its {name} differs"):
            kddgen.make_lucs(**PLANTED | change).write_parts(tmp_path, parts)
    assert [file.read_bytes() for file in sorted(tmp_path.iterdir())] == before
    (tmp_path / "manifest.json").unlink()
    with pytest.raises(kddgen.RecipeError, match="unknown recipe"):
        kddgen.make_lucs(**PLANTED).write_parts(tmp_path, 2)


def test_an_fsspec_url():
    kddgen.make_quest(rows=500, seed=1).write_parts("memory://datasets/quest", 2)
    stored = fsspec.filesystem("memory").cat("/datasets/quest/part-*")
    assert b"".join(stored[name] for name in sorted(stored)) == download("quest", rows=500)


def test_the_command_writes_the_services_parts(tmp_path):
    words = ["subspace", "--preset", "rail", "--seed", "1", "--parts", "3", "--folder", "out"]
    done = subprocess.run([KDDGEN, *words], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"seed: 1\nwrote out\n")
    expected = [download("subspace", preset="rail", parts=3, part=part) for part in range(3)]
    assert [part.read_bytes() for part in parts_of(tmp_path / "out")] == expected
    assert (
        json.loads((tmp_path / "out" / "manifest.json").read_text())["truth"]["noise_points"] == 150
    )


def test_a_rerun_without_a_seed_goes_on_and_spares_other_files(tmp_path):
    (tmp_path / "_progress").mkdir()
    (tmp_path / "_progress" / "notes").write_text("mine")
    manifest = kddgen.make_lucs(rows=100, columns=9).write_parts(tmp_path, 2)
    parts_of(tmp_path)[0].unlink()
    again = kddgen.make_lucs(rows=100, columns=9)
    assert again.to_lists()
    assert again.write_parts(tmp_path, 2) == manifest
    assert again.to_lists() == read_rows(b"".join(part.read_bytes() for part in parts_of(tmp_path)))
    assert (tmp_path / "_progress" / "notes").read_text() == "mine"


def test_a_folder_of_parquet_opens_as_one_table(tmp_path):
    dataset = kddgen.make_lucs(rows=100, columns=9, format="parquet", seed=1)
    manifest = dataset.write_parts(tmp_path, 3)
    assert [list(row) for row in pd.read_parquet(tmp_path)["items"]] == dataset.to_lists()
    assert pl.read_parquet(tmp_path / "*.parquet")["items"].to_list() == dataset.to_lists()
    assert kddgen.regenerate(tmp_path).seed == 1
    (tmp_path / "_manifest.json").rename(tmp_path / "manifest.json")  # As 1.0.0 left it.
    assert kddgen.regenerate(tmp_path).seed == 1
    assert dataset.write_parts(tmp_path, 3) == manifest


WATCHED = """
import sys, kddgen
hosts = set()
def watch(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    hosts.add(host)
    if host not in ("127.0.0.1", "::1"):
        raise OSError("The test lets nothing leave the loopback.")
sys.addaudithook(watch)
kddgen.make_lucs(rows=100, columns=9).write_parts("out", 2)
print(*hosts - {"::1"})  # urllib3 tries that when it is imported, without listening.
"""


def test_the_local_cluster_stays_on_the_loopback(tmp_path):
    hosts = subprocess.check_output([sys.executable, "-c", WATCHED], cwd=tmp_path, text=True)
    assert hosts.split() == ["127.0.0.1"]
