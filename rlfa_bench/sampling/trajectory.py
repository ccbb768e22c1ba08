"""One trajectory under a fixed behaviour policy: the setting of Zhao and Lai's theorems."""

from collections.abc import Iterable, Sequence

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.streams import Streams
from rlfa_bench.core.transitions import Transitions, joined
from rlfa_bench.envs.contract import Discounted
from rlfa_bench.envs.finite import is_plain_table
from rlfa_bench.envs.simulate import follow, follow_policy
from rlfa_bench.envs.walks import Walk
from rlfa_bench.metrics.contract import located
from rlfa_bench.sampling.behaviour import policy_of
from rlfa_bench.sampling.contract import Algorithm
from rlfa_bench.sampling.discounted import (
    BURN_IN,
    STATIONARY_STEPS,
    THINNING,
    DataSampling,
    Run,
)

Rng = np.random.Generator


class Trajectory(DataSampling):
    """`behaviour` is `uniform`; `skewed`, with the first action `skew` times as likely as the last;
    or a policy that may see the state, in any form that `policy_of` takes."""

    def __init__(
        self,
        sizes: Sequence[int],
        behaviour: object = "uniform",
        skew: float = 9.0,
        metrics: object = None,
        truth: object = None,
    ) -> None:
        super().__init__(sizes, metrics, truth)
        self.behaviour = located("the behaviour policy", behaviour)
        self._is_named = isinstance(self.behaviour, str)
        if self._is_named:
            known = "uniform", "skewed", "chances or a function such as my_module.my_policy"
            checks.one_of("sampling.behaviour", behaviour, known)
        self.skew = checks.positive("sampling.skew", skew)

    def runner(self, env: Discounted, algorithm: Algorithm) -> Run:
        if not self._is_named:
            policy_of("sampling.behaviour", self.behaviour, env)
        return super().runner(env, algorithm)

    def behave(self, n_actions: int, n: int, rng: Rng) -> Ints:
        if self.behaviour == "uniform":
            return super().behave(n_actions, n, rng)
        return np.searchsorted(self._chances(n_actions).cumsum()[:-1], rng.random(n), side="right")

    def _chances(self, n_actions: int) -> Floats:
        weights = np.geomspace(self.skew if self.behaviour == "skewed" else 1, 1, n_actions)
        return weights / weights.sum()

    def draw(self, env: Discounted, n: int, streams: Streams) -> Transitions:
        return joined(self._follow(env, n, streams.rng("behaviour"), streams.rng("environment")), n)

    def in_pieces(self, env: Discounted) -> bool:
        # A subclass that draws in its own way is not passed by.
        return is_plain_table(env) and type(self).draw is Trajectory.draw

    def pieces(self, env: Discounted, n: int, streams: Streams) -> Iterable[Transitions]:
        return self._follow(env, n, streams.rng("behaviour"), streams.rng("environment"))

    def stationary_states(self, env: Discounted, streams: Streams) -> Floats:
        rngs = streams.rng("stationary_actions"), streams.rng("stationary")
        steps = joined(self._follow(env, STATIONARY_STEPS, *rngs), STATIONARY_STEPS)
        return steps.states[BURN_IN::THINNING]

    def _follow(self, env: Discounted, n: int, acting: Rng, moving: Rng) -> Iterable[Transitions]:
        policy = None if self._is_named else policy_of("sampling.behaviour", self.behaviour, env)
        if is_plain_table(env):
            chances = policy(env.tables.states) if policy else self._chances(env.n_actions)[None]
            return Walk(env.tables, env.max_steps, moving).under(chances, n, acting)
        if policy:
            return [follow_policy(env, policy, n, acting, moving)]
        return [follow(env, self.behave(env.n_actions, n, acting), moving)]
