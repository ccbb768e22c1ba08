"""Both sides of Long and Han's Theorem 1."""

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.contract import HorizonEnv, Problem, horizon_misfit
from rlfa_bench.envs.horizon.policies import softmax
from rlfa_bench.truth.horizon import evaluate, solve

PERTURBATIONS = ("random", "against_best")


class SoftmaxBound:
    """(26) says that suboptimality ≤ entropy_term + error_term, for Q = Q* + `error`·ξ.

    ξ is uniform on [−1, 1] (`random`), or −1 on the best actions and 1 on the rest
    (`against_best`). With `most_beta` the policy stops sharpening there while the bound goes on
    falling: a control.
    """

    access = "model"
    size_label = "inverse temperature β"
    metrics = ("suboptimality", "entropy_term", "error_term")

    def __init__(
        self, error: float = 0.0, perturbation: str = "random", most_beta: float | None = None
    ) -> None:
        self.error = checks.number("error", error, 0, 1e100)
        self.perturbation = checks.one_of("perturbation", perturbation, PERTURBATIONS)
        self.most_beta = np.inf if most_beta is None else checks.positive("most_beta", most_beta)

    def misfit(self, env: object) -> str | None:
        return horizon_misfit(env)

    def measure(self, env: HorizonEnv, beta: int, streams: Streams) -> dict[str, float]:
        model = env.model()
        optimum = solve(model)
        if self.perturbation == "random":
            errors = self.error * streams.rng("perturbation").uniform(-1, 1, optimum.q.shape)
        else:
            errors = np.where(optimum.gaps > 0, self.error, -self.error)
        policy = softmax(min(beta, self.most_beta) * (optimum.q + errors))  # (25)
        worst = np.broadcast_to(np.abs(errors).max(axis=-1, keepdims=True), errors.shape)
        met_on_the_way = evaluate(model, softmax(beta * optimum.q), rewards=worst).total
        low, high = Problem.of(env).reward_range  # the paper's H bounds values, in [0, 1] a step
        return {
            "suboptimality": optimum.suboptimality(policy),
            "entropy_term": env.horizon * np.log(env.n_actions) / beta,
            "error_term": 2 * beta * env.horizon * (high - low) * met_on_the_way,
        }
