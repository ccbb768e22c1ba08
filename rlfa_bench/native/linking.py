"""Optimising code, and making its machine code, only once.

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


class _Library(JITCodeLibrary):
    """Optimised in one go, as a C compiler would. numba takes three, for no faster code."""

    def add_ir_module(self, module: Any) -> None:
        # What unpacks Python's arguments is long, and gains little.
        if module.name == "wrapper":
            for function in filter(lambda function: function.blocks, module.functions):
                function.attributes |= {"noinline", "optnone"}
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Fragment(_Library):
    """LLVM code that never runs on its own."""

    # numba would write to the function's machine code where its Python constants are.
    codegen = SimpleNamespace(set_env=lambda name, constants: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(Compiler):
    library = _Library

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class FragmentCompiler(KernelCompiler):
    library = _Fragment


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
