"""The perturbation response of Definition 2, in an RKHS.

With K = FFᵀ, m = Fᵀρ and C = Fᵀdiag(ν)F, the largest ∫g dρ with ‖g‖ ≤ 1 and ‖g‖_ν ≤ ε is R, where
R² = min over t in [0, 1] of mᵀ(tI + (1 − t)C/ε²)⁻¹m.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import eigh

from rlfa_bench.approximators.krylov import projections, triangle
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.compiled import compiled
from rlfa_bench.theory import gram
from rlfa_bench.theory.bracket import Bracket
from rlfa_bench.theory.gram import KernelFunction
from rlfa_bench.theory.mismatch import MOST_POLICIES
from rlfa_bench.theory.occupancies import Occupancies, within_limit

MOST_STARTS = 1024
SPREAD_STARTS = 32
# Below it ε² drowns in the rounding of a kernel whose values are near 1.
SMALLEST_SCALE = 1e-6


def scale(epsilon: Any) -> float:
    return checks.number("epsilon", checks.positive("epsilon", epsilon), SMALLEST_SCALE, 1e100)


class Perturbations:
    """B_{ε,ν}, in the basis that is orthogonal under both the RKHS norm and ν."""

    def __init__(self, factor: Floats, nu: Floats, epsilon: float) -> None:
        weighted = factor * np.sqrt(nu)[:, None]
        variances, rotation = eigh(weighted.T @ weighted, check_finite=False, driver="evd")
        self.basis = factor @ rotation
        self.stiffness = np.maximum(variances, 0) / epsilon**2

    def response(self, laws: Floats) -> tuple[Floats, Floats]:
        """R for each column ρ, and the function g that attains it."""
        responses, weights = self.solve(laws)
        return responses, self.basis @ weights.T

    def solve(self, laws: Floats) -> tuple[Floats, Floats]:
        """R for each column ρ, and as rows the coefficients of g in the basis."""
        return self._solve(laws.T @ self.basis)

    def point_response(self) -> tuple[Floats, Floats]:
        """The same for each point mass."""
        return self._solve(self.basis)

    def _solve(self, means: Floats) -> tuple[Floats, Floats]:
        weights = means / balanced(means**2, self.stiffness)
        responses = np.sqrt(np.vecdot(means, weights))
        return responses, weights / np.where(responses > 0, responses, 1)[:, None]


def balanced(squares: Floats, stiffness: Floats) -> Floats:
    """For each row m², t + (1 − t)·stiffness at the t that minimises Σ m²/(that)."""
    odds = _best_odds(squares, stiffness)[:, None]
    return (odds + stiffness) / (odds + 1)


@compiled(fastmath={"contract", "reassoc"})
def _best_odds(squares: Floats, stiffness: Floats) -> Floats:
    """t/(1 − t)"""
    found = np.empty(len(squares))
    for row in range(len(squares)):
        # Newton's method on ln(‖g‖_ν/ε‖g‖), which rises with the log-odds of t.
        low, high, odds = -70.0, 70.0, 0.0
        for _ in range(80):
            ratio = np.exp(odds)
            norm = spread = norm_change = spread_change = 0.0
            for i in range(len(stiffness)):
                inverse = 1 / (ratio + stiffness[i])
                term = squares[row, i] * inverse * inverse
                norm += term
                spread += term * stiffness[i]
                norm_change += term * inverse
                spread_change += term * inverse * stiffness[i]
            if spread > norm:
                high = odds
            else:
                low = odds
            slope = 2 * ratio * (norm_change / norm - spread_change / spread)
            step = np.log(norm / spread) / slope
            if abs(step) < 1e-8 or high - low < 1e-8 or low > 60 or high < -60:
                break
            odds = odds + step if low < odds + step < high else (low + high) / 2
        found[row] = ratio
    return found


def response_to(kernel: KernelFunction, points: Any, rho: Any, nu: Any, epsilon: float) -> float:
    """The largest |∫g dρ| with ‖g‖ ≤ 1 and ‖g‖_ν ≤ ε, for ρ and ν on the same points. Exact."""
    points, epsilon = gram.as_points("points", points), scale(epsilon)
    rho = gram.distribution("rho", rho, (len(points),))
    nu = gram.distribution("nu", nu, (len(points),))
    gram.require_room(points)
    if gram.is_built_in(kernel):
        upper = triangle(kernel, points)
    else:
        upper = gram.gram(kernel, points)
        gram.pivoted_cholesky(upper)  # refuses what is not positive semi-definite
    for space in projections(upper, nu / epsilon**2, rho, in_rkhs=True):
        # The best g in the space is feasible, and R² exceeds its value by at most residual²/t.
        values = np.maximum(space.values, 0)
        odds = _best_odds(space.start[None] ** 2, values)[0]
        solution = space.start / (odds + values)
        square = (1 + odds) * (space.start @ solution)
        if (space.leak @ solution) ** 2 * (1 + odds) <= 1e-8 * square * odds:
            return float(np.sqrt(square))
        if len(solution) > len(points) / 2:  # from here the whole spectrum is cheaper
            break
    ball = Perturbations(gram.factor(kernel, points), nu, epsilon)
    return float(ball.solve(rho[:, None])[0][0])


def perturbation_response(
    env: Any,
    kernel: KernelFunction,
    epsilon: float,
    nu: Any = None,
    most_policies: int = MOST_POLICIES,
) -> Bracket:
    """R(Π(P, μ), H_k, ε, ν). The kernel acts on the environment's features; `nu` has shape (S, A).

    The lower end is attained by a policy, and the upper end comes from relaxations.
    """
    laws = within_limit(env)
    weights = gram.distribution("nu", nu, laws.shape).ravel()
    ball = Perturbations(pair_factor(env, laws, kernel), weights, scale(epsilon))
    return response_bracket(laws, ball, hard_laws(laws, ball, most_policies), most_policies)


def hidden_rewards(env: Any, kernel: KernelFunction, epsilon: float, nus: Floats) -> Floats:
    """For each step and its ν, the member of B_{ε,ν} with the largest Π(h)-norm that is found."""
    laws = within_limit(env)
    factor, rewards = pair_factor(env, laws, kernel), []
    for h, nu in enumerate(nus):
        if h == 0 or not np.array_equal(nu, nus[h - 1]):
            ball = Perturbations(factor, nu.ravel(), scale(epsilon))
        hard = hard_laws(laws, ball, MOST_POLICIES, h)
        rewards.append(ball.response(hard[:, [ball.solve(hard)[0].argmax()]])[1])
    return np.reshape(rewards, nus.shape)


def pair_features(env: Any, states: Any) -> Floats:
    if not hasattr(env, "features"):
        raise checks.InputError("the kernel acts on features: give the environment, not its model")
    features = env.features(states)
    return features.reshape(-1, features.shape[-1])


def pair_factor(env: Any, laws: Occupancies, kernel: KernelFunction) -> Floats:
    return gram.factor(kernel, pair_features(env, laws.model.states))


def hard_laws(
    laws: Occupancies, ball: Perturbations, most_policies: int, step: int | None = None
) -> Floats:
    """Members of Π, or of Π(step), with a large response: all vertices if few, or local maxima."""
    steps = range(laws.horizon) if step is None else [step]
    found = [laws.vertices(h) for h in steps if laws.can_list(h + 1, most_policies)]
    if searched := [h for h in steps if not laws.can_list(h + 1, most_policies)]:
        found.append(laws.climb(ball.response, *_starts(laws, ball, np.array(searched)))[1])
    return np.hstack(found)


def response_bracket(
    laws: Occupancies, ball: Perturbations, hard: Floats, most_policies: int
) -> Bracket:
    responses = ball.solve(hard)[0]
    low = high = responses.max()
    if laws.can_list(laws.horizon, most_policies):
        return Bracket.between(low, high)
    # Any one t bounds every R² by a quadratic form ρᵀGρ. The hardest law's own is tried first.
    hardest = hard[:, responses.argmax()] @ ball.basis
    divisors = [balanced(hardest[None] ** 2, ball.stiffness)[0]]
    divisors += [t + (1 - t) * ball.stiffness for t in (0.1, 0.5)]
    form = cache(lambda i: (ball.basis / divisors[i]) @ ball.basis.T)
    pointwise = ball.point_response()[0]
    for h in reversed(range(laws.horizon)):
        if laws.can_list(h + 1, most_policies):
            continue
        # ρ is a mixture of point masses, and R is convex in it.
        bound = laws.largest(pointwise, h)[0]
        for i in range(len(divisors)):
            if bound > high * (1 + 1e-9):
                # ρᵀGρ is at most Σ ρ(z)·(the largest (Gρ′)(z) over all ρ′).
                paired = laws.largest(laws.largest(form(i), h), h)[0]
                bound = min(bound, np.sqrt(max(paired, 0)))
        high = max(high, bound)
    return Bracket.between(low, high)


def _starts(laws: Occupancies, ball: Perturbations, steps: Ints) -> tuple[Floats, Ints]:
    """The functions that are hardest at single points, with the steps at which to chase them."""
    responses, weights = ball.point_response()
    live = np.flatnonzero(laws.reachable.any(axis=0).repeat(laws.n_actions))
    ranked = live[np.argsort(-responses[live])[:MOST_STARTS]]
    # In a space of few dimensions, most of these are nearly the same function.
    functions = ball.basis @ weights[ranked[:: 1 + len(ranked) // (32 * weights.shape[1])]].T
    # Away from its point each prefers the pairs that are hard alone, in an order of its own.
    jitter = np.random.default_rng(0).uniform(0.8, 1.2, functions.shape)
    spread = responses[:, None] * jitter
    functions = np.hstack([functions + 0.01 * spread, spread[:, :SPREAD_STARTS]])
    if 2 * len(steps) * functions.shape[1] <= MOST_STARTS:
        signed = np.hstack([functions, -functions])
        return np.tile(signed, len(steps)), steps.repeat(signed.shape[1])
    return functions, steps[np.argmax([laws.largest(functions, h) for h in steps], axis=0)]
