"""Running the command line in a user's folder, with real processes."""

import contextlib
import csv
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from collections import Counter

import psutil

PROGRAM = (sys.executable, "-m", "rlfa_bench")
TOY = ("algo=toy", "sampling.sizes=[16,64,256,1024]", "seeds=4", "n_jobs=2")
UNTRACKED = (*TOY, "tracking.enabled=false")
PATIENCE = 240


class Project:
    def __init__(self, folder):
        self.folder, self.outputs = folder, folder / "outputs"
        self.environment = {k: v for k, v in os.environ.items() if k != "MLFLOW_TRACKING_URI"}
        self._started = []

    def start(self, *arguments, program=PROGRAM, **options):
        """In a process group of its own, as a shell would start it."""
        process = subprocess.Popen(
            [*program, *arguments],
            **{"cwd": self.folder, "stdout": subprocess.PIPE, **options},
            env=self.environment,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self._started.append(process)
        return process

    def run(self, *arguments, status=0, **options):
        return finish(self.start(*arguments, **options), status)

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def task_files(self):
        return sorted(self.outputs.glob("store/tasks/*/*[0-9].json"))

    def latest(self, name):
        return max(self.outputs.glob(f"*/{name}"), key=lambda path: path.stat().st_mtime_ns)

    def rates(self):
        return json.loads(self.latest("rates.json").read_text())

    def results(self):
        with self.latest("results.csv").open() as file:
            return [row for row in csv.DictReader(file) if row["metric"] != "seconds"]

    def query(self, statement, database=None):
        path = database or self.outputs / "mlflow.db"
        assert path.exists()
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as connection:
            return connection.execute(statement).fetchall()

    def run_statuses(self, database=None):
        rows = self.query("SELECT status FROM runs WHERE lifecycle_stage = 'active'", database)
        return Counter(status for (status,) in rows)

    def close(self):
        for process in self._started:
            for member in living(process):
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.send_signal(signal.SIGKILL)
            process.communicate()


def finish(process, status=0):
    output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, output
    return output


def living(process):
    """The process, and all that it started, even if it is gone itself."""
    members = []
    for candidate in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if os.getsid(candidate.pid) == process.pid and candidate.status() != "zombie":
                members.append(candidate)
    return members


def listening(process):
    sockets = []
    for member in living(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            sockets += member.net_connections()
    return {each.laddr.ip for each in sockets if each.status == "LISTEN"}


def wait_until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
