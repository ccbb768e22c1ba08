"""Whole commands, start-up included, on the trivial learner of tests/toy."""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.case import Case, Contest, Work
from rlfa_bench.experiment.tracking.mlflow_store import QUIET

HERE = Path(__file__).resolve().parent
TRIVIAL = ("algo=toy", "sampling.sizes=[16,64,256,1024]")
UNTRACKED = "tracking.enabled=false"
SMALL_SIZES = "sampling.sizes=[1024,4096,16384]"
SMALL_LOG = HERE.parent / "examples" / "your_logs" / "tank.csv"


@contextlib.contextmanager
def new_project():
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(HERE.parent / "tests" / "toy", Path(scratch, "project"))
        with contextlib.chdir(folder):
            yield folder


def python(*arguments: str, status: int = 0, **options) -> None:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    if done.returncode != status:
        raise RuntimeError(done.stdout + done.stderr)


def command(*arguments: str, **options) -> Work:
    def run() -> None:
        with new_project():
            python("-m", "rlfa_bench", *arguments, **options)

    return run


def trivial_tasks(size: int) -> Contest:
    def stock() -> None:
        import hydra_plugins.hydra_joblib_launcher  # noqa: F401

        with new_project() as folder:
            settings = os.environ | QUIET | {"MLFLOW_TRACKING_URI": f"sqlite:///{folder}/runs.db"}
            # Workers that create the database at once break it.
            python("-c", "import mlflow; mlflow.search_experiments()", env=settings)
            sweep = ("-m", "hydra/launcher=joblib", f"seed=range({size})")
            python(str(HERE / "stock_sweep.py"), *sweep, env=settings)

    return Contest(command(*TRIVIAL, f"seeds={size}"), {"Hydra's joblib launcher": stock}, None)


def many_tasks(size: int) -> Contest:
    """A study, in this process, so that the memory is the parent's."""
    from rlfa_bench.cli.main import main

    def sweep() -> None:
        quiet = io.StringIO()
        with new_project(), contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet):
            Path("many.yaml").write_text("observations: [{metric: error}]")
            grid = f"env.dim=range(1,{size // 100 + 1})"
            status = main(["verify", "many.yaml", *TRIVIAL, "seeds=100", grid])
            rows = next(Path("outputs").glob("*/results.csv")).read_text().count("\n") - 1
        if (status, rows) != (0, 4 * size):
            raise RuntimeError(quiet.getvalue())

    return Contest(sweep)


def compute_bound(size: int) -> Contest:
    sweep = ("env.dim=2", "sampling.sizes=[65536,131072,262144]", f"seeds={size}", UNTRACKED)
    command(*sweep, "sampling.sizes=[4096]", "seeds=1")()
    one_core = command(*sweep, "n_jobs=1", preexec_fn=lambda: os.sched_setaffinity(0, {0}))
    return Contest(command(*sweep, "n_jobs=2"), {"ours on one core": one_core}, None)


def answer(*arguments: str, status: int = 0) -> Case:
    def prepare(size: int) -> Contest:
        return Contest(lambda: python("-m", "rlfa_bench", *arguments, status=status))

    return Case(f"command: {' '.join(arguments)}", prepare, 1, grows=False)


def first_use(name: str, *arguments: str) -> Case:
    """With nothing compiled: the cache lies in the command's own new folder."""

    def prepare(size: int) -> Contest:
        return Contest(command(*arguments, env=os.environ | {"NUMBA_CACHE_DIR": "compiled"}))

    return Case(f"command: first use, {name}", prepare, 1, grows=False, all_cores=True)


def repeated(*arguments: str) -> Case:
    def prepare(size: int) -> Contest:
        scratch = tempfile.TemporaryDirectory()
        python("-m", "rlfa_bench", "-m", "algo=knn_offline,knn_online", cwd=scratch.name)
        return Contest(lambda: python("-m", "rlfa_bench", *arguments, cwd=scratch.name))

    name = f"command: {' '.join(arguments)}, after the main job"
    return Case(name, prepare, 24, grows=False, all_cores=True)


CASES = [
    answer("--help"),
    answer("list"),
    answer("algo.kk=3", status=2),
    answer("env.gamma=2", status=2),
    Case(
        "command: the main job",
        lambda size: Contest(command("-m", "algo=knn_offline,knn_online")),
        24,
        grows=False,
        all_cores=True,
    ),
    first_use("a small sweep", "algo=knn_offline,knn_online", SMALL_SIZES, "seeds=3"),
    first_use("fit", "fit", str(SMALL_LOG), "--gamma", "0.9", "--out", "fitted"),
    repeated("report"),
    repeated("-m", "algo=knn_offline,knn_online"),
    Case("command: trivial tasks, tracked", trivial_tasks, 200, target=2, grows=False),
    Case("a study of many trivial tasks, tracked, in this process", many_tasks, 10_000),
    Case("command: compute-bound, two cores", compute_bound, 48, target=1.8, grows=False),
]
