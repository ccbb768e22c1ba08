"""Learn from one of our environments through Gymnasium's interface, and compare with its Q*."""

import gymnasium
import numpy as np

from rlfa_bench import OnlineKNN, ground_truth

env = gymnasium.make("rlfa_bench.envs.to_gymnasium:rlfa_bench/Control-v0", gamma=0.5)
learner = OnlineKNN(gamma=0.5)
state, _ = env.reset(seed=0)
for action in np.random.default_rng(0).integers(2, size=20_000):
    next_state, reward, terminated, truncated, _ = env.step(action)
    learner.update(state, action, reward, next_state, terminated)
    state = env.reset()[0] if terminated or truncated else next_state

points = np.linspace(0, 1, 101)
q_star, _ = ground_truth(env.unwrapped.problem, points)
print(f"mean error: {np.abs(learner.q(points) - q_star).mean():.3f}")
