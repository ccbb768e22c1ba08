"""Bringing a folder's runs up to date, through MLflow's client. Doing so twice changes nothing.

A logged number cannot be taken back, so a run whose numbers are outdated is replaced. A run is
RUNNING until it is whole, so one that a kill cut short is replaced too.
"""

import hashlib
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rlfa_bench.core.garbage import collect_less
from rlfa_bench.core.progress import Bar
from rlfa_bench.experiment.credentials import redacted
from rlfa_bench.experiment.tracking import experiments, mlflow_store, owner, runs
from rlfa_bench.experiment.tracking.mlflow_store import TrackingError
from rlfa_bench.experiment.tracking.runs import CellRuns, Curves, SeedRun

# Past this many cells, one search for all runs is quicker than one for each cell.
FEW_CELLS = 20
# A report grows with its cells, so a copy for each would grow as their square.
MOST_REPORT_COPIES = 50
TABLE = "seeds.csv"

Point = tuple[str, float, int]  # a metric's name, its value and the step


def write(output_dir: Path, experiment: str, job: Callable[..., Any], *arguments: Any) -> Any:
    """Call a method of `Writer`, in a process that does nothing else."""
    collect_less()
    mlflow_store.quieten()
    try:
        with mlflow_store.opened(output_dir) as client:
            return job(Writer(client, output_dir, experiment), *arguments)
    except Exception as error:
        # Not all of MLflow's exceptions can be sent to another process.
        raise TrackingError(one_line(error)) from None


def one_line(error: Exception) -> str:
    kind = "" if isinstance(error, TrackingError) else f"{type(error).__name__}: "
    return redacted(f"{kind}{error}").splitlines()[0][:600]


class Writer:
    def __init__(self, client: Any, output_dir: Path, experiment: str) -> None:
        self._client = client
        self._whose: dict[str, str] = {}  # for people to read
        self._marks = {runs.STORE: owner.store_mark(output_dir)}
        artifacts = None
        if mlflow_store.chosen_address():
            # The folder's own database is copied with it, and needs no such mark.
            self._marks[runs.COPY] = owner.copy_mark(output_dir)
            self._whose["folder"] = str(output_dir)
        else:
            experiments.follow_move(client, output_dir)
            artifacts = mlflow_store.artifact_root(output_dir)
        self._experiment = experiments.open_experiment(client, experiment, artifacts)

    def log_cells(self, cells: Sequence[CellRuns]) -> dict[str, str]:
        """Gives the id of each cell's parent run, by key."""
        known = self._known_runs([cell.key for cell in cells])
        # While tasks run, the bar is theirs.
        hidden = not any(cell.result for cell in cells)
        shown = Bar(
            cells, "MLflow", unit="cell", delay=5, mininterval=2, leave=False, disable=hidden
        )
        return {cell.key: self._log_cell(cell, known[cell.key]) for cell in shown}

    def log_report(self, report: Path, parents: Sequence[str]) -> None:
        folder, holder = report.parent.name, None
        stamp = hashlib.sha256(report.read_bytes()).hexdigest()[:20]
        # Another command in this folder may have replaced some since.
        found = (self._client.get_run(parent) for parent in parents)
        for position, run in enumerate(r for r in found if r.info.lifecycle_stage == "active"):
            if position < MOST_REPORT_COPIES:
                holder = run.info.run_id
            tags = {"report": f"runs:/{holder}/{folder}/{report.name}", runs.REPORT: stamp}
            if not tags.items() <= run.data.tags.items():
                if holder == run.info.run_id:
                    self._client.log_artifact(holder, str(report), folder)
                self._log(run.info.run_id, tags=tags)

    def _known_runs(self, keys: Sequence[str]) -> dict[str, dict[str, list[Any]]]:
        """This folder's own, by cell and by seed. A parent's seed is the empty string."""
        known: dict[str, dict[str, list[Any]]] = {key: defaultdict(list) for key in keys}
        mine = f"tags.`{runs.STORE}` = '{self._marks[runs.STORE]}'"
        each = [f"{mine} and tags.`{runs.CELL}` = '{key}'" for key in keys]
        for condition in each if len(keys) <= FEW_CELLS else [mine]:
            for run in experiments.search(self._client, self._experiment, condition):
                tags = run.data.tags
                # Version 0.1 did not mark copies. Its runs go to the first that logs their cell.
                is_mine = all(tags.get(key, mark) == mark for key, mark in self._marks.items())
                if is_mine and tags.get(runs.CELL) in known:
                    known[tags[runs.CELL]][tags.get(runs.SEED, "")].append(run)
        return known

    def _log_cell(self, cell: CellRuns, known: dict[str, list[Any]]) -> str:
        parent = self._log_parent(cell, known.pop("", []))
        for seed in cell.seeds:
            self._log_seed(cell, seed, parent, known.pop(str(seed.number), []))
        if cell.result:
            self._delete(run for beyond_the_report in known.values() for run in beyond_the_report)
        return parent

    def _log_parent(self, cell: CellRuns, olds: Sequence[Any]) -> str:
        name = "[control] " * cell.is_control + cell.name
        tags = self._marks | self._whose
        for run in olds:
            if run.info.status == "FINISHED":
                if cell.result is None:  # the last report stands until there is a new one
                    return run.info.run_id
                if run.data.tags.get(runs.RESULT) == cell.result:
                    return self._keep(run, name, tags, olds)
        tags |= cell.tags | cell.summary_tags | {runs.RESULT: cell.result or ""}
        now = int(time.time() * 1000)
        run_id = self._create(name, tags, now, olds)
        points = [(key, value, 0) for key, value in cell.summary.items()]
        self._log(run_id, [*points, *_points(cell.means, cell.steps)], now, cell.params)
        if cell.as_table and cell.result:
            self._client.log_text(run_id, _table(cell), TABLE)
        self._client.set_terminated(run_id)
        self._delete(olds)
        return run_id

    def _log_seed(self, cell: CellRuns, seed: SeedRun, parent: str, olds: Sequence[Any]) -> None:
        name, status = f"seed {seed.number}, {cell.name}", "FAILED" if seed.failure else "FINISHED"
        tags = self._marks | {runs.PARENT: parent}
        for run in olds:
            info = run.info
            if (info.status, info.start_time, info.end_time) == (status, seed.start, seed.end):
                self._keep(run, name, tags, olds)
                return
        if not cell.as_table:
            tags |= cell.tags | {runs.SEED: str(seed.number)}
            tags |= {"failure": seed.failure} if seed.failure else {}
            run_id = self._create(name, tags, seed.start, olds)
            params = cell.params | {"seed": str(seed.number)}
            self._log(run_id, _points(seed.curves, cell.steps), seed.end, params)
            self._client.set_terminated(run_id, status, seed.end)
        self._delete(olds)

    def _create(self, name: str, tags: dict[str, str], start: int, olds: Sequence[Any]) -> str:
        """With the name, description and tags that a user gave to the runs that it replaces."""
        shown = name
        for old in olds:
            tags = runs.users_tags(old.data.tags) | tags
            shown = _users_name(old) or shown
        run = self._client.create_run(self._experiment, start, tags | {runs.NAME: name}, shown)
        return run.info.run_id

    def _keep(self, run: Any, name: str, tags: dict[str, str], olds: Sequence[Any]) -> str:
        tags = tags | {runs.NAME: name, runs.RUN_NAME: _users_name(run) or name}
        if changed := dict(tags.items() - run.data.tags.items()):
            self._log(run.info.run_id, tags=changed)
        self._delete(old for old in olds if old is not run)
        return run.info.run_id

    def _delete(self, olds: Iterable[Any]) -> None:
        for run in olds:
            self._client.delete_run(run.info.run_id)

    def _log(
        self,
        run_id: str,
        points: Sequence[Point] = (),
        when: int = 0,
        params: Mapping[str, str] = {},
        tags: Mapping[str, str] = {},
    ) -> None:
        from mlflow.entities import Metric, Param, RunTag

        self._client.log_batch(
            run_id,
            # MLflow would turn infinity into 1.8e308, which flattens every chart.
            [Metric(k, v if math.isfinite(v) else math.nan, when, step) for k, v, step in points],
            [Param(*pair) for pair in params.items()],
            [RunTag(*pair) for pair in tags.items()],
            synchronous=True,
        )


def _users_name(run: Any) -> str | None:
    shown = run.info.run_name
    return shown if shown != run.data.tags.get(runs.NAME, shown) else None


def _points(curves: Curves, steps: Sequence[int]) -> list[Point]:
    return [
        (name, value, step)
        for name, values in curves.items()
        for value, step in zip(values.tolist(), steps, strict=True)
    ]


def _table(cell: CellRuns) -> str:
    """A row for each seed and size. A seed that failed has empty values."""
    names = list({name: None for seed in cell.seeds for name in seed.curves})
    rows: list[list[Any]] = [["seed", "size", *names]]
    for seed in cell.seeds:
        for at, size in enumerate(cell.steps):
            values = (seed.curves[name][at] if name in seed.curves else "" for name in names)
            rows.append([seed.number, size, *values])
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
