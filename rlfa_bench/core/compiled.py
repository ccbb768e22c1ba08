"""numba compilation with a cache that cannot go stale, and threads for kernels to run on."""

import os
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

from rlfa_bench.core.sources import PACKAGE, source_digest

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


def compiled(**options: Any) -> Callable[[Function], Function]:
    """numba.njit, free of the GIL and cached on disk.

    numba's own cache misses an edit to a callee in another file, so the cache folder is named
    after the source of the function's module and of everything that it imports.
    """

    def decorate(function: Function) -> Function:
        folder = _cache_folder(function.__module__)
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        try:
            jit = numba.njit(cache=bool(folder), nogil=True, error_model="numpy", **options)
            return cast(Function, jit(function))
        finally:
            numba.config.CACHE_DIR = users_folder

    return decorate


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return compiled(_nrt=False)(function)


def inlined(function: Function) -> Function:
    """Compile a helper into the kernels that call it. Python cannot call it."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", **options)(function))


def thread_count() -> int:
    return int(numba.config.NUMBA_NUM_THREADS)


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `work` to each item on all cores. `work` must not call this function."""
    listed = list(items)
    if len(listed) < 2 or thread_count() == 1:
        return [work(item) for item in listed]
    return list(_threads(os.getpid()).map(work, listed))


def chunks(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@cache
def _threads(process_id: int) -> ThreadPoolExecutor:
    # One pool a process: a forked child does not inherit its parent's threads.
    return ThreadPoolExecutor(thread_count())


@cache
def _cache_folder(module: str) -> str:
    """Where this module's machine code is kept; empty if that place cannot be written."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir(PACKAGE)
    folder = Path(root, source_digest([module]))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return str(folder)
