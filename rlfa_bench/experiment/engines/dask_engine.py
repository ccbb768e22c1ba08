"""Runs tasks on a Dask cluster: a local one, a running one, or one made of SLURM jobs."""

import importlib.util
import logging
import math
import uuid
import warnings
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from functools import partial
from typing import Any, Protocol

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.engines.engine import Job
from rlfa_bench.experiment.engines.local_engine import local_room
from rlfa_bench.experiment.engines.shipping import Files, Shipment
from rlfa_bench.experiment.task import Outcome, Task

LOOPBACK = "127.0.0.1"


class _Workers(Protocol):
    def room(self) -> int: ...

    def submit(self, task: Task) -> Future[Outcome]: ...


class DaskEngine:
    """`cluster` makes a `dask_jobqueue.SLURMCluster`, which gets up to `jobs` jobs at a time."""

    _workers: _Workers

    def __init__(
        self, address: str | None = None, cluster: partial[Any] | None = None, jobs: int = 1
    ) -> None:
        if importlib.util.find_spec("distributed") is None:
            raise InputError("Dask is not installed: install rlfa-bench with its [dask] extra")
        self._address, self._make_cluster = address, cluster
        self._jobs = checks.count("engine.jobs", jobs)
        self._opened = ExitStack()
        self._name = f"rlfa-bench-{uuid.uuid4().hex}"
        self._plugins: list[str] = []
        self._shipment: Shipment | None = None
        self._delivered = 0
        self._memory = math.inf

    def start(self, job: Job) -> None:
        from distributed import Client, LocalCluster

        from rlfa_bench.experiment.engines.dask_dispatch import Dispatch
        from rlfa_bench.experiment.engines.dask_slurm import open_cluster, open_placement
        from rlfa_bench.experiment.engines.dask_worker import TaskHost

        cluster: Any = self._address
        if self._make_cluster:
            cluster = self._opened.enter_context(open_cluster(self._make_cluster))
        elif not self._address:
            workers, self._memory = local_room(job)
            # Tasks get processes of their own, so these workers need none.
            local = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                processes=False,
                protocol="tcp://",
                host=LOOPBACK,
                dashboard_address=f"{LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,
                silence_logs=logging.ERROR,
            )
            cluster = self._opened.enter_context(local)
        # Live objects go with each task, so that none sees what another has done to them.
        warnings.filterwarnings("ignore", "Sending large graph")
        client = Client(cluster, set_as_default=False)
        self._client = self._opened.enter_context(client)
        is_here = not (self._address or self._make_cluster)
        largest = max(cell.memory for cell in job.cells)
        if self._make_cluster:
            self._workers = open_placement(client, self._name, largest, self._jobs, self._opened)
        else:
            self._workers = dispatch = Dispatch(client, self._name)
            self._opened.callback(dispatch.withdraw, self._plugins)
        host = TaskHost(largest, job.time_limit, job.truth_folder if is_here else None)
        self._register(host, self._name)
        if not is_here:
            self._shipment = Shipment(job.cells)
            self._deliver(self._shipment.first)

    def room(self) -> tuple[int, float]:
        return self._workers.room(), self._memory

    def submit(self, task: Task) -> Future[Outcome]:
        outcome: Future[Outcome] = Future()
        self._send((self._shipment.relocated(task) if self._shipment else task).packed(), outcome)
        return outcome

    def close(self) -> None:
        self._opened.close()

    def _register(self, plugin: Any, name: str) -> None:
        self._client.register_plugin(plugin, name=name)
        self._plugins.append(name)

    def _deliver(self, files: Files) -> None:
        from rlfa_bench.experiment.engines.dask_worker import Delivery

        self._register(Delivery(self._name, files), f"{self._name}-{len(self._plugins)}")
        self._delivered += len(files)

    def _lacked_files(self, result: Outcome, delivered: int) -> bool:
        """Whether the task looked for something that had not reached it. That is then sent."""
        if self._shipment is None:
            return False
        wanted = self._shipment.wanted(result.inputs)
        if files := self._shipment.packed(wanted):
            self._deliver(files)
        return any(self._shipment.sent[place] >= delivered for place in wanted)

    def _send(self, task: Task, outcome: Future[Outcome]) -> None:
        delivered = self._delivered

        def settle(done: Future[Outcome]) -> None:
            try:
                if self._lacked_files(result := done.result(), delivered):
                    self._send(task, outcome)
                else:
                    outcome.set_result(result)
            except CancelledError as error:
                outcome.set_exception(OSError(f"the Dask scheduler dropped a task: {error}"))
            except Exception as error:
                outcome.set_exception(error)

        self._workers.submit(task).add_done_callback(settle)
