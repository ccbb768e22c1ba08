"""A rerun equals a run in an empty folder, whatever changed.

Tasks run in this process, whose modules are forgotten between runs as a new worker's would be.
test_resume.py and test_engines.py try real workers.
"""

import builtins
import importlib
import json
import os
import sqlite3
import sys
import textwrap
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.cells import Cell
from rlfa_bench.experiment.runner import Runner, missing_seeds
from rlfa_bench.experiment.settings import RunSettings
from rlfa_bench.experiment.store.fingerprints import identify
from rlfa_bench.experiment.store.records import Store
from rlfa_bench.experiment.task import run_task

SIZES = [1, 2, 100]
# The factor enters at the last size alone, where the cheap replay does not see it.
PROBE = """
import ctypes, functools, glob, importlib, json, os, sqlite3, subprocess, sys, tempfile
from pathlib import Path
import numpy as np
{top}
class Probe:
    access, metrics, size_label = "model", ("error",), "n"
    def __init__(self, given=None):
        self.given = given
    def measure(self, env, size, streams):
        seed = streams.number
        return {{"error": float({factor}) if size >= {least} else 1.0}}
"""


class InThisProcess:
    def __init__(self, after=None):
        self.after = after or (lambda task: None)

    def start(self, job):
        self.job = job

    def room(self):
        return 1, np.inf

    def submit(self, task):
        future = Future()
        future.set_result(run_task(task, self.job.truth_folder))
        self.after(task)
        return future

    def close(self):
        pass


class Lab:
    def __init__(self, folder):
        self.folder, self.store = folder, Store(folder / "outputs")

    def write(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))

    def probe(self, factor, top="", name="mine", least=100):
        self.write(f"{name}.py", PROBE.format(top=textwrap.dedent(top), factor=factor, least=least))

    def forget_modules(self):
        for name, module in list(sys.modules.items()):
            if str(vars(module).get("__file__")).startswith(str(self.folder.parent)):
                del sys.modules[name]
        importlib.invalidate_caches()

    def cell(self, algo, seeds):
        sampling = {"_target_": "rlfa_bench.sampling.exact.Exact", "sizes": SIZES}
        parts = {"env": {"_target_": "builtins.dict"}, "algo": algo, "sampling": sampling}
        return Cell(
            **{"env": "none", "algo": "probe", "config": parts | {"seed": 0}, "claims": []},
            **{"seeds": seeds, "sizes": SIZES, "size_label": "n", "metrics": ["error"]},
            **{"assumptions": [], "memory": 0, **vars(identify(parts, 0))},
        )

    def run(self, *algos, seeds=2, fresh=False, after=None, same_process=False):
        """Each seed's factor, or its failure. What was said and run is kept."""
        if not same_process:
            self.forget_modules()
        cells = [self.cell(algo, seeds) for algo in algos or [{"_target_": "mine.Probe"}]]
        said, settings = [], RunSettings(self.store.output_dir, 1, None, {}, None)
        if not same_process:
            self.forget_modules()  # which planning has loaded
        (self.store.folder / "tasks").mkdir(parents=True, exist_ok=True)
        runner = Runner(cells, InThisProcess(after), self.store, settings, said.append)
        runner.review(fresh)
        waiting = [(cell, missing_seeds(cell, self.store)) for cell in cells]
        self.said, self.ran = " ".join(said), sum(len(numbers) for _, numbers in waiting)
        runner.run(waiting)
        runner.confirm()
        outcomes = [outcome for cell in cells for outcome in self.store.outcomes(cell)]
        return [outcome.failure or outcome.values["error"][-1] for outcome in outcomes]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    (folder := tmp_path / "lab").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(os, "fsync", lambda file: None)
    # Whole tasks are not replayed, so that only what is observed can tell of a change.
    monkeypatch.setattr("rlfa_bench.experiment.store.review.CHEAP_SECONDS", 0)
    yield (opened := Lab(folder))
    opened.forget_modules()


def after_seed(number, action):
    def after(task):
        if task.number == number and task.parts["sampling"]["sizes"] == SIZES:
            action()

    return after


def file(name, text="{}"):
    return lambda lab, n: lab.write(name, text.format(n))


def numbered(name):
    return lambda lab, n: [lab.write(name.format(k), "") for k in range(n)]


def second(name):
    return lambda lab, n: n == 2 and lab.write(name, "")


def installed(version, name="gadget"):
    def install(lab, n):
        site = "../site-packages"
        for old in (lab.folder / site).glob(f"{name}-*"):
            old.rename(old.with_name(f"{name}-{version.format(n)}.dist-info"))
        lab.write(f"{site}/{name}/__init__.py", f"VALUE = {n}")
        lab.write(
            f"{site}/{name}-{version.format(n)}.dist-info/RECORD", f"{name}/__init__.py,h{n},9"
        )

    return install


def required(lab, n):
    installed("{}.0", "engine_room")(lab, n)
    lab.write("../site-packages/gadget/__init__.py", "from engine_room import VALUE")
    lab.write("../site-packages/gadget-1.dist-info/METADATA", "Requires-Dist: Engine-Room>=1")
    lab.write("../site-packages/gadget-1.dist-info/RECORD", "gadget/__init__.py,h,9")


def edited_in_place(lab, n):
    installed("1.0")(lab, n) if n == 1 else lab.write(
        "../site-packages/gadget/__init__.py", "VALUE=2"
    )
    os.utime(lab.folder / "../site-packages/gadget-1.0.dist-info/RECORD", (0, 0))


def database(lab, n):
    with closing(sqlite3.connect("data.db")) as connection:
        connection.execute(f"PRAGMA user_version = {n}")


READ = "Path('data.txt').read_text()"
BY_PATH = """
import importlib.util
def load():
    spec = importlib.util.spec_from_file_location("anything", "elsewhere/code.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module
"""
OPTIONAL = "try:\n    import extra\nexcept ImportError:\n    extra = None"
# The factor, code at the top of the module, what makes the factor n, and what is said of it
KINDS = {
    "file": (READ, "", file("data.txt"), "data.txt changed"),
    "file by NumPy": ("np.loadtxt('../up.csv')", "", file("../up.csv"), "../up.csv changed"),
    "file at import": ("X", f"X = {READ}", file("data.txt"), "data.txt changed"),
    "file in a thread": (
        "ThreadPoolExecutor().submit(lambda: open('data.txt').read()).result()",
        "from concurrent.futures import ThreadPoolExecutor",
        file("data.txt"),
        "data.txt changed",
    ),
    "database": (
        "sqlite3.connect('data.db').execute('PRAGMA user_version').fetchone()[0]",
        "",
        database,
        "data.db changed",
    ),
    "database by its address": (
        "sqlite3.connect(ADDRESS, uri=True).execute('PRAGMA user_version').fetchone()[0]",
        "ADDRESS = Path.cwd().as_uri() + '/d%61ta.db?mode=ro'",
        database,
        "data.db changed",
    ),
    "missing": ("1 + os.path.exists('flag')", "", second("flag"), "flag has appeared"),
    "listing": ("len(os.listdir('in'))", "", numbered("in/{}"), "files in/* changed"),
    "glob": ("len(glob.glob('*.csv'))", "", numbered("{}.csv"), "files *.csv changed"),
    "rglob": ("len([*Path().rglob('*.csv')])", "", numbered("a/{}/b.csv"), "*.csv changed"),
    "walk": ("len([*os.walk('in')]) - 1", "", numbered("in/{}/b"), "in/* changed"),
    "computed import": (
        "importlib.import_module('plug' + 'in').VALUE",
        "",
        file("plugin.py", "VALUE = {}"),
        "module plugin changed",
    ),
    "entry point": (
        "EntryPoint('name', 'plugin:X', 'group').load()",
        "from importlib.metadata import EntryPoint",
        file("plugin.py", "X = {}"),
        "module plugin changed",
    ),
    "__import__": ("__import__('plugin').X", "", file("plugin.py", "X = {}"), "plugin changed"),
    "module by path": ("load().X", BY_PATH, file("elsewhere/code.py", "X = {}"), "code.py changed"),
    "optional module": ("1 + bool(extra)", OPTIONAL, second("extra.py"), "extra"),
    "own source": ("helper.X", "import helper", file("helper.py", "X = {}"), "helper changed"),
    "on a path that it adds": (
        "helper.X",
        "sys.path.insert(0, 'lib')\nimport helper",
        file("lib/helper.py", "X = {}"),
        "helper changed",
    ),
    "upgrade": ("gadget.VALUE", "import gadget", installed("{}.0"), "gadget went from 1.0 to 2.0"),
    "reinstall": ("gadget.VALUE", "import gadget", installed("1.0"), "gadget changed"),
    "requirement": ("gadget.VALUE", "import gadget", required, "engine_room went from"),
    "edited library": ("gadget.VALUE", "import gadget", edited_in_place, "gadget changed"),
}
if sys.version_info >= (3, 15):
    KINDS |= {
        "lazy module": ("X", "lazy from helper import X", file("helper.py", "X = {}"), "helper"),
        "file at a lazy import": (
            "X",
            "lazy from helper import X",
            lambda lab, n: [
                lab.write("helper.py", "X = open('data.txt').read()"),
                file("data.txt")(lab, n),
            ],
            "data.txt changed",
        ),
        "lazy library": ("gadget.VALUE", "lazy import gadget", installed("{}.0"), "gadget went"),
    }


@pytest.mark.parametrize("kind", KINDS)
def test_a_change_is_seen_and_named(lab, kind):
    factor, top, make, cause = KINDS[kind]
    lab.probe(factor, top)
    make(lab, 1)
    assert lab.run() == [1, 1]
    lab.write("notes.txt", "has no part in it")
    assert (lab.run(), lab.ran, lab.said) == ([1, 1], 0, "")
    make(lab, 2)
    assert lab.run(seeds=1) == [2]
    assert cause in lab.said
    assert (lab.run(seeds=3), lab.ran) == ([2, 2, 2], 2)


@pytest.mark.parametrize("reading", ["os.getenv('PRICE', '1')", "X"])
def test_a_variable_is_seen_and_its_value_is_neither_stored_nor_said(lab, monkeypatch, reading):
    top = "X = os.environ.setdefault('PRICE', '1')" if reading == "X" else ""
    lab.probe(f"{reading}[0]", top + "\ncopies = dict(os.environ), os.environ.copy()")
    monkeypatch.setenv("PRICE", "")
    monkeypatch.delenv("PRICE")
    monkeypatch.setenv("UNREAD", "1")
    assert lab.run() == [1, 1]
    monkeypatch.setenv("UNREAD", "2")
    assert (lab.run(), lab.ran) == ([1, 1], 0)
    monkeypatch.setenv("PRICE", "2-hunter")
    assert lab.run() == [2, 2]
    assert "the environment variable PRICE" in lab.said
    stored = [path.read_text() for path in lab.store.output_dir.rglob("*.json")]
    assert "hunter" not in lab.said + "".join(stored)


@pytest.mark.parametrize(
    "asking",
    [
        "Path('flag').exists()",
        "os.path.isfile('flag')",
        "os.path.isdir('flag')",
        "bool(sys.audit('_winapi.CopyFile2', 'flag', 'copy', 0))",
    ],
)
def test_what_windows_does_in_c_is_seen(lab, monkeypatch, asking):
    for name in ("exists", "isfile", "isdir"):
        monkeypatch.setattr(os.path, name, without_os_stat(getattr(os.path, name)))
    lab.probe(f"1 + {asking}")
    assert lab.run() == [1, 1]
    lab.write("flag", "")
    lab.run()
    assert "flag has appeared" in lab.said


def without_os_stat(function, stat=os.stat):
    def asked(path):
        hooked, os.stat = os.stat, stat
        try:
            return function(path)
        finally:
            os.stat = hooked

    return asked


def test_an_editable_package_with_a_finder_of_its_own(lab, monkeypatch):
    class Finder:
        def find_spec(name, path=None, target=None):
            if name == "editable":
                return importlib.util.spec_from_file_location(name, lab.folder / "../src/code.py")
            return None

    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, Finder])
    for n in (1, 2):
        lab.probe(n, name="../src/code")
        assert lab.run({"_target_": "editable.Probe"}) == [n, n]
    assert "module editable changed" in lab.said


def test_a_cell_inherits_what_a_module_read_earlier_and_nothing_of_other_modules(lab):
    lab.write("shared.py", "import functools\nread = functools.cache(lambda: open('a').read())")
    lab.write("a", "1")
    lab.probe("importlib.import_module('shared').read()")
    lab.probe("7", name="baseline")
    first, other = {"_target_": "mine.Probe"}, {"_target_": "baseline.Probe"}
    later = first | {"given": 1}
    assert lab.run(first, later, other, seeds=1) == [1, 1, 7]
    lab.write("a", "2")
    assert (lab.run(later, other, seeds=1), lab.ran) == ([2, 7], 1)


IN_C = """
def read():
    libc, text = ctypes.CDLL(None), ctypes.create_string_buffer(9)
    libc.read(file := libc.open(b"data.txt", 0), text, 8)
    libc.close(file)
    return text.value
"""


@pytest.mark.parametrize("least", [1, 100])
def test_a_replay_catches_a_read_in_c(lab, monkeypatch, least):
    if least == 100:
        monkeypatch.setattr("rlfa_bench.experiment.store.review.CHEAP_SECONDS", np.inf)
    lab.probe("read()", IN_C, least=least)
    lab.write("data.txt", "1")
    assert lab.run() == [1, 1]
    assert (lab.run(), lab.ran) == ([1, 1], 0)
    lab.write("data.txt", "1.000001")
    assert lab.run() == [1.000001] * 2
    assert "a replay gives another error" in lab.said


def test_a_whole_task_is_replayed_where_there_is_no_witness(lab):
    lab.probe("read()", IN_C)
    lab.write("data.txt", "1")
    lab.run()
    (witness,) = lab.store.folder.glob("tasks/*/witness.json")
    witness.write_text("{")
    assert (lab.run(), lab.ran) == ([1, 1], 0)
    lab.write("data.txt", "2")
    assert lab.run() == [2, 2]


@pytest.mark.parametrize(("factor", "top"), [(READ, ""), ("read()", IN_C)], ids=["seen", "in C"])
def test_an_edit_while_the_sweep_runs_never_pools_seeds(lab, factor, top):
    lab.probe(factor, top, least=1)
    lab.write("data.txt", "1")
    found = lab.run(seeds=4, after=after_seed(1, lambda: lab.write("data.txt", "2")))
    assert 2 not in found
    assert all("while the sweep ran" in failure for failure in found[2:])
    assert lab.run(seeds=4) == [2] * 4


def test_a_sweep_goes_on_with_the_code_that_it_loaded(lab):
    lab.probe("importlib.import_module('plugin').X")
    lab.write("plugin.py", "X = 1")

    def edit():
        lab.write("plugin.py", "X = 2")
        lab.write("mine.py", (lab.folder / "mine.py").read_text() + "# edited")

    assert lab.run(seeds=3, after=after_seed(0, edit)) == [1, 1, 1]
    lab.probe("importlib.import_module('plugin').X")
    assert lab.run(seeds=3) == [2, 2, 2]


@pytest.mark.parametrize("ending", ["stopped", "failed"])
def test_a_fresh_run_that_ends_early_leaves_no_old_seed(lab, monkeypatch, ending):
    world = {"factor": 1}
    monkeypatch.setattr(json, "world", world, raising=False)  # which nothing can see
    lab.probe("json.world['factor'] / (seed != json.world.get('bad'))")
    lab.run(seeds=5)
    (truth := lab.store.truth_folder / lab.cell({"_target_": "mine.Probe"}, 1).truth_scope).mkdir(
        parents=True
    )
    world["factor"] = 2
    if ending == "stopped":
        with pytest.raises(SystemExit):
            lab.run(seeds=3, fresh=True, after=after_seed(1, sys.exit))
    else:
        world["bad"] = 1
        assert "ZeroDivisionError" in lab.run(seeds=3, fresh=True)[1]
        del world["bad"]
    assert not truth.exists()
    assert lab.run(seeds=5) == [2] * 5
    assert lab.ran < 5


OWN_FILES = """
def busy(seed):
    Path("logs").mkdir(exist_ok=True)
    with open("logs/all.txt", "a") as log:
        print(seed, file=log)
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", seed)
        np.load(f"{folder}/x.npy")
    with sqlite3.connect("logs/runs.db") as runs:
        runs.execute("CREATE TABLE IF NOT EXISTS t (seed)")
        runs.execute("INSERT INTO t VALUES (?)", [seed])
    if not os.path.exists("kept.txt"):
        Path("kept.txt").write_text("1")
    return Path("kept.txt").read_text()
"""


def test_logs_and_caches_that_tasks_write_are_no_change(lab):
    lab.probe("busy(seed)", OWN_FILES, least=1)
    assert lab.run(seeds=3) == [1, 1, 1]
    assert (lab.run(seeds=4), lab.ran) == ([1] * 4, 1)
    lab.write("kept.txt", "2")
    assert lab.run() == [2, 2]


def test_supplying_the_file_that_one_seed_lacked_keeps_the_others(lab):
    lab.probe("Path(f'{seed}.txt').read_text()")
    for seed in (0, 2):
        lab.write(f"{seed}.txt", "1")
    assert "FileNotFoundError" in lab.run(seeds=3)[1]
    lab.write("1.txt", "1")
    assert (lab.run(seeds=3), lab.ran) == ([1, 1, 1], 1)


def test_results_that_never_repeat_are_reused_with_a_warning(lab):
    lab.probe("np.random.default_rng().random()", least=1)
    assert lab.run() == lab.run()
    assert "error differs from one replay to the next" in lab.said


def test_two_runs_with_different_inputs_in_one_folder_are_never_pooled(lab):
    lab.probe("1")
    lab.run()
    (path,) = lab.store.folder.glob("tasks/*/0.json")

    def overwrite():
        path.write_text(path.read_text().replace('"library:python": "', '"library:python": "0'))

    with pytest.raises(InputError, match="an output_dir of its own"):
        lab.run(seeds=3, after=after_seed(2, overwrite))
    outcomes = lab.store.outcomes(lab.cell({"_target_": "mine.Probe"}, 3))
    assert [bool(outcome.failure) for outcome in outcomes] == [False, True, True]
    assert (lab.run(seeds=3), lab.ran) == ([1, 1, 1], 3)


def test_a_module_that_is_edited_and_not_reloaded_leaves_no_stale_result(lab):
    lab.probe("X", "X = 1")
    importlib.import_module("mine")
    lab.probe("X", "X = 2")
    assert lab.run(same_process=True) == [1, 1]
    assert (lab.run(same_process=True), lab.ran) == ([1, 1], 0)
    importlib.reload(sys.modules["mine"])
    assert lab.run(same_process=True) == [2, 2]
    sys.modules["mine"].X = 3
    assert lab.run(same_process=True) == [3, 3]
    assert lab.run() == [2, 2]


def test_live_objects_twice_in_one_process(lab):
    def defined(scale):
        top = f"SCALE = {scale}\nread = functools.cache(lambda: float({READ}))"
        text = PROBE.format(top=top, factor="SCALE * read() * self.given[-1]", least=100)
        exec(text, names := {"__name__": "__main__"})
        names["read"]()
        return {"_target_": names["Probe"], "given": np.ones(5000)}

    lab.write("data.txt", "1")
    assert lab.run(defined(1), same_process=True) == [1, 1]
    assert (lab.run(algo := defined(1), same_process=True), lab.ran) == ([1, 1], 0)
    lab.write("data.txt", "2")
    assert lab.run(algo, same_process=True) == [2, 2]
    algo = defined(3)
    assert lab.run(algo, same_process=True) == [6, 6]
    assert "the object given as algo._target_ changed" in lab.said
    algo["given"][-1] = 5
    assert lab.run(algo, same_process=True) == [30, 30]
    stored = json.loads(next(lab.store.folder.glob("tasks/*/0.json")).read_text())
    assert stored["task"]["parts"]["algo"] == {"_target_": "Probe", "given": "float64[5000]"}


def test_watching_leaves_python_as_it_was(lab):
    before = os.stat, builtins.__import__, type(os.environ).__getitem__
    copying = "shutil.copy2('mine.py', 'copy.py', follow_symlinks=False) and 1"
    lab.probe(copying, "import shutil")
    assert lab.run() == [1, 1]
    assert (os.stat, builtins.__import__, type(os.environ).__getitem__) == before
    assert Path("copy.py").exists()
