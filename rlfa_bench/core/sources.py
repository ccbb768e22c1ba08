"""The source files that a module depends on, and a digest that changes when any of them does."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

PACKAGE = "rlfa_bench"
PACKAGE_FOLDER = Path(__file__).resolve().parents[1]


def source_digest(modules: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for name, path in sorted(source_files(modules).items()):
        digest.update(name.encode() + b"\0" + _source(path) + b"\0")
    return digest.hexdigest()[:16]


def source_files(modules: Iterable[str]) -> dict[str, Path]:
    """These modules and all that they import, leaving out other people's installed libraries."""
    waiting = list(modules)
    own_packages = frozenset({PACKAGE, *(name.partition(".")[0] for name in waiting)})
    found: dict[str, Path] = {}
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in found or not (top in own_packages or is_local(top)):
            continue
        spec = _find(name)
        if spec is None or not spec.origin or not spec.origin.endswith(".py"):
            continue
        found[name] = Path(spec.origin)
        # An installed library named by a config counts by that module; its imports are its own.
        if top == PACKAGE or is_local(top):
            waiting += _imports(found[name], spec.parent or "")
            if top != PACKAGE:
                waiting.append(name.rpartition(".")[0] or name)
    return found


@cache
def is_local(top_level: str) -> bool:
    """Whether a module is the user's own rather than ours or an installed library."""
    if top_level == PACKAGE or top_level in sys.stdlib_module_names:
        return False
    spec = _find(top_level)
    if spec is None:
        return False
    place = Path(spec.origin or next(iter(spec.submodule_search_locations or [""])))
    installed = {"site-packages", "dist-packages"} & set(place.parts)
    return not installed and not place.is_relative_to(sysconfig.get_path("stdlib"))


@cache
def _find(name: str) -> ModuleSpec | None:
    """Like importlib.util.find_spec, but runs no module's code."""
    parent, _, _ = name.rpartition(".")
    if not parent:
        return PathFinder.find_spec(name, [str(PACKAGE_FOLDER.parent)] if name == PACKAGE else None)
    package = _find(parent)
    if package is None or not package.submodule_search_locations:
        return None
    leaf = PathFinder.find_spec(name[len(parent) + 1 :], list(package.submodule_search_locations))
    if leaf is not None:
        leaf.name = name
    return leaf


@cache
def _source(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


@cache
def _imports(path: Path, package: str) -> list[str]:
    return list(_imported_names(ast.parse(_source(path), str(path)), package))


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
