"""Environments and learners with one planted fault each, which `fault` chooses."""

import numpy as np
from discounted_problems import Coin, Drift, random_table
from scipy import stats

from rlfa_bench import FiniteEnv, Transitions
from rlfa_bench.envs.horizon.finite import Chain
from rlfa_bench.envs.manufactured import Manufactured


class Additive(Drift):
    def __init__(self, fault):
        noise = stats.norm(scale=0.3)
        if fault == "cdf":
            noise.cdf = stats.norm(scale=0.15).cdf
        super().__init__(noise=noise)
        self.fault, self.tilt = fault, np.random.default_rng().random() * (fault == "instance")

    def reward(self, states, actions):
        rewards = super().reward(states, actions) + self.tilt
        match self.fault:
            case "column":
                return rewards[:, None]
            case "nan":
                return rewards * np.nan
            case "crash":
                return states[:, 5]
            case "random":
                return np.random.default_rng().normal(rewards)
            case "axis":
                return rewards - np.linalg.norm(states)
        return rewards

    def mean_next(self, states, actions):
        if self.fault == "in_place":
            states *= 0.5
        means = super().mean_next(states, actions)
        return means.T if self.fault == "transposed" else means

    def draw_noise(self, n, rng):
        noise = super().draw_noise(n, rng)
        if self.fault == "shared_noise":
            noise[:, 1] = noise[:, 0]
        noise[:, -1] += 0.1 * (self.fault == "biased_reward")
        return noise


class Plain(Coin):
    def __init__(self, fault):
        self.fault, self.buffers = fault, {}
        if fault == "gamma":
            self.gamma = 1.0

    def step(self, states, actions, rng):
        if self.fault in ("unseeded", "own_seed"):
            rng = np.random.default_rng(None if self.fault == "unseeded" else 0)
        rewards, next_states, ended = super().step(states, actions, rng)
        if self.fault == "buffer":
            self.buffers.setdefault(len(states), next_states)[:] = next_states
            next_states = self.buffers[len(states)]
        if self.fault == "five_results":
            return next_states, rewards, ended, ended, {}
        return rewards, next_states, ended & (self.fault != "endless")


class OwnTrajectory(Plain):
    def follow(self, actions, rng):
        states = self.draw_states(len(actions), rng)
        taken = 1 - actions if self.fault == "swapped" else actions
        return Transitions(states, actions, *self.step(states, taken, rng))


class Shifted(Manufactured):
    def __init__(self, fault):
        super().__init__()
        self.shift = 0.05 * bool(fault)

    def q_star(self, states):
        return super().q_star(states) + self.shift


class Table(FiniteEnv):
    def __init__(self, fault):
        super().__init__(*random_table(0)[:2], 0.9)
        self.fault = fault

    def step(self, states, actions, rng):
        rewards, next_states, ended = super().step(states, actions, rng)
        return rewards, states.copy() if self.fault else next_states, ended


class Ladder(Chain):
    def __init__(self, fault):
        super().__init__()
        self.fault = fault

    def step(self, h, states, actions, rng):
        rewards, next_states = super().step(h, states, actions, rng)
        match self.fault:
            case "reward":
                rewards = rewards + 0.1
            case "law":
                next_states = (next_states + 1) % self.n_states
            case "outside":
                next_states = next_states + self.n_states
            case "in_place":
                actions[:] = 0
        return rewards, next_states


class Mean:
    """One value for each action, from a stream."""

    access = "stream"
    shared = np.zeros((2, 2))

    def __init__(self, fault, seed):
        self.fault, self.rng = fault, np.random.default_rng(None if fault == "unseeded" else seed)
        self.totals = self.shared if fault == "shared" else self.rng.random((2, 2)) + 1

    def update(self, state, action, reward, next_state, terminated):
        if self.fault == "in_place":
            state *= 2
        future = 0 if terminated and self.fault != "bootstraps" else next_state[0] ** 2
        self.totals[:, action] += reward + 0.9 * future * state[0], 1

    def q(self, states):
        q = np.tile(self.totals[0] / (1 + self.totals[1]), (len(states), 1))
        match self.fault:
            case "transposed":
                return q.T
            case "one_column":
                return q[:, :1]
            case "nan":
                return q * np.nan
            case "scales_points":
                states -= 0.5
            case "batch":
                return q + states - states.mean()
            case "noisy":
                return self.rng.normal(q)
        return q


class Batched(Mean):
    def partial_fit(self, data):
        if self.fault == "restarts":
            self.totals[:] = 0
        if self.fault == "centres_rewards":
            data.rewards -= data.rewards.mean()
        for step in zip(*data.columns, strict=True):
            self.update(*step)
        self.totals[0] += len(data) * (self.fault == "two_rules")


class Deaf:
    access = "transitions"

    def __init__(self, fault):
        self.fault = fault


class Player:
    access = "episodic"

    def __init__(self, fault):
        self.fault, self.rng = fault, np.random.default_rng(None if fault == "unseeded" else 0)

    def begin(self, problem):
        self.chances = self.rng.dirichlet(np.ones(problem.n_actions))

    def policy(self, h, states):
        return np.tile(self.chances * (1 + (self.fault == "sum")), (len(states), 1))

    def learn(self, episodes):
        if self.fault == "in_place":
            episodes.rewards[:] += 1
