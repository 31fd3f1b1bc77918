"""Writes a dataset as parts, on a Dask cluster, to a folder or an fsspec URL.

While it runs, `_kddgen-progress/` in the folder holds the recipe and each finished part's counts.
A part gets its name only when it is whole. The manifest comes last, and then the progress goes.
"""

import io
import json
import posixpath
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from kddgen.engine.counters import Tally, add_up
from kddgen.engine.plan import Counts, Plan
from kddgen.errors import RecipeError
from kddgen.files.file import Chunk
from kddgen.files.json import json_chunks
from kddgen.output.download import dataset_file, extension
from kddgen.output.manifest import MANIFEST_NAMES, Head
from kddgen.recipes.base import Recipe
from kddgen.recipes.messages import show
from kddgen.recipes.text import from_json

try:
    import distributed
    import fsspec
except ImportError:
    raise RecipeError(
        "Writing parts needs Dask. Install it with: pip install 'dask[distributed]' fsspec"
    ) from None

_PROGRESS = "_kddgen-progress"
_CLAIM = f"{_PROGRESS}/recipe.json"
_LOOPBACK = "127.0.0.1"
_MOST_PARTS = 100_000


class _Folder:
    """The target, in a form that can be sent to workers."""

    def __init__(self, url: str) -> None:
        try:
            self.system, self._root = fsspec.url_to_fs(url)
        except (ValueError, ImportError) as error:
            raise RecipeError(f"Cannot write to {url}: {error}.") from None

    def path(self, name: str) -> str:
        return posixpath.join(self._root, name)

    def has(self, name: str) -> bool:
        self.system.invalidate_cache()
        return bool(self.system.exists(self.path(name)))

    def read(self, name: str) -> bytes:
        return bytes(self.system.cat_file(self.path(name)))

    def write(self, name: str, chunks: Iterable[Chunk]) -> None:
        draft = self.path(f"{_PROGRESS}/{secrets.token_hex(8)}.partial")
        with self.system.open(draft, "wb") as file:
            for chunk in chunks:
                file.write(chunk)
        self.system.mv(draft, self.path(name))


def _write_part(name: str, recipe: Recipe, plan_class: type[Plan], folder: _Folder) -> Counts:
    """Runs on a worker. Returns the part's counts, which it recounts if their note is gone."""
    note = f"{_PROGRESS}/{recipe.part}.npz"
    if folder.has(name) and folder.has(note):
        return dict(np.load(io.BytesIO(folder.read(note))))
    plan = plan_class(recipe)
    tally = Tally(plan)
    if not folder.has(name):
        folder.write(name, dataset_file(plan, tally).chunks())
    packed = io.BytesIO()
    np.savez(packed, **tally.total())  # type: ignore[arg-type]
    folder.write(note, [packed.getvalue()])
    return tally.total()


def _identity(manifest: Any) -> dict[str, Any]:
    """All that decides the files of a folder."""
    try:
        head = Head.read(manifest)
        parts = len(manifest["truth"]["parts"])
        return {"generator": head.generator} | dict(head.recipe) | {"parts": parts}
    except (KeyError, TypeError, ValueError):
        return {"generator": None}


def _earlier_run(folder: _Folder, url: str) -> dict[str, Any] | None:
    for name in (*MANIFEST_NAMES, _CLAIM):
        if folder.has(name):
            return _identity(from_json(folder.read(name), f"{name} in {url}"))
    if folder.system.glob(folder.path("part-*")):
        raise RecipeError(f"{url} holds parts of an unknown recipe. Choose another folder.")
    return None


def _refuse_another_recipe(url: str, earlier: dict[str, Any], wanted: dict[str, Any]) -> None:
    for name in wanted | earlier:
        if wanted.get(name) != earlier.get(name):
            cure = (
                f"Give {name} as {show(earlier[name])}, or choose" if name in earlier else "Choose"
            )
            raise RecipeError(
                f"{url} holds the dataset of another recipe: its {name} differs. "
                f"{cure} another folder."
            )


@contextmanager
def _connect(scheduler: Any) -> Iterator[Any]:
    if isinstance(scheduler, distributed.Client):
        yield scheduler
    elif scheduler is not None:
        with distributed.Client(scheduler, set_as_default=False) as client:
            yield client
    else:
        # Kernels release the GIL, so threads do as well as processes, and need no __main__ guard.
        # Without a dashboard Dask still opens HTTP ports, on all interfaces unless told otherwise.
        http = {"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
        with (
            distributed.LocalCluster(
                processes=False,
                protocol="tcp://",
                host=_LOOPBACK,
                scheduler_port=0,
                dashboard_address=None,
                worker_dashboard_address=http["dashboard_address"],
                scheduler_kwargs=http,
            ) as cluster,
            distributed.Client(cluster, set_as_default=False) as client,
        ):
            yield client


def _manifest_name(folder: _Folder, plan: Plan) -> str:
    plain, hidden = MANIFEST_NAMES
    is_table = plan.kind.format_of(plan.recipe).parts_are_one_table and not plan.recipe.bundled
    usual = hidden if is_table else plain
    return next((name for name in MANIFEST_NAMES if folder.has(name)), usual)


def write_parts(
    plan_class: type[Plan],
    recipe: Recipe,
    url: str,
    scheduler: Any = None,
    on_part: Callable[[], Any] = lambda: None,
    seed: int | None = None,
) -> dict[str, Any]:
    """Write the recipe's `parts` files and their manifest, and return the manifest.

    A rerun skips finished parts. If the recipe has no seed, it goes on with the folder's, or in a
    new folder takes `seed`.
    """
    if recipe.part or recipe.parts > _MOST_PARTS:
        message = f"A folder gets every part, of at most {_MOST_PARTS}. Give parts, and no part."
        raise RecipeError(message, "parts")
    folder = _Folder(url)
    earlier = _earlier_run(folder, url)
    if recipe.seed is not None:
        seed = recipe.seed
    elif earlier:
        seed = earlier.get("seed")
    whole = plan_class(recipe.model_copy(update={"seed": seed, "parts": 1}))
    dataset_file(whole)  # For the format's refusals.
    parts = {
        f"part-{part:05}.{extension(whole)}": whole.recipe.model_copy(
            update={"parts": recipe.parts, "part": part}
        )
        for part in range(recipe.parts)
    }
    listing = [
        {"file": name, "first_row": part.row_range.start, "rows": len(part.row_range)}
        for name, part in parts.items()
    ]
    head = Head.of(whole.recipe)
    claim = head.with_truth({"parts": listing})
    if earlier:
        _refuse_another_recipe(url, earlier, _identity(claim))

    counts, manifest_name = whole.zero_counts(), _manifest_name(folder, whole)
    is_done = folder.has(manifest_name)
    if missing := [name for name in parts if not (is_done and folder.has(name))]:
        with _connect(scheduler) as client:
            folder.system.makedirs(folder.path(_PROGRESS), exist_ok=True)
            folder.write(_CLAIM, json_chunks(claim))
            recipes = [parts[name] for name in missing]
            tasks = client.map(
                _write_part, missing, recipes, plan_class=plan_class, folder=folder, pure=False
            )
            for task, share in distributed.as_completed(tasks, with_results=True, loop=client.loop):
                counts = add_up(whole, [counts, share])
                task.release()
                on_part()
    if unseen := [name for name in parts if not folder.has(name)]:
        raise RecipeError(
            f"The workers wrote {unseen[0]}, but not to this {url}. Use shared storage."
        )
    if not is_done:
        manifest = head.with_truth({"parts": listing} | whole.truth(counts))
        folder.write(manifest_name, json_chunks(manifest))
    if folder.has(_PROGRESS):
        folder.system.rm(folder.path(_PROGRESS), recursive=True)
    written: dict[str, Any] = json.loads(folder.read(manifest_name))
    return written
