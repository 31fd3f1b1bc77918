import json
import os
import pty
import resource
import signal
import subprocess
import sys
import termios

import pytest

import kddgen
from support import KDDGEN, RECIPES, download, read_rows, unzip, wait_for

ENDLESS = [KDDGEN, "lucs", "100", "1e10"]


@pytest.fixture
def run(tmp_path):
    def run(*words, status=0, **options):
        done = subprocess.run(
            [KDDGEN, *map(str, words)], cwd=tmp_path, capture_output=True, **options
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.mark.parametrize(
    ("words", "name", "fields"),
    [
        ("10 10", "testFile", {"columns": 10, "rows": 10}),
        ("20 100 25", "testFile", {"columns": 20, "rows": 100, "density": 25}),
        ("30 1000 10 example1.dat", "example1.dat", {"columns": 30, "rows": 1000, "density": 10}),
    ],
)
def test_the_papers_calls(run, tmp_path, server, words, name, fields):
    done = run("lucs", *words.split())
    seed_line, wrote_line = done.stderr.decode().splitlines()
    assert (done.stdout, wrote_line, os.listdir(tmp_path)) == (b"", f"wrote {name}", [name])
    seed = int(seed_line.removeprefix("seed: "))
    assert (tmp_path / name).read_bytes() == server.post("lucs", **fields, seed=seed).content


def test_flags_override_a_recipe_file(run, tmp_path):
    (tmp_path / "recipe.json").write_text('{"points": 50, "dimensions": 9, "seed": 5}', "utf-16")
    flags = [
        "--seed",
        1,
        "--no-shuffle",
        "--subspaces",
        "[[20, 2, 1, 0.5]]",
        "--value-range",
        "[-1, 1]",
    ]
    expected = download(
        "subspace",
        points=50,
        dimensions=9,
        shuffle=False,
        subspaces=[[20, 2, 1, 0.5]],
        value_range=[-1, 1],
    )
    assert run("subspace", "--recipe", "recipe.json", *flags, "-o", "-").stdout == expected


@pytest.mark.parametrize("generator", RECIPES)
def test_every_field_is_a_flag(run, generator):
    text = run(generator, "--help", env=os.environ | {"COLUMNS": "200"}).stdout.decode()
    assert all(f"--{name.replace('_', '-')}" in text for name in RECIPES[generator].model_fields)


def test_help_starts_neither_numpy_nor_fastapi():
    program = (
        "import sys; from kddgen_service.command.main import _app; _app(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "numba", "fastapi"} & set(loaded)


def test_regenerate(run, tmp_path):
    run("quest", "--preset", "T5I2D1K", "--bundle", "--output", "d.zip")
    content = (tmp_path / "d.zip").read_bytes()
    (tmp_path / "manifest.json").write_bytes(unzip(content)["manifest.json"])
    assert [
        run("regenerate", source, "-o", "-").stdout for source in ("d.zip", "manifest.json")
    ] == [content] * 2
    (tmp_path / "d.zip").write_bytes(content[:1000])
    assert b"incomplete ZIP" in run("regenerate", "d.zip", status=2).stderr


def test_batches(run, server):
    request = {"recipe": {"columns": 5, "seed": 1}, "repeats": 2}
    request["sweep"] = {"rows": {"start": 10, "end": 30, "step": 10}, "density": [5, 7.5]}
    flags = ["--sweep", "rows=10:30:10", "--sweep", "density=5,7.5", "--repeats", 2, "--seed", 1]
    expected = server.post("lucs/batch", **request).content
    assert run("lucs", 5, *flags, "-o", "-").stdout == expected
    assert (
        run("batch", "lucs", "-", "-o", "-", input=json.dumps(request).encode()).stdout == expected
    )


def test_score(run, tmp_path):
    dataset = kddgen.make_subspace(preset="mdcgen", format="arff", seed=1)
    true = unzip(dataset.write(tmp_path / "d.zip").read_bytes())["data.true"]
    (tmp_path / "found.true").write_bytes(b"\xef\xbb\xbf" + true.replace(b"\n", b" \r\n\r\n"))
    assert json.loads(run("score", "d.zip", "found.true").stdout) == {
        "ce": 0,
        "rnia": 0,
        "e4sc": 1,
        "f1": 1,
        "f1_merged": 1,
        "ari": 1,
        "nmi": 1,
    }
    found = [{"points": list(range(500)), "dimensions": [0, 1]}]
    (tmp_path / "found.json").write_text(json.dumps(found))
    assert json.loads(run("score", "d.zip", "found.json").stdout) == dataset.score(found)
    (tmp_path / "found.true").write_text("DIM=8;\n1 1 0 0 0 0 0 0 3 5 6\n")
    assert (
        b"Line 2 of found.true announces 3 rows"
        in run("score", "d.zip", "found.true", status=2).stderr
    )


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("lucs 10", 2, "rows is required"),
        ("lucs 10 2.5", 2, "rows is '2.5'"),
        ("lucs 10 10 --seed -1", 2, "seed is -1"),
        ("lucs 10 10 --densty 5", 2, "--density"),
        ("lucs 10 10 --sweep rows", 2, "rows=100:500:100"),
        ("lucs 10 10 --preview a.png -o b", 2, "cannot be combined"),
        ("lucs 10 10 50 missing/file", 1, "missing/file: No such file"),
        ("lucs 10 10 --seed=", 2, "--seed is empty"),
        ("lucs 10 10 --output=", 2, "--output is empty"),
        ("lucs 10 10 50 new/", 1, "new/: Names a folder"),
        ("lucs 10 10 50 .", 1, "Is a directory"),
        ("regenerate missing.json", 1, "missing.json: No such file"),
    ],
)
def test_an_error_is_one_line(run, tmp_path, words, status, message):
    (line,) = run(*words.split(), status=status).stderr.decode().splitlines()
    assert message in line
    assert not os.listdir(tmp_path)


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(
        [*ENDLESS, "50", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert read_rows(process.stdout.readline())
        process.stdout.close()
        assert (process.wait(30), process.stderr.read().count(b"\n")) == (0, 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_the_old_file(tmp_path, stop):
    (tmp_path / "testFile").write_text("old")
    options = {"cwd": tmp_path, "preexec_fn": lambda: signal.signal(stop, signal.SIG_DFL)}
    with subprocess.Popen(ENDLESS, stderr=subprocess.PIPE, **options) as process:
        wait_for(lambda: len(os.listdir(tmp_path)) == 2, 100)
        process.send_signal(stop)
        try:
            assert process.wait(30) == 128 + stop
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_leaves_no_file(run, tmp_path):
    done = run(
        "lucs",
        100,
        100_000,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)),
    )
    assert done.stderr.endswith(b"kddgen: testFile: File too large\n")
    assert not os.listdir(tmp_path)


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen([*ENDLESS, "50", os.devnull], stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"B/s" not in shown:
            shown += os.read(ours, 1000)
        process.kill()
    assert shown.startswith(b"seed: ")


def test_standard_streams_as_shells_leave_them(tmp_path):
    data = download("lucs", columns=5, rows=2)
    script = f"""
        echo old > log
        {KDDGEN} lucs 5 2 --seed 1 --output /dev/stdout >> log
        {KDDGEN} lucs 5 2 --seed 1 --output - 2>&- >> log
        ! {KDDGEN} lucs 5 2 --seed 1 --output - >&-
    """
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, check=True)
    assert (tmp_path / "log").read_bytes() == b"old\n" + 2 * data


def test_a_loop_of_links_is_one_line(run, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for words in (("lucs", 5, 2, "-o", "loop"), ("regenerate", "loop")):
        assert run(*words, status=1).stderr == b"kddgen: loop: Too many levels of symbolic links\n"


@pytest.mark.parametrize(("offset", "value"), [(8, 1), (10, 9)], ids=["encrypted", "deflate64"])
def test_a_zip_that_cannot_be_read_is_one_line(run, tmp_path, offset, value):
    content = bytearray(download("lucs", columns=5, rows=2, bundle=True))
    content[content.rindex(b"PK\1\2") + offset] |= value
    (tmp_path / "d.zip").write_bytes(content)
    (line,) = run("regenerate", "d.zip", status=2).stderr.splitlines()
    assert b"Unpack it" in line


def test_a_signal_while_a_thread_starts_does_not_hang_the_exit(tmp_path):
    program = """
import signal, threading
start = threading.Thread.start
def interrupted(thread):
    start(thread)
    if thread.name.startswith("kddgen"):
        signal.raise_signal(signal.SIGTERM)
threading.Thread.start = interrupted
from kddgen_service.command.main import main
main()
"""
    command = [sys.executable, "-c", program, "lucs", "100", "1e6"]
    assert subprocess.run(command, cwd=tmp_path, timeout=60).returncode == 143
    assert not os.listdir(tmp_path)
