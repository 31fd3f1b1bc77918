"""Keeps kernels' machine code between runs, in a file for each kernel, signature and processor.

Its folder's name covers every module that the kernel's own imports, directly or not. numba's cache
watches only the kernel's file, and would run stale code after a change to a callee. A cache that
is missing, damaged or read-only costs a compilation, and nothing else.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import secrets
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import platformdirs

_IMPORT = re.compile(rb"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_NAME = re.compile(r"\w+")
_COMPILER_FILES = ("compiler.py", "lowering.py")
_DECORATORS = "kddgen.compiled.jit"
"""Every kernel's module imports it, but no machine code comes from it or from its imports."""
_OWN_PACKAGE = __name__.partition(".")[0]


def _imported_names(module: str, source: bytes) -> Iterator[str]:
    """All that may be a module among the top-level imports. A parser would be slow."""
    for match in _IMPORT.finditer(source):
        origin, names, plain = (group.decode() for group in match.groups(b""))
        if dots := len(origin) - len(origin.lstrip(".")):
            origin = ".".join([*module.split(".")[:-dots], origin[dots:]]).rstrip(".")
        yield origin or plain
        yield from (f"{origin}.{name}" for name in _NAME.findall(names))


@functools.cache
def _read(module: str) -> tuple[bytes, frozenset[str]]:
    """A module's hash, and the loaded modules that it imports from its package or from ours."""
    path = getattr(sys.modules[module], "__file__", None)
    source = Path(path).read_bytes() if path else b""
    packages = (_OWN_PACKAGE, module.partition(".")[0])
    names = (name for name in _imported_names(module, source) if name in sys.modules)
    own = frozenset(name for name in names if name.partition(".")[0] in packages)
    return hashlib.sha256(source).digest(), own - {_DECORATORS}


@functools.cache
def _compiler_source() -> bytes:
    return b"".join(Path(__file__).with_name(name).read_bytes() for name in _COMPILER_FILES)


@functools.cache
def source_digest(module: str) -> str:
    """A hash of all the source that a module's kernels can reach."""
    reached, pending = set(), [module]
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += _read(name)[1]
    sources = [_read(name)[0] for name in sorted(reached)]
    return hashlib.sha256(b"".join([_compiler_source(), *sources])).hexdigest()


def cache_folder() -> Path:
    """`NUMBA_CACHE_DIR`, or else the user's cache folder."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("kddgen"))


def _kernel_folder(function: Callable[..., Any]) -> Path:
    module, line = function.__module__, function.__code__.co_firstlineno
    variant = f"{source_digest(module)[:20]}-{sys.implementation.cache_tag}"
    return cache_folder() / f"{module}.{function.__name__}-{line}-{variant}"


def may_be_cached(function: Callable[..., Any]) -> bool:
    """Whether this kernel has been compiled for some processor. Asking needs no numba."""
    with contextlib.suppress(OSError):
        return any(_kernel_folder(function).iterdir())
    return False


class KernelCache:
    """The cache of one kernel, as numba's dispatcher uses it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder = _kernel_folder(function)

    def _path(self, signature: Any, codegen: Any) -> Path:
        import numba

        compiler = numba.__version__, bool(numba.config.BOUNDSCHECK), codegen.magic_tuple()
        return self._folder / hashlib.sha256(repr((compiler, signature)).encode()).hexdigest()[:24]

    def holds(self, signature: Any, context: Any) -> bool:
        """Whether the kernel is there for these types and this processor."""
        return os.access(self._path(signature, context.codegen()), os.R_OK)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, or None."""
        from numba.core.compiler import CompileResult

        try:
            stored = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        context.refresh()
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store the compiled kernel. Its file appears whole, since other processes may read it."""
        from numba.core.serialize import dumps

        path = self._path(signature, compiled.codegen)
        if compiled.library.has_dynamic_globals or path.parts[0] == "~":  # "~": there is no home.
            return
        draft = path.with_name(f"{secrets.token_hex(8)}.partial")
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(dumps(compiled._reduce()))
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
