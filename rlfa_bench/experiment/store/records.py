"""The record: one file for each finished task, and each run's plan. See docs/running.md."""

import json
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlfa_bench.core.checks import InputError
from rlfa_bench.core.files import patiently, write_atomically
from rlfa_bench.experiment.cells import Cell
from rlfa_bench.experiment.plan import Plan
from rlfa_bench.experiment.store.agreement import Agreement
from rlfa_bench.experiment.store.live import readable
from rlfa_bench.experiment.store.migrations import plan_from_format_1
from rlfa_bench.experiment.task import Outcome, Task

FORMAT = 2
PLAN_FORMAT = 2
PLAN_FILE = "plan.json"
WITNESS_FILE = "witness.json"


@dataclass(frozen=True)
class Witness:
    """What seed 0 of a cell gave at a few small sizes. No values, if it could not be run so."""

    made_of: dict[str, str]
    sizes: list[int]
    values: dict[str, list[float]]


class Store:
    def __init__(self, output_dir: Path) -> None:
        self.output_dir = output_dir
        self.folder = output_dir / "store"
        self._tasks = self.folder / "tasks"
        self.truth_folder = self.folder / "truth"

    def save(self, task: Task, outcome: Outcome) -> None:
        """A failure is kept apart, so that it never replaces a result and is tried again."""
        path = self._path(task.cell, task.number, failed=bool(outcome.failure))
        given = {"cell": task.cell, "number": task.number, "base_seed": task.base_seed}
        given["parts"] = readable(task.parts, tagged=False)
        _write(path, task=given, outcome=vars(outcome))
        if not outcome.failure:
            patiently(self._path(task.cell, task.number, failed=True).unlink, missing_ok=True)

    def result(self, cell: str, number: int) -> Outcome | None:
        """None if it is missing or damaged."""
        return _outcome(self._path(cell, number, failed=False))

    def outcomes(self, cell: Cell) -> list[Outcome | None]:
        """Two runs at once may leave results of different inputs. They are never given together."""
        found = [
            self.result(cell.key, number) or _outcome(self._path(cell.key, number, failed=True))
            for number in range(cell.seeds)
        ]
        agreement = Agreement(filter(None, found))
        for number, outcome in enumerate(found):
            if outcome and not outcome.failure and (change := agreement.admit(outcome)):
                found[number] = Outcome(failure=f"{change} between seeds: run again")
        return found

    def results(self, cell: str) -> dict[int, Outcome]:
        """By seed, all that it has."""
        found = {number: self.result(cell, number) for number in self._numbers(cell)}
        return {number: outcome for number, outcome in found.items() if outcome}

    def has_results(self, cell: str) -> bool:
        return any(self.result(cell, number) for number in self._numbers(cell))

    def witness(self, cell: str) -> Witness | None:
        content = _read(self._tasks / cell / WITNESS_FILE)
        return content and Witness(**content["witness"])

    def save_witness(self, cell: str, witness: Witness) -> None:
        _write(self._tasks / cell / WITNESS_FILE, witness=vars(witness))

    def keys_by_age(self) -> list[str]:
        """The oldest first."""
        times = {}
        for path in self._tasks.glob(f"*/{WITNESS_FILE}"):
            with suppress(FileNotFoundError):
                times[path.parent.name] = path.stat().st_mtime_ns
        return sorted(times, key=times.__getitem__)

    def set_aside(self, cell: str) -> None:
        """All its seeds in one step. They are kept until the cell is set aside again."""
        if (self._tasks / cell).exists():
            place = self.folder / "replaced" / cell
            shutil.rmtree(place, ignore_errors=True)
            place.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # another run was quicker
                patiently((self._tasks / cell).rename, place / uuid.uuid4().hex[:8])

    def forget_truth(self, scope: str) -> None:
        shutil.rmtree(self.truth_folder / scope, ignore_errors=True)

    def save_plan(self, plan: Plan) -> None:
        self._tasks.mkdir(parents=True, exist_ok=True)  # which marks this as an output folder
        _write(
            self.output_dir / plan.folder_name / PLAN_FILE,
            format=PLAN_FORMAT,
            plan=plan.model_dump(),
        )

    def _numbers(self, cell: str) -> list[int]:
        stems = (path.stem for path in (self._tasks / cell).glob("*.json"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def _path(self, cell: str, number: int, failed: bool) -> Path:
        return self._tasks / cell / f"{number}{'.failed' if failed else ''}.json"


def read_plan(folder: Path) -> Plan:
    content = _read(folder / PLAN_FILE, PLAN_FORMAT)
    if content is None:
        raise InputError(f"{folder / PLAN_FILE} is damaged: run its command again to restore it")
    plan = content["plan"]
    return Plan.model_validate(plan_from_format_1(plan) if content["format"] == 1 else plan)


def _outcome(path: Path) -> Outcome | None:
    content = _read(path)
    return content and Outcome(**content["outcome"])


def _write(path: Path, **content: Any) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **content}))


def _read(path: Path, newest: int = FORMAT) -> Any:
    try:
        content = json.loads(patiently(path.read_bytes))
        version = content["format"]
    except FileNotFoundError, ValueError, KeyError, TypeError:
        return None
    if version not in range(1, newest + 1):
        raise InputError(f"{path} has format {version}, which needs a newer rlfa_bench")
    return content
