"""Checkpoints of policy evaluation. Each metric is a root mean square under the stationary law."""

from typing import cast

import numpy as np

from rlfa_bench.algorithms.table_contract import ValueLearner
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.contract import Discounted
from rlfa_bench.envs.finite import FiniteEnv
from rlfa_bench.metrics.checkpoint import Checkpoint, NaNError
from rlfa_bench.metrics.contract import Metric, by_name
from rlfa_bench.metrics.reference import Reference
from rlfa_bench.truth.evaluation import PolicyValues


class ValueReference(Reference):
    @property
    def target(self) -> PolicyValues:
        self.uses += 1
        return cast(PolicyValues, self.source)


class ValueCheckpoint(Checkpoint):
    def __init__(self, size: int, learner: ValueLearner, env: Discounted) -> None:
        super().__init__(size, learner)
        self.env = env

    @property
    def v(self) -> Floats:
        """The estimate at every state of a table."""
        if not isinstance(self.env, FiniteEnv):
            raise InputError("on continuous states, ask for checkpoint.v_at(truth.target.states)")
        return self.v_at(self.env.tables.states)

    def v_at(self, states: Floats) -> Floats:
        return self.estimates.get(np.asarray(states), self._ask)

    def _ask(self, states: Floats) -> Floats:
        values = np.array(self.learner.v(states), float)
        if values.shape != (len(states),):
            raise InputError(f"v must return shape ({len(states)},), got {values.shape}")
        if np.isnan(values).any():
            raise NaNError("v", values)
        return values


def value_error(checkpoint: ValueCheckpoint, truth: ValueReference) -> float:
    return truth.target.norm(checkpoint.v_at(truth.target.states) - truth.target.v)


def fixed_point_error(checkpoint: ValueCheckpoint, truth: ValueReference) -> float:
    return truth.target.norm(checkpoint.v_at(truth.target.states) - truth.target.fixed_point)


def projected_bellman_error(checkpoint: ValueCheckpoint, truth: ValueReference) -> float:
    target, v = truth.target, checkpoint.v_at(truth.target.states)
    return target.norm(target.project(target.backup(v) - v))


METRICS: dict[str, Metric[ValueCheckpoint, ValueReference]] = by_name(
    fixed_point_error, value_error, projected_bellman_error
)
