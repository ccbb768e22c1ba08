"""Long and Han's algorithms, transcribed line by line with no regard for speed."""

import numpy as np


def optimal_q(transitions, rewards):
    """(10), for arrays of shapes (H, S, A, S) and (H, S, A)."""
    horizon, n_states, n_actions = rewards.shape
    q = np.zeros((horizon + 1, n_states, n_actions))
    for h in reversed(range(horizon)):
        for s, a in np.ndindex(n_states, n_actions):
            future = sum(transitions[h, s, a, t] * max(q[h + 1, t]) for t in range(n_states))
            q[h, s, a] = rewards[h, s, a] + future
    return q[:-1]


def total_reward(transitions, rewards, initial, policy):
    """(2), by pushing the law of the state forwards."""
    total, law = 0.0, initial
    for moves, gains, choices in zip(transitions, rewards, policy, strict=True):
        pairs = law[:, None] * choices
        total += (pairs * gains).sum()
        law = np.einsum("sa,sat->t", pairs, moves)
    return total


def optimistic_q(problem, episodes, fit, h, states):
    """Algorithm 2's Q_h after these episodes. `fit(x, y, points)` gives Q̂ plus the bonus."""
    inputs = np.array([problem.features(e.states[h])[0, e.actions[h, 0]] for e in episodes])
    targets = np.array([e.rewards[h, 0] for e in episodes])
    if h + 1 < problem.horizon:
        successors = np.concatenate([e.states[h + 1] for e in episodes])
        targets += optimistic_q(problem, episodes, fit, h + 1, successors).max(axis=1)
    values = [fit(inputs, targets, points) for points in problem.features(states)]
    return np.clip(values, 0, problem.horizon)


def linear_fit(beta, penalty):
    """(69) to (71)."""

    def fit(x, y, points):
        gram = sum(np.outer(row, row) for row in x) + penalty * np.eye(x.shape[1])
        bonus = [beta * np.sqrt(point @ np.linalg.solve(gram, point)) for point in points]
        return points @ np.linalg.solve(gram, x.T @ y) + bonus

    return fit
