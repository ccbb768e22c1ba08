"""What a learner is told of a discounted table, or of a problem with features: never a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlfa_bench.core.answers import read_only
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.tables import state_numbers
from rlfa_bench.envs.walks import TableSteps


@dataclass(frozen=True)
class TableProblem:
    n_states: int
    n_actions: int
    gamma: float
    # Under synchronous sampling, the pairs of a round. Pieces then hold whole rounds.
    steps_a_round: int = 1

    def numbers(self, states: Any) -> Ints:
        return state_numbers(states, self.n_states)

    def columns(self, data: Transitions) -> tuple[Any, ...]:
        """Flat states, actions, rewards, next states and terminations, for compiled code to trust.

        States are whole numbers, held as floats.
        """
        shape = self.n_states, self.n_actions
        if not (isinstance(data, TableSteps) and (data.n_states, data.n_actions) == shape):
            self.numbers(np.append(data.states, data.next_states))
            if data.dim != 1 or data.actions.max() >= self.n_actions:
                raise InputError(f"steps must have one coordinate, and actions below {shape[1]}")
        if len(data) % self.steps_a_round:
            raise InputError(f"steps must come in whole rounds of {self.steps_a_round}")
        return tuple(_flat(column) for column in data.columns)


@dataclass(frozen=True, kw_only=True)
class EvaluationProblem(TableProblem):
    features: Floats  # φ, of shape (S, d)
    ratios: Floats  # the target policy's chances over the behaviour's, (S, A)
    first_weights: Floats  # (d,)

    def features_at(self, states: Floats) -> Floats:
        return self.features[self.numbers(states)]

    def typical(self) -> tuple[Floats, Floats]:
        return self.features, self.ratios

    def as_table(self, data: Transitions) -> tuple[Any, Any]:
        return (self.features, self.ratios, self.gamma), self.columns(data)


@dataclass(frozen=True)
class FeatureProblem:
    """Policy evaluation on continuous states, which come in arrays (n, dim)."""

    n_actions: int
    gamma: float
    features_at: Callable[[Floats], Floats]  # φ, of shape (n, d)
    ratios_at: Callable[[Floats], Floats]  # (n, A)
    first_weights: Floats
    spread: Floats  # states from all over the region

    def typical(self) -> tuple[Floats, Floats]:
        """Features and ratios by which to scale."""
        return self.features_at(self.spread), self.ratios_at(self.spread)

    def as_table(self, data: Transitions) -> tuple[Any, Any]:
        """(features, ratios, γ) and `TableProblem.columns`, as if each state met had a number."""
        if data.actions.max() >= self.n_actions:
            raise InputError(f"steps must have actions below {self.n_actions}")
        features = np.ascontiguousarray(
            self.features_at(np.vstack([data.states, data.next_states]))
        )
        first, second = np.arange(2.0 * len(data)).reshape(2, -1)
        columns = first, data.actions, data.rewards, second, data.terminated
        known = read_only(features), self.ratios_at(data.states), self.gamma
        return known, tuple(map(_flat, columns))


def _flat(column: Any) -> Any:
    """Always read-only, so that a kernel is compiled once."""
    flat = column.ravel()
    return read_only(flat) if flat.flags.writeable else flat
