"""A digest of any Python object by what it holds and does, and never by where it lies.

The user's functions, classes and modules count by their code and by all that it refers to. Those
of libraries count by name. Other objects count by what pickle would save of them.
"""

import builtins
import copyreg
import dis
import hashlib
import io
import logging
import sys
import threading
import types
import uuid
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from rlfa_bench.core.sources import PACKAGE, is_users, top_level

SCALARS = frozenset({type(None), bool, int, float, complex, str, type(...), type(NotImplemented)})
LOCKS = (type(threading.Lock()), type(threading.RLock()))
CACHED_FUNCTION = type(cache(len))
# Python 3.15 has these.
LAZY_IMPORT: Any = getattr(types, "LazyImportType", None)
SENTINEL: Any = getattr(builtins, "sentinel", None)
# Their state is no part of what a computation gives.
INERT = (*LOCKS, logging.Logger, weakref.WeakKeyDictionary, weakref.WeakSet)
# What Python keeps in a class or module for itself
BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__doc__", "__slotnames__", "__firstlineno__", "_abc_impl"}
    | {"__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"}
    | {"__warningregistry__", "__static_attributes__", "__annotations__", "__annotations_cache__"}
    | {"__annotate__", "__annotate_func__", "__conditional_annotations__", "__classdictcell__"}
)


class Content:
    """One reading of objects, which must not change meanwhile."""

    def __init__(self) -> None:
        self.modules: set[str] = set()  # where the functions and classes that were met come from
        self.caches: list[Any] = []  # the user's functions that remember their results
        self._known: dict[int, tuple[Any, bytes]] = {}  # holding an object keeps its id its own
        self._depth = 0

    def digest(self, thing: Any) -> str:
        try:
            return hashlib.sha256(self._of(thing)).hexdigest()[:20]
        except RecursionError:
            return uuid.uuid4().hex[:20]

    def _of(self, thing: Any) -> bytes:
        if type(thing) is LAZY_IMPORT:  # the same before its first use as after it
            try:
                thing = thing.resolve()
            except Exception:
                thing = repr(thing)
        if type(thing) in SCALARS:
            return (hex(thing) if type(thing) is int else repr(thing)).encode()
        if id(thing) not in self._known:
            # What refers back to this object, while it is being read, gets its depth.
            self._known[id(thing)] = thing, b"^%d" % self._depth
            self._depth += 1
            digest = hashlib.sha256()
            for piece in self._pieces(thing):
                digest.update(b"%d:" % len(piece))
                digest.update(piece)
            self._depth -= 1
            self._known[id(thing)] = thing, digest.digest()
        return self._known[id(thing)][1]

    def _pieces(self, thing: Any) -> Iterator[Any]:
        kind = type(thing)
        yield kind.__name__.encode()
        if kind in (bytes, bytearray):
            yield thing
        elif kind in (np.ndarray, np.memmap) and not thing.dtype.hasobject:
            yield repr((thing.dtype, thing.shape)).encode()
            yield np.ascontiguousarray(thing).reshape(-1).view(np.uint8).data
        elif kind in (set, frozenset):
            yield from sorted(map(self._of, thing))
        else:
            yield from map(self._of, self._parts(thing))

    def _parts(self, thing: Any) -> Any:
        kind = type(thing)
        if kind in (list, tuple):
            return thing
        if kind in (dict, MappingProxyType):
            return [part for item in thing.items() for part in item]
        if kind is CodeType:
            return _code(thing)
        if kind is CellType:
            with suppress(ValueError):
                return [thing.cell_contents]
            return []
        if kind is FunctionType:
            return self._function(thing)
        if isinstance(thing, type):
            return self._class(thing)
        if isinstance(thing, ModuleType):
            self.modules.add(name := thing.__name__)
            return [name, is_users(name) and _namespace(thing)]
        if isinstance(thing, property):
            return [thing.fget, thing.fset, thing.fdel]
        if isinstance(thing, staticmethod | classmethod):
            return [thing.__func__]
        if isinstance(thing, cached_property):
            return [thing.func]
        if isinstance(thing, weakref.ref):
            return [thing()]
        # SciPy's distributions hold NumPy's global generator, which differs in every process.
        if isinstance(thing, INERT) or thing is np.random.mtrand._rand:
            return []
        if any(thing is stream for stream in (sys.stdout, sys.stderr)):
            return []
        if top_level(kind.__module__) == "numba" and hasattr(thing, "__wrapped__"):
            self.modules.add("numba")
            return _compiled(thing)
        return self._instance(thing)

    def _function(self, function: FunctionType) -> list[Any]:
        # Not __module__, which a decorator copies from the function that it wraps
        self.modules.add(home := function.__globals__.get("__name__") or "__main__")
        if not is_users(home) and _is_importable(function, home):
            return [home, function.__qualname__]
        names = _global_names(function.__code__) if is_users(home) else []
        return [
            function.__name__,
            function.__code__,
            function.__defaults__,
            function.__kwdefaults__,
            function.__closure__,
            vars(function),
            {name: function.__globals__[name] for name in names if name in function.__globals__},
        ]

    def _class(self, kind: type) -> list[Any]:
        self.modules.add(home := kind.__module__)
        # A class that a library makes for the user, as make_dataclass does, claims to be its own.
        made = home != "builtins" and not _is_importable(kind, home)
        if not (is_users(home) or made):
            return [home, kind.__qualname__]
        return [kind.__name__, type(kind), kind.__bases__, _namespace(kind)]

    def _instance(self, thing: Any) -> list[Any]:
        kind = type(thing)
        if isinstance(thing, io.IOBase) and hasattr(thing, "name") and not thing.readable():
            return [thing.name]
        try:
            reduce = copyreg.dispatch_table.get(kind)
            saved = reduce(thing) if reduce else thing.__reduce_ex__(4)
        except Exception:
            # Nothing tells that it is the same as before, so it never is.
            return [uuid.uuid4().hex]
        if isinstance(saved, str):  # saved by name, as a built-in or a cached function is
            home = getattr(thing, "__module__", None) or kind.__module__
            self.modules.add(home)
            self.caches += [thing] if kind is CACHED_FUNCTION and is_users(home) else []
            return [home, saved, getattr(thing, "__wrapped__", None)]
        make, arguments, state, items, pairs = [*saved, None, None, None][:5]
        if type(state) is dict:
            state = {name: value for name, value in state.items() if not _is_derived(kind, name)}
        if isinstance(thing, set | frozenset):
            arguments = [frozenset(thing)]
        return [make, arguments, state or None, [*(items or ())], [*(pairs or ())]]


def _code(code: CodeType) -> list[Any]:
    """Without its file and lines, which change each time that a notebook's cell is run."""
    arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    names = code.co_names, code.co_varnames, code.co_freevars
    return [code.co_code, code.co_consts, code.co_exceptiontable, code.co_flags, arguments, names]


def _compiled(function: Any) -> list[Any]:
    """A numba function, whatever it has been compiled for so far."""
    dispatcher = getattr(function, "_dispatcher", function)
    fixed = getattr(function, "_frozen", False) or not getattr(function, "_can_compile", True)
    signatures = [*map(str, dispatcher.overloads)] if fixed else []
    options = [getattr(dispatcher, name, {}) for name in ("targetoptions", "locals")]
    return [function.__wrapped__, signatures, [{k: str(v) for k, v in o.items()} for o in options]]


@lru_cache(4096)
def _global_names(code: CodeType) -> list[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
    names = {step.argval for step in dis.get_instructions(code) if step.opname in loads}
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return sorted(names.union(*map(_global_names, inner)))


def _namespace(owner: Any) -> dict[str, Any]:
    # In order of name, since pickling a class by value does not keep the order of definition
    return {name: value for name, value in sorted(vars(owner).items()) if name not in BOOKKEEPING}


def _is_importable(thing: Any, module: str) -> bool:
    found: Any = sys.modules.get(module)
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing or getattr(found, "__func__", None) is thing


def _is_derived(kind: type, name: Any) -> bool:
    """Our own objects never change, so what they have worked out adds nothing to what they are."""
    attribute = getattr(kind, name, None) if isinstance(name, str) else None
    return (
        isinstance(attribute, cached_property) and top_level(attribute.func.__module__) == PACKAGE
    )
