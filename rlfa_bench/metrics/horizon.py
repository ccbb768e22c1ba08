"""Checkpoints and truths of a finite-horizon problem, and the metrics that only it has."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rlfa_bench.core import checks
from rlfa_bench.core.abilities import offers
from rlfa_bench.core.answers import frozen
from rlfa_bench.core.arrays import Bools, Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.fixed_point import reward_unit
from rlfa_bench.envs.horizon.contract import HorizonEnv, Problem, QFunction, States
from rlfa_bench.envs.horizon.policies import greedy
from rlfa_bench.envs.model import Model
from rlfa_bench.metrics import errors
from rlfa_bench.metrics.checkpoint import Checkpoint, NaNError
from rlfa_bench.metrics.contract import Metric, by_name, metric
from rlfa_bench.metrics.reference import Reference, own_truths
from rlfa_bench.truth.horizon import Optimum, solve

# How far below Q* an estimate may lie by rounding, as shares of Q*'s spread and of its size
ROUNDING, LAST_DIGITS = 1e-9, 1e-14


@dataclass
class Induction:
    """The truth of a model. An inexact one's error is its distance from a coarser one's."""

    model: Model
    coarser: Induction | None = None

    @property
    def description(self) -> str:
        inexact = "quadrature; its error is estimated from a model half as fine"
        return inexact if self.coarser else "exact"

    def q(self, states: States) -> Floats:
        if np.array_equal(states, self.model.states):
            return self._optimum.q
        return np.array([self._optimum.q_at(h, states) for h in range(self.model.horizon)])

    def error(self, states: States) -> float:
        return float(np.abs(self.q(states) - self.coarser.q(states)).max()) if self.coarser else 0.0

    @cached_property
    def _optimum(self) -> Optimum:
        return solve(self.model)


@dataclass(eq=False, kw_only=True)
class HorizonReference(Reference):
    model: Model  # on which policies are evaluated

    @cached_property
    def states(self) -> States:
        return frozen(self.model.states)

    def loss(self, policy: Floats) -> float:
        """J* − J(π), for chances of shape (H, states, actions) on `states`."""
        return float(self.losses([policy])[0])

    def losses(self, policies: Sequence[Floats]) -> Floats:
        self.uses += 1
        stacked = not_nan("policy", np.array(policies, np.float64))
        if stacked.shape[1:] != (shape := self._optimum.q.shape):
            raise InputError(f"a policy must have shape {shape}, got {stacked.shape[1:]}")
        return self._optimum.losses(
            checks.probabilities("the rows of the learner's policy", stacked)
        )

    def regret(self, actions: NDArray[np.int32], episodes: NDArray[np.int32]) -> float:
        self.uses += 1
        return self._optimum.regret(actions, episodes)

    def optimistic(self, estimates: Floats) -> Bools:
        """Whether each of some tables on `states` is at least Q*, wherever actions are allowed."""
        self.uses += 1
        return np.asarray((estimates >= self._floor).reshape(len(estimates), -1).all(axis=1))

    @cached_property
    def _floor(self) -> Floats:
        q, allowed = self.q(self.states), _allowed(self.model)
        floor = q - ROUNDING * reward_unit(q[-1]) - LAST_DIGITS * np.abs(q)
        return floor if allowed is None else np.where(allowed, floor, -np.inf)

    @cached_property
    def _optimum(self) -> Optimum:
        q = self.q(self.states)
        return Optimum(self.model, q, np.vstack([q.max(axis=-1), np.zeros(len(self.states))]))


@dataclass
class HorizonScene:
    """What the checkpoints and truths of one run share."""

    env: HorizonEnv
    own_truth: object = None

    @cached_property
    def problem(self) -> Problem:
        return Problem.of(self.env)

    @cached_property
    def models(self) -> list[Model]:
        """The environment's, followed by a coarser one if our truth on it is not exact."""
        fine = self.env.model()
        alone = fine.exact or self.own_truth is not None
        return [fine] if alone else [fine, self.env.model(coarse=True)]

    def truths(self, cache: object) -> Iterator[HorizonReference]:
        env, (fine, *coarse) = self.env, self.models
        if self.own_truth is not None:
            shape = env.horizon, -1, env.n_actions
            for truth in own_truths(self.own_truth, env, self.problem.checked, shape):
                yield HorizonReference(truth, model=fine)
        elif coarse:
            rough = Induction(coarse[0])
            rival = HorizonReference(rough, model=coarse[0])
            yield HorizonReference(Induction(fine, rough), coarser=rival, model=fine)
        else:
            yield HorizonReference(Induction(fine), model=fine)

    def estimate(self, q: QFunction, states: States) -> Floats:
        return self.table("q", q, self.problem.checked(states))

    def table(self, name: str, function: QFunction, states: States) -> Floats:
        """A learner's policy or Q function at every step, with shape (H, states, actions)."""
        return not_nan(name, self.read(name, function, states))

    def read(self, name: str, function: QFunction, states: States) -> Floats:
        """The same, with no search for NaN."""
        table = np.array([function(h, states) for h in range(self.env.horizon)], dtype=np.float64)
        if table.shape[1:] != (shape := (len(states), self.env.n_actions)):
            raise InputError(f"the learner's {name} must give shape {shape}, got {table.shape[1:]}")
        return table


@dataclass
class ChanceRounds:
    """Those since the last checkpoint. Tables have shape (H, states, actions)."""

    policies: list[Floats] = field(default_factory=list)
    episodes: list[int] = field(default_factory=list)  # how many each policy played
    estimates: list[Floats] = field(default_factory=list)  # after each round, if there is a q

    def regret(self, truth: HorizonReference) -> float:
        return float(truth.losses(self.policies) @ self.episodes)


@dataclass
class ActionRounds:
    """The same for a compiled learner, whose policies choose one action."""

    actions: NDArray[np.int32]  # (n, H, states)
    episodes: NDArray[np.int32]
    n_actions: int
    estimates: Sequence[Floats] = ()

    @property
    def policies(self) -> Iterator[Floats]:
        return map(self.chances, self.actions)

    def chances(self, actions: NDArray[np.int32]) -> Floats:
        return np.equal.outer(actions, np.arange(self.n_actions)).astype(float)

    def regret(self, truth: HorizonReference) -> float:
        return truth.regret(self.actions, self.episodes)


Rounds = ChanceRounds | ActionRounds


class HorizonCheckpoint(Checkpoint):
    """Without a `policy`, the greedy one is meant. `rounds` has an entry for each model."""

    def __init__(
        self,
        size: int,
        learner: object,
        scene: HorizonScene,
        law: Callable[[], errors.Weighing],
        q: QFunction | None,
        policy: QFunction | None = None,
        rounds: Sequence[Rounds] = (),
    ) -> None:
        super().__init__(size, learner, None if q is None else partial(scene.estimate, q))
        self.scene, self.env, self._law = scene, scene.env, law
        self._policy, self._rounds = policy, rounds

    @cached_property
    def law(self) -> errors.Weighing:
        return self._law()

    @property
    def points(self) -> States:
        return self.law.states

    def allowed(self, states: States) -> Bools | None:
        allowed = _allowed(self.scene.models[0])
        return None if allowed is None else allowed[:, states]

    def policy(self, states: States) -> Floats:
        """Chances, of shape (H, n, actions)."""
        self._while_live()
        if self._policy:
            return self.scene.table("policy", self._policy, states)
        return greedy(self.q(states).clip(-checks.LARGEST_VALUE, checks.LARGEST_VALUE))

    def loss(self, truth: HorizonReference) -> float:
        return truth.loss(self.policy(truth.states))

    def rounds(self, truth: HorizonReference) -> Rounds:
        """With their tables on `truth.states`."""
        self._while_live()
        for model, rounds in zip(self.scene.models, self._rounds, strict=False):
            if model is truth.model:
                return rounds
        raise InputError("only a metric with over_rounds, under sampling=episodes, has rounds")

    def profile(self, truth: Reference) -> dict[str, Floats] | None:
        if not self.estimates.questions or self.points.shape[1:] != (1,):
            return None
        x, order = self.points, self.points[:, 0].argsort()
        first_step = {"x": x[:, 0], "truth": truth.q(x)[0], "estimate": self.q(x)[0]}
        return {name: values[order] for name, values in first_step.items()}

    def let_go(self) -> None:
        super().let_go()
        self._policy, self._rounds = None, ()


@metric(over_rounds="sum")
def regret(checkpoint: HorizonCheckpoint, truth: HorizonReference) -> float:
    """Σ J* − J(π) over the episodes: Long and Han's (13)."""
    return checkpoint.rounds(truth).regret(truth)


@metric(over_rounds="mean")
def optimism(checkpoint: HorizonCheckpoint, truth: HorizonReference) -> float:
    """The share of rounds after which Q ≥ Q* everywhere: Long and Han's (72)."""
    return float(truth.optimistic(np.array(checkpoint.rounds(truth).estimates)).sum())


class _Forbidding(Protocol):
    allowed: Bools | None


def _allowed(model: Model) -> Bools | None:
    return model.allowed if offers(model, _Forbidding) else None


def not_nan(name: str, table: Floats) -> Floats:
    if table.size and math.isnan(table.item(table.argmax())):  # faster than isnan and any
        raise NaNError(name, table)
    return table


Metrics = dict[str, Metric[HorizonCheckpoint, HorizonReference]]
OF_ESTIMATES: Metrics = by_name(errors.l2_error, errors.sup_error, errors.mean_error)
OF_POLICIES: Metrics = by_name(errors.suboptimality)
OF_ROUNDS: Metrics = by_name(regret, optimism)
