"""Checkpoints of a discounted problem, and the metrics that only it has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlfa_bench.algorithms.contract import Estimator
from rlfa_bench.core import checks
from rlfa_bench.core.answers import frozen, read_only
from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.contracts import Truth
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.contract import Discounted
from rlfa_bench.metrics import errors, pairs, places
from rlfa_bench.metrics.checkpoint import Checkpoint, NaNError
from rlfa_bench.metrics.contract import Metric, by_name, metric
from rlfa_bench.metrics.points import profile_points, sup_points
from rlfa_bench.metrics.policies import Loss, Policy, loss_reader, mean_return
from rlfa_bench.metrics.reference import Reference
from rlfa_bench.truth.discounted import allowed_actions


@dataclass(frozen=True)
class StateLaw:
    """Equally likely states, each of which counts with its worst action."""

    states: Floats

    def mean(self, errors: Floats) -> float:
        # NumPy reduces a short last axis slowly, unless it is the outer one in memory.
        return float(np.asfortranarray(errors).max(axis=1).mean())


@dataclass
class Scene:
    """What the checkpoints of one run share. Each part is made only if a metric needs it."""

    env: Discounted
    streams: Streams
    largest_size: int
    stationary_states: Callable[[], Floats]

    @cached_property
    def points(self) -> Floats:
        return frozen(sup_points(self.env, self.largest_size))

    @cached_property
    def law(self) -> StateLaw:
        return StateLaw(frozen(self.stationary_states()))

    @cached_property
    def read_loss(self) -> Callable[[Policy], Loss]:
        return loss_reader(self.env, self.streams)


class DiscountedCheckpoint(Checkpoint):
    def __init__(self, size: int, learner: Estimator, seconds: float, scene: Scene) -> None:
        self.scene, self.env = scene, scene.env
        q, dim = checked_q(learner, self.env.n_actions), self.env.dim
        super().__init__(size, learner, lambda s: q(checks.points("states", s, dim)))
        self.seconds = seconds

    @property
    def points(self) -> Floats:
        return self.scene.points

    @property
    def law(self) -> StateLaw:
        return self.scene.law

    def allowed(self, states: Floats) -> Bools | None:
        return allowed_actions(self.env, states)

    def greedy(self, states: Floats) -> Ints:
        return checked_q(self.learner, self.env.n_actions)(states).argmax(axis=1)

    @cached_property
    def loss_against(self) -> Loss:
        return self.scene.read_loss(self.greedy)

    def loss(self, truth: Truth) -> float:
        return self.loss_against(truth)

    def profile(self, truth: Reference) -> dict[str, Floats] | None:
        asked = [checks.points("states", states, self.env.dim) for states in truth.asked()]
        line = profile_points(self.env, np.concatenate(asked))
        if len(line) < 2:  # one state makes no curve
            return None
        return {"x": line[:, 0], "truth": truth.q(line), "estimate": self.q(line)}


def policy_loss(checkpoint: DiscountedCheckpoint, truth: Truth) -> Loss:
    """`suboptimality` against the last truth alone, which saves solving for it on every grid."""
    return checkpoint.loss_against


@metric(level=True)
def policy_return(checkpoint: DiscountedCheckpoint, truth: Truth) -> float:
    rng = checkpoint.scene.streams.rng("policy_return")
    return mean_return(checkpoint.env, checkpoint.greedy, rng)


def seconds(checkpoint: DiscountedCheckpoint, truth: Truth) -> float:
    return checkpoint.seconds


Metrics = dict[str, Metric[DiscountedCheckpoint, Reference]]
AGAINST_TRUTH: Metrics = by_name(
    errors.sup_error,
    errors.mean_error,
    pairs.pair_error,
    errors.l2_error,
    errors.suboptimality,
    policy_loss,
    places.sup_from_edge,
    places.sup_from_corner,
)
METRICS: Metrics = AGAINST_TRUTH | by_name(policy_return, seconds)


def checked_q(
    learner: Estimator, n_actions: int, protect: Callable[[Floats], Floats] = read_only
) -> Callable[[Floats], Floats]:
    return lambda points: checked_values(learner.q(protect(points)), len(points), n_actions)


def checked_values(answer: object, n_states: int, n_actions: int) -> Floats:
    """What a learner's q returned. Actions past the last that it has seen have no estimate: −∞."""
    values = np.array(answer, float)
    if values.ndim != 2 or len(values) != n_states or not 0 < values.shape[1] <= n_actions:
        raise InputError(
            f"q must return shape {(n_states, n_actions)}, a row for each state and a "
            f"column for each action; got {values.shape}"
        )
    if np.isnan(values).any():
        raise NaNError("q", values)
    missing = n_actions - values.shape[1]
    return np.pad(values, [(0, 0), (0, missing)], constant_values=-np.inf) if missing else values
