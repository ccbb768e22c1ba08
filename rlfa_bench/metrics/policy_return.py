"""What the greedy policy earns, for an environment whose Q* is not known."""

from typing import Any

import numpy as np

from rlfa_bench.envs.contract import first_states, outcome
from rlfa_bench.envs.from_gymnasium import SimulatedEnv, TableEnv
from rlfa_bench.metrics.policy_loss import NEGLIGIBLE_DISCOUNT
from rlfa_bench.truth.discounted import QFunction

EPISODES = 16


def policy_return(env: Any, q: QFunction, rng: np.random.Generator) -> float:
    """The mean return of some episodes: discounted, except in a Gymnasium environment."""
    if isinstance(env, SimulatedEnv | TableEnv):
        return float(
            env.simulator.episode_returns(lambda s: q(s).argmax(axis=1), EPISODES, rng).mean()
        )
    states, total, discount = first_states(env, EPISODES, rng), 0.0, 1.0
    while discount > NEGLIGIBLE_DISCOUNT and len(states):
        rewards, states, ended = outcome(env.step(states, q(states).argmax(axis=1), rng), states)
        total, discount, states = (
            total + discount * rewards.sum(),
            discount * env.gamma,
            states[~ended],
        )
    return total / EPISODES
