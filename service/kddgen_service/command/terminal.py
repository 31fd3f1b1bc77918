"""Sends a file to a path or to stdout, with progress on a terminal."""

import sys
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from tqdm import tqdm

from kddgen.files.file import Chunk, Chunks, File
from kddgen.files.saving import save


def progress(total: int | None, **style: Any) -> Any:
    """A bar on stderr, shown only on a terminal."""
    return tqdm(total=total, disable=None, leave=False, delay=0.2, **style)


def _announced(file: File, seed: int, bar: Any) -> Chunks:
    """The seed is printed once the target is open, so that a failure to open is the only line."""
    print(f"seed: {seed}", file=sys.stderr)
    with closing(file.chunks()) as chunks:
        for chunk in chunks:
            yield chunk
            bar.update(len(chunk))
    bar.close()


def write(chunks: Iterable[Chunk], target: str) -> None:
    """Write to `target`, where `-` is stdout."""
    if target == "-":
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    else:
        print(f"wrote {save(chunks, target)}", file=sys.stderr)


def deliver(file: File, seed: int, target: str, packed: bool = False) -> None:
    """Write generated data, with its seed and progress. A packed file's size is not known."""
    bar = progress(None if packed else file.size, unit="B", unit_scale=True)
    with bar, closing(_announced(file, seed, bar)) as chunks:
        write(chunks, target)
