"""A reservoir that rain fills, and that earns by releasing water."""

import numpy as np
from scipy import stats

from rlfa_bench import AdditiveNoiseEnv


class Reservoir(AdditiveNoiseEnv):
    def __init__(self, gamma, rain):
        noise = stats.gamma(3, scale=rain / 3)
        super().__init__(gamma, dim=1, n_actions=3, noise=noise, bounds=(0, 10), reward_noise=0.5)

    def reward(self, states, actions):
        level = states[:, 0]
        return np.sqrt(1 + self.released(level, actions)) - 0.2 * np.abs(level - 5)

    def mean_next(self, states, actions):
        return states - self.released(states[:, 0], actions)[:, None]

    def released(self, level, actions):
        return level * (0.2 + 0.3 * actions)
