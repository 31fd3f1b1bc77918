"""The entry point."""

import atexit
import gc
import importlib.metadata
import json
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from cyclopts import App, CycloptsError

from kddgen.errors import RecipeError
from kddgen.registry import RECIPES
from kddgen_service.command import generate
from kddgen_service.command.flags import with_recipe_flags

_POSITIONAL = {"lucs": ("columns", "rows", "density", "output")}  # As in the original program.


def serve(*, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run the HTTP service. KDDGEN_* variables hold its other settings.

    Parameters
    ----------
    host
        Address to listen on. 0.0.0.0 opens the service to other machines.
    port
        Port to listen on.
    """
    if not 0 <= port <= 65535:
        raise RecipeError(f"--port is {port}, but it must be from 0 to 65535.")
    from kddgen_service.http import server

    server.serve(host, port)


def score(dataset: Path, found: Path, /) -> None:
    """Print CE, RNIA, E4SC and F1 of found subspace clusters, as JSON.

    Parameters
    ----------
    dataset
        The dataset's manifest.json, or a downloaded ZIP or a folder that holds it.
    found
        An OpenSubspace .true file, or a JSON list of objects with points and dimensions.
    """
    from kddgen.api import score_subspace
    from kddgen.kinds.matrices.scoring.reading import read_found
    from kddgen.output.find_manifest import stored_recipe

    recipe = stored_recipe(dataset)
    if recipe.generator != "subspace":
        raise RecipeError(f"{dataset} is a {recipe.generator} dataset, which has no clusters.")
    print(json.dumps(score_subspace(recipe, read_found(found, recipe.shape[1]))))


def warm() -> None:
    """Compile all kernels now, so that no later run waits for the compiler."""
    from kddgen.warmup import warm_up

    warm_up()


def _app() -> App:
    app = App(
        name="kddgen",
        help="Reproducible test data for data mining, with its ground truth.",
        version=lambda: importlib.metadata.version("kddgen"),
        suppress_keyboard_interrupt=False,
        help_format="plaintext",
    )
    for name, kind in RECIPES.items():
        app.command(
            with_recipe_flags(kind, _POSITIONAL.get(name, ()), generate.generate), name=name
        )
    for command in (generate.batch, generate.regenerate, score, serve, warm):
        app.command(command)
    return app


def _fail(message: object, status: int) -> NoReturn:
    print(f"kddgen: {' '.join(str(message).split())}", file=sys.stderr)
    sys.exit(status)


def main() -> None:
    """Run a command. A failure is one line on stderr: status 2 for a bad request, else 1."""
    # Walking numba's many objects, during its import and again at exit, is a third of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that a partial file is removed.
    try:
        _app()(exit_on_error=False, print_error=False)
    except (RecipeError, CycloptsError) as error:
        _fail(error, 2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error, 1)
    except MemoryError:
        _fail("There is not enough memory to plan this recipe.", 1)
    except KeyboardInterrupt:
        _fail("interrupted", 130)
