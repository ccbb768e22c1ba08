"""Tries `engine=slurm` on a real SLURM of one node, with the faults that a cluster has.

Run as root with `python -m benchmarks.slurm [TRIAL …]`. It needs Debian's slurmctld, slurmd,
slurm-client and iproute2. The daemons check no credentials, so they run in a network namespace
of their own, which has only loopback. SLURM's shortest wall time makes it take about ten minutes.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil

from tests.project import UNTRACKED, Project, finish, free_port, wait_until

CONFIG = """
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=node Default=YES MaxTime=10:00:00
PartitionName=closed Nodes=node State=DOWN
"""
SWEEP = (*UNTRACKED, "engine=slurm", "engine.cluster.interface=lo", "engine.jobs=1")
SWEEP += ("engine.cluster.cores=2", "engine.cluster.memory=2GB")
SLOW = (*SWEEP, "seeds=24", "algo.pause=0.5")
PATIENCE = 900
INSIDE = "--in-new-namespace"


def call(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout


def jobs(*options: str) -> list[str]:
    return call("squeue", "--noheader", "--format=%i", *options).split()


@contextmanager
def one_node() -> Iterator[None]:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # With 127.0.0.1 alone, getaddrinfo takes the machine to have no IPv4.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        os.environ["SLURM_CONF"] = config = f"{folder}/slurm.conf"
        Path(config).write_text(CONFIG.format(folder=folder))
        for command in (["slurmctld", "-D"], ["slurmd", "-D", "-N", "node"]):
            daemon = running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            running.callback(daemon.terminate)
        running.callback(wait_until, lambda: not jobs())
        running.callback(call, "scancel", "--user=root")
        wait_until(lambda: "idle" in call("sinfo"), 60)
        yield


def errors(project: Project) -> dict[str, list[float]]:
    outcomes = {path.stem: json.loads(path.read_text())["outcome"] for path in project.task_files()}
    return {seed: outcome["values"]["error"] for seed, outcome in outcomes.items()}


def local_errors(project: Project, seeds: int) -> dict[str, list[float]]:
    project.outputs = project.folder / "local"
    project.run(*UNTRACKED, f"seeds={seeds}", "n_jobs=1", "output_dir=local")
    return errors(project)


def under_way(project: Project, *arguments: str) -> subprocess.Popen[str]:
    process = project.start(*arguments)
    wait_until(lambda: project.task_files() or process.poll() is not None)
    return process


def tls_and_rerun(project: Project) -> str:
    sweep = (*SWEEP, "engine.jobs=4", "+engine.cluster.security=true")
    output = project.run(
        *sweep, "+engine.cluster.processes=2", "+engine.cluster.log_directory=logs"
    )
    assert "tls://127.0.0.1" in next(project.folder.glob("logs/slurm-*.out")).read_text()
    output += project.run(*sweep)
    assert "4 reused" in output
    assert len(list(project.folder.glob("slurm-*.out"))) == 1
    assert errors(project) == local_errors(project, 4)
    return output


def wall_time(project: Project) -> str:
    """Tasks of 16 s in jobs of a minute, and seed 1 never ends."""
    tasks = "seeds=12", "algo.pause=4", "algo.fault=hang"
    process = project.start(*SWEEP, *tasks, "engine.cluster.walltime='1:00'")
    output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1, output
    assert output.count("reached its wall time") >= 2, output
    assert "seed 1: it does not fit in the wall time" in output
    found, expected = errors(project), local_errors(project, 12)
    del expected["1"]
    assert found == expected
    return output


def cancelled(project: Project) -> str:
    process = under_way(project, *SLOW, "engine.jobs=2", "+engine.cluster.security=true")
    first, second = jobs()
    call("scancel", first)
    done = len(project.task_files())
    wait_until(lambda: len(project.task_files()) > done + 4)
    assert jobs() == [second]
    call("scancel", second)
    output = finish(process, 1)
    assert "all SLURM jobs were cancelled" in output
    assert not list(project.outputs.glob("store/tasks/*/*.failed.json"))
    return output


def crashed(project: Project) -> str:
    process = under_way(project, *SLOW, "seeds=8")
    call("scancel", "--full", "--signal=TERM", *jobs())
    output = finish(process)
    assert len(list(project.folder.glob("slurm-*.out"))) == 2, output
    assert len(project.task_files()) == 8
    return output


def fails_with(project: Project, words: str, *overrides: str) -> str:
    output = project.run(*SWEEP, *overrides, status=1)
    assert re.search(f"error: .*{words}", output, re.DOTALL), output
    return output


def refused(project: Project) -> str:
    return fails_with(project, "invalid partition specified: absent", "engine.cluster.queue=absent")


def over_the_limit(project: Project) -> str:
    return fails_with(project, "PartitionTimeLimit", "engine.cluster.walltime='11:00:00'")


def wrong_python(project: Project) -> str:
    return fails_with(project, "/absent/python: No such", "+engine.cluster.python=/absent/python")


def python_without_the_package(project: Project) -> str:
    (project.folder / "old" / "rlfa_bench").mkdir(parents=True)
    (project.folder / "old" / "rlfa_bench" / "__init__.py").touch()
    prologue = "+engine.cluster.job_script_prologue=['cd old']"
    return fails_with(project, "No module named 'rlfa_bench", prologue)


def no_route(project: Project) -> str:
    address = f"tcp://127.0.0.1:{free_port()}"
    contact = f"+engine.cluster.scheduler_options.contact_address={address}"
    return fails_with(project, "reached the scheduler", contact, "+engine.cluster.death_timeout=5")


def queued_then_ctrl_c(project: Project) -> str:
    log = project.folder / "log"
    with log.open("w") as file:
        process = project.start(*SWEEP, "engine.cluster.queue=closed", stdout=file)
    wait_until(lambda: "1 pending (PartitionDown)" in log.read_text())
    os.killpg(process.pid, signal.SIGINT)
    finish(process, 128 + signal.SIGINT)
    assert not jobs()
    return log.read_text()


def ctrl_c(project: Project) -> str:
    process = under_way(project, *SLOW)
    os.killpg(process.pid, signal.SIGINT)
    output = finish(process, 128 + signal.SIGINT)
    assert not jobs("--states=pending,running")
    return output


def killed(project: Project) -> str:
    """Nothing can cancel the job, so it must end of itself."""
    process = under_way(project, *SLOW)
    process.kill()
    return finish(process, -signal.SIGKILL)


TRIALS = [tls_and_rerun, wall_time, cancelled, crashed, refused, over_the_limit, wrong_python]
TRIALS += [python_without_the_package, no_route, queued_then_ctrl_c, ctrl_c, killed]


def main(names: list[str]) -> None:
    by_name = {trial.__name__: trial for trial in TRIALS}
    if unknown := set(names) - by_name.keys():
        sys.exit(f"no trial {min(unknown)}: choose from {', '.join(by_name)}")
    with one_node():
        print(call("sinfo", "--version"), end="")
        for name in names or by_name:
            with tempfile.TemporaryDirectory() as folder:
                toy = shutil.copytree(Path(__file__).parents[1] / "tests/toy", f"{folder}/toy")
                with closing(Project(Path(toy))) as project:
                    output = by_name[name](project)
                    wait_until(lambda: not jobs(), 120)
            said = [line for line in output.splitlines() if line.strip() and "%|" not in line]
            print(f"{name}: passed", *said, sep="\n    ", flush=True)
            assert "\nTraceback" not in output


if __name__ == "__main__":
    if sys.argv[1:2] == [INSIDE] and not psutil.net_if_stats()["lo"].isup:
        main(sys.argv[2:])
    else:
        again = sys.executable, "-m", "benchmarks.slurm", INSIDE, *sys.argv[1:]
        os.execvp("unshare", ["unshare", "--net", *again])
