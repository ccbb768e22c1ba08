"""The first hard family of Long and Han, section 6.2: one state, one step, a sphere of actions."""

from functools import cached_property

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.on_spheres import KernelFunction, callable_kernel, uniform_on_sphere


class SphereBandit:
    """Rewards lie in the unit ball of `kernel`, which must be invariant under rotations.

    Its own is k(peak, ·), scaled to norm 1. By Cauchy–Schwarz the best action is the peak.
    """

    assumptions = frozenset({"reward_in_ball"})

    def __init__(self, kernel: KernelFunction, dim: int = 3, instance: int = 0) -> None:
        self.kernel, self.dim = callable_kernel(kernel), checks.count("dim", dim, 2, 1_000)
        self._streams = Streams(checks.count("instance", instance, least=0))

    @cached_property
    def peak(self) -> Floats:
        return self.draw_actions(1, self._streams.rng("peak"))[0]

    def draw_actions(self, n: int, rng: np.random.Generator) -> Floats:
        return uniform_on_sphere(n, self.dim, rng)

    def reward(self, actions: Floats) -> Floats:
        peak = self.peak[None]
        return self.kernel(peak, actions)[0] / np.sqrt(self.kernel(peak, peak)[0, 0])


def bandit_misfit(env: object) -> str | None:
    return None if isinstance(env, SphereBandit) else "it needs the sphere of env=sphere_bandit"
