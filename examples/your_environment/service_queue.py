"""A queue whose server can work faster, at a price."""

import numpy as np

from rlfa_bench import FiniteEnv


def service_queue(gamma, length):
    waiting, transitions = np.arange(length), np.zeros((length, 2, length))
    for action, served in enumerate([0.5, 0.7]):
        transitions[waiting, action, np.maximum(waiting - 1, 0)] += served
        transitions[waiting, action, np.minimum(waiting + 1, length - 1)] += 1 - served
    rewards = -waiting[:, None] / length - [0, 0.2]
    return FiniteEnv(transitions, rewards, gamma)
