"""Compiled code on disk, in place of numba's own cache.

That one misses an edit to a callee in another file, lets workers that compile at once overwrite
each other's entries, and raises on a truncated file or a full disk.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from rlfa_bench.core.files import write_atomically
from rlfa_bench.core.sources import PACKAGE, source_digest


class CodeCache(NullCache):
    """One file for each signature, in a folder named after all the source that the module uses."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module, self._name = function.__module__, function.__qualname__
        # At import, since the files may be edited before the first call.
        self._folder = _folder(self._module)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own cache loads the whole compiler here, which takes a quarter of a second.
        rtsys.initialize(context)
        try:
            stored = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except OSError, EOFError, pickle.UnpicklingError:
            return None
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds addresses is valid in this process only.
        if not result.library.has_dynamic_globals:
            with suppress(OSError):
                write_atomically(self._path(signature, result.codegen), dumps(result._reduce()))

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = self._module, signature, codegen.magic_tuple(), numba.__version__, sys.version
        name = f"{self._name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}"
        return self._folder / name


@cache
def _folder(module: str) -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir(PACKAGE)
    return Path(root, source_digest([module]))
