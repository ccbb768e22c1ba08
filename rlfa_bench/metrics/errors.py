"""The metrics of an estimate and its policy, for problems of every kind."""

from typing import Protocol

import numpy as np

from rlfa_bench.core.arrays import Bools, Floats
from rlfa_bench.core.contracts import Truth
from rlfa_bench.envs.horizon.contract import States

ROUNDING = 1e-9


class Weighing(Protocol):
    @property
    def states(self) -> States: ...

    def mean(self, errors: Floats) -> float:
        """Of errors at `states`, in the shape of Q."""


class Estimating(Protocol):
    @property
    def points(self) -> States:
        """Those that stand for all states in a sup."""

    @property
    def law(self) -> Weighing: ...

    def q(self, states: States) -> Floats: ...

    def allowed(self, states: States) -> Bools | None: ...


class Acting[Against](Protocol):
    def loss(self, truth: Against) -> float:
        """How much less its policy earns than the best one."""


def sup_error(checkpoint: Estimating, truth: Truth) -> float:
    return float(distances(checkpoint, truth, checkpoint.points).max())


def mean_error(checkpoint: Estimating, truth: Truth) -> float:
    return checkpoint.law.mean(distances(checkpoint, truth, checkpoint.law.states))


def l2_error(checkpoint: Estimating, truth: Truth) -> float:
    return checkpoint.law.mean(distances(checkpoint, truth, checkpoint.law.states) ** 2) ** 0.5


def suboptimality[Against](checkpoint: Acting[Against], truth: Against) -> float:
    return checkpoint.loss(truth)


def distances(checkpoint: Estimating, truth: Truth, states: States) -> Floats:
    """A forbidden action has no error, and neither has an estimate that is exact but for rounding.

    Rounding grows with the number of samples, and would pass for divergence.
    """
    optimal, allowed = truth.q(states), checkpoint.allowed(states)
    errors = np.abs(checkpoint.q(states) - optimal)
    if allowed is not None:
        errors, optimal = (
            np.where(allowed, errors, 0.0),
            np.where(np.isfinite(optimal), optimal, np.nan),
        )
    return np.zeros_like(errors) if _is_rounding(float(errors.max()), optimal) else errors


def _is_rounding(error: float, optimal: Floats) -> bool:
    """Beside Q*'s spread, which ignores an offset, and its usual size, which ignores a penalty."""
    sizes = np.abs(optimal)
    largest = float(np.fmax.reduce(sizes, axis=None))
    if not 0 < error <= ROUNDING * largest:
        return False
    # Within each step of a horizon, since an offset adds up over the steps
    spread = (np.nanmax(optimal, axis=(-2, -1)) - np.nanmin(optimal, axis=(-2, -1))).max()
    return bool(error <= ROUNDING * min(max(spread, 1e-5 * largest), np.median(sizes[sizes > 0])))
