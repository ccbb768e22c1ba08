"""The tabular MDP. Every environment with numbered states is a view of one, with or without γ."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Bools, Floats, Ints, States
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.choice import FEW, cumulative, first_above
from rlfa_bench.envs.model import Model, Moves
from rlfa_bench.envs.reward_noise import RewardNoise
from rlfa_bench.native.compiled import compiled, inlined, kernel

Matrix = Any  # a NumPy array, or a SciPy csr_array

# Above this share of non-zero chances, a dense product is the faster one.
DENSE = 0.3


class Outcomes(NamedTuple):
    """A table as compiled code takes it, to pass to `first_state` and `draw`.

    For short calls pass `outcomes[:]`, since numba finds a plain tuple's type several times faster.
    """

    first_cdf: Floats
    rewards: Floats  # (H, S, A)
    rows_a_step: int  # S·A, or 0 if all steps share their transitions
    firsts: Ints  # where each row's outcomes start
    # By outcome. Each of the last three is empty if it would say nothing.
    cdf: Floats
    successors: NDArray[np.int32]
    gains: Floats
    ends: Bools


@dataclass(frozen=True, eq=False)
class Tables:
    """An exact `Model`. It trusts its arrays: `read_tables` makes one from a user's.

    The transitions have L layers: one for each step, or one that all steps share. They are a dense
    array (L, S, A, S), or a sparse matrix (L·S·A, S) whose entries are the outcomes of each pair.
    Outcomes may have rewards of their own, and may share a next state, which makes rewards random.
    """

    transitions: Matrix
    rewards: Floats  # the means, (H, S, A)
    initial: Floats  # (S,)
    features: Floats | None = None  # (S, A, d); None for one-hot features
    gains: Floats = field(default_factory=lambda: np.empty(0))  # by outcome
    ends: Bools = field(default_factory=lambda: np.empty(0, bool))  # by outcome
    allowed: Bools | None = None  # (H, S, A), if any action is forbidden
    as_points: bool = False  # whether a state is a row of one coordinate, and not an index
    noise: RewardNoise = field(default_factory=RewardNoise)  # `step` and `draw` leave it to callers

    exact = True

    def __post_init__(self) -> None:
        if isinstance(self.transitions, np.ndarray):  # compiled code reshapes it
            object.__setattr__(self, "transitions", np.ascontiguousarray(self.transitions))

    @property
    def horizon(self) -> int:
        return len(self.rewards)

    @property
    def n_states(self) -> int:
        return self.rewards.shape[1]

    @property
    def n_actions(self) -> int:
        return self.rewards.shape[2]

    @cached_property
    def states(self) -> States:
        numbers = np.arange(self.n_states)
        return numbers[:, None].astype(float) if self.as_points else numbers

    @cached_property
    def terminating(self) -> bool:
        return bool(self.ends.any())

    @cached_property
    def going_on(self) -> Matrix:
        """The chances of going on to each state, (L·S·A, S), in the form that multiplies faster."""
        laws = self.transitions
        if isinstance(laws, np.ndarray):
            return laws.reshape(-1, self.n_states)
        if self.terminating or not laws.has_canonical_format:
            # A copy, since SciPy merges entries in place, and outcomes must keep their order.
            laws = laws.copy()
            laws.data[np.flatnonzero(self.ends)] = 0
            laws.sum_duplicates()
        return laws.toarray() if laws.nnz > DENSE * laws.shape[0] * laws.shape[1] else laws

    @cached_property
    def laws(self) -> list[Matrix]:
        """`going_on` at each step, with the row s·A + a for the pair (s, a)."""
        pairs, rows = self.rewards[0].size, self.going_on.shape[0]
        if rows == pairs:
            return [self.going_on] * self.horizon
        return [self.going_on[first : first + pairs] for first in range(0, rows, pairs)]

    def moves(self, h: int = 0, states: States | None = None, actions: Ints | None = None) -> Moves:
        rewards, laws = self.rewards[h], self.laws[h]
        if states is not None or actions is not None:
            firsts = self.n_actions * self.numbers(self.states if states is None else states)
            rows = (
                firsts[:, None] + np.arange(self.n_actions) if actions is None else firsts + actions
            )
            rewards, laws = rewards.take(rows), laws[rows.ravel()]
        return Moves(rewards, lambda values: (laws @ values).reshape(rewards.shape))

    def numbers(self, states: States) -> Ints:
        return state_numbers(states, self.n_states)

    def rewards_of(self, state: int, action: int, h: int = 0) -> Floats:
        """Those that one pair can earn, before any Gaussian noise."""
        if self.noise.bernoulli:
            return np.array([0.0, 1.0])
        if not len(self.gains):
            return self.rewards[h, state, [action]]
        row = h * self.outcomes.rows_a_step + state * self.n_actions + action
        return self.outcomes.gains[slice(*self.outcomes.firsts[row : row + 2])]

    def start(self, uniforms: Floats) -> Ints:
        return np.searchsorted(self._first_cdf, uniforms, side="right")

    def step(
        self, h: int, states: States, actions: Ints, uniforms: Floats
    ) -> tuple[Floats, Ints, Bools]:
        """Rewards, the numbers of the next states, and whether each episode ends."""
        numbers = self.numbers(states) if self.as_points else np.asarray(states)
        actions = np.asarray(actions)
        if not numbers.shape == actions.shape == uniforms.shape:
            raise InputError(f"states have shape {numbers.shape} but actions {actions.shape}")
        if numbers.dtype.kind not in "iu" or actions.dtype.kind not in "iub":
            raise InputError("states and actions must be whole numbers")
        pairs = numbers.astype(np.int64, copy=False), actions.astype(np.int64, copy=False)
        *drawn, valid = _draw_all(self.outcomes[:], h, *pairs, uniforms)
        if not valid:
            raise InputError(f"a step, state or action is outside the table's {self.rewards.shape}")
        return drawn[0], drawn[1], drawn[2]

    @cached_property
    def outcomes(self) -> Outcomes:
        laws, pairs, gains, ends = self.transitions, self.rewards[0].size, self.gains, self.ends
        if isinstance(laws, np.ndarray):
            cdf, successors = cumulative(self.going_on).ravel(), np.empty(0, np.int32)
            firsts = np.arange(0, laws.size + 1, self.n_states)
        else:
            firsts, successors = laws.indptr.astype(np.int64), laws.indices.astype(np.int32)
            _accumulate_rows(firsts, cdf := laws.data.copy())
            if (width := np.diff(firsts).max()) <= FEW:
                # Rows repeat their last outcome up to one length, so no draw mispredicts a branch.
                at = np.minimum(firsts[:-1, None] + np.arange(width), firsts[1:, None] - 1).ravel()
                cdf, successors = cdf[at], successors[at]
                gains, ends = gains[at] if len(gains) else gains, ends[at] if len(ends) else ends
                firsts = width * np.arange(len(firsts))
        stride = pairs if len(firsts) > pairs + 1 else 0
        by_outcome = cdf, successors, gains, ends
        return Outcomes(self._first_cdf, self.rewards, stride, firsts, *by_outcome)

    @cached_property
    def _first_cdf(self) -> Floats:
        totals = np.cumsum(self.initial)
        return totals / totals[-1]


def state_numbers(states: States, n_states: int) -> Ints:
    given = np.ravel(states)
    numbers = given.clip(0, n_states - 1).astype(np.int64, copy=False)
    if (numbers != given).any():
        raise InputError(f"states must be whole numbers from 0 to {n_states - 1}")
    return numbers


def tabulate(model: Model) -> Tables:
    """Any model as plain arrays, in which state i stands for `model.states[i]`."""
    n, steps = len(model.states), [model.moves(h) for h in range(model.horizon)]
    checks.fits_in_memory(
        f"a table of transitions between {n:,} states",
        24.0 * model.horizon * n * n * model.n_actions,
        "take a coarser model",
    )
    laws = np.array([np.stack([*map(step.expected, np.eye(n))], axis=-1) for step in steps])
    return Tables(laws, np.array([step.rewards for step in steps]), model.initial)


@inlined
def first_state(outcomes: Outcomes, uniform: float) -> int:
    return first_above(outcomes.first_cdf, 0, len(outcomes.first_cdf), uniform)


@inlined
def draw(
    outcomes: Outcomes, h: int, state: int, action: int, uniform: float
) -> tuple[float, int, bool]:
    """The reward, the next state and whether the episode ends. It checks no index."""
    # Unsigned, so that compiled code does not look out for negative indices
    row = np.uint64(h * outcomes.rows_a_step + state * outcomes.rewards.shape[2] + action)
    first, last = outcomes.firsts[row], outcomes.firsts[row + np.uint64(1)]
    found = first_above(outcomes.cdf, first, last, uniform)
    at, place, choice = np.uint64(found), np.uint64(state), np.uint64(action)
    return (
        outcomes.gains[at] if len(outcomes.gains) else outcomes.rewards[h, place, choice],
        outcomes.successors[at] if len(outcomes.successors) else found - first,
        len(outcomes.ends) > 0 and outcomes.ends[at],
    )


@compiled()
def _draw_all(
    fields: tuple[Any, ...], h: int, states: Ints, actions: Ints, uniforms: Floats
) -> tuple[Any, ...]:
    """Its last result is whether all the indices were valid."""
    outcomes, n = Outcomes(*fields), len(states)
    horizon, n_states, n_actions = outcomes.rewards.shape
    rewards, reached, ended = np.empty(n), np.empty(n, np.int64), np.empty(n, np.bool_)
    for i in range(n):
        if not (0 <= h < horizon and 0 <= states[i] < n_states and 0 <= actions[i] < n_actions):
            return rewards, reached, ended, False
        rewards[i], reached[i], ended[i] = draw(outcomes, h, states[i], actions[i], uniforms[i])
    return rewards, reached, ended, True


@kernel
def _accumulate_rows(firsts: Ints, chances: Floats) -> None:
    for row in range(len(firsts) - 1):
        for at in range(firsts[row] + 1, firsts[row + 1]):
            chances[at] += chances[at - 1]
