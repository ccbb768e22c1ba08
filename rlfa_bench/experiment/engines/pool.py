"""Worker processes, each with a joblib executor of its own.

In a shared executor one death breaks every call in flight. Here it names its own culprit, and a
call past its time limit can be stopped alone.
"""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing import resource_tracker
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from joblib.externals.loky.backend import resource_tracker as loky_resource_tracker

from rlfa_bench.core.spelling import spell_out_on_streams

# Matrix libraries round differently with more threads, so they get one, whatever the engine.
ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
IDLE_SECONDS = 600
# Pipes and semaphores take about half of this for each worker.
FILES_PER_WORKER = 40
SPARE_FILES = 256
QUIET_CLEAN_UP = "ignore:resource_tracker"


class WorkerLostError(Exception):
    pass


class Pool:
    """`threads` is for our compiled kernels. With a `folder`, workers live and import there."""

    def __init__(self, size: int, threads: int = 1, folder: str | None = None) -> None:
        self.size = size
        self._environment = dict.fromkeys(ONE_THREAD, "1") | {"NUMBA_NUM_THREADS": str(threads)}
        self._folder = folder
        self._callers = ThreadPoolExecutor(size)
        self._executors: dict[int, ProcessPoolExecutor] = {}
        self._outdated: set[int] = set()
        self._lock = threading.Lock()
        self._closed = False
        # joblib renews a worker whose memory has grown, and warns although nothing is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        # Its clean-up process, which inherits these options, does the same about killed workers.
        if QUIET_CLEAN_UP not in sys.warnoptions:
            sys.warnoptions.append(QUIET_CLEAN_UP)
        # Started from a caller's thread, these fail if an import changes os.environ just then.
        loky_resource_tracker.ensure_running()
        if sys.platform != "win32":
            resource_tracker.ensure_running()
            _allow_open_files(SPARE_FILES + FILES_PER_WORKER * size)
        # Nothing is ever sent. However this process ends, its end of the pipe closes.
        self._lifeline, self._held = multiprocessing.Pipe(duplex=False)

    def submit(
        self, function: Callable[..., Any], *arguments: Any, time_limit: float | None = None
    ) -> Future[Any]:
        return self._callers.submit(self._call, function, arguments, time_limit)

    def renew(self) -> None:
        """Calls from now on get new processes."""
        with self._lock:
            self._outdated.update(self._executors)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._callers.shutdown(wait=False, cancel_futures=True)
        for caller in list(self._executors):
            self._stop(caller)

    def _call(self, function: Callable[..., Any], arguments: Any, time_limit: float | None) -> Any:
        caller = threading.get_ident()
        try:
            with self._lock:
                if self._closed:
                    raise WorkerLostError("the run was stopped")
                if caller in self._outdated:
                    self._outdated.remove(caller)
                    self._stop(caller)
                if caller not in self._executors:
                    self._executors[caller] = ProcessPoolExecutor(
                        max_workers=1,
                        timeout=IDLE_SECONDS,
                        initializer=_settle_in,
                        initargs=(self._lifeline, self._folder),
                        env=self._environment,
                    )
                call = self._executors[caller].submit(function, *arguments)
            return call.result(time_limit)
        except TimeoutError:
            self._stop(caller)
            raise WorkerLostError(f"stopped at its time limit of {time_limit:g} s") from None
        except BrokenProcessPool as error:
            self._stop(caller)
            codes = str(error).partition("exit codes of the workers are ")[2].partition("\n")[0]
            raise WorkerLostError(
                f"its worker was killed or crashed {codes}, perhaps for lack of memory"
            ) from None

    def _stop(self, caller: int) -> None:
        if executor := self._executors.pop(caller, None):
            executor.shutdown(kill_workers=True)


def awaited[Result](future: Future[Result]) -> Result:
    """On Windows, Ctrl-C does not end a wait that has no limit."""
    while not future.done():
        wait([future], timeout=0.5)
    return future.result()


def _allow_open_files(needed: int) -> None:
    """macOS allows 256 unless asked, and Linux often 1,024: too few for a large machine."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < needed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(needed, hard), hard))


def _settle_in(lifeline: Any, folder: str | None) -> None:
    # Ctrl-C reaches the whole process group; the parent alone decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    spell_out_on_streams()
    if folder:
        os.chdir(folder)
        sys.path.insert(0, folder)
    threading.Thread(target=_exit_with, args=(lifeline,), daemon=True).start()


def _exit_with(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
