"""Writes a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kddgen.files.file import Chunk

_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd")
_MOST_LINKS = 40


def _descriptor(path: Path) -> int | None:
    """The number of this process's open file that the path stands for, as /dev/stdout does."""
    folders = {os.path.realpath(folder) for folder in _DESCRIPTOR_FOLDERS}
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) in folders:
            return int(path.name)
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _replace(chunks: Iterable[Chunk], target: Path) -> None:
    draft = target.with_name(f".kddgen-{secrets.token_hex(6)}.partial")
    try:
        with draft.open("xb") as file:
            file.writelines(chunks)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def save(chunks: Iterable[Chunk], path: str | os.PathLike[str]) -> Path:
    """Write beside the target, and rename when done. A device, a pipe or a file that is already
    open is written directly."""
    text, named = os.fspath(path), Path(path).expanduser()
    try:
        if text.endswith(("/", os.sep, "/.")):
            raise OSError(errno.EISDIR, "Names a folder, but a file is needed")
        if (descriptor := _descriptor(named)) is not None:
            with os.fdopen(descriptor, "wb", closefd=False) as stream:
                stream.writelines(chunks)
        elif named.exists() and not named.is_file():
            with named.open("wb") as device:
                device.writelines(chunks)
        else:
            _replace(chunks, Path(os.path.realpath(named)))
    except OSError as error:
        raise OSError(error.errno, error.strerror, text) from None
    return named
