import sys

import pytest
from project import UNTRACKED

from rlfa_bench.native.notice import NOTICE

CALLER = """
from callee import step
from rlfa_bench.native.compiled import compiled

@compiled()
def twice(x):
    return step(step(x))
"""
CALLEE = """
from rlfa_bench.native.compiled import inlined

@inlined
def step(x):
    return x + 1
"""
PASSING = """
from numba import float64
from rlfa_bench.native.compiled import callback, first_class, kernel

@callback
def step(x):
    return x + 1

@kernel
def twice(function, x):
    return function(function(x))

print(twice(first_class(step, (float64,)), 0.5), len(twice.stats.cache_hits))
"""
NESTED = """
import sys
import numba
from rlfa_bench.native.compiled import inlined, kernel, subroutine

@subroutine
def inner(x, by):
    return x + by

@subroutine
def outer(x):
    return inner(x, 1) * inner(x, 2)

@inlined
def helper(x):
    return outer(x)

@kernel
def first(x):
    return helper(x)

@kernel
def second(x):
    return first(x) + outer(x + 1)

plain = numba.njit(lambda x: second(x))
print(*[globals()[name](3) for name in sys.argv[1:]], len(inner.signatures))
"""
AT_ONCE = """
import multiprocessing
from caller import twice

def work(barrier, misses):
    barrier.wait()
    assert twice(0) == 2
    misses.put(len(twice.stats.cache_misses))

if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    shared = context.Barrier(2), context.Queue()
    for _ in range(2):
        context.Process(target=work, args=shared).start()
    print(sorted(shared[1].get() for _ in range(2)))
"""
SCRIPT = "from caller import twice; print(twice(0), twice(0.5), len(twice.stats.cache_hits))"


def test_code_is_compiled_once_and_again_only_if_edited_or_damaged(project):
    (project.folder / "caller.py").write_text(CALLER)
    (project.folder / "callee.py").write_text(CALLEE)
    folder = project.folder / "compiled"
    project.environment["NUMBA_CACHE_DIR"] = str(folder)

    def answers_and_hits():
        return project.run(SCRIPT, program=(sys.executable, "-c")).strip()

    assert answers_and_hits() == "2 2.5 0"
    assert answers_and_hits() == "2 2.5 2"
    damaged = next(folder.glob("*/twice-*"))
    damaged.write_bytes(damaged.read_bytes()[:200])
    assert answers_and_hits() == "2 2.5 1"
    project.edit("callee.py", "+ 1", "+ 10")
    assert answers_and_hits() == "20 20.5 0"
    project.environment["NUMBA_CACHE_DIR"] = str(project.folder / "caller.py" / "unwritable")
    assert answers_and_hits() == "20 20.5 0"


def test_a_kernel_passed_as_a_value_runs_in_a_process_that_compiles_nothing(project):
    (project.folder / "passing.py").write_text(PASSING)
    project.environment["NUMBA_CACHE_DIR"] = str(project.folder / "compiled")
    for hits in (0, 1):
        assert project.run("import passing", program=(sys.executable, "-c")) == f"2.5 {hits}\n"


def test_subroutines_come_with_their_callers_whichever_of_them_were_kept(project):
    (project.folder / "nested.py").write_text(NESTED)
    folder = project.environment["NUMBA_CACHE_DIR"] = project.folder / "compiled"

    def answers_and_versions(*names):
        return project.run("import nested", *names, program=(sys.executable, "-c")).strip()

    assert answers_and_versions("first") == "20 1"  # one version for both constants
    for entry in folder.glob("*/*er-*"):
        entry.unlink()
    assert answers_and_versions("first") == "20 0"
    assert answers_and_versions("first", "second") == "20 50 1"
    assert answers_and_versions("plain", "first") == "50 20 0"


@pytest.fixture
def uncompiled(project):
    for name, text in {"caller": CALLER, "callee": CALLEE, "at_once": AT_ONCE}.items():
        (project.folder / f"{name}.py").write_text(text)
    project.environment["NUMBA_CACHE_DIR"] = str(project.folder / "compiled")
    return project


def test_of_two_processes_that_start_at_once_only_one_compiles(uncompiled):
    assert uncompiled.run("at_once.py", program=(sys.executable,)) == "[0, 1]\n"


def test_a_command_says_once_that_its_workers_compile_and_only_if_they_do(uncompiled):
    uncompiled.edit("toy.py", "factor = SCALE", "from caller import twice; factor = twice(0)")
    assert uncompiled.run(*UNTRACKED).count(NOTICE) == 1
    assert NOTICE not in uncompiled.run(*UNTRACKED, "seed=1")
