"""What a finite-horizon environment offers, and the part of it that a learner may see.

States are arrays whose first axis counts them: indices 0, 1, 2, … where there are finitely many,
and rows of coordinates otherwise. Steps h run from 0 to H − 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rlfa_bench.core.arrays import Floats, Ints

States = NDArray[Any]
# (h, states) -> (n, actions), holding probabilities for a policy and values for a Q function
Policy = Callable[[int, States], Floats]
QFunction = Callable[[int, States], Floats]

MOST_STEPS = 10_000


class Model(Protocol):
    """An MDP on finitely many `states`: all that can be reached, or nodes that stand for them.

    `rewards` and `expected` answer at those states, or at any others that are given.
    """

    @property
    def horizon(self) -> int: ...

    @property
    def states(self) -> States: ...

    @property
    def initial(self) -> Floats:
        """μ, the law of the first state."""

    @property
    def exact(self) -> bool: ...

    def rewards(self, h: int, states: States | None = None) -> Floats:
        """r(h, s, a), with shape (n, actions)."""

    def expected(self, h: int, values: Floats, states: States | None = None) -> Floats:
        """E V(S′) given (h, s, a), with shape (n, actions), for V on the model's own states."""


class HorizonEnv(Protocol):
    horizon: int
    n_actions: int
    n_states: int | None  # None where states are continuous
    assumptions: frozenset[str]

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


@dataclass(frozen=True)
class Problem:
    """All that a learner knows beforehand: neither rewards nor transitions."""

    horizon: int
    n_actions: int
    n_states: int | None
    dim: int
    features: Callable[[States], Floats]

    @classmethod
    def of(cls, env: HorizonEnv) -> "Problem":
        dim = env.features(env.draw_states(1, np.random.default_rng(0))).shape[-1]
        # Not the bound method, whose __self__ would hand the learner the environment.
        return cls(env.horizon, env.n_actions, env.n_states, dim, lambda s: env.features(s))


@dataclass(frozen=True)
class Episodes:
    """N whole episodes. The first axis is the step, the second the episode."""

    states: States  # (H + 1, N) or (H + 1, N, dim)
    actions: Ints  # (H, N)
    rewards: Floats  # (H, N)


def has_horizon(env: Any) -> bool:
    return hasattr(env, "horizon") and not hasattr(env, "gamma")
