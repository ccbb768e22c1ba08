import ast
import importlib.util

from rlfa_bench.core.sources import PACKAGE, PACKAGE_FOLDER, reached


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_our_own_modules_reach_just_what_a_full_parse_finds():
    """They are only scanned for imports, and one that is missed would leave stale code."""
    paths, imports = {}, {}
    for path in PACKAGE_FOLDER.rglob("*.py"):
        steps = path.relative_to(PACKAGE_FOLDER).with_suffix("").parts
        name = ".".join([PACKAGE, *(step for step in steps if step != "__init__")])
        assert path.samefile(importlib.util.find_spec(name).origin)
        paths[name], imports[name] = path, set(imported_by(path))
    for name in paths:
        expected, new = set(), {name}
        while new:
            expected |= new
            new = {each for module in new for each in imports.get(module, ())} - expected
        assert reached([name]) == {each: paths.get(each) for each in expected}
