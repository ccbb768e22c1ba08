"""Whether a cell's stored results are what it would give now.

Two tests must pass. The inputs that its tasks were seen to use are unchanged. And a replay gives
the same numbers, which also catches what cannot be seen, such as a file that is read in C.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.cells import Cell
from rlfa_bench.experiment.store.agreement import Agreement
from rlfa_bench.experiment.store.fingerprints import SETTINGS_DIGITS
from rlfa_bench.experiment.store.inputs import Inputs, changes, is_written
from rlfa_bench.experiment.store.observer import observer
from rlfa_bench.experiment.store.records import Store, Witness
from rlfa_bench.experiment.task import Lost, Outcome, Task

# A witness is seed 0 at the first few sizes, as long as they are this share of all.
WITNESS_SIZES, WITNESS_SHARE = 3, 1 / 16
# Whole tasks of the user's code are replayed too, if all together took less than this.
CHEAP_SECONDS = 1.0
# Before a difference is believed, the replay must repeat itself this often.
REPEATS = 2
# Machines may round differently.
ROUNDING = 1e-9

Values = dict[str, list[float]]
Work = tuple[Cell, Task]
# It runs the tasks, and gives back each with its outcome, in any order.
Execute = Callable[[Iterable[Work]], Iterator[tuple[Cell, Task, Outcome]]]


@dataclass
class _Replay:
    cell: Cell
    task: Task
    expected: Values
    outcome: Outcome | None = None


class Review:
    """For one run. `agreement` holds the inputs that all its results, old and new, share."""

    def __init__(self, store: Store, execute: Execute) -> None:
        self._store, self._execute = store, execute
        self.agreement = Agreement()
        self.unsteady: dict[str, set[str]] = defaultdict(set)  # metrics that do not repeat, by key
        self._witnessed: dict[str, Cell] = {}

    def stale(self, cells: Sequence[Cell], replay: bool = True) -> dict[str, str]:
        """By key, why stored results no longer hold. Without `replay`, as far as is seen here."""
        reasons: dict[str, str] = {}
        stored: dict[str, Agreement] = {}
        replays: list[_Replay] = []
        for cell in cells:
            if not (results := self._store.results(cell.key)):
                continue
            stored[cell.key] = agreement = Agreement(results.values())
            in_order = sorted(results.values(), key=lambda o: o.started + o.seconds)
            if differences := [*filter(None, map(agreement.admit, in_order))]:
                reasons[cell.key] = f"{differences[0]} between its seeds"
            elif replay:
                replays += self._replays(cell, results, [*agreement.inputs], len(cells))
            else:
                reasons[cell.key] = _changed(agreement.inputs, _as_seen_here(agreement.inputs))
        for each, outcome in self._run(replays):
            before, is_lost = stored[each.cell.key].inputs, isinstance(outcome, Lost)
            if change := _changed(before, _as_seen_here(before) if is_lost else outcome):
                reasons[each.cell.key] = change
            elif is_lost and each.cell.key not in reasons:
                raise InputError(
                    f"the stored results of {each.cell.algo} could not be checked by a replay "
                    f"({outcome.failure}). They are kept: run again with more time or memory, or "
                    "with --fresh to replace them"
                )
        reasons |= self._differing([each for each in replays if each.cell.key not in reasons])
        for key, agreement in stored.items():
            if not reasons.get(key):
                self.agreement.inputs |= agreement.inputs
                self.agreement.written |= agreement.written
        return {key: reason for key, reason in reasons.items() if reason}

    def superseded(self, cells: Sequence[Cell]) -> dict[str, str]:
        """By key, why a cell has no results although its settings have been run before."""
        current, earlier = {cell.key for cell in cells}, {}
        for key in self._store.keys_by_age():
            if key not in current:
                earlier[key[:SETTINGS_DIGITS]] = key
        reasons = {}
        for cell in cells:
            before = earlier.get(cell.key[:SETTINGS_DIGITS])
            witness = before and self._store.witness(before)
            if witness and not self._store.witness(cell.key):
                old, new = witness.made_of, cell.made_of
                names = [name for name in new if old.get(name, new[name]) != new[name]]
                reasons[cell.key] = changes(old, new, names or sorted(new.keys() ^ old.keys()))
        return {key: reason for key, reason in reasons.items() if reason}

    def witness(self, cells: Iterable[Cell]) -> None:
        """Before a cell's first task, store what a cheap part of it gives."""
        work = []
        for cell in cells:
            if cell.key in self._witnessed:
                continue
            self._witnessed[cell.key] = cell
            old = self._store.witness(cell.key)
            if old and old.values and self._store.has_results(cell.key):
                continue
            if "sizes" in cell.parts["sampling"]:
                work.append((cell, _at(cell, _cheap_sizes(cell.sizes))))
            else:
                self._store.save_witness(cell.key, Witness(cell.made_of, [], {}))
        for cell, task, outcome in self._execute(work):
            values = {} if outcome.failure or self.agreement.admit(outcome) else outcome.values
            sizes = task.parts["sampling"]["sizes"]
            self._store.save_witness(cell.key, Witness(cell.made_of, sizes, values))

    def overwritten(self) -> str:
        """How the stored results now differ from this run's, through another run in its folder."""
        cells = filter(_runs_users_code, self._witnessed.values())
        results = (each for cell in cells for each in self._store.results(cell.key).values())
        return next(filter(None, map(self.agreement.admit, results)), "")

    def changed_unseen(self) -> dict[str, str]:
        """After the last task: the cells whose witness no longer repeats, for no cause that was
        seen. Nothing tells which of their seeds came before the change."""
        replays = [
            _Replay(cell, _at(cell, witness.sizes), witness.values)
            for key, cell in self._witnessed.items()
            if _runs_users_code(cell) and (witness := self._store.witness(key)) and witness.values
        ]
        unexplained = [
            each
            for each, outcome in self._run(replays)
            if not outcome.failure and not self.agreement.admit(outcome)
        ]
        return self._differing(unexplained)

    def _replays(
        self, cell: Cell, results: dict[int, Outcome], inputs: list[str], n_cells: int
    ) -> Iterator[_Replay]:
        number = min(results, key=lambda number: results[number].seconds)
        cheap = results[number].seconds * n_cells < CHEAP_SECONDS and _runs_users_code(cell)
        witness = self._store.witness(cell.key)
        if witness and witness.values:
            yield _Replay(cell, replace(_at(cell, witness.sizes), recheck=inputs), witness.values)
        if cheap or not (witness and witness.values):
            yield _Replay(cell, replace(cell.task(number), recheck=inputs), results[number].values)

    def _run(self, replays: Sequence[_Replay]) -> Iterator[tuple[_Replay, Outcome]]:
        by_task = {id(each.task): each for each in replays}
        for _, task, outcome in self._execute((each.cell, each.task) for each in replays):
            by_task[id(task)].outcome = outcome
            yield by_task[id(task)], outcome

    def _differing(self, replays: Sequence[_Replay]) -> dict[str, str]:
        reasons, doubtful = {}, []
        for each in replays:
            assert each.outcome
            if each.outcome.failure:
                reasons[each.cell.key] = f"a replay failed ({each.outcome.failure.splitlines()[0]})"
            elif _unequal(each.expected, each.outcome.values):
                doubtful.append((each, each.outcome.values))
        again = [
            _Replay(each.cell, replace(each.task, recheck=()), values)
            for each, values in doubtful
            for _ in range(REPEATS)
        ]
        for each, outcome in self._run(again):
            if not outcome.failure and (unequal := _unequal(each.expected, outcome.values)):
                self.unsteady[each.cell.key] |= unequal
        for each, values in doubtful:
            if metrics := _unequal(each.expected, values) - self.unsteady.get(each.cell.key, set()):
                reasons[each.cell.key] = (
                    f"a replay gives another {min(metrics)}, so something changed out of Python's "
                    "sight, such as a file that compiled code or another program reads"
                )
        return reasons


def _as_seen_here(inputs: Inputs) -> Outcome:
    names = [name for name in inputs if not name.startswith("memory:")]
    return Outcome(inputs={name: observer().state(name) for name in names})


def _changed(before: Inputs, replay: Outcome) -> str:
    now = replay.inputs
    names = [name for name, state in before.items() if now.get(name, state) != state]
    return changes(before, now, [name for name in names if not is_written(name, replay.written)])


def _unequal(one: Values, other: Values) -> set[str]:
    return {
        name
        for name in (one.keys() | other.keys()) - {"seconds"}
        if len(one.get(name, ())) != len(other.get(name, ()))
        or not np.allclose(one[name], other[name], rtol=ROUNDING, atol=0, equal_nan=True)
    }


def _cheap_sizes(sizes: Sequence[int]) -> list[int]:
    shares = np.cumsum(sizes, dtype=float) / float(sum(sizes))
    if shares[0] > 4 * WITNESS_SHARE:
        return [max(1, int(sum(sizes) * WITNESS_SHARE / 2))]
    return list(sizes[: np.clip((shares <= WITNESS_SHARE).sum(), 1, WITNESS_SIZES)])


def _at(cell: Cell, sizes: list[int]) -> Task:
    sampling = cell.parts["sampling"] | {"sizes": sizes}
    return replace(cell.task(0), parts=cell.parts | {"sampling": sampling})


def _runs_users_code(cell: Cell) -> bool:
    return any(name.startswith(("module:", "object:")) for name in cell.made_of)
