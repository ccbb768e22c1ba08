"""Tabular Q-learning with a bonus, for a finite horizon."""

import numpy as np


class OptimisticQ:
    access = "episodic"

    def __init__(self, bonus):
        self.bonus = bonus

    def misfit(self, env):
        return None if getattr(env, "n_states", None) else "it needs finitely many states"

    def begin(self, problem):
        self.horizon = problem.horizon
        self.visits = np.zeros((problem.horizon, problem.n_states, problem.n_actions))
        self.table = np.full(self.visits.shape, float(problem.horizon))

    def policy(self, h, states):
        return np.eye(self.table.shape[2])[self.table[h, states].argmax(axis=1)]

    def learn(self, episodes):
        future = 0.0
        for h in reversed(range(self.horizon)):
            at = h, episodes.states[h, 0], episodes.actions[h, 0]
            self.visits[at] += 1
            target = episodes.rewards[h, 0] + future + self.bonus / np.sqrt(self.visits[at])
            rate = (self.horizon + 1) / (self.horizon + self.visits[at])
            self.table[at] += rate * (target - self.table[at])
            future = min(self.table[at[:2]].max(), self.horizon)
