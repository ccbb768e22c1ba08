"""Gymnasium environments with discrete actions, as discounted environments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.contract import MOST_DIMENSIONS, Session, shaped
from rlfa_bench.envs.finite import FiniteEnv
from rlfa_bench.envs.listing import Listing, checked_rewards
from rlfa_bench.envs.simulate import StepByStep
from rlfa_bench.envs.tables import Tables

Policy = Callable[[Floats], Ints]

# How long a policy is given to earn its return where episodes have no time limit
MOST_EVALUATION_STEPS = 1000
# Any other wrapper may change what the transition table describes.
PLAIN_WRAPPERS = {"TimeLimit", "OrderEnforcing", "PassiveEnvChecker"}
# Of the first state's law, in Gymnasium and in Gym before it
START_NAMES = ("initial_state_distrib", "isd")


def from_gymnasium(
    id: str,
    gamma: float,
    options: Mapping[str, Any] | None = None,
    scale: Sequence[float] | None = None,
) -> TableEnv | SimulatedEnv:
    """`gymnasium.make(id, **options)`, with an exact Q* if it exposes its transition table.

    Without a table, states are the flattened observations, divided by `scale`.
    """
    try:
        import gymnasium
    except ImportError:
        raise InputError("Gymnasium is missing: pip install gymnasium") from None

    settings = {"disable_env_checker": True, **(options or {})}
    if "FrozenLake" in id and settings.get("map_name", "") is None and settings.get("desc") is None:
        from gymnasium.envs.toy_text.frozen_lake import generate_random_map

        # Left to itself, every instance would draw another map.
        settings["desc"] = generate_random_map(seed=0)

    def make() -> Any:
        try:
            return gymnasium.make(id, **settings)
        except (gymnasium.error.Error, ImportError, TypeError) as error:
            raise InputError(f"Gymnasium cannot make {id!r}: {error}") from None

    def space(env: Any, name: str, size: str) -> Any:
        """Gym's tables also gave the two sizes as nS and nA, and some give nothing else."""
        if hasattr(env, name):
            return getattr(env, name)
        if not hasattr(env.unwrapped, size):
            raise InputError(f"{id} has no {name}: add it")
        return gymnasium.spaces.Discrete(checks.count(size, getattr(env.unwrapped, size)))

    with make() as sample:
        actions = space(sample, "action_space", "nA")
        observations = space(sample, "observation_space", "nS")
        if not isinstance(actions, gymnasium.spaces.Discrete):
            raise InputError(f"{id} has the actions {actions}, and only Discrete ones can run here")
        first, n_actions = int(actions.start), int(actions.n)
        numbered = isinstance(observations, gymnasium.spaces.Discrete)
        if numbered and observations.start == first == 0 and _has_table(sample):
            if scale is not None:
                raise InputError(f"{id} has numbered states, which take no scale")
            tables = _tables_of(sample.unwrapped, int(observations.n), n_actions)
            simulator = Simulator(make, lambda state: np.array([state], float), first)
            return TableEnv(tables, gamma, simulator, sample.spec.max_episode_steps)
    if not observations.is_np_flattenable:
        raise InputError(f"{id} has observations that are not a fixed number of coordinates")
    dim = checks.count(
        f"the number of coordinates of {id}",
        gymnasium.spaces.flatdim(observations),
        most=MOST_DIMENSIONS,
    )
    units = np.ones(dim) if scale is None else shaped("scale", scale, (dim,))
    checks.positive("every scale", units.min())
    is_box = isinstance(observations, gymnasium.spaces.Box)
    flatten: Any = np.ravel if is_box else partial(gymnasium.spaces.flatten, observations)
    simulator = Simulator(make, lambda seen: flatten(seen) / units, first)
    return SimulatedEnv(checks.fraction("gamma", gamma), dim, n_actions, simulator)


@dataclass(frozen=True)
class Simulator:
    make: Callable[[], Any]
    state_of: Callable[[Any], Floats]
    first_action: int

    def episode_returns(self, policy: Policy, n: int, rng: np.random.Generator) -> Floats:
        """Undiscounted, as Gymnasium's users quote them. Episodes run side by side."""
        sessions, returns = [_Session(self, rng) for _ in range(n)], np.zeros(n)
        playing = list(range(n))
        for _ in range(sessions[0].env.spec.max_episode_steps or MOST_EVALUATION_STEPS):
            actions = policy(np.array([sessions[i].state for i in playing]))
            for i, action in zip(playing, actions.tolist(), strict=True):
                returns[i] += sessions[i].step(action)[0]
            if not (playing := [i for i in playing if not sessions[i].finished_episodes]):
                break
        for session in sessions:
            session.env.close()
        return returns


class _Session:
    def __init__(self, simulator: Simulator, rng: np.random.Generator) -> None:
        self.env, self.finished_episodes = simulator.make(), 0
        self._state_of, self._first_action = simulator.state_of, simulator.first_action
        self.state = self._state_of(self.env.reset(seed=int(rng.integers(2**31)))[0])

    def step(self, action: int) -> tuple[float, Floats, bool]:
        seen, reward, terminated, truncated, _ = self.env.step(self._first_action + action)
        self.state = next_state = self._state_of(seen)
        if terminated or truncated:
            self.state = self._state_of(self.env.reset()[0])
            self.finished_episodes += 1
        # A truncated step keeps its true next state, and its future.
        return float(reward), next_state, bool(terminated)


@dataclass(frozen=True)
class SimulatedEnv:
    """It has no model, so only a policy's return can be measured."""

    gamma: float
    dim: int
    n_actions: int
    simulator: Simulator

    def session(self, rng: np.random.Generator) -> _Session:
        return _Session(self.simulator, rng)

    def episode_returns(self, policy: Policy, n: int, rng: np.random.Generator) -> Floats:
        return self.simulator.episode_returns(policy, n, rng)


class TableEnv(FiniteEnv):
    """A table for the truth and for sampling, and the simulator for whole episodes."""

    def __init__(
        self, tables: Tables, gamma: float, simulator: Simulator, max_steps: int | None
    ) -> None:
        self._hold(tables, gamma)
        self.max_steps, self.simulator = max_steps, simulator

    def session(self, rng: np.random.Generator) -> Session:
        # Only the table has stand-ins for forbidden actions.
        forbids = self.tables.allowed is not None
        return StepByStep(self, rng) if forbids else _Session(self.simulator, rng)

    def episode_returns(self, policy: Policy, n: int, rng: np.random.Generator) -> Floats:
        return self.simulator.episode_returns(policy, n, rng)


def _has_table(env: Any) -> bool:
    while env is not env.unwrapped and type(env).__name__ in PLAIN_WRAPPERS:
        env = env.env
    if env is not env.unwrapped:
        return False
    # Taxi's fickle passenger changes destination outside the table.
    complete = not getattr(env, "fickle_passenger", False)
    return complete and hasattr(env, "P") and any(hasattr(env, name) for name in START_NAMES)


def _tables_of(env: Any, n_states: int, n_actions: int) -> Tables:
    """`P[s][a]` lists the outcomes (probability, next state, reward, terminated)."""

    def entry(table: Any, key: int) -> Any:
        return (
            table.get(key, {})
            if isinstance(table, (dict, Mapping))
            else table[key]
            if len(table)
            else ()
        )

    try:
        listed = [
            (state * n_actions + action, successor, chance, ended, reward)
            for state in range(n_states)
            for action in range(n_actions)
            for chance, successor, reward, ended in entry(entry(env.P, state), action)
            if chance != 0
        ]
        columns = np.array(listed, float).reshape(-1, 5).T
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(
            f"P[s][a] must list (probability, next state, reward, terminated) for each of the "
            f"{n_states} states and {n_actions} actions: {error}"
        ) from None
    rows, successors, chances, ends = checks.finite_array("the transition table", columns[:4].T).T
    if not np.isin(successors, np.arange(n_states)).all() or (chances < 0).any():
        raise InputError(f"P must hold positive chances, of next states from 0 to {n_states - 1}")
    places = rows.astype(np.int64), successors.astype(np.int64)
    gains = checked_rewards(columns[4])
    initial = next(getattr(env, name) for name in START_NAMES if hasattr(env, name))
    return Listing((1, n_states, n_actions), *places, chances, gains, ends != 0).tables(initial)
