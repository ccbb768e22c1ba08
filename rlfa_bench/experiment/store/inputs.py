"""What a task takes from outside its config. Each input has a name, KIND:WHAT, and a state.

    file:PATH        its bytes                    variable:NAME   a slow hash of its value
    path:PATH        whether it exists            module:NAME     its source on disk
    glob:PATTERN     the names that match         memory:NAME     a module as it is loaded
    library:NAME     its version and files        object:KEY      a live object's content

Paths start from the working folder where they can, so that a project may move.
"""

import fnmatch
import glob
import hashlib
import os
import platform
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from rlfa_bench.core.files import file_digest
from rlfa_bench.core.sources import find
from rlfa_bench.experiment.store.content import Content
from rlfa_bench.experiment.store.libraries import library_state

Inputs = dict[str, str]

MISSING = "missing"
CHANGING = "changing"  # within one task
PYTHON = "library:python"
NOUNS = {
    "glob": "the list of files {}",
    "variable": "the environment variable {}",
    "module": "the module {}",
    "memory": "the loaded module {}",
    "object": "the object given as {}",
}
MOST_NAMED = 3


def state(name: str) -> str:
    kind, _, what = name.partition(":")
    try:
        return STATES[kind](what) or MISSING
    except FileNotFoundError, NotADirectoryError, ValueError:
        return MISSING
    except OSError:
        return "unreadable"


def matches(pattern: str) -> list[str]:
    """Without what changes of itself: caches, editors' backups and our own output."""
    found = (Path(name) for name in glob.glob(pattern, recursive=True))  # noqa: PTH207
    return sorted(
        path.as_posix()
        for path in found
        if "__pycache__" not in path.parts and not path.name.endswith("~") and not is_output(path)
    )


def is_output(path: Path) -> bool:
    """Whether it is an output folder, or is or lies in something that we write there."""
    for inner in [path, *path.parents]:
        if (inner.parent / "store" / "tasks").is_dir() and (
            inner.name.startswith(("store", "mlflow.db", "mlartifacts", "index.html", "claims.tex"))
            or (inner / "plan.json").exists()
        ):
            return True
    return (path / "store" / "tasks").is_dir()


def is_written(name: str, written: Collection[str]) -> bool:
    """Whether writing to these paths explains a change in this input."""
    kind, _, what = name.partition(":")
    if kind == "glob":
        return bool(fnmatch.filter(written, what.replace("**/", "*")))
    return kind in ("file", "path") and what in written


def changes(before: Mapping[str, str], now: Mapping[str, str], names: Iterable[str]) -> str:
    """In words, for these inputs. A variable's value is never told, nor known."""
    told = [*dict.fromkeys(_change(name, before.get(name), now.get(name)) for name in names)]
    more = f", and {len(told) - MOST_NAMED:,} more" if len(told) > MOST_NAMED else ""
    return ", ".join(told[:MOST_NAMED]) + more


def _change(name: str, before: str | None, now: str | None) -> str:
    kind, _, what = name.partition(":")
    noun = NOUNS.get(kind, "{}").format(what)
    if MISSING in (before, now):
        return f"{noun} {'is gone' if now == MISSING else 'has appeared'}"
    old, new = ((text or "").partition(" ")[0] for text in (before, now))
    if kind == "library" and "." in old and "." in new and old != new:
        return f"{noun} went from {old} to {new}"
    return f"{noun} changed"


def _path(what: str) -> str | None:
    path = Path(what)
    return "folder" if path.is_dir() else "file" if path.exists() else None


def _file(what: str) -> str | None:
    # Reading a pipe would take its content from the task.
    return file_digest(what) if Path(what).is_file() else _path(what)


def _glob(what: str) -> str:
    return hashlib.sha256(repr(matches(what)).encode()).hexdigest()[:20]


def _variable(what: str) -> str | None:
    return hidden(what, os.environ[what]) if what in os.environ else None


@lru_cache(1024)
def hidden(name: str, value: str) -> str:
    """A value may be a password, so its hash is salted, and slow to try guesses on."""
    return hashlib.pbkdf2_hmac("sha256", os.fsencode(value), os.fsencode(name), 50_000).hex()[:12]


def _module(what: str) -> str | None:
    if (spec := find(what)) is None:
        return None
    return _file(spec.origin) if spec.origin and spec.has_location else "no source"


def _memory(what: str) -> str | None:
    return Content().digest(sys.modules[what]) if what in sys.modules else None


def _library(what: str) -> str | None:
    return platform.python_version() if f"library:{what}" == PYTHON else library_state(what)


STATES = {
    "file": _file,
    "path": _path,
    "glob": _glob,
    "variable": _variable,
    "module": _module,
    "memory": _memory,
    "library": _library,
}
