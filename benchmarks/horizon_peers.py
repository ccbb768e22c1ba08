"""The finite-horizon algorithms as a user would build them from NumPy, SciPy and scikit-learn.

The learners meet the same simulators as ours, so their answers can be compared.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics.pairwise import rbf_kernel

Array = np.ndarray
Predict = Callable[[Array], Array]


def greedy(q: Array) -> Array:
    best = q == q.max(axis=-1, keepdims=True)
    return best / best.sum(axis=-1, keepdims=True)


def draw(probabilities: Array, rng: np.random.Generator) -> Array:
    return (probabilities.cumsum(axis=1) > rng.random((len(probabilities), 1))).argmax(axis=1)


def play(tables: Any, policy: Array, n: int, rng: np.random.Generator) -> Array:
    """The rewards of n episodes of a finite MDP."""
    states, rewards = rng.choice(len(tables.initial), n, p=tables.initial), []
    for h, moves in enumerate(tables.transitions.cumsum(axis=-1)):
        actions = draw(policy[h, states], rng)
        rewards.append(tables.rewards[h, states, actions])
        states = (moves[states, actions] > rng.random((n, 1))).argmax(axis=1)
    return np.array(rewards)


def sphere_step(env: Any, states: Array, actions: Array) -> tuple[Array, Array]:
    """The first step of an MDP on the sphere, from its `components` and `atoms`."""
    rng, parts = np.random.default_rng(1), env.components
    shares = env.bumps(np.hstack([states, np.eye(env.n_actions)[actions]]) / 2**0.5) / env.n_bumps
    weights = np.hstack([shares, 1 / env.n_bumps - shares])
    # One search serves all the laws, once each one's CDF is raised by its number.
    stacked = (parts.cumulative[0] + np.arange(weights.shape[1])[:, None]).ravel()
    cells = stacked.searchsorted(draw(weights, rng) + rng.random(len(states))) % len(env.atoms)
    return weights @ parts.rewards[0], env.atoms.take(cells, axis=0)


def backward_induction(tables: Any, policy: Array | None = None) -> float:
    values = np.zeros(len(tables.initial))
    for h in reversed(range(len(tables.rewards))):
        q = tables.rewards[h] + tables.transitions[h] @ values
        values = q.max(axis=1) if policy is None else np.einsum("sa,sa->s", policy[h], q)
    return float(tables.initial @ values)


def relu_kernel(x: Array, y: Array) -> Array:
    """The tangent kernel (82)."""
    dots, norms = x @ y.T, np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(y, axis=1))
    cos = np.clip(dots / norms, -1, 1)
    rest = dots * (np.pi - np.arccos(cos))
    return (rest + (norms * np.sqrt(1 - cos**2) + rest) / x.shape[1]) / (2 * np.pi)


def fqi(simulator: Any, pairs: Any, fit: Callable[[Array, Array], Predict]) -> Callable[..., Array]:
    """Gives Q at the first step."""
    problem, predict = simulator.problem, None

    def q(states: Array) -> Array:
        values = predict(problem.features(states).reshape(-1, problem.dim))
        return values.reshape(len(states), -1).clip(*problem.value_range)

    for h in reversed(range(problem.horizon)):
        states, actions = pairs[h]
        targets, next_states = simulator.query(h, states, actions)
        if predict is not None:
            targets = targets + q(next_states).max(axis=1)
        predict = fit(problem.features(states)[np.arange(len(actions)), actions], targets)
    return q


def normal_equations(inputs: Array, targets: Array) -> Predict:
    weights = np.linalg.solve(inputs.T @ inputs + np.eye(inputs.shape[1]), targets @ inputs)
    return lambda points: points @ weights


class FactorOnce:
    """Gaussian kernel ridge regression for steps that all have the same inputs."""

    factor = None

    def __call__(self, inputs: Array, targets: Array) -> Predict:
        if self.factor is None:
            gram = rbf_kernel(inputs, gamma=1.0) + len(inputs) ** 0.5 * np.eye(len(inputs))
            self.factor = cho_factor(gram, overwrite_a=True, check_finite=False)
        weights = cho_solve(self.factor, targets, check_finite=False)
        return lambda points: rbf_kernel(points, inputs, gamma=1.0) @ weights


def discounted_fqi(data: Any, gamma: float, new_features: Any, tolerance: float) -> Array:
    """Ridge on fixed features, with everything but the targets prepared once."""
    maps = []
    for action in range(data.action_count):
        rows = np.flatnonzero(data.actions == action)
        transform = new_features().fit(data.states[rows]).transform
        x = transform(data.states[rows])
        solver = np.linalg.solve(x.T @ x + len(x) ** 0.5 * np.eye(x.shape[1]), x.T)
        maps.append((rows, solver, transform(data.next_states)))
    values, change = np.zeros(len(data)), np.inf
    while change * gamma > tolerance * (1 - gamma):
        targets = data.rewards + gamma * values
        centred = [(targets[rows].mean(), targets[rows], *rest) for rows, *rest in maps]
        new = np.max([mean + x @ (solver @ (y - mean)) for mean, y, solver, x in centred], axis=0)
        values, change = new, np.abs(new - values).max()
    return values


class CountingUCB:
    """LSVI-UCB on finite states from sums by successor, with all steps inverted at once."""

    def begin(self, problem: Any) -> None:
        self.horizon, self.features = problem.horizon, problem.features(np.arange(problem.n_states))
        self.gram = np.tile(np.eye(problem.dim), (self.horizon, 1, 1))
        self.gains = np.zeros((self.horizon, problem.dim))
        self.sums = np.zeros((self.horizon, problem.n_states, problem.dim))
        self.plan()

    def learn(self, episodes: Any) -> None:
        x = self.features[episodes.states[:-1, 0], episodes.actions[:, 0]]
        self.gram += x[:, :, None] * x[:, None]
        self.gains += x * episodes.rewards
        self.sums[np.arange(self.horizon), episodes.states[1:, 0]] += x
        self.plan()

    def plan(self) -> None:
        inverses, flat = np.linalg.inv(self.gram), self.features.reshape(-1, self.gram.shape[1])
        q = self.horizon * np.sqrt(np.einsum("hnd,nd->hn", flat @ inverses, flat))
        self.table, values = q.reshape(-1, *self.features.shape[:2]), np.zeros(len(self.features))
        for h in reversed(range(self.horizon)):
            q[h] += flat @ (inverses[h] @ (self.gains[h] + values @ self.sums[h]))
            values = q[h].clip(0, self.horizon, out=q[h]).reshape(len(values), -1).max(axis=1)
        self.greedy = greedy(self.table)

    def q(self, h: int, states: Array) -> Array:
        return self.table[h, states]

    def policy(self, h: int, states: Array) -> Array:
        return self.greedy[h, states]


class RefittingUCB:
    """Algorithm 2, solved afresh after each episode. `fit` gives the mean plus H deviations."""

    def __init__(self, fit: Callable[[Array, Array, float], Predict], episodes: int) -> None:
        self.fit, self.room, self.count = fit, episodes, 0

    def begin(self, problem: Any) -> None:
        self.problem, steps = problem, (problem.horizon, self.room)
        self.taken, self.rewards = np.empty((*steps, problem.dim)), np.empty(steps)
        self.seen = np.empty((*steps, problem.n_actions, problem.dim))
        nothing = self.fit(self.taken[0, :0], self.rewards[0, :0], problem.horizon)
        self.fits = [nothing] * problem.horizon

    def learn(self, episodes: Any) -> None:
        horizon, k = self.problem.horizon, self.count + 1
        self.seen[:, k - 1] = self.problem.features(episodes.states[:-1, 0])
        self.taken[:, k - 1] = self.seen[np.arange(horizon), k - 1, episodes.actions[:, 0]]
        self.rewards[:, k - 1], self.count, values = episodes.rewards[:, 0], k, 0.0
        for h in reversed(range(horizon)):
            self.fits[h] = self.fit(self.taken[h, :k], self.rewards[h, :k] + values, horizon)
            if h:
                values = np.asfortranarray(self.at(h, self.seen[h, :k])).max(axis=1)

    def at(self, h: int, features: Array) -> Array:
        values = self.fits[h](features.reshape(-1, self.problem.dim))
        return values.reshape(len(features), -1).clip(0, self.problem.horizon)

    def q(self, h: int, states: Array) -> Array:
        return self.at(h, self.problem.features(states))

    def policy(self, h: int, states: Array) -> Array:
        return greedy(self.q(h, states))


def linear_with_bonus(inputs: Array, targets: Array, beta: float) -> Predict:
    inverse = np.linalg.inv(inputs.T @ inputs + np.eye(inputs.shape[1]))
    weights = inverse @ (targets @ inputs)
    return lambda x: x @ weights + beta * np.sqrt(np.einsum("nd,nd->n", x @ inverse, x))


def gaussian_process(inputs: Array, targets: Array, beta: float) -> Predict:
    process = GaussianProcessRegressor(RBF(0.5**0.5), alpha=1.0, optimizer=None)
    if len(inputs):
        process.fit(inputs, targets)

    def optimistic(points: Array) -> Array:
        mean, deviation = process.predict(points, return_std=True)
        return mean + beta * deviation

    return optimistic


class Reinforce:
    """Algorithm 3 over linear scores with a baseline, vectorised over steps and episodes."""

    def __init__(self, learning_rate: float, damping: float | None = None) -> None:
        self.learning_rate, self.damping = learning_rate, damping

    def begin(self, problem: Any) -> None:
        self.problem, self.theta = problem, np.zeros((problem.horizon, problem.dim))

    def policy(self, h: int, states: Array) -> Array:
        return _softmax(self.problem.features(states) @ self.theta[h])

    def learn(self, episodes: Any) -> None:
        (horizon, n), states = episodes.actions.shape, episodes.states[:-1]
        x = self.problem.features(states.reshape(horizon * n, *states.shape[2:]))
        x = x.reshape(horizon, n, *x.shape[1:])
        scores = x.reshape(horizon, -1, x.shape[-1]) @ self.theta[..., None]
        policy = _softmax(scores.reshape(horizon, n, -1))
        x = x - policy[:, :, None] @ x
        returns = episodes.rewards[::-1].cumsum(axis=0)[::-1]
        returns = (returns - returns.mean(axis=1, keepdims=True)) / (n - 1)
        taken = x[np.arange(horizon)[:, None], np.arange(n), episodes.actions]
        step = np.einsum("hn,hnd->hd", returns, taken)
        if self.damping is not None:
            root = (x * np.sqrt(policy / n)[..., None]).reshape(horizon, -1, x.shape[-1])
            fisher = root.mT @ root + self.damping * np.eye(x.shape[-1])
            step = np.linalg.solve(fisher, step[..., None])[..., 0]
        self.theta += self.learning_rate * step


class NetworkReinforce:
    """The same over a two-layer network in the NTK scaling, from the given first weights."""

    def __init__(self, theta: Array, learning_rate: float, damping: float | None = None) -> None:
        self.theta, self.learning_rate, self.damping = theta.copy(), learning_rate, damping
        self.scale = theta.shape[-1] ** -0.5

    def begin(self, problem: Any) -> None:
        self.problem = problem

    def forward(self, h: int, states: Array) -> tuple[Array, Array, Array]:
        x = self.problem.features(states).reshape(-1, self.problem.dim)
        hidden = np.maximum(x @ self.theta[h, :-1], 0) * self.scale
        return x, hidden, _softmax((hidden @ self.theta[h, -1]).reshape(len(states), -1))

    def policy(self, h: int, states: Array) -> Array:
        return self.forward(h, states)[2]

    def learn(self, episodes: Any) -> None:
        returns, n = episodes.rewards[::-1].cumsum(axis=0)[::-1], episodes.actions.shape[1]
        for h, gains in enumerate((returns - returns.mean(axis=1, keepdims=True)) / (n - 1)):
            x, hidden, policy = self.forward(h, episodes.states[h])
            taken = np.eye(policy.shape[1])[episodes.actions[h]]
            weights = (gains[:, None] * (taken - policy)).ravel()
            slopes = (hidden > 0) * (self.scale * self.theta[h, -1])
            step = np.vstack([(x.T * weights) @ slopes, weights @ hidden]).ravel()
            if self.damping is not None:
                rows = np.hstack([x[:, :, None] * slopes[:, None], hidden[:, None]])
                rows = rows.reshape(*policy.shape, -1)
                root = (rows - policy[:, None] @ rows) * np.sqrt(policy / n)[..., None]
                root = root.reshape(policy.size, -1)
                factor = cho_factor(root @ root.T + self.damping * np.eye(len(root)))
                step = (step - cho_solve(factor, root @ step) @ root) / self.damping
            self.theta[h] += self.learning_rate * step.reshape(self.theta[h].shape)


def _softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
