"""Independent draws from a generative model: states over the whole space, and uniform actions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlfa_bench.core.streams import Streams
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.contract import outcome, shaped
from rlfa_bench.envs.noise_driven import BLOCK
from rlfa_bench.sampling.discounted import DiscountedSampling, Progress, learn_from


class Generative(DiscountedSampling):
    size_label = "samples T"

    def misfit(self, env: Any, learner: Any) -> str | None:
        if not hasattr(env, "draw_states"):
            return "generative sampling needs an environment that can be put in any state"
        return super().misfit(env, learner)

    def draw(self, env: Any, n: int, streams: Streams) -> Transitions:
        rng = streams.rng("generative")
        here, there = np.empty((2, n, env.dim))
        columns = here, np.empty(n, np.int64), np.empty(n), there, np.empty(n, bool)
        # Whole blocks, so that the first draws do not depend on n
        for start in range(0, n, BLOCK):
            states = shaped("drawn states", env.draw_states(BLOCK, rng), (BLOCK, env.dim))
            actions = self.behave(env.n_actions, BLOCK, rng)
            block = states, actions, *outcome(env.step(states.copy(), actions, rng), states)
            for column, part in zip(columns, block, strict=True):
                column[start : start + BLOCK] = part[: n - start]
        return Transitions(*columns, n_actions=env.n_actions)

    def learn(
        self, env: Any, new_learner: Callable[[], Any], sizes: Sequence[int], streams: Streams
    ) -> Progress:
        return learn_from(self.draw(env, sizes[-1], streams), new_learner, sizes)
