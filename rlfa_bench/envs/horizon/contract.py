"""What a finite-horizon environment offers, and the part of it that a learner may see.

States are arrays whose first axis counts them: indices 0, 1, 2, … where there are finitely many,
and rows of coordinates otherwise. Steps h run from 0 to H − 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.abilities import lacking, offers
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.arrays import States as States
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.contract import is_discounted
from rlfa_bench.envs.model import Model
from rlfa_bench.native.compiled import chunks, kernel

# (h, states) -> (n, actions), holding probabilities for a policy and values for a Q function
Policy = Callable[[int, States], Floats]
QFunction = Callable[[int, States], Floats]

MOST_STEPS = 10_000
UNIT_REWARDS = (0.0, 1.0)


class HorizonEnv(Protocol):
    @property
    def horizon(self) -> int: ...

    @property
    def n_actions(self) -> int: ...

    @property
    def n_states(self) -> int | None:
        """None where states are continuous."""

    def features(self, states: States) -> Floats:
        """What approximators take as the input (s, a), with shape (n, actions, d)."""

    def draw_states(self, n: int, rng: np.random.Generator) -> States:
        """States spread over the whole space, for the default design ν."""

    def start(self, n: int, rng: np.random.Generator) -> States:
        """First states, drawn from μ."""

    def step(
        self, h: int, states: States, actions: Ints, rng: np.random.Generator
    ) -> tuple[Floats, States]:
        """Rewards and next states."""

    def model(self, coarse: bool = False) -> Model:
        """For the ground truth. An inexact model's error is estimated from a coarser one."""


class Ranged(Protocol):
    """Optional, for rewards outside [0, 1]."""

    @property
    def reward_range(self) -> tuple[float, float]: ...


class Stationary(Protocol):
    """Optional: whether all steps have the same rewards and transitions."""

    @property
    def stationary(self) -> bool: ...


class Bandit(Protocol):
    """One state and one step. The actions are the unit sphere in `dim` dimensions."""

    @property
    def dim(self) -> int: ...

    @property
    def kernel(self) -> Callable[[Floats, Floats], Floats]: ...

    @property
    def peak(self) -> Floats:
        """The best action."""

    def draw_actions(self, n: int, rng: np.random.Generator) -> Floats: ...

    def reward(self, actions: Floats) -> Floats: ...


@dataclass(frozen=True)
class Problem:
    """All that a learner knows beforehand: neither rewards nor transitions."""

    horizon: int
    n_actions: int
    n_states: int | None
    dim: int
    features: Callable[[States], Floats]
    reward_range: tuple[float, float] = UNIT_REWARDS
    state_dim: int = 1
    stationary: bool = False  # whether all steps are known to be alike
    rounds: int = 1  # the K of an episodic run, for a bonus that depends on it

    @classmethod
    def of(cls, env: HorizonEnv) -> Problem:
        state = env.draw_states(1, np.random.default_rng(0))
        counts = env.horizon, env.n_actions, env.n_states, env.features(state).shape[-1]
        rewards = env.reward_range if offers(env, Ranged) else UNIT_REWARDS
        alike = offers(env, Stationary) and bool(env.stationary)
        # Not the bound method, whose __self__ would hand the learner the environment.
        return cls(*counts, lambda states: env.features(states), rewards, state.size, alike)

    def checked(self, states: Any) -> States:
        if self.n_states is not None:
            return indices("states", states, self.n_states)
        return checks.points("states", states, self.state_dim)

    def check_episodes(self, episodes: Episodes) -> None:
        """For compiled code, which trusts its indices. Cheap enough to call for every episode."""
        states, actions, shape = episodes.states, episodes.actions, episodes.rewards.shape
        if not (
            actions.shape == shape == (self.horizon, *shape[1:2])
            and states.shape[:2] == (self.horizon + 1, *shape[1:])
        ):
            raise InputError(
                f"episodes must hold {self.horizon + 1} states and {self.horizon} actions and "
                f"rewards each; got shapes {states.shape}, {actions.shape} and {shape}"
            )
        indices("actions", actions.ravel(), self.n_actions)
        if self.n_states is not None:
            indices("states", states.ravel(), self.n_states)

    def inputs(self, states: States, actions: Ints) -> Floats:
        """The features of one action in each state, with shape (n, d)."""
        inputs = np.empty((len(actions), self.dim))
        for rows in chunks(len(actions), max(1, 2**16 // (self.n_actions * self.dim))):
            features = self.features(states[rows]).reshape(-1, self.dim)
            taken = np.arange(0, len(features), self.n_actions) + actions[rows]
            inputs[rows] = features.take(taken, axis=0)
        return inputs

    @property
    def value_range(self) -> tuple[float, float]:
        """Where Algorithms 1 and 2 clip Q: [0, H] for the paper's rewards."""
        low, high = self.reward_range
        return float(self.horizon * min(low, 0)), float(self.horizon * max(high, 0))


@dataclass(frozen=True)
class Episodes:
    """N whole episodes. The first axis is the step, the second the episode."""

    states: States  # (H + 1, N) or (H + 1, N, dim)
    actions: Ints  # (H, N)
    rewards: Floats  # (H, N)


def indices(name: str, values: Any, limit: int) -> Ints:
    array = np.asarray(values)
    whole = array.ndim == 1 and array.dtype.kind in "iu"
    if not whole or not _all_below(array, limit):
        raise InputError(f"{name} must be a flat array of whole numbers from 0 to {limit - 1}")
    return array


@kernel
def _all_below(values: Ints, limit: int) -> bool:
    inside = True
    for value in values:
        inside &= 0 <= value < limit
    return inside


def has_horizon(env: object) -> bool:
    """By `horizon` alone, so that what else it lacks can be named."""
    return "horizon" not in lacking(env, HorizonEnv) and not is_discounted(env)


def horizon_misfit(env: object) -> str | None:
    if has_horizon(env):
        return None
    return "it needs an environment with a finite horizon, such as env=linear_mdp"
