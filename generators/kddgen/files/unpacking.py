"""A file that a user brings, as a plain and private copy of bounded size."""

import gzip
import io
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.recipes.messages import show

MAX_BYTES = 2 << 30
_CHUNK = 1 << 20
_SPACES_ONLY = re.compile(r"^ +(?=\n)", re.MULTILINE)
_ARFF = re.compile(rb"(?:\s*%[^\n]*\n)*+\s*@relation\s", re.IGNORECASE)


class Unpacked(NamedTuple):
    """Text is UTF-8 without a byte-order mark, and its lines end with a line feed."""

    path: Path
    format: Literal["parquet", "arff", "text"]


def _lines(text: io.TextIOWrapper) -> Iterator[bytes]:
    """Many at a time. A line of spaces is an empty one."""
    while chunk := text.read(_CHUNK) + text.readline(_CHUNK):
        if "\0" in chunk:
            raise UnicodeError
        yield (_SPACES_ONLY.sub("", chunk) if " \n" in chunk else chunk).encode()


def _copy(chunks: Iterator[bytes], target: Path) -> None:
    with target.open("wb") as out:
        for chunk in chunks:
            checkpoint()
            out.write(chunk)
            if out.tell() > MAX_BYTES:
                raise RecipeError(
                    f"The file holds more than {MAX_BYTES:,} bytes once it is decompressed. "
                    "Use a sample of its rows."
                )
        if not out.tell():
            raise RecipeError("The file is empty.")


def _unpack(path: Path, encoding: str | None, target: Path) -> Unpacked:
    with ExitStack() as stack:
        stream: Any = stack.enter_context(path.open("rb"))
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
        if stream.peek(4).startswith(b"PK\x03\x04"):
            raise RecipeError(
                "The file is a ZIP archive or a workbook. Unpack it, or save the sheet as CSV."
            )
        if stream.peek(5).startswith(b"PAR1\x15"):
            _copy(iter(partial(stream.read, _CHUNK), b""), target)
            return Unpacked(target, "parquet")
        _copy(_lines(io.TextIOWrapper(stream, encoding or "utf-8-sig")), target)
    with target.open("rb") as copy:
        return Unpacked(target, "arff" if _ARFF.match(copy.read(_CHUNK)) else "text")


@contextmanager
def unpacked(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Unpacked]:
    """The file without its gzip. Its content tells the format, since an upload has no suffix."""
    with tempfile.TemporaryDirectory(prefix="kddgen-") as folder:
        try:
            file = _unpack(Path(path), encoding, Path(folder, "input"))
        except UnicodeError:
            raise RecipeError(
                f"The file is not {encoding or 'UTF-8'} text. Save it as UTF-8, or set encoding "
                "to the one that it has, such as cp1252 or utf-16.",
                "encoding",
            ) from None
        except LookupError:
            message = f"is {show(encoding)}, but it must name one, such as cp1252 or utf-16."
            raise RecipeError.about("encoding", message) from None
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise RecipeError("The file's gzip compression is damaged or cut short.") from None
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise RecipeError(f"{os.fspath(path)} cannot be read: {error.strerror}.") from None
        yield file
