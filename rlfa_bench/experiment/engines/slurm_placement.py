"""Places tasks on workers that last only as long as their jobs.

Dask would give a lost task to any worker. One that needs most of a wall time could then go from
one expiring job to the next, and be blamed for their ends. Here a task is sent only to
a free place, so it is known to have started, and whether it had a whole job.
"""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from rlfa_bench.experiment.engines.pool import WorkerLostError
from rlfa_bench.experiment.engines.slurm_jobs import Jobs
from rlfa_bench.experiment.task import Outcome, Task

# After this many wall times a task waits for a new job, and after this many deaths runs alone.
PATIENCE = 2


@dataclass(frozen=True)
class Worker:
    job: str
    name: str  # kept if it is restarted within its job
    address: str
    slots: int
    identity: str = ""  # new at each restart, even on the same port


@dataclass(eq=False)
class _Entry:
    task: Task
    outcome: Future[Outcome] = field(default_factory=Future)
    timeouts: int = 0
    deaths: int = 0
    has_whole_job: bool = False

    @property
    def is_suspect(self) -> bool:
        return self.deaths >= PATIENCE


class Placement:
    """`send` starts a task at an address, and gives a Dask future. A job has `cores` places."""

    def __init__(
        self,
        jobs: Jobs,
        cores: int,
        workers: Callable[[], Iterable[Worker]],
        send: Callable[[Task, str], Any],
    ) -> None:
        self._jobs, self._cores, self._list_workers, self._send = jobs, cores, workers, send
        self._workers: list[Worker] = []
        self._known: set[str] = set()
        self._waiting: list[_Entry] = []
        self._running: dict[Any, tuple[_Entry, Worker]] = {}
        self._lost: list[tuple[_Entry, str]] = []  # until SLURM tells what became of the job
        self._lock = threading.RLock()

    def room(self) -> int:
        """Also does the rounds, so it must be called every second or so."""
        jobs = self._jobs
        # SLURM marks a job before it signals it, so a poll after a loss tells the cause.
        self._note_workers()
        is_news = jobs.poll()
        with self._lock:
            if is_news:
                lost, self._lost = self._lost, []
                for entry, job in lost:
                    self._judge(entry, job)
            self._place(new=[each for each in self._workers if each.name not in self._known])
            self._known.update(each.name for each in self._workers)
        working = {each.job for each in self._workers} & jobs.live.keys()
        jobs.supply(math.ceil(len(self._waiting) / self._cores), working)
        jobs.tell_of_wait(is_busy=bool(self._running) or not (self._waiting or self._lost))
        return jobs.most * self._cores

    def submit(self, task: Task) -> Future[Outcome]:
        with self._lock:
            self._waiting.append(entry := _Entry(task))
            self._place()
        return entry.outcome

    def _note_workers(self) -> None:
        # Dask takes minutes to miss the worker of a node that has failed.
        workers = [each for each in self._list_workers() if each.job in self._jobs.live]
        if workers == self._workers:
            return
        self._jobs.stir()
        for each in set(workers) - set(self._workers):
            self._jobs.join(each.job)
        with self._lock:
            self._workers = workers
            for remote, (entry, worker) in list(self._running.items()):
                if worker not in workers:
                    del self._running[remote]
                    self._lost.append((entry, worker.job))
                    remote.cancel()

    def _judge(self, entry: _Entry, job: str) -> None:
        state = self._jobs.ended.get(job) or self._jobs.live[job].state
        if state == "COMPLETING":
            self._lost.append((entry, job))
            return
        entry.timeouts += state == "TIMEOUT"
        entry.deaths += state not in ("TIMEOUT", "CANCELLED", "PREEMPTED", "NODE_FAIL")
        if state == "TIMEOUT" and entry.timeouts > 1 and entry.has_whole_job:
            cause = (
                f"it does not fit in the wall time, having had all of SLURM job {job}: "
                "raise engine.cluster.walltime, or use smaller sizes"
            )
        elif entry.deaths == 2 * PATIENCE:
            cause = f"it kept killing its Dask worker, perhaps for lack of memory (SLURM job {job})"
        else:
            self._waiting.append(entry)
            self._waiting.sort(key=lambda each: (-each.timeouts, -each.deaths))
            return
        entry.outcome.set_exception(WorkerLostError(cause))

    def _place(self, new: Iterable[Worker] = ()) -> None:
        new, taken = set(new), Counter[Worker]()
        for entry, worker in self._running.values():
            taken[worker] += worker.slots if entry.is_suspect else 1
        for worker in self._workers:
            for entry in list(self._waiting) if taken[worker] < worker.slots else ():
                needs = worker.slots if entry.is_suspect else 1
                suits = worker in new or entry.timeouts < PATIENCE
                if suits and taken[worker] + needs <= worker.slots:
                    taken[worker] += needs
                    entry.has_whole_job = worker in new
                    self._waiting.remove(entry)
                    remote = self._send(entry.task, worker.address)
                    self._running[remote] = entry, worker
                    remote.add_done_callback(self._settle)

    def _settle(self, remote: Any) -> None:
        """If the task has been taken for lost meanwhile, its next try counts instead."""
        try:
            result = remote.result()
        except Exception as error:
            result = error
        with self._lock:
            entry, _ = self._running.pop(remote, (None, None))
        if entry and isinstance(result, Exception):
            entry.outcome.set_exception(result)
        elif entry:
            entry.outcome.set_result(result)
