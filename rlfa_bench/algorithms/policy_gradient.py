"""The policy gradient method, Long and Han's Algorithm 3, and its natural form."""

from typing import Any, Protocol

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.contract import Episodes, Problem, States
from rlfa_bench.envs.horizon.policies import softmax


class Scores(Protocol):
    """f(x; θ) and its derivatives in θ: `LinearScores` or `Network`."""

    def size(self, dim: int) -> int: ...

    def initial(self, dim: int, rng: np.random.Generator) -> Floats: ...

    def values(self, theta: Floats, inputs: Floats) -> Floats: ...

    def pullback(self, theta: Floats, inputs: Floats, weights: Floats) -> Floats: ...

    def jacobian(self, theta: Floats, inputs: Floats) -> Floats: ...


class PolicyGradient:
    """π_h(a | s) ∝ exp f(s, a; θ_h), and θ ← θ + η·g with g the estimate (19) from each batch.

    `baseline` takes from each return the mean of the batch's other returns at that step, which
    leaves g unbiased.
    """

    access = "episodic"
    size_label = "iterations K"

    def __init__(
        self,
        scores: Scores,
        batch: int = 64,
        learning_rate: float = 1.0,
        baseline: bool = True,
        seed: int = 0,
    ) -> None:
        if not hasattr(scores, "pullback"):
            raise checks.InputError(f"scores must be LinearScores or a Network, got {scores!r}")
        self.scores, self.batch = scores, checks.count("batch", batch)
        self.learning_rate = checks.number("learning_rate", learning_rate, least=0)
        self.baseline = checks.one_of("baseline", baseline, (True, False))
        self.seed = checks.count("seed", seed, least=0)

    def memory(self, env: Any, size: int) -> float:
        problem = Problem.of(env)
        episodes = 4 * self.batch * problem.horizon * (problem.state_dim + 2)
        states = min(self.batch, problem.n_states or self.batch)
        parameters = self.scores.size(problem.dim)
        step = states * problem.n_actions * self._floats_per_pair(problem.dim, parameters)
        needed = 8.0 * (episodes + step + 2 * problem.horizon * parameters)
        checks.fits_in_memory(
            f"a batch of {self.batch:,} episodes", needed, "take a smaller batch or policy"
        )
        return needed

    def begin(self, problem: Problem) -> None:
        self._problem, rng = problem, Streams(self.seed).rng("policy")
        self.theta = np.array(
            [self.scores.initial(problem.dim, rng) for _ in range(problem.horizon)]
        )

    def policy(self, h: int, states: States) -> Floats:
        return self._inputs_and_policy(h, states)[1]

    def learn(self, episodes: Episodes) -> None:
        self.theta += self.learning_rate * self.direction(episodes)

    def direction(self, episodes: Episodes) -> Floats:
        """What θ moves along, with its shape."""
        returns = episodes.rewards[::-1].cumsum(axis=0)[::-1]
        n = returns.shape[1]
        if self.baseline and n > 1:
            returns = (returns - returns.mean(axis=1, keepdims=True)) * (n / (n - 1))
        steps = np.empty_like(self.theta)
        for h in range(len(steps)):
            states, shares, gains = self._pooled(
                episodes.states[h], episodes.actions[h], returns[h]
            )
            inputs, policy = self._inputs_and_policy(h, states)
            # ∇log π(a | s) = ∇f(s, a) − Σ_b π(b | s)·∇f(s, b)
            weights = gains - policy * np.einsum("sa->s", gains)[:, None]
            gradient = self.scores.pullback(self.theta[h], inputs, weights.ravel())  # (19)
            steps[h] = self._preconditioned(gradient, self.theta[h], inputs, policy, shares)
        return steps

    def _preconditioned(
        self, gradient: Floats, theta: Floats, inputs: Floats, policy: Floats, shares: Floats
    ) -> Floats:
        return gradient

    def _floats_per_pair(self, dim: int, parameters: int) -> int:
        return dim + 4

    def _inputs_and_policy(self, h: int, states: States) -> tuple[Floats, Floats]:
        inputs = self._problem.features(states).reshape(-1, self._problem.dim)
        return inputs, softmax(self.scores.values(self.theta[h], inputs).reshape(len(states), -1))

    def _pooled(
        self, states: States, actions: Ints, returns: Floats
    ) -> tuple[States, Floats, Floats]:
        """States, their shares of the batch, and each pair's sum of returns over N. Where there
        are fewer states than episodes, each is taken once."""
        n, n_states, n_actions = len(actions), self._problem.n_states, self._problem.n_actions
        rows = np.arange(n)
        if n_states is not None and n_states <= n:
            states, rows = np.arange(n_states), states
        gains = np.bincount(rows * n_actions + actions, returns, len(states) * n_actions)
        return (
            states,
            np.bincount(rows, minlength=len(states)) / n,
            gains.reshape(-1, n_actions) / n,
        )


class NaturalPolicyGradient(PolicyGradient):
    """θ_h ← θ_h + η·(F_h + damping·I)⁻¹g_h. The Fisher matrix F_h is the mean, over the batch's
    states, of Σ_a π(a | s)·∇log π(a | s)·∇log π(a | s)ᵀ."""

    def __init__(
        self,
        scores: Scores,
        batch: int = 64,
        learning_rate: float = 0.1,
        baseline: bool = True,
        damping: float = 1e-3,
        seed: int = 0,
    ) -> None:
        super().__init__(scores, batch, learning_rate, baseline, seed)
        self.damping = checks.positive("damping", damping)

    def _preconditioned(
        self, gradient: Floats, theta: Floats, inputs: Floats, policy: Floats, shares: Floats
    ) -> Floats:
        slopes = self.scores.jacobian(theta, inputs).reshape(*policy.shape, -1)
        centred = slopes - policy[:, None] @ slopes
        centred *= np.sqrt(shares[:, None] * policy)[..., None]
        root, flat = centred.reshape(policy.size, -1), gradient.ravel()  # F = rootᵀ·root
        if len(root) >= len(flat):
            return self._solved(root.T @ root, flat).reshape(theta.shape)
        # Woodbury's identity, to solve in the smaller of the two dimensions
        explained = self._solved(root @ root.T, root @ flat) @ root
        return ((flat - explained) / self.damping).reshape(theta.shape)

    def _solved(self, matrix: Floats, vector: Floats) -> Floats:
        matrix.flat[:: len(matrix) + 1] += self.damping
        return np.linalg.solve(matrix, vector)

    def _floats_per_pair(self, dim: int, parameters: int) -> int:
        return dim + 4 * parameters
