"""What learners offer that evaluate a policy on a discounted problem, or plan on a table."""

from typing import Protocol

from rlfa_bench.algorithms.contract import Estimator
from rlfa_bench.algorithms.table_problem import EvaluationProblem, FeatureProblem
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.tables import Tables


class ValueLearner(Protocol):
    """`access = "evaluation"`: it learns a target policy's value from another policy's steps."""

    def partial_fit(self, data: Transitions, /) -> object: ...

    def v(self, states: Floats, /) -> Floats:
        """Of shape (n,)."""


class Evaluator(ValueLearner, Protocol):
    """On a table."""

    def begin_table(self, problem: EvaluationProblem, /) -> object: ...


class FeatureEvaluator(ValueLearner, Protocol):
    """On continuous states."""

    def begin_features(self, problem: FeatureProblem, /) -> object: ...


class Planner(Estimator, Protocol):
    """`access = "planning"`: it is given the model, and improves its estimate by iterations."""

    def begin_model(self, tables: Tables, gamma: float, /) -> object: ...

    def iterate(self, n: int, /) -> object:
        """n further iterations."""


class Randomising(Protocol):
    """Optional, for a planner whose policy is not the greedy one."""

    def policy(self, states: Floats, /) -> Floats:
        """Chances, of shape (n, actions)."""
