"""What a run sets up on each Dask worker.

Tasks run in child processes, as they do locally. So a crash or a time limit never takes down a
worker that others share, and a module that an earlier run imported is never used again.
"""

import math
import multiprocessing
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from distributed import WorkerPlugin, get_worker

from rlfa_bench.core.checks import total_memory
from rlfa_bench.core.files import write_atomically
from rlfa_bench.experiment.engines.dask_tls import isolate_connections
from rlfa_bench.experiment.engines.local_engine import IDLE_WORKER_BYTES
from rlfa_bench.experiment.engines.pool import Pool, WorkerLostError
from rlfa_bench.experiment.engines.shipping import DEPTH, Files
from rlfa_bench.experiment.task import Outcome, Task, run_task

SECONDS_TO_FOLLOW = 1

# On import, since the run and each process of a job load this module before they connect.
isolate_connections()


def slots(threads: int, memory: float, task_memory: float) -> int:
    """How many tasks a worker runs at once."""
    return max(1, min(threads, int(memory // (task_memory + IDLE_WORKER_BYTES))))


class TaskHost(WorkerPlugin):
    """With a `truth_folder`, the worker is on the run's machine and works where the run does."""

    def __init__(
        self, task_memory: float, time_limit: float | None, truth_folder: Path | None
    ) -> None:
        self._task_memory, self._time_limit, self._truth = task_memory, time_limit, truth_folder

    def setup(self, worker: Any) -> None:
        # A daemon may have no children lest it leave them behind. Ours exit with their parent.
        multiprocessing.current_process().daemon = False
        self._opened = ExitStack()
        top = self._opened.enter_context(tempfile.TemporaryDirectory(dir=worker.local_directory))
        self._folder = Path(top, *["in"] * DEPTH)
        self._folder.mkdir(parents=True)
        memory = min(worker.memory_manager.memory_limit or math.inf, total_memory())
        size = slots(worker.state.nthreads, memory, self._task_memory)
        self._pool = Pool(size, folder=None if self._truth else str(self._folder))
        self._opened.callback(self._pool.close)
        self._truth_folder = self._truth or Path(top, "truth")

    def teardown(self, worker: Any) -> None:
        self._opened.close()

    def receive(self, files: Files) -> None:
        for name, content in files.items():
            if content is None:
                (self._folder / name).mkdir(parents=True, exist_ok=True)
            else:
                write_atomically(self._folder / name, content)
        # A process may remember that they were missing.
        self._pool.renew()

    def run(self, task: Task) -> Outcome:
        call = self._pool.submit(run_task, task, self._truth_folder, time_limit=self._time_limit)
        try:
            return call.result()
        except WorkerLostError:
            # The end of a job may reach the task's process before this one. That is not its fault.
            time.sleep(SECONDS_TO_FOLLOW)
            raise


class Delivery(WorkerPlugin):
    """A plugin, so that workers which join later get it too."""

    def __init__(self, host: str, files: Files) -> None:
        self._host, self._files = host, files

    def setup(self, worker: Any) -> None:
        worker.plugins[self._host].receive(self._files)


def run_hosted(host: str, task: Task) -> Outcome:
    return get_worker().plugins[host].run(task)
