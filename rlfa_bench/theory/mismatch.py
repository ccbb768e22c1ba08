"""Distribution mismatch on a finite or discretised MDP (sections 4.2 and 6.2).

`env` is a finite-horizon environment or its model. Arrays run over the model's states.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.theory.bracket import Bracket
from rlfa_bench.theory.gram import distribution
from rlfa_bench.theory.occupancies import Occupancies, model_of, within_limit
from rlfa_bench.truth.horizon import evaluate, solve

# Up to this many deterministic policies, a sup over Π tries them all and is exact.
MOST_POLICIES = 4096
MOST_STARTS = 32


def occupancy(env: Any, policy: Any) -> Floats:
    """The law of (S_h, A_h) at each step, shape (H, S, A), for a policy of that shape or (S, A)."""
    laws = Occupancies(env)
    return laws.of(checks.probabilities("policy", _each_step("policy", policy, laws.model)))


def pi_norm(env: Any, function: Any) -> float:
    """‖g‖_Π of Definition 2: the largest |E g(S_h, A_h)| over all steps and policies. Exact.

    `function` has shape (S, A), or (H, S, A) for one that changes with the step.
    """
    laws = Occupancies(env)
    return float(laws.ranges(_each_step("function", function, laws.model)).max())


def concentration_coefficient(
    env: Any, nu: Any = None, most_policies: int = MOST_POLICIES
) -> Bracket:
    """The least C in (134): the largest ‖dρ/dν‖ in L²(ν), over all steps and policies.

    `nu` has shape (S, A) or (H, S, A), and is uniform by default. C is infinite if ν misses a pair
    that some policy can reach.
    """
    laws = within_limit(env)
    tables = [None] * laws.horizon if nu is None else _each_step("nu", nu, laws.model)
    # At the last step the worst policy takes the action that ν favours least.
    rarest = np.array([distribution("nu", table, laws.shape).min(axis=1) for table in tables])
    if (laws.reachable & (rarest == 0)).any():
        return Bracket(math.inf, math.inf)
    low = high = 0.0
    for h in reversed(range(laws.horizon)):
        weights = laws.reachable[h] / np.where(laws.reachable[h], rarest[h], 1)
        norm = partial(_density_norm, weights)
        if (vertices := laws.vertices(h, most_policies)) is not None:
            low = max(low, norm(vertices)[0].max())
            continue
        # ρ is a mixture of rows of P, and a norm is convex.
        mixed = math.inf
        if h:
            mixed = laws.largest(np.sqrt(laws.moves[h - 1] ** 2 @ weights), h - 1)[0]
        if mixed <= low:
            continue
        # Σ ρ²/ν is at most Σ ρ·(the most that any policy puts there)/ν.
        indicators = np.eye(laws.n_states).repeat(laws.n_actions, axis=0)
        peaks = laws.largest(indicators, h)
        capped = math.sqrt(laws.largest(indicators @ (peaks * weights), h)[0])
        high = max(high, min(mixed, capped))
        starts = indicators[:, np.argsort(-(peaks**2) * weights)[:MOST_STARTS]]
        low = max(low, laws.climb(norm, starts, np.full(starts.shape[1], h))[0].max())
    return Bracket.between(low, max(low, high))


@dataclass(frozen=True)
class GreedyLoss:
    loss: float  # J* − J(π̂), which is (49)
    bound: float  # (50)


def greedy_loss(env: Any, q_estimate: Any) -> GreedyLoss:
    """Both sides of (49)–(50) for the greedy policy of an estimate of Q*, of shape (H, S, A)."""
    model = model_of(env)
    estimate, optimum = _each_step("q_estimate", q_estimate, model), solve(model)
    actions = np.arange(estimate.shape[-1])
    greedy, best = (q.argmax(axis=-1)[..., None] == actions for q in (estimate, optimum.q))
    policy = greedy.astype(float)
    by_state = np.vecdot(optimum.q - estimate, best - policy)
    bound = evaluate(model, policy, np.broadcast_to(by_state[..., None], policy.shape)).total
    return GreedyLoss(optimum.suboptimality(policy), bound)


def _density_norm(weights: Floats, laws: Floats) -> tuple[Floats, Floats]:
    by_action = laws.reshape(len(weights), -1, laws.shape[1])
    states = by_action.sum(axis=1)
    norms = np.sqrt(weights @ states**2)
    return norms, (states * weights[:, None] / norms).repeat(by_action.shape[1], axis=0)


def _each_step(name: str, values: Any, model: Any) -> Floats:
    array, whole = checks.finite_array(name, values), (model.horizon, *model.rewards(0).shape)
    if array.shape not in (whole, whole[1:]):
        raise InputError(f"{name} must have shape {whole[1:]} or {whole}, got {array.shape}")
    return np.broadcast_to(array, whole)
