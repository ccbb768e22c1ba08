"""Small discounted problems, written the way that a user would write them."""

import numpy as np
from scipy import stats

from rlfa_bench import AdditiveNoiseEnv, FiniteEnv


class Drift(AdditiveNoiseEnv):
    """With `pull` = 0 it is a random walk, which never forgets where it began."""

    def __init__(self, gamma=0.8, dim=2, pull=0.4, boundary="reflect", noise=None):
        noise = noise or stats.laplace(0.05, 0.2)
        super().__init__(gamma, dim, 3, noise, (-1, 2), boundary, reward_noise=0.1)
        self.pull = pull

    def reward(self, states, actions):
        return np.sin(2 * states[:, 0]) + 0.1 * actions * states[:, -1]

    def mean_next(self, states, actions):
        return (1 - self.pull) * states + 0.2 * (actions[:, None] - 1)


class Coin:
    """It builds on nothing. Action 1 earns the state, and ends the episode half of the time."""

    gamma, dim, n_actions = 0.8, 1, 2

    def draw_states(self, n, rng):
        return rng.random((n, 1))

    def step(self, states, actions, rng):
        ended = (actions == 1) & (rng.random(len(states)) < 0.5)
        return states[:, 0] * actions, rng.random(states.shape), ended

    def q_star(self, states):
        # m = E V* solves m = E max(γm, S + γm/2), a quadratic in c = γm/2.
        c = 2 / self.gamma - 1 - np.sqrt((2 / self.gamma - 1) ** 2 - 1)
        return np.column_stack([np.full(len(states), 2 * c), states[:, 0] + c])


def random_table(seed, n_states=6, n_actions=3, ending=0.0):
    rng = np.random.default_rng(seed)
    laws = rng.dirichlet(np.full(n_states, 0.3), (n_states, n_actions))
    return laws, rng.normal(size=laws.shape), rng.random(laws.shape) < ending


def table_env(seed=0, gamma=0.9, **settings):
    laws, rewards, ends = random_table(seed, **settings)
    return FiniteEnv(laws, rewards, gamma, ends)


def policy_iteration(laws, rewards, ends, gamma):
    """Q*, by dense linear solves."""
    gains, going_on = (laws * rewards).sum(axis=2), laws * ~ends
    states, q = np.arange(len(laws)), gains
    while True:
        policy = q.argmax(axis=1)
        matrix = np.eye(len(laws)) - gamma * going_on[states, policy]
        q = gains + gamma * going_on @ np.linalg.solve(matrix, gains[states, policy])
        if (q.max(axis=1) - q[states, policy]).max() < 1e-11:
            return q


class Guess:
    """A learner whose q is a given function, whatever it sees."""

    access = "transitions"

    def __init__(self, q):
        self.q = q

    def fit(self, data):
        self.data = data
