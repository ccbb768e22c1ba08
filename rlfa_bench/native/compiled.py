"""numba compilation with a cache that cannot go stale, and threads for kernels to run on."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from rlfa_bench.native.code_cache import CodeCache
from rlfa_bench.native.linking import FragmentCompiler

_COMMON = {"error_model": "numpy", "no_cfunc_wrapper": True}
# numba's options for a helper that exists only inside its callers
FRAGMENT = {**_COMMON, "pipeline_class": FragmentCompiler, "no_cpython_wrapper": True}
INLINED = {**FRAGMENT, "_nrt": False, "forceinline": True}


def compiled[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """numba.njit, free of the GIL and cached on disk. A closure needs a name of its own."""

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, **_COMMON | options)(function)
        dispatcher._cache = CodeCache(function, is_subroutine="no_cpython_wrapper" in options)
        compile_now = dispatcher.compile

        def compile_in_turn(arguments: Any) -> Any:
            with dispatcher._cache.turn(arguments, dispatcher.targetctx):
                return compile_now(arguments)

        dispatcher.compile = global_compiler_lock(compile_in_turn)
        return cast(Function, _by_type_alone(dispatcher))

    return decorate


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return compiled(_nrt=False)(function)


def callback[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that its callers inline, and that can also be passed to them as a value."""
    return compiled(_nrt=False, forceinline=True, no_cfunc_wrapper=False)(function)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a large helper once for all the kernels that call it. Python cannot call it."""
    return compiled(_nrt=False, no_cpython_wrapper=True)(function)


def summing[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that may add in any order, and so in vector lanes. So may what it inlines."""
    return compiled(_nrt=False, fastmath={"reassoc", "contract"})(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper into the kernels that call it. Python cannot call it."""
    return cast(Function, _by_type_alone(numba.njit(**INLINED)(function)))


def _by_type_alone(dispatcher: Any) -> Any:
    """numba would compile a function again for each constant that a kernel passes to it."""
    compile_for = dispatcher.compile
    dispatcher.compile = lambda arguments: compile_for(tuple(map(numba.types.unliteral, arguments)))
    return dispatcher


@cache
def first_class(function: Any, arguments: tuple[Any, ...]) -> Any:
    """A callback as a value typed by its signature alone, so that its callers are compiled once."""
    # This teaches numba the value's type, which otherwise only a compilation does.
    import numba.experimental.function_type

    function.compile(arguments)
    value = numba.types.CompileResultWAP(function.overloads[arguments])
    if not value.address:
        raise TypeError(f"{function.__name__} was compiled without an entry for other kernels")
    return value


def thread_count() -> int:
    return int(numba.config.NUMBA_NUM_THREADS)


def thread_map[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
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
