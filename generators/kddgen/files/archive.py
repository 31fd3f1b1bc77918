"""Streams files as a ZIP."""

import importlib.util
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

from isal import isal_zlib

from kddgen.files.file import ZIP, Chunk, Chunks, File

_COALESCE_BELOW = 1 << 16
_ZIP64_LIMIT = 2**31 - 1


def _zipfile_on_isal() -> Any:
    """Our own instance of the standard module, on ISA-L: its CRC is ten times as fast as zlib's,
    and its deflate three times. The `zipfile` that others import stays as it is."""
    spec = importlib.util.find_spec("zipfile")
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    vars(module).update(zlib=isal_zlib, crc32=isal_zlib.crc32)
    return module


_zipfile = _zipfile_on_isal()


class _Outbox:
    """An unseekable file that holds what was written, without copying it."""

    def __init__(self) -> None:
        self._large: list[Chunk] = []
        self._small = bytearray()

    def write(self, data: Chunk) -> int:
        if len(data) < _COALESCE_BELOW:
            self._small += data
        if len(data) >= _COALESCE_BELOW or len(self._small) >= 4 * _COALESCE_BELOW:
            self.flush()
        if len(data) >= _COALESCE_BELOW:
            self._large.append(data)
        return len(data)

    def flush(self) -> None:
        if self._small:
            self._large.append(memoryview(self._small))
            self._small = bytearray()

    def take(self) -> list[Chunk]:
        """What is ready. It is never nothing, so that a reader always gets the chance to stop."""
        ready, self._large = self._large, []
        return ready or [b""]


def _needs_zip64(member: File) -> bool:
    """Decided before writing, so an estimate gets a wide margin. Java refuses needless zip64."""
    return member.size * (1.05 if member.exact else 8) > _ZIP64_LIMIT


def zip_chunks(members: Iterable[File], compress: bool) -> Chunks:
    """The bytes of a ZIP. If a member fails, no directory follows: the ZIP will not open."""
    outbox = _Outbox()
    with _zipfile.ZipFile(outbox, "w") as archive:
        for member in members:
            info = _zipfile.ZipInfo(member.name)  # Dated 1980-01-01.
            info.create_system, info.external_attr = 3, 0o100644 << 16
            info.compress_type = _zipfile.ZIP_DEFLATED if compress else _zipfile.ZIP_STORED
            with (
                archive.open(info, "w", force_zip64=_needs_zip64(member)) as sink,
                closing(member.chunks()) as chunks,
            ):
                for chunk in chunks:
                    sink.write(chunk)
                    yield from outbox.take()
    yield from outbox.take()


def stored_size(members: Sequence[File]) -> int:
    """The length of an uncompressed ZIP of these members, by the format's record sizes."""
    offset = directory = 0
    for member in members:
        name = len(member.name.encode())
        wide_fields = 2 * (member.size > _ZIP64_LIMIT) + (offset > _ZIP64_LIMIT)
        directory += 46 + name + (4 + 8 * wide_fields if wide_fields else 0)
        offset += 30 + name + member.size + (20 + 24 if _needs_zip64(member) else 16)
    wide_end = offset > _ZIP64_LIMIT or len(members) > 0xFFFF
    return offset + directory + 22 + (56 + 20 if wide_end else 0)


def archive(name: str, members: Sequence[File], compress: bool) -> File:
    """A ZIP of the members."""
    exact = not compress and all(member.exact for member in members)
    return File(name, lambda: zip_chunks(members, compress), stored_size(members), exact, ZIP)
