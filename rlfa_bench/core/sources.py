"""The source files that a module depends on, and a digest that changes when any of them does.

This package's files are read once, as its code is loaded once. The user's are looked at anew.
"""

import ast
import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

PACKAGE = "rlfa_bench"
PACKAGE_FOLDER = Path(__file__).resolve().parents[1]
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
# Enough for our own formatted files, which every worker would take half a second to parse whole.
_IMPORT = re.compile(rb"^ *((?:from [\w.]+ )?import (?:\([^)]*\)|.*))", re.MULTILINE)


def source_digest(modules: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for name, path in sorted(source_files(modules).items()):
        digest.update(name.encode() + b"\0" + source(path, name) + b"\0")
    return digest.hexdigest()[:16]


@cache
def package_digest() -> str:
    return hashlib.sha256(b"\0".join(map(_own_source, _own_files().values()))).hexdigest()[:16]


def source_files(modules: Iterable[str]) -> dict[str, Path]:
    """These modules and all that they import, leaving out other people's installed libraries."""
    return {name: path for name, path in reached(modules).items() if path}


def reached(modules: Iterable[str]) -> dict[str, Path | None]:
    """As `source_files`, with None for each name that is imported and not followed."""
    waiting = list(modules)
    named = {top_level(name) for name in waiting}
    local = cache(is_local)
    found: dict[str, Path | None] = {}
    while waiting:
        if (name := waiting.pop()) in found:
            continue
        if (top := top_level(name)) == PACKAGE:
            found |= _own_reach(name)
            continue
        spec = find(name) if top in named or local(top) else None
        found[name] = path = _source_path(spec)
        # An installed library named by a config counts by that module; its imports are its own.
        if spec and local(top):
            waiting += _imports(source(path), spec.parent or "") if path else []
            waiting.append(name.rpartition(".")[0] or name)
    return found


def top_level(module: str) -> str:
    return module.partition(".")[0]


def is_local(top: str) -> bool:
    """Whether a module is the user's own rather than ours or an installed library."""
    if top == PACKAGE or top in sys.stdlib_module_names or (spec := find(top)) is None:
        return False
    return not is_installed(spec.origin or next(iter(spec.submodule_search_locations or [""])))


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path or path.startswith(STANDARD_LIBRARY)


def is_users(module: str | None) -> bool:
    """As `is_local`, for code that is loaded. A notebook's has no file, or even no module."""
    top = top_level(module or "__main__")
    if top == "__main__":
        return True
    if top == PACKAGE or top in sys.stdlib_module_names:
        return False
    names = getattr(sys.modules.get(module or top) or sys.modules.get(top), "__dict__", {})
    return not is_installed(names.get("__file__") or next(iter(names.get("__path__", [])), ""))


def find(name: str) -> ModuleSpec | None:
    """Like importlib.util.find_spec, but runs no module's code and looks at the disk anew."""
    parent, _, leaf = name.rpartition(".")
    if name == PACKAGE:
        return PathFinder.find_spec(name, [str(PACKAGE_FOLDER.parent)])
    if not parent:
        # An editable install may bring a finder of its own. Setuptools' shim imports as it looks.
        finders = [PathFinder] if name in ("distutils", "pip") else sys.meta_path
        return next(filter(None, (finder.find_spec(name, None) for finder in finders)), None)
    package = find(parent)
    if package is None or not package.submodule_search_locations:
        return None
    spec = PathFinder.find_spec(leaf, list(package.submodule_search_locations))
    if spec is not None:
        spec.name = name
    return spec


def source(path: Path, module: str = "") -> bytes:
    if top_level(module) == PACKAGE:
        return _own_source(path)
    return path.read_bytes().replace(b"\r\n", b"\n")


_own_source = cache(source)


def _source_path(spec: ModuleSpec | None) -> Path | None:
    path = Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None
    return path if path and path.is_file() else None


@cache
def _own_reach(module: str) -> dict[str, Path | None]:
    waiting = [module]
    found: dict[str, Path | None] = {}
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name], imports = _own_module(name)
            waiting += imports
    return found


@cache
def _own_files() -> dict[str, Path]:
    return {
        ".".join([PACKAGE, *path.relative_to(PACKAGE_FOLDER).parts])
        .removesuffix(".py")
        .removesuffix(".__init__"): path
        for path in sorted(PACKAGE_FOLDER.rglob("*.py"))
    }


@cache
def _own_module(name: str) -> tuple[Path | None, list[str]]:
    if (path := _own_files().get(name)) is None:
        return None, []
    statements = b"\n".join(_IMPORT.findall(_own_source(path)))
    return path, list(_imported_names(ast.parse(statements), ""))


@lru_cache(1024)
def _imports(text: bytes, package: str) -> list[str]:
    try:
        return list(_imported_names(ast.parse(text), package))
    except SyntaxError:  # told by the import itself, if the module is ever needed
        return []


def _imported_names(block: ast.AST, package: str) -> Iterator[str]:
    for node in ast.iter_child_nodes(block):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, [anchor, node.module]))
            yield module
            yield from (f"{module}.{alias.name}".lstrip(".") for alias in node.names)
        elif not isinstance(node, ast.expr):
            yield from _imported_names(node, package)
