"""Being told of each file, folder, variable and module that Python code asks for.

Python's audit events tell of most. The few calls that raise none are wrapped meanwhile.
"""

import builtins
import functools
import glob
import importlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Protocol

from rlfa_bench.core.sources import top_level

WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
OS_ABILITIES = (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks)


class Listener(Protocol):
    """`frame` is that of the code that asks."""

    def reads(self, kind: str, what: str, frame: FrameType) -> None:
        """`kind` is that of an input."""

    def writes(self, path: str, frame: FrameType, maybe: bool = False) -> None: ...

    def sets(self, variable: str, value: str | None) -> None: ...

    def is_users(self, module: str) -> bool: ...

    def imports(self, module: str, frame: FrameType) -> None:
        """Whether or not it is loaded already."""

    def loads(self, module: str, path: str) -> None: ...


_listeners: list[Listener] = []
_quiet = threading.local()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """To all threads of this process, and with one listener at a time."""
    _add_audit_hook()
    originals = [(owner, name, getattr(owner, name)) for owner, name in WRAPPED]
    for owner, name, original in originals:
        setattr(owner, name, _wrapped(original, WRAPPED[owner, name]))
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()
        for owner, name, original in originals:
            setattr(owner, name, original)


def _tell(handler: Callable[..., None], *arguments: Any, **options: Any) -> None:
    # A listener opens files too, and must not hear itself.
    if _listeners and not getattr(_quiet, "on", False):
        _quiet.on = True
        try:
            handler(_listeners[-1], sys._getframe(1).f_back, *arguments, **options)
        except LookupError, TypeError, ValueError, OSError:
            pass  # a faulty call, which is about to raise its own error
        finally:
            _quiet.on = False


@functools.cache
def _add_audit_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in AUDITED:
            _tell(AUDITED[event], *arguments)

    sys.addaudithook(hook)  # for good: Python cannot take one away


@functools.cache
def _wrapped(original: Any, handler: Callable[..., None]) -> Any:
    @functools.wraps(original)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        _tell(handler, *arguments, **options)
        return original(*arguments, **options)

    for able in OS_ABILITIES:  # shutil looks os.stat up in these
        if original in able:
            able.add(wrapper)
    return wrapper


def _open(listener: Listener, frame: FrameType, path: Any, mode: Any, flags: int) -> None:
    if isinstance(path, int):
        return
    if not flags & WRITING:
        listener.reads("file", os.fsdecode(path), frame)
    if flags & (WRITING | os.O_RDWR):
        listener.writes(os.fsdecode(path), frame, maybe=not flags & WRITING)


def _database(listener: Listener, frame: FrameType, path: Any) -> None:
    name = os.fsdecode(path)
    if name.startswith("file:"):
        from urllib.request import url2pathname

        name = url2pathname(name, require_scheme=True)
    _open(listener, frame, name, None, os.O_RDWR)


def _shared_library(listener: Listener, frame: FrameType, path: Any) -> None:
    listener.reads("file", os.fsdecode(path), frame)


def _stat(listener: Listener, frame: FrameType, path: Any, *_: Any, **options: Any) -> None:
    if options.get("dir_fd") is None:
        listener.reads("path", os.fsdecode(path), frame)


def _list(listener: Listener, frame: FrameType, path: Any) -> None:
    # A search by pattern is told as such, so that other files in the folder do not count.
    callers = [
        (each.f_globals["__name__"], each.f_code.co_name) for each in _standard_frames(frame)
    ]
    if not any({*caller} & {"glob", "rglob"} for caller in callers):
        _glob_from(listener, frame, path or ".", "*")


def _glob(listener: Listener, frame: FrameType, pattern: Any, _: Any, root: Any, fd: Any) -> None:
    _glob_from(listener, frame, root or ".", pattern)


def _glob_from(listener: Listener, frame: FrameType, folder: Any, pattern: Any) -> None:
    whole = os.path.join(glob.escape(os.fsdecode(folder)), os.fsdecode(pattern))  # noqa: PTH118
    listener.reads("glob", whole, frame)


def _glob_below(listener: Listener, frame: FrameType, folder: Any, pattern: Any) -> None:
    _glob_from(listener, frame, folder, f"**/{pattern}")


def _change(listener: Listener, frame: FrameType, path: Any, *_: Any) -> None:
    listener.writes(os.fsdecode(path), frame)


def _rename(listener: Listener, frame: FrameType, old: Any, new: Any, *_: Any) -> None:
    _change(listener, frame, old)
    _change(listener, frame, new)


def _copy_file(listener: Listener, frame: FrameType, old: Any, new: Any, *_: Any) -> None:
    listener.reads("file", os.fsdecode(old), frame)
    _change(listener, frame, new)


def _make_folder(listener: Listener, frame: FrameType, path: Any, *_: Any) -> None:
    if not os.path.lexists(path):
        _change(listener, frame, path)


def _set(listener: Listener, frame: FrameType, name: Any, value: Any = None) -> None:
    listener.sets(os.fsdecode(name), None if value is None else os.fsdecode(value))


def _get(listener: Listener, frame: FrameType, environment: Any, name: Any) -> None:
    if _instruction(frame) != getattr(_quiet, "copying", None):
        listener.reads("variable", os.fsdecode(name), frame)


def _copy(listener: Listener, frame: FrameType, environment: Any) -> None:
    """Code that copies the whole environment, as for a subprocess, asks for nothing in it."""
    _quiet.copying = _instruction(frame)


def _instruction(frame: FrameType) -> tuple[Any, int]:
    outermost = [frame, *_standard_frames(frame)][-1]
    caller = outermost.f_back if _is_standard(outermost) and outermost.f_back else outermost
    return caller.f_code, caller.f_lasti


def _import_statement(
    listener: Listener,
    frame: FrameType,
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Any = (),
    level: int = 0,
) -> None:
    # What libraries import by statement is read from their requirements.
    if not level and listener.is_users(frame.f_globals.get("__name__") or "__main__"):
        listener.imports(name, frame)
        for item in fromlist or ():
            if f"{name}.{item}" in sys.modules:
                listener.imports(f"{name}.{item}", frame)


def _import_by_name(
    listener: Listener, frame: FrameType, name: str, package: Any = None, level: int = 0
) -> None:
    listener.imports(importlib.util.resolve_name("." * level + name, package), frame)


def _import_extension(listener: Listener, frame: FrameType, name: str, path: Any, *_: Any) -> None:
    if path:
        listener.loads(name, path)


def _execute(listener: Listener, frame: FrameType, code: Any) -> None:
    """A module's code is about to run: imported, reloaded, or loaded from a path."""
    if getattr(code, "co_name", "") != "<module>" or code.co_filename.startswith("<"):
        return
    for caller in _standard_frames(frame):
        if caller.f_code.co_name in ("_load_unlocked", "_exec"):
            listener.loads(caller.f_locals["spec"].name, code.co_filename)
            return
    listener.reads("file", code.co_filename, frame)


def _standard_frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame and _is_standard(frame):
        yield frame
        frame = frame.f_back


def _is_standard(frame: FrameType) -> bool:
    return top_level(frame.f_globals.get("__name__") or "") in sys.stdlib_module_names


AUDITED: dict[str, Callable[..., None]] = {
    "open": _open,
    "sqlite3.connect": _database,
    "ctypes.dlopen": _shared_library,
    "os.listdir": _list,
    "os.scandir": _list,
    "glob.glob/2": _glob,
    "pathlib.Path.glob": _glob_from,
    "pathlib.Path.rglob": _glob_below,
    "os.mkdir": _make_folder,
    "os.remove": _change,
    "os.rmdir": _change,
    "os.rename": _rename,
    "_winapi.CopyFile2": _copy_file,
    "os.putenv": _set,
    "os.unsetenv": _set,
    "import": _import_extension,
    "exec": _execute,
}
WRAPPED: dict[tuple[Any, str], Callable[..., None]] = {
    (os, "stat"): _stat,
    (os, "access"): _stat,
    # On Windows these do not go through os.stat.
    **{(os.path, name): _stat for name in ("exists", "isfile", "isdir")},
    (type(os.environ), "__getitem__"): _get,
    (type(os.environ), "__iter__"): _copy,
    (builtins, "__import__"): _import_statement,
    # importlib.import_module ends here, under whatever name it was itself imported.
    (sys.modules["importlib._bootstrap"], "_gcd_import"): _import_by_name,
}
