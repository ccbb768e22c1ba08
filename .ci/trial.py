"""Tries the installed command as a user would, on any system: `python .ci/trial.py`.

It stops the main job with Ctrl-C, kills it, resumes it, and runs `fit`.
"""

import csv
import ctypes
import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir, closing, suppress
from pathlib import Path

import psutil

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SWEEP = ("-m", "algo=knn_offline,knn_online", "sampling.sizes=[4096,16384,65536]", "n_jobs=2")
MANY_SEEDS = "seeds=2000"  # so that it is still at work when it is stopped
PATIENCE = 1200
# A console or a process group of its own, which Ctrl-C reaches as a whole
APART = (
    {"creationflags": subprocess.CREATE_NO_WINDOW}
    if sys.platform == "win32"
    else {"process_group": 0}
)


def start(*arguments: str | Path) -> subprocess.Popen[bytes]:
    print("rlfa-bench", *arguments, flush=True)
    # The narrowest encoding, in which any sign that is not spelt out would raise or be lost
    environment = {**os.environ, "PYTHONIOENCODING": "ascii", "MLFLOW_TRACKING_URI": ""}
    command = [sys.executable, "-m", "rlfa_bench", *arguments]
    with Path("output.txt").open("wb") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        return subprocess.Popen(command, env=environment, **streams, **APART)


def finish(process: subprocess.Popen[bytes], status: int = 0) -> str:
    process.wait(PATIENCE)
    print(output := Path("output.txt").read_text("ascii"), flush=True)
    assert process.returncode == status, f"exit status {process.returncode}"
    assert not re.search("Traceback|Warning", output)
    return output


def wait_until(condition: Callable[[], object], patience: float = PATIENCE) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.2)


def tasks_done() -> int:
    return len([*Path("outputs").glob("store/tasks/*/*[0-9].json")])


def press_ctrl_c(pid: int) -> None:
    if sys.platform != "win32":
        os.killpg(pid, signal.SIGINT)
    else:
        subprocess.run([sys.executable, __file__, str(pid)], check=True, **APART)


def press_in_console_of(pid: int) -> None:
    """Windows sends Ctrl-C only to the sender's own console."""
    kernel = ctypes.windll.kernel32
    kernel.FreeConsole()
    assert kernel.AttachConsole(pid)
    kernel.SetConsoleCtrlHandler(None, True)
    assert kernel.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def stopped_midway(stop: Callable[[int], None]) -> subprocess.Popen[bytes]:
    before, process = tasks_done(), start(*SWEEP, MANY_SEEDS)
    wait_until(lambda: tasks_done() > before + 1 or process.poll() is not None)
    assert process.poll() is None, finish(process)
    workers = psutil.Process(process.pid).children(recursive=True)
    assert len(workers) >= 3
    stop(process.pid)
    wait_until(lambda: not any(map(is_alive, workers)), 60)
    return process


def main() -> None:
    assert "Stopped by SIGINT" in finish(stopped_midway(press_ctrl_c), 130)
    stopped_midway(lambda pid: psutil.Process(pid).kill()).wait()

    output = finish(start(*SWEEP, "seeds=3"))
    assert re.search(r"Tasks: 6, [1-6] reused", output)
    assert len(re.findall(r"sup_error .* claim +-0\.\d+ .* <= -0\.333", output)) == 2
    (table,) = Path("outputs").glob("*/results.csv")
    resumed = errors(table)
    assert "6 reused from the store, 0 to run" in finish(start(*SWEEP, "seeds=3"))
    with closing(sqlite3.connect("outputs/mlflow.db")) as database:
        runs = database.execute("SELECT status FROM runs WHERE lifecycle_stage = 'active'")
        assert runs.fetchall() == [("FINISHED",)] * 8
        assert len(database.execute("SELECT * FROM experiments").fetchall()) == 2
    finish(start(*SWEEP, "seeds=3", "--fresh", "tracking.enabled=false"))
    assert errors(table) == resumed

    # In two dimensions, whose search the first may compile and the second surely loads
    for folder in ("first", "second"):
        finish(start("fit", EXAMPLES / "your_logs/tank.csv", "--gamma", "0.9", "--out", folder))
        assert all(Path(folder, name).stat().st_size for name in ("q.csv", "report.html"))
    assert Path("first/q.csv").read_bytes() == Path("second/q.csv").read_bytes()
    print("The trial passed.")


def errors(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["metric"] != "seconds"]


if __name__ == "__main__":
    if sys.argv[1:]:
        press_in_console_of(int(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory(" où 100%20 #1") as folder, chdir(folder):
            main()
