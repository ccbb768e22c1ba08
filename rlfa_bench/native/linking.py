"""Making the machine code for a helper only once.

numba optimises and assembles every function, and then does both again in each of its callers, and
in theirs. Here a fragment is left to its callers, and a subroutine is called where it already is.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# By symbol: a subroutine's machine code, preceded by that of the subroutines that it calls
type Subroutines = dict[str, Any]

_loaded: dict[str, Subroutines] = {}


class _Fragment(JITCodeLibrary):
    """LLVM code that never runs on its own."""

    # numba would write to the function's machine code where its Python constants are.
    codegen = SimpleNamespace(set_env=lambda name, constants: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class FragmentCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Fragment(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def set_apart(library: Any, symbol: str) -> None:
    """From now on, callers of this newly compiled function refer to it and take no copy."""
    library._shared_module = llvm.parse_assembly("")
    _loaded[symbol] = called_by(library) | {symbol: library.serialize_using_object_code()}


def called_by(library: Any) -> Subroutines:
    names = [function.name for function in library._final_module.functions]
    return {symbol: code for name in names for symbol, code in _loaded.get(name, {}).items()}


def load(subroutines: Subroutines, codegen: Any) -> None:
    earlier: Subroutines = {}
    for symbol, code in subroutines.items():
        earlier = earlier | {symbol: code}
        if symbol not in _loaded:
            codegen.unserialize_library(code)
            _loaded[symbol] = earlier
