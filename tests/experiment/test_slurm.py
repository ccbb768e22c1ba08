"""The SLURM engine with stand-ins for SLURM's programs. `benchmarks/slurm.py` has the real ones."""

import contextlib
import os
import signal
import sys

import pytest
from project import UNTRACKED, finish, wait_until

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.cells import make_cell
from rlfa_bench.experiment.config.configs import Configs
from rlfa_bench.experiment.engines.slurm_commands import Slurm, SlurmError, Status

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins need Linux")

# A job is a process group, and its file holds its state.
SBATCH = """cat > "$JOBS/script"
setsid bash -c 'SLURM_JOB_ID=$$ exec bash "$JOBS/script" > slurm-$$.out 2>&1' > /dev/null 2>&1 &
echo RUNNING > "$JOBS/$!.job"
echo $!"""
SQUEUE = """cd "$JOBS"; for file in *.job; do echo "${file%.job}|$(cat $file)|None|main"; done"""
SCANCEL = """cd "$JOBS"; for file in $(grep -l RUNNING *.job); do
echo CANCELLED > $file; kill -KILL -- -${file%.job}; done"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(**bodies):
        for name in ("sbatch", "squeue", "scancel"):
            (folder / name).write_text(f"#!/bin/bash\n{bodies.get(name, '')}\n")
            (folder / name).chmod(0o755)

    return install


def test_a_missing_program_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs sbatch, which is not on PATH"):
        Slurm("", "name")


def test_sbatch_is_quoted(install):
    install(sbatch="echo 'sbatch: error: Invalid account' >&2; exit 1")
    with pytest.raises(SlurmError, match=r"^sbatch: error: Invalid account$"):
        Slurm("", "name").submit()
    install(sbatch="echo 'Down for 2 days'")
    with pytest.raises(SlurmError, match="Down for 2 days"):
        Slurm("", "name").submit()
    install(sbatch="echo '20 hours left on your account'; echo '71;east'")
    assert Slurm("", "name").submit() == "71"


def test_the_users_filters_hide_no_job(install, monkeypatch):
    monkeypatch.setenv("SQUEUE_PARTITION", "other")
    install(squeue="[ $SQUEUE_PARTITION ] || echo '71|PENDING|ReqNodeNotAvail, Reserved|a,b'")
    expected = Status("PENDING", "ReqNodeNotAvail, Reserved", "a,b")
    assert Slurm("", "name").statuses() == {"71": expected}


def test_a_logs_last_lines_are_quoted(install, tmp_path):
    install()
    slurm = Slurm("", "name", str(tmp_path))
    assert "left no" in slurm.last_words("71")
    (tmp_path / "slurm-71.out").write_bytes(b"early\n" + 50 * b"\xff\n" + b"No module named x\n")
    assert slurm.last_words("71").endswith("No module named x")
    assert "early" not in slurm.last_words("71")


def test_a_task_need_not_fit_on_the_login_node(monkeypatch):
    overrides = {"algo": "knn_offline", "sampling.sizes": [10**7]}
    monkeypatch.setattr(checks, "total_memory", lambda: 10**8)
    with pytest.raises(InputError, match="GB of memory and this machine has"):
        make_cell(Configs(), overrides)
    cell, _ = make_cell(
        Configs(), overrides | {"engine": "slurm", "engine.cluster.interface": "lo"}
    )
    assert cell.memory > 10**8


@pytest.fixture
def jobs(project, install, tmp_path):
    """Gives the states of the project's jobs, by number."""

    def states():
        return {int(path.stem): path.read_text().strip() for path in tmp_path.glob("*.job")}

    install(sbatch=SBATCH, squeue=SQUEUE, scancel=SCANCEL)
    project.environment |= {"PATH": os.environ["PATH"], "JOBS": str(tmp_path)}
    yield states
    for job in states():
        with contextlib.suppress(ProcessLookupError):
            os.killpg(job, signal.SIGKILL)


def test_a_sweep_outlives_its_job_and_ctrl_c_leaves_none(project, jobs, tmp_path):
    engine = ("engine=slurm", "engine.jobs=1", "engine.cluster.cores=1")
    engine += ("engine.cluster.interface=lo", "+engine.cluster.security=true")
    tasks = ("seeds=100", "algo.pause=0.05")
    process = project.start(*UNTRACKED, *engine, *tasks)
    wait_until(lambda: project.task_files() or process.poll() is not None)
    (first,) = jobs()
    (tmp_path / f"{first}.job").write_text("TIMEOUT")
    os.killpg(first, signal.SIGTERM)
    done = len(project.task_files())
    wait_until(lambda: len(project.task_files()) > done + 2 or process.poll() is not None)
    os.killpg(process.pid, signal.SIGINT)
    output = finish(process, 128 + signal.SIGINT)
    assert f"SLURM job {first} reached its wall time" in output
    assert output.endswith("the same command goes on.\n")
    assert sorted(jobs().values()) == ["CANCELLED", "TIMEOUT"]
    seeds = sorted(int(path.stem) for path in project.task_files())
    assert seeds == list(range(len(seeds)))
