"""Distribution mismatch: what it costs a greedy policy, and the complexity Δ."""

import numpy as np

from rlfa_bench.approximators.kernels import Kernel, checked_kernel
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.contract import Bandit, HorizonEnv
from rlfa_bench.envs.horizon.sphere_bandit import bandit_misfit
from rlfa_bench.theory.families import family_complexity, family_misfit, kernel_of, model_misfit
from rlfa_bench.theory.mismatch import concentration_coefficient, greedy_loss
from rlfa_bench.theory.walk_family import walk_complexity
from rlfa_bench.truth.horizon import solve


class GreedyMismatch:
    """Estimates of Q* whose L²(ν) error is `error` at every step, as ν shuns the best actions.

    At size κ, ν gives a best action 1/κ of the weight of any other. One estimate understates the
    best actions, by random amounts. The other spreads its error evenly, as Gaussian noise.
    """

    access = "model"
    size_label = "how much rarer ν makes the best action"
    metrics = (
        *("concentration_low", "concentration_high", "l2_error"),
        *("loss", "bound", "spread_loss", "spread_bound"),
    )

    def __init__(self, error: float = 0.01) -> None:
        self.error = checks.positive("error", error)

    def misfit(self, env: object) -> str | None:
        return model_misfit(env)

    def measure(self, env: HorizonEnv, size: int, streams: Streams) -> dict[str, float]:
        q, rng = solve(env.model()).q, streams.rng("errors")
        best = q.argmax(axis=-1)[..., None] == np.arange(q.shape[-1])
        nu = np.where(best, 1 / size, 1.0)
        nu /= nu.sum(axis=(1, 2), keepdims=True)

        def l2(errors: Floats) -> Floats:
            return np.sqrt((nu * errors**2).sum(axis=(1, 2), keepdims=True))

        shapes = (-rng.exponential(size=q.shape) * best, rng.standard_normal(q.shape))
        aimed, spread = (q + self.error * errors / l2(errors) for errors in shapes)
        concentration = concentration_coefficient(env, nu)
        worst, usual = greedy_loss(env, aimed), greedy_loss(env, spread)
        values = (concentration.low, concentration.high, float(l2(aimed - q).max()))
        losses = (worst.loss, worst.bound, usual.loss, usual.bound)
        return dict(zip(self.metrics, values + losses, strict=True))


class PerturbationalComplexity:
    """The two ends of Δ(n^(−1/2))."""

    access = "model"
    size_label = "n = 1/ε²"
    metrics = ("complexity_low", "complexity_high")

    def __init__(self, kernel: Kernel | None = None) -> None:
        self.kernel = None if kernel is None else checked_kernel(kernel)

    def misfit(self, env: object) -> str | None:
        return family_misfit(env)

    def measure(self, env: HorizonEnv | Bandit, size: int, streams: Streams) -> dict[str, float]:
        bracket = family_complexity(env, kernel_of(env, self.kernel), size**-0.5)
        return {"complexity_low": bracket.low, "complexity_high": bracket.high}


class WalkComplexity:
    """The two ends of Δ(n^(−1/2)) for M_{d,H,δ} on the environment's sphere, at the best δ.

    H grows with n: each angle is turned `turns`·n^(`growth`/d) times.
    """

    access = "model"
    size_label = "n = 1/ε²"
    metrics = ("complexity_low", "complexity_high", "horizon")

    def __init__(self, turns: float = 32.0, growth: float = 1.0) -> None:
        self.turns = checks.number("turns", turns, 1, 1e12)
        self.growth = checks.number("growth", growth, 0, 2)

    def misfit(self, env: object) -> str | None:
        return bandit_misfit(env)

    def measure(self, env: Bandit, size: int, streams: Streams) -> dict[str, float]:
        horizon = 1 + (env.dim - 1) * round(self.turns * size ** (self.growth / env.dim))
        bracket = walk_complexity(env.kernel, env.dim, horizon, size**-0.5)
        return dict(zip(self.metrics, (bracket.low, bracket.high, float(horizon)), strict=True))
