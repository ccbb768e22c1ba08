"""Gives tasks to a Dask cluster whose workers are not ours to replace. Dask places them."""

import math
import sys
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from distributed import KilledWorker

from rlfa_bench.experiment.engines.dask_worker import run_hosted
from rlfa_bench.experiment.engines.pool import WorkerLostError
from rlfa_bench.experiment.task import Outcome, Task


class Dispatch:
    def __init__(self, client: Any, host: str) -> None:
        self._client, self._host = client, host
        self._in_flight: set[Any] = set()
        self._suspects: deque[tuple[Task, Future[Outcome]]] = deque()
        self._lone: Future[Outcome] | None = None
        self._threads, self._counted_at = 1, -math.inf

    def room(self) -> int:
        if self._suspects or (self._lone and not self._lone.done()):
            if self._suspects and not self._in_flight:
                task, self._lone = self._suspects.popleft()
                self._send(task, self._lone)
            return 0
        if time.monotonic() - self._counted_at > 2:
            threads = sum(self._client.nthreads().values())
            if self._threads and not threads:
                print("Waiting for Dask workers…", file=sys.stderr)
            self._threads, self._counted_at = threads, time.monotonic()
        return max(1, self._threads)

    def submit(self, task: Task) -> Future[Outcome]:
        outcome: Future[Outcome] = Future()
        self._send(task, outcome)
        return outcome

    def withdraw(self, plugins: list[str]) -> None:
        """Leave the cluster as it was found."""
        with suppress(OSError, RuntimeError):
            self._client.cancel(list(self._in_flight))
            for name in reversed(plugins):
                self._client.unregister_worker_plugin(name)

    def _send(self, task: Task, outcome: Future[Outcome]) -> None:
        def settle(remote: Any) -> None:
            self._in_flight.discard(remote)
            try:
                outcome.set_result(remote.result())
            except KilledWorker:
                # Dask blames every task that was on the worker. Alone, only the guilty fail again.
                if outcome is self._lone:
                    outcome.set_exception(WorkerLostError("it kept killing its Dask worker"))
                else:
                    self._suspects.append((task, outcome))
            except Exception as error:
                outcome.set_exception(error)

        remote = self._client.submit(run_hosted, self._host, task, pure=False)
        self._in_flight.add(remote)
        remote.add_done_callback(settle)
