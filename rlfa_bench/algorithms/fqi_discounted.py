"""Fitted Q-iteration on one batch of transitions: Algorithm 1 of Long and Han, with a discount.

https://arxiv.org/abs/2302.09703
"""

import math
from functools import partial, reduce
from typing import Any, Self

import numpy as np

from rlfa_bench.approximators.contract import (
    Approximator,
    Function,
    Regression,
    checked_approximator,
)
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.fixed_point import reward_unit
from rlfa_bench.core.streams import Streams
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.contract import Discounted


class DiscountedFQI:
    """Regress y = R + γ·max_a q(S′, a) on (S, 1), for each action, again and again.

    Each regression is made about the mean of its targets, so that the penalty does not pull values
    of size 1/(1 − γ) towards 0. An action that the data never takes has no estimate: it is
    left out of the maximum, and its q is −∞.

    Args:
        gamma: the discount.
        approximator: the function class of the regressions.
        tolerance: a share of the typical distance between rewards. The iteration need not contract.
            It stops once a contraction would be this near its limit; `change` is its last step.
        seed: for an approximator that draws random numbers.
    """

    access = "transitions"

    def __init__(
        self, gamma: float, approximator: Approximator, tolerance: float = 1e-4, seed: int = 0
    ) -> None:
        self.gamma = checks.fraction("gamma", gamma)
        self.approximator = checked_approximator(approximator)
        self.tolerance = checks.positive("tolerance", tolerance)
        self.seed = checks.count("seed", seed, least=0)
        self._fits: dict[int, Function] = {}

    def memory(self, env: Discounted, size: int) -> float:
        return self._memory([math.ceil(size / env.n_actions)] * env.n_actions, env.dim)

    def fit(self, data: Transitions) -> Self:
        self.dim, self.n_actions, gamma = data.dim, data.action_count, self.gamma
        # The work is done in the rewards' own unit and, unless episodes end, about their median.
        ending = bool(data.terminated.any())
        origin = 0.0 if ending else float(np.median(data.rewards))
        self._origin, self._unit = origin / (1 - gamma), reward_unit(data.rewards, ending) or 1.0
        rewards, discounts = (data.rewards - origin) / self._unit, gamma * ~data.terminated
        # With noisy rewards this is wider than the range of Q*, and so never binds on it.
        low, high = min(rewards.min(), 0) / (1 - gamma), max(rewards.max(), 0) / (1 - gamma)
        self._range, by_action = (low, high), self._regressions(data)

        values = np.zeros(len(data))  # max_a q(S′, a)
        most_sweeps = math.log(max(high - low, self.tolerance) / self.tolerance) / -math.log(gamma)
        for _ in range(1 + math.ceil(most_sweeps)):
            targets = rewards + discounts * values
            q_next = (regression.at_next_states(targets) for regression in by_action.values())
            steps = reduce(np.maximum, q_next).clip(low, high) - values
            values, change = values + steps, float(np.abs(steps).max())
            if change * gamma <= self.tolerance * (1 - gamma):
                break
            if not ending:
                # A constant passes through a centred regression, so its whole series is known.
                values += gamma / (1 - gamma) * (steps.min() + steps.max()) / 2

        targets, self.change = rewards + discounts * values, change * self._unit
        self._fits = {action: regression.fit(targets) for action, regression in by_action.items()}
        return self

    def q(self, points: Any) -> Floats:
        """The estimate at each point, of shape (n, number of actions)."""
        if not self._fits:
            raise checks.InputError("call fit before q")
        inputs = _with_constant(checks.points("points", points, self.dim))
        values = np.full((len(inputs), self.n_actions), -np.inf)
        for action, function in self._fits.items():
            values[:, action] = np.clip(function(inputs), *self._range)
        return self._origin + self._unit * values

    def _regressions(self, data: Transitions) -> dict[int, _Centred]:
        rows = {int(a): np.flatnonzero(data.actions == a) for a in np.unique(data.actions)}
        self._memory([len(taken) for taken in rows.values()], data.dim)
        inputs, next_inputs = _with_constant(data.states), _with_constant(data.next_states)
        rng = partial(Streams(self.seed).rng, "approximator")
        return {
            a: _Centred(self.approximator.on(inputs[taken], rng(a)), taken, next_inputs)
            for a, taken in rows.items()
        }

    def _memory(self, counts: list[int], dim: int) -> float:
        total = sum(counts)
        needed = sum(self.approximator.memory(n, dim + 1, held=total) for n in counts)
        checks.fits_in_memory(
            f"fitted Q-iteration on {total:,} transitions",
            needed,
            "take fewer, or the approximator Nystrom (algo/approximator=nystrom) with a low rank",
        )
        return needed


def _with_constant(states: Floats) -> Floats:
    return np.column_stack([states, np.ones(len(states))])


class _Centred:
    """One action's regression, made about the mean of its rows' targets."""

    def __init__(self, regression: Regression, rows: Ints, next_inputs: Floats) -> None:
        self._regression, self._rows, self._at_next = regression, rows, regression.at(next_inputs)

    def at_next_states(self, targets: Floats) -> Floats:
        own = targets[self._rows]
        return (mean := own.mean()) + self._at_next(own - mean)

    def fit(self, targets: Floats) -> Function:
        own = targets[self._rows]
        function = self._regression.fit(own - (mean := own.mean()))
        return lambda inputs: mean + function(inputs)
