"""A Gymnasium environment of one's own: drift towards a dock, and stop there."""

import gymnasium
import numpy as np


class Docking(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Box(-1, 1, (1,), np.float64)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.np_random.uniform(-1, 1, 1)
        return self.position, {}

    def step(self, action):
        push = self.np_random.normal(0.2 * action - 0.1, 0.03)
        self.position = np.clip(self.position + push, -1, 1)
        return self.position, -1.0, bool(abs(self.position[0]) < 0.1), False, {}


gymnasium.register("Docking-v0", Docking, max_episode_steps=50)
