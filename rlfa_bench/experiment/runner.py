"""Running the tasks that the store lacks, after setting aside what it holds that is out of date."""

import sys
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

from rlfa_bench.analysis.results import describe
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.progress import Bar
from rlfa_bench.experiment.cells import Cell
from rlfa_bench.experiment.engines.engine import Engine, Job
from rlfa_bench.experiment.engines.pool import WorkerLostError
from rlfa_bench.experiment.schedule import Schedule
from rlfa_bench.experiment.settings import RunSettings
from rlfa_bench.experiment.store.records import Store
from rlfa_bench.experiment.store.review import Review, Work
from rlfa_bench.experiment.task import Lost, Outcome, Task

Waiting = Sequence[tuple[Cell, Sequence[int]]]


def distinct(cells: Sequence[Cell]) -> list[Cell]:
    """Cells that share a key share their tasks."""
    widest: dict[str, Cell] = {}
    for cell in cells:
        if cell.seeds > widest.setdefault(cell.key, cell).seeds:
            widest[cell.key] = cell
    return list(widest.values())


def missing_seeds(cell: Cell, store: Store) -> list[int]:
    return [n for n in range(cell.seeds) if store.result(cell.key, n) is None]


class Runner:
    """One run: `review` once, `run` for each round of seeds, `confirm` once, and `close`."""

    def __init__(
        self,
        cells: Sequence[Cell],
        engine: Engine,
        store: Store,
        settings: RunSettings,
        say: Callable[[str], None] = print,
    ) -> None:
        self._cells = {cell.key: cell for cell in cells}
        self._engine, self._store, self._say = engine, store, say
        most = sum(cell.max_seeds or cell.seeds for cell in cells)
        self._job = Job(cells, most, settings.cores, settings.time_limit, store.truth_folder)
        self._name, self._started = uuid.uuid4().hex, False
        self._is_kept = settings.output_dir is not None
        self._review = Review(store, self._outcomes)

    def review(self, fresh: bool = False, dry_run: bool = False) -> set[str]:
        """Set aside the results that no longer hold, say why, and return their cells' keys."""
        cells = list(self._cells.values())
        reasons = {} if fresh else self._review.stale(cells, replay=not dry_run)
        self._tell("Computing {cells} again: {}.", self._review.superseded(cells) | reasons)
        self._tell(
            "Reusing {cells} with less proof, since {} differs from one replay to the next.",
            {key: min(names) for key, names in self._review.unsteady.items() if key not in reasons},
        )
        outdated = set(self._cells if fresh else reasons)
        # All of them before any new task, so that a run that stops leaves no old seeds behind.
        for key in () if dry_run else outdated:
            self._store.set_aside(key)
            if fresh:
                self._store.forget_truth(self._cells[key].truth_scope)
        return outdated

    def run(self, waiting: Waiting) -> None:
        """Store each outcome as it arrives."""
        if not (total := sum(len(numbers) for _, numbers in waiting)):
            return
        schedule, problems = Schedule(waiting), Counter[str]()
        disturbed: dict[str, Outcome] = {}
        pause = 0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 10

        def work() -> Iterator[Work]:
            while cell := schedule.peek():
                task = cell.task(schedule.take(cell))
                if cell.key in disturbed:
                    keep(cell, task, disturbed[cell.key])
                # Another run in the same folder may have done it meanwhile.
                elif (done := self._store.result(cell.key, task.number)) and agreed(done) is done:
                    bar.update()
                else:
                    yield cell, task

        def agreed(outcome: Outcome) -> Outcome:
            change = not outcome.failure and self._review.agreement.admit(outcome)
            return _disturbed(change) if change else outcome

        def keep(cell: Cell, task: Task, outcome: Outcome) -> None:
            self._store.save(task, outcome)
            bar.update()
            if outcome.problem:
                problems[cell.key] += 1
                if problems[cell.key] == 1:
                    bar.write(f"{_name(cell)}, seed {task.number}: {outcome.problem}", sys.stderr)

        with Bar(total=total, unit="task", mininterval=pause, smoothing=0) as bar:
            self._review.witness(cell for cell, numbers in waiting if numbers and self._is_kept)
            for cell, task, outcome in self._outcomes(work()):
                if (judged := agreed(outcome)) is not outcome:
                    disturbed[cell.key] = judged
                schedule.timed(cell, outcome.seconds)
                keep(cell, task, judged)

    def confirm(self) -> None:
        """Fail the cells under which something has changed that no task could see."""
        if change := self._review.overwritten():
            raise InputError(
                f"another run is writing the same cells to {self._store.output_dir}, and between "
                f"the two {change}: give each an output_dir of its own"
            )
        for key, reason in self._review.changed_unseen().items():
            cell, outcome = self._cells[key], _disturbed(reason + ",")
            print(f"{_name(cell)}: {outcome.failure}", file=sys.stderr)
            self._store.set_aside(key)
            for number in range(cell.seeds):
                self._store.save(cell.task(number), outcome)

    def close(self) -> None:
        self._engine.close()

    def _outcomes(self, work: Iterable[Work]) -> Iterator[tuple[Cell, Task, Outcome]]:
        """As they finish. The engine starts when it is first needed."""
        running: dict[Future[Outcome], Work] = {}
        upcoming = iter(work)
        following = next(upcoming, None)
        if following and not self._started:
            self._engine.start(self._job)
            self._started = True
        while following or running:
            slots, memory = self._engine.room()
            while following and (len(running) < slots or not running):
                cell, task = following
                if running and cell.memory + sum(c.memory for c, _ in running.values()) > memory:
                    break
                running[self._engine.submit(replace(task, run=self._name))] = following
                following = next(upcoming, None)
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                yield *running.pop(future), _outcome(future)

    def _tell(self, sentence: str, reasons: Mapping[str, str]) -> None:
        groups = defaultdict(list)
        for key, reason in reasons.items():
            groups[reason].append(self._cells[key])
        for reason, (first, *others) in groups.items():
            more = f" and {len(others):,} more cell{'s' * (len(others) > 1)}" if others else ""
            self._say(sentence.format(reason, cells=_name(first) + more))


def _disturbed(change: str) -> Outcome:
    return Outcome(failure=f"{change} while the sweep ran, or differs between workers: run again")


def _name(cell: Cell) -> str:
    words = cell.algo, cell.env and f"on {cell.env}", describe(cell.settings)
    return " ".join(filter(None, words))


def _outcome(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except WorkerLostError as lost:
        return Lost(failure=str(lost))
