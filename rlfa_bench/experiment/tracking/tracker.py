"""Tracking, as the rest of the program sees it.

MLflow runs in a process of its own. So it starts while tasks run, and its settings, loggers and
threads stay out of the caller's process.
"""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.experiment.engines.pool import Pool, awaited
from rlfa_bench.experiment.plan import Plan
from rlfa_bench.experiment.store.records import Store
from rlfa_bench.experiment.tracking.content import cell_runs
from rlfa_bench.experiment.tracking.runs import CellRuns
from rlfa_bench.experiment.tracking.writer import Writer, write

PAUSE = 60
# While tasks run, tracking takes at most about this share of a core.
SHARE = 0.05


class Tracker:
    def __init__(self, store: Store, experiment: str) -> None:
        self._store, self._experiment = store, experiment
        self._pool = Pool(1)
        self._tasks_ended = threading.Event()
        self._turn = threading.Lock()

    def keep_up(self, plans: Sequence[Plan]) -> None:
        """Open MLflow now, and show a long run's progress. A failure is met again at the end."""
        self._submit(Writer.log_cells, [])
        threading.Thread(target=self._log_progress, args=(plans,), daemon=True).start()

    def log(
        self, plans: Mapping[Path, Plan], findings: Mapping[Path, Sequence[Finding]]
    ) -> Callable[[], None]:
        """Start on the final results. Call what this returns once their reports are written.

        A cell that is in several plans gets the verdict and the report of the last.
        """
        with self._turn:
            self._tasks_ended.set()
        cells: dict[str, CellRuns] = {}
        home: dict[str, Path] = {}
        for folder, plan in plans.items():
            for cell in cell_runs(plan, self._store, findings[folder]):
                cells[cell.key], home[cell.key] = cell, folder
        parents = self._submit(Writer.log_cells, list(cells.values()))

        def attach_reports() -> None:
            for folder in plans:
                if own := [run for key, run in awaited(parents).items() if home[key] == folder]:
                    awaited(self._submit(Writer.log_report, folder / "report.html", own))

        return attach_reports

    def close(self) -> None:
        self._tasks_ended.set()
        self._pool.close()

    def _log_progress(self, plans: Sequence[Plan]) -> None:
        pause: float = PAUSE
        while not self._tasks_ended.wait(pause):
            start = time.monotonic()
            with suppress(Exception):
                cells = {c.key: c for plan in plans for c in cell_runs(plan, self._store)}
                # Progress must never be written after the final results.
                with self._turn:
                    if self._tasks_ended.is_set():
                        return
                    logged = self._submit(Writer.log_cells, list(cells.values()))
                logged.result()
            pause = max(PAUSE, (time.monotonic() - start) / SHARE)

    def _submit(self, job: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._pool.submit(write, self._store.output_dir, self._experiment, job, *arguments)
