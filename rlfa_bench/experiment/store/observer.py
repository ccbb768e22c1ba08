"""Finding a task's inputs by watching it run.

A process runs many tasks, and code may read something once and keep it: at import, or in a cache.
So each read is also put down to the modules whose code made it, and a task that uses a module
inherits that module's reads.
"""

import importlib
import os
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import FrameType

from rlfa_bench.core.sources import PACKAGE, find, is_installed, is_users, reached, top_level
from rlfa_bench.experiment.store import hooks
from rlfa_bench.experiment.store.fingerprints import RUNNER
from rlfa_bench.experiment.store.inputs import (
    CHANGING,
    MISSING,
    PYTHON,
    Inputs,
    is_output,
    is_written,
    state,
)
from rlfa_bench.experiment.store.libraries import with_requirements
from rlfa_bench.experiment.store.live import forget_results

# They carry configs and tasks about, and no number depends on their version.
PLUMBING = frozenset({"cloudpickle", "hydra", "omegaconf", "platformdirs", "psutil", "pydantic"})
# They read for their own ends: caches, source for tracebacks, the search for a module.
MACHINERY_MODULES = ("importlib.metadata", "linecache", "numba", "zipimport")
MACHINERY_FUNCTIONS = ("_find_and_load", "_find_spec", "get_code", "_get_default_tempdir", "rmtree")
# They tell where a task runs, and workers of one run may differ in them.
PLACEMENT = re.compile(
    r".*_(NUM|MAXIMUM)_THREADS|CUDA_VISIBLE_DEVICES|HOSTNAME|SLURM_JOB_?ID|TE?MP(DIR)?"
    r"|COLUMNS|LINES|(COLOR)?TERM|DISPLAY|RLFA_BENCH_NOTICE_TOKEN"
)
SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")
# Past this many, inherited reads are listed once for a cell and not again for each seed.
MOST_REPEATED = 200


@dataclass
class Seen:
    """By one task."""

    failed: bool = False
    inputs: Inputs = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    maybe_written: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)
    named: Collection[str] = ()  # files in its config, which other cells need not inherit
    asked: set[tuple[object, ...]] = field(default_factory=set)
    reads: dict[str, Inputs] = field(default_factory=lambda: defaultdict(dict))  # by module


class Observer:
    """One for a process, whose modules outlive its tasks and even its runs."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._seen, self._root = Seen(), Path()
        # Installed packages that a config names, or that are loaded by name, may be the user's.
        self._adopted: set[str] = set()
        self._overwritten: dict[str, tuple[str | None, str]] = {}  # a value, and the state before
        self._libraries: Inputs = {}
        self.start_run()

    def start_run(self) -> None:
        """Modules that are loaded by now count by what they hold, in place of what they read."""
        importlib.invalidate_caches()
        self._reads: dict[str, Inputs] = defaultdict(dict)  # by the module that made them
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._loaded: Inputs = {}  # the modules that were loaded under our eyes
        self._first_states: Inputs = {}
        self._users: dict[str, bool] = {}
        self._code: dict[tuple[object, ...], tuple[Inputs, set[str]]] = {}
        self._listed: dict[str, set[str]] = defaultdict(set)

    @contextmanager
    def watching(
        self, seen: Seen, modules: Collection[str] = (), files: Collection[str] = ()
    ) -> Iterator[None]:
        """`modules` and `files` are those that the task's config names."""
        with self._lock:
            self._seen, self._root = seen, Path.cwd()
            seen.named = {self._path(name) for name in files}
            self._adopt(modules)
            self._code_of(modules, ())  # before the task changes what they hold
            with hooks.listening(self):
                yield
            self._settle(seen)

    def inputs(self, seen: Seen, cell: str, modules: Iterable[str], live: Iterable[str]) -> Inputs:
        """All that the task depends on. `live` are the modules of its live objects."""
        code, users = self._code_of([*modules, *seen.imported], live)
        inherited = {name: old for user in users for name, old in self._reads[user].items()}
        if len(inherited) > MOST_REPEATED:
            listed = self._listed[cell]
            inherited = {name: old for name, old in inherited.items() if name not in listed}
            listed.update(inherited)
        return code | inherited | seen.inputs

    def state(self, name: str) -> str:
        """As a task in this process would find it."""
        kind, _, what = name.partition(":")
        if kind == "variable" and what in self._overwritten:
            value, before = self._overwritten[what]
            return before if os.environ.get(what) == value else state(name)
        if kind == "library" and what in sys.modules:
            return self._libraries.get(name) or self._libraries.setdefault(name, state(name))
        if kind == "memory" and name not in self._first_states:
            forget_results(sys.modules.get(what))
        if kind in ("module", "memory"):
            known = self._loaded.get(name) or self._first_states.get(name)
            return known or self._first_states.setdefault(name, state(name))
        return state(name)

    def reads(self, kind: str, what: str, frame: FrameType) -> None:
        seen = self._seen
        # A file is looked at each time, since it may change while the task runs.
        if kind != "file" and (kind, what, _caller(frame)) in seen.asked:
            return
        if not (readers := self._readers(frame)):
            return
        seen.asked.add((kind, what, _caller(frame)))
        if kind == "variable":
            if PLACEMENT.fullmatch(what):
                return
            now = self.state(name := f"variable:{what}")
        else:
            whole = os.path.abspath(what)  # noqa: PTH100, without following links
            if _is_foreign(whole) or (kind != "file" and is_output(Path(whole))):
                return
            path = self._path(what)
            if any(each.as_posix() in seen.written for each in [Path(path), *Path(path).parents]):
                return
            name = f"{kind}:{path}"
            now = state(name if Path.cwd() == self._root else f"{kind}:{whole}")
        if seen.inputs.setdefault(name, now) != now:
            seen.inputs[name] = CHANGING
        if name.partition(":")[2] not in seen.named:
            for reader in readers:
                seen.reads[reader][name] = seen.inputs[name]

    def writes(self, path: str, frame: FrameType, maybe: bool = False) -> None:
        if self._readers(frame):
            (self._seen.maybe_written if maybe else self._seen.written).add(self._path(path))

    def sets(self, variable: str, value: str | None) -> None:
        if not PLACEMENT.fullmatch(variable):
            self._overwritten[variable] = value, self.state(f"variable:{variable}")

    def imports(self, module: str, frame: FrameType) -> None:
        top, caller = top_level(module), _caller(frame)
        if top in sys.stdlib_module_names or (module, caller) in self._seen.asked:
            return
        by_name = _module(frame) == "importlib"
        while frame.f_back and _module(frame) in ("importlib", "importlib.metadata"):
            frame = frame.f_back
        importers = self._readers(frame)
        if not importers and (not by_name or _within_machinery(frame)):
            return
        self._seen.asked.add((module, caller))
        self._seen.imported.add(module)
        for importer in importers:
            if module not in self._imports[importer]:
                self._imports[importer].add(module)
                self._code.clear()
        if by_name and top != top_level(_module(frame)):
            self._adopt([module])

    def loads(self, module: str, path: str) -> None:
        if is_installed(path):
            self._libraries.pop(f"library:{top_level(module)}", None)
        elif top_level(module) != PACKAGE:
            self._loaded[f"module:{module}"] = state(f"file:{path}")
            self._reads.pop(module, None)
            self._seen.imported.add(module)
        self._code.clear()

    def _settle(self, seen: Seen) -> None:
        """What a task writes itself, such as a cache of its own, counts as it was left."""
        seen.written |= {
            path
            for path in seen.maybe_written
            if seen.inputs.get(f"file:{path}") != state(f"file:{path}")
        }
        left = {name: state(name) for name in seen.inputs if is_written(name, seen.written)}
        seen.inputs |= left
        for module, reads in seen.reads.items():
            # A file for lack of which a task failed will be supplied. That must not undo others.
            self._reads[module] |= {
                name: left.get(name, old)
                for name, old in reads.items()
                if not (seen.failed and old == MISSING)
            }
        # Temporary files are no one's concern.
        seen.written = {
            path for path in seen.written if Path(path).exists() or f"file:{path}" in seen.inputs
        }

    def _code_of(self, modules: Iterable[str], live: Iterable[str]) -> tuple[Inputs, set[str]]:
        """The modules and libraries that these reach, and the modules whose reads they inherit."""
        key = frozenset(modules), frozenset(live)
        if key not in self._code:
            # A live object carries the user's code with it, unless a module had to be imported.
            carried = {m for m in key[1] if is_users(m) and f"module:{m}" not in self._loaded}
            asked, found = set(key[0] | key[1] - carried), dict[str, Path | None]()
            while True:
                found |= reached(asked - found.keys())
                users = carried | {m for m in found if m in sys.modules and self.is_users(m)}
                asked |= {name for user in users for name in self._imports[user]}
                if asked <= found.keys():
                    break
            self._code[key] = self._states(found.keys(), asked), users
        return self._code[key]

    def _states(self, modules: Collection[str], asked: Collection[str]) -> Inputs:
        others = {m for m in modules if top_level(m) not in (PACKAGE, *sys.stdlib_module_names)}
        names = {PYTHON}
        for module in others:
            if f"module:{module}" in self._loaded:
                names.add(f"module:{module}")
            elif module in sys.modules and is_users(module):
                names.add(f"module:{module}")
                # It was loaded earlier, from source and data that may since have changed.
                if getattr(sys.modules[module], "__file__", None):
                    names.add(f"memory:{module}")
            elif module not in sys.modules and module in asked:
                names |= set() if find(module) else {f"module:{module}"}
        tops = {top_level(module) for module in others} - PLUMBING
        names |= {f"library:{top}" for top in with_requirements(tops, list(sys.modules))}
        return {name: self.state(name) for name in sorted(names)}

    def _adopt(self, modules: Iterable[str]) -> None:
        known = {PACKAGE, "numpy", "scipy", *PLUMBING, *sys.stdlib_module_names}
        self._adopted |= {top_level(module) for module in modules} - known

    def is_users(self, module: str) -> bool:
        if top_level(module) in self._adopted:
            return True
        if module not in self._users:
            self._users[module] = is_users(module)
        return self._users[module]

    def _readers(self, frame: FrameType | None) -> list[str]:
        """The user's modules on whose behalf this is done. None, if it is a library's doing."""
        found: list[str] = []
        while frame and frame.f_globals.get("__name__") != RUNNER:
            module = _module(frame)
            if self.is_users(module):
                found.append(module)
            elif not found and (top_level(module) == PACKAGE or _is_machinery(frame)):
                break
            if found and frame.f_code.co_name == "_find_and_load":
                break  # those who import it inherit its reads anyway
            frame = frame.f_back
        return found

    def _path(self, given: str) -> str:
        whole = Path(os.path.abspath(given))  # noqa: PTH100
        is_near = not Path(given).is_absolute() and whole.drive == self._root.drive
        if is_near or whole.is_relative_to(self._root):
            return Path(os.path.relpath(whole, self._root)).as_posix()
        return whole.as_posix()


@cache
def observer() -> Observer:
    return Observer()


def _module(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or "__main__"


def _caller(frame: FrameType) -> object:
    """The innermost code that is not the standard library's."""
    while frame.f_back and top_level(_module(frame)) in sys.stdlib_module_names:
        frame = frame.f_back
    return frame.f_code


def _is_machinery(frame: FrameType) -> bool:
    return (
        _module(frame).startswith(MACHINERY_MODULES) or frame.f_code.co_name in MACHINERY_FUNCTIONS
    )


def _within_machinery(frame: FrameType | None) -> bool:
    while frame and not _is_machinery(frame):
        frame = frame.f_back
    return frame is not None


def _is_foreign(path: str) -> bool:
    return path.startswith(SYSTEM_FOLDERS) or is_installed(path) or "__pycache__" in path
