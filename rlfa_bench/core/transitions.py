"""The data that discounted learners are fitted to."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.checks import InputError

MOST_ACTIONS = 10_000


class Transitions:
    """T steps (S, A, R, S′), in the order in which they happened.

    States have shape (T, d), or (T,) in one dimension. Actions are 0, 1, 2, … A terminated step
    has no future; a truncated one is an ordinary step. `n_actions` is needed only when the
    highest action may be absent from the data.
    """

    def __init__(
        self,
        states: Any,
        actions: Any,
        rewards: Any,
        next_states: Any,
        terminated: Any = None,
        n_actions: int | None = None,
    ) -> None:
        self.states: Floats = _state_rows("states", states)
        self.next_states: Floats = _state_rows("next_states", next_states)
        if self.next_states.shape != self.states.shape:
            raise InputError(
                f"next_states has shape {self.next_states.shape} but states has {self.states.shape}"
            )
        self.rewards: Floats = self._column("rewards", checks.finite_array("rewards", rewards))
        if n_actions is not None:
            n_actions = checks.count("n_actions", n_actions, most=MOST_ACTIONS)
        self.n_actions = n_actions
        labels = _labels("actions", actions, n_actions or MOST_ACTIONS)
        self.actions: Ints = self._column("actions", labels.astype(np.int64, copy=False))
        ended = np.zeros(len(self), bool) if terminated is None else terminated
        flags = _labels("terminated", ended, 2).astype(bool, copy=False)
        self.terminated: Bools = self._column("terminated", flags)

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, rows: slice | Ints | Bools) -> Transitions:
        parts: list[Any] = [column[rows] for column in self.columns]
        return Transitions(*[*parts, self.n_actions])

    @property
    def columns(self) -> tuple[Floats, Ints, Floats, Floats, Bools]:
        return self.states, self.actions, self.rewards, self.next_states, self.terminated

    @property
    def dim(self) -> int:
        return int(self.states.shape[1])

    @property
    def action_count(self) -> int:
        return self.n_actions or int(self.actions.max()) + 1

    def _column(self, name: str, values: Any) -> Any:
        if values.shape != (len(self),):
            raise InputError(
                f"{name} must have shape ({len(self)},), one for each row of states; "
                f"got {values.shape}"
            )
        return values


def joined(pieces: Iterable[Transitions], n: int) -> Transitions:
    """The n steps that the pieces hold, without keeping the pieces as well."""
    columns: list[Any] = []
    done = 0
    for piece in pieces:
        if len(piece) == n and piece.rewards.flags.writeable:
            return piece
        columns = columns or [np.empty((n, *c.shape[1:]), c.dtype) for c in piece.columns]
        for column, part in zip(columns, piece.columns, strict=True):
            column[done : done + len(piece)] = part
        done += len(piece)
    return Transitions(*[*columns, piece.n_actions])


def _state_rows(name: str, values: Any) -> Floats:
    array = checks.finite_array(name, values)
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"{name} must have shape (T, d) with T, d ≥ 1, got {array.shape}")
    return array.reshape(len(array), -1)


def _labels(name: str, values: Any, limit: int) -> Any:
    array = np.ascontiguousarray(values)
    if array.dtype.kind not in "biu":
        array = checks.finite_array(name, array)
    elif array.size and array.min() >= 0 and array.max() < limit:
        return array
    wrong = (array < 0) | (array >= limit)
    if array.dtype.kind == "f":
        wrong |= array != np.round(array)
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"{name} must be whole numbers from 0 to {limit - 1}, "
            f"but row {row} holds {array.flat[row]}"
        )
    return array
