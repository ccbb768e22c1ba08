"""Compiled code on disk, in place of numba's own cache.

That one misses an edit to a callee in another file, lets workers that compile at once overwrite
each other's entries, and raises on a truncated file or a full disk.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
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
from rlfa_bench.native import linking
from rlfa_bench.native.notice import give_notice

# A process that is suspended while it compiles holds up the others no longer than this.
PATIENCE_SECONDS = 60


class CodeCache(NullCache):
    """One file for each signature, in a folder named after all the source that the module uses."""

    def __init__(self, function: Callable[..., Any], is_subroutine: bool) -> None:
        self._module, self._name = function.__module__, function.__qualname__
        self._is_subroutine = is_subroutine
        # At import, since the files may be edited before the first call.
        self._folder = _folder(self._module)

    @contextmanager
    def turn(self, signature: Any, context: Any) -> Iterator[None]:
        """Waits for any other process that is compiling this, whose result can then be loaded."""
        path = self._path(signature, context.codegen())
        with ExitStack() as held:
            with suppress(OSError):  # which a timeout is too
                if not path.exists():
                    from filelock import FileLock

                    lock = FileLock(path.with_name(f".{path.name}.lock"), PATIENCE_SECONDS)
                    held.enter_context(lock)
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own cache loads the whole compiler here, which takes a quarter of a second.
        rtsys.initialize(context)
        try:
            stored = self._path(signature, context.codegen()).read_bytes()
            subroutines, reduced = pickle.loads(stored)
        except OSError, EOFError, pickle.UnpicklingError:
            give_notice()
            return None
        linking.load(subroutines, context.codegen())
        return CompileResult._rebuild(context, *reduced)

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds addresses is valid in this process only.
        if result.library.has_dynamic_globals:
            return
        if self._is_subroutine:
            linking.set_apart(result.library, result.fndesc.mangled_name)
        stored = dumps((linking.called_by(result.library), result._reduce()))
        with suppress(OSError):
            write_atomically(self._path(signature, result.codegen), stored)

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = self._module, signature, codegen.magic_tuple(), numba.__version__, sys.version
        name = f"{self._name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}"
        return self._folder / name


@cache
def _folder(module: str) -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir(PACKAGE)
    return Path(root, source_digest([module]))
