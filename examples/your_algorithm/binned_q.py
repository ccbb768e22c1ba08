"""Q-iteration on a histogram of the states in [0, 1]^d."""

import numpy as np


class BinnedQ:
    access = "transitions"

    def __init__(self, gamma, bins=None):
        self.gamma, self.bins = gamma, bins

    def fit(self, data):
        self.side = self.bins or round(len(data) ** (1 / (data.dim + 2)))
        self.table = np.zeros((self.side**data.dim, data.n_actions))
        pairs = self.cell(data.states) * data.n_actions + data.actions
        counts = np.bincount(pairs, minlength=self.table.size).clip(1)
        next_cells, discounts = self.cell(data.next_states), self.gamma * ~data.terminated
        for _ in range(round(12 / (1 - self.gamma))):
            targets = data.rewards + discounts * self.table.max(axis=1)[next_cells]
            self.table.flat = np.bincount(pairs, targets, self.table.size) / counts

    def q(self, states):
        return self.table[self.cell(states)]

    def cell(self, states):
        index = (states * self.side).astype(int)
        return np.ravel_multi_index(index.T, [self.side] * states.shape[1], mode="clip")
