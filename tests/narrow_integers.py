"""Makes kddgen's numpy default to 32-bit integers, as numpy 1 does on Windows."""

import importlib
import pkgutil
import types

import numpy as np

import kddgen

DEFAULTING = ("arange", "array", "asarray", "full", "cumsum", "sum", "repeat", "where", "unique")


def _narrowed(function):
    def call(*args, **kwargs):
        result = function(*args, **kwargs)
        given = [*args, *kwargs.values()]
        given += [member for each in given if isinstance(each, list) for member in each[:1]]
        asks_for_width = any(isinstance(each, str) and "i8" in each for each in given) or any(
            each is np.int64 or getattr(each, "dtype", each) == np.dtype(np.int64)
            for each in given
            if isinstance(each, type | np.dtype | np.ndarray)
        )
        if getattr(result, "dtype", None) != np.int64 or asks_for_width:
            return result
        is_sum = function in (np.cumsum, np.sum) and isinstance(args[0], np.ndarray)
        fits = np.abs(result).max(initial=0) < 2**31
        return result.astype(np.int32) if fits or is_sum else result

    return call


def install():
    narrow = types.ModuleType("numpy")
    vars(narrow).update(vars(np), **{name: _narrowed(getattr(np, name)) for name in DEFAULTING})
    for found in pkgutil.walk_packages(kddgen.__path__, "kddgen."):
        module = importlib.import_module(found.name)
        if vars(module).get("np") is np and ".compiled." not in found.name:
            module.np = narrow
