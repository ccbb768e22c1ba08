"""Errors of a finite-horizon estimate, and the ground truth that they are measured against."""

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.contracts import Measurements
from rlfa_bench.envs.horizon.contract import HorizonEnv, QFunction, States
from rlfa_bench.envs.horizon.policies import greedy
from rlfa_bench.truth.horizon import Optimum, solve

Q_METRICS = ("l2_error", "sup_error", "mean_error", "suboptimality")


def optima(env: HorizonEnv) -> list[Optimum]:
    """The truth, followed by a coarser one if it is not exact."""
    model = env.model()
    return [solve(model)] if model.exact else [solve(model), solve(env.model(coarse=True))]


def answers(name: str, function: QFunction, states: States, optimum: Optimum) -> Floats:
    """A learner's policy or Q function at every step, with shape (H, states, actions)."""
    horizon, _, n_actions = optimum.q.shape
    table = np.array([function(h, states) for h in range(horizon)], dtype=np.float64)
    if table.shape[1:] != (len(states), n_actions):
        raise InputError(
            f"the learner's {name} must give shape {len(states), n_actions}, got {table.shape[1:]}"
        )
    if not np.isfinite(table).all():
        raise InputError(f"the learner's {name} is not finite everywhere")
    return table


def q_errors(estimate: Floats, truth: Floats, weights: Floats) -> dict[str, float]:
    """Tables have shape (H, states, actions). Means are in ν_h, and then over the steps."""
    errors = np.abs(estimate - truth)
    return {
        "l2_error": float(np.sqrt(np.vdot(weights, errors**2) / len(errors))),
        "sup_error": float(errors.max()),
        "mean_error": float(np.vdot(weights, errors) / len(errors)),
    }


def greedy_suboptimality(q: QFunction, optimum: Optimum) -> float:
    return optimum.suboptimality(greedy(answers("q", q, optimum.model.states, optimum)))


def measurements(rows: list[list[dict[str, float]]]) -> Measurements:
    """`rows` holds, for each size, the metrics against each of `optima`."""
    names = list(rows[0][0])
    found = Measurements({name: [row[0][name] for row in rows] for name in names})
    if len(rows[0]) > 1:
        found.truth = "quadrature; its error is estimated from a model half as fine"
        # One figure must serve all sizes: the worst relative change, at the smallest value.
        for name, values in found.values.items():
            shares = [abs(a[name] - b[name]) / a[name] for a, b in rows if a[name] > 0]
            found.truth_errors[name] = max(shares, default=0.0) * min(values)
    return found
