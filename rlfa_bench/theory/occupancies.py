"""Π(h, P, μ): the laws of (S_h, A_h) that policies can produce, and maximisation over them.

Functions and distributions on state-action pairs are the columns of an array of shape (S·A, B).
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.abilities import offers
from rlfa_bench.core.arrays import Bools, Floats, Ints, States
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.horizon.contract import HorizonEnv
from rlfa_bench.envs.model import Model
from rlfa_bench.envs.tables import Matrix, Tables, tabulate
from rlfa_bench.native.compiled import compiled
from rlfa_bench.theory import gram

# Distributions -> their norms, and for each a function of dual norm 1 whose integral is that norm
Norm = Callable[[Floats], tuple[Floats, Floats]]

# Up to this many deterministic policies, a sup over Π tries them all and is exact.
MOST_POLICIES = 4096
MOST_CLIMBS = 20
FEWEST_CLIMBERS = 16
MOST_PAIRS = 8192  # for what takes a matrix over all pairs of them


def model_of(env: HorizonEnv | Model) -> Model:
    """The finite model of an environment, or a model itself."""
    model = env.model() if offers(env, HorizonEnv) else env
    if not offers(model, Model):
        raise InputError(
            f"{type(env).__name__} is not a finite-horizon MDP with finitely many actions"
        )
    return model


def size_misfit(env: HorizonEnv | Model) -> str | None:
    """Why the sup of a norm over Π is out of reach, if it is."""
    model = model_of(env)
    if (pairs := len(model.states) * model.n_actions) <= MOST_PAIRS:
        return None
    return f"the model has {pairs:,} state-action pairs, over {MOST_PAIRS:,}: take a coarser one"


def within_limit(env: HorizonEnv | Model) -> Occupancies:
    if reason := size_misfit(env):
        raise InputError(reason)
    return Occupancies(env)


def pair_features(env: HorizonEnv, states: States) -> Floats:
    if not offers(env, HorizonEnv):
        raise InputError("the kernel acts on features: give the environment, not its model")
    features = env.features(states)
    return features.reshape(-1, features.shape[-1])


def pair_factor(env: HorizonEnv, laws: Occupancies, kernel: gram.KernelFunction) -> Floats:
    return gram.factor(kernel, pair_features(env, laws.model.states))


class Occupancies:
    def __init__(self, env: HorizonEnv | Model) -> None:
        self.model = model = model_of(env)
        self.horizon = model.horizon
        self.shape = self.n_states, self.n_actions = len(model.states), model.n_actions
        self.n_pairs = self.n_states * self.n_actions

    @cached_property
    def moves(self) -> list[Matrix]:
        """For each step, P as a dense or sparse matrix of shape (S·A, S)."""
        return (self.model if isinstance(self.model, Tables) else tabulate(self.model)).laws

    @cached_property
    def reachable(self) -> Bools:
        """Whether some policy can be in each state at each step, with shape (H, S)."""
        reached = [self.model.initial > 0]
        for move in self.moves[:-1]:
            reached.append(move.T @ reached[-1].repeat(self.n_actions).astype(float) > 0)
        return np.array(reached)

    def of(self, policy: Floats) -> Floats:
        laws = np.empty(policy.shape)
        laws[0] = self.model.initial[:, None] * policy[0]
        for h, move in enumerate(self.moves[:-1]):
            laws[h + 1] = (move.T @ laws[h].ravel())[:, None] * policy[h + 1]
        return laws

    def largest(self, functions: Floats, step: int) -> Floats:
        """The sup over Π(step) of each function's integral, by dynamic programming."""
        values = self._by_action(functions).max(axis=1)
        for move in reversed(self.moves[:step]):
            values = self._by_action(move @ values).max(axis=1)
        return self.model.initial @ values

    def ranges(self, functions: Floats) -> Floats:
        """For a function at each step, (H, S, A), the sup over Π(step) of |its integral|."""
        values = np.empty((2 * self.horizon, self.n_states))
        by_action = np.ascontiguousarray(functions.transpose(2, 0, 1))  # a last axis reduces slowly
        values[::2], values[1::2] = by_action.max(axis=0), -by_action.min(axis=0)
        for h in reversed(range(self.horizon - 1)):
            later = values[2 * h + 2 :]
            if isinstance(self.model, Tables):
                later[:] = self._by_action(self.moves[h] @ later.T).max(axis=1).T
            else:  # a grid can be far too fine to tabulate
                expected = self.model.moves(h).expected
                later[:] = [np.asfortranarray(expected(v)).max(axis=1) for v in later]
        return (values @ self.model.initial).reshape(-1, 2).max(axis=1)

    def maximisers(self, functions: Floats, steps: Ints) -> Floats:
        """For each function, the member of Π(its step) under which its integral is largest."""
        last = int(steps.max())
        actions, q = [], functions.copy()
        for h in range(last, -1, -1):
            q[:, steps == h] = functions[:, steps == h]
            values, best = _greedy(np.ascontiguousarray(self._by_action(q)))
            actions.append(best)
            if h:
                q = self.moves[h - 1] @ values
        found = np.empty(functions.shape)
        states = np.repeat(self.model.initial[:, None], len(steps), axis=1)
        for h, best in enumerate(reversed(actions)):
            pairs = _spread(states, best, self.n_actions).reshape(functions.shape)
            found[:, steps == h] = pairs[:, steps == h]
            if h < last:
                states = np.ascontiguousarray(self.moves[h].T @ pairs)
        return found

    def climb(self, norm: Norm, functions: Floats, steps: Ints) -> tuple[Floats, Floats]:
        """Local maxima of a norm over Π, one from each function: their norms, and themselves."""
        laws = self.maximisers(functions, steps)
        norms, slopes = norm(laws)
        moving = np.arange(len(steps))
        for _ in range(MOST_CLIMBS):
            tried = self.maximisers(slopes, steps[moving])
            better = np.vecdot(tried.T, slopes.T) > norms[moving] * (1 + 1e-7)
            if not better.any():
                break
            moving = moving[better]
            laws[:, moving] = tried[:, better]
            norms[moving], slopes = norm(laws[:, moving])
            # Only the better half climbs on.
            ahead = np.argsort(-norms[moving])[: max(len(moving) // 2, FEWEST_CLIMBERS)]
            moving, slopes = moving[ahead], slopes[:, ahead]
        return norms, laws

    def can_list(self, steps: int, most: int) -> bool:
        """Whether the first steps have at most `most` deterministic policies."""
        choices = min(int(self.reachable[:steps].sum()), 64)
        return self.n_actions**choices <= checks.count("most_policies", most, least=0)

    def vertices(self, step: int) -> Floats:
        """The laws of the pair at a step under all deterministic policies."""
        states, live = self.state_vertices(step), np.flatnonzero(self.reachable[step])
        numbers = self.n_actions ** len(live)
        n_bytes = 32.0 * self.n_pairs * numbers * states.shape[1]
        checks.fits_in_memory("listing every policy", n_bytes, "lower most_policies")
        digits = np.arange(numbers) // self.n_actions ** np.arange(len(live))[:, None]
        rules = np.zeros((*self.shape, numbers))
        rules[live[:, None], digits % self.n_actions, np.arange(numbers)] = 1
        return (rules[..., None] * states[:, None, None]).reshape(self.n_pairs, -1)

    def state_vertices(self, step: int) -> Floats:
        """The same for the state alone."""
        if not step:
            return self.model.initial[:, None]
        if self.n_actions == 1:  # the one case in which the steps can be too many to recurse on
            return self.of(np.ones((self.horizon, *self.shape)))[step]
        return self.moves[step - 1].T @ self.vertices(step - 1)

    def _by_action(self, functions: Floats) -> Floats:
        return functions.reshape(self.n_states, self.n_actions, -1)


@compiled()
def _greedy(q: Floats) -> tuple[Floats, Ints]:
    values = q[:, 0].copy()
    best = np.zeros(values.shape, np.int32)
    for state in range(q.shape[0]):
        top, chosen = values[state], best[state]
        for action in range(1, q.shape[1]):
            row = q[state, action]
            for column in range(len(row)):
                chosen[column] = action if row[column] > top[column] else chosen[column]
                top[column] = max(top[column], row[column])
    return values, best


@compiled()
def _spread(states: Floats, actions: Ints, n_actions: int) -> Floats:
    pairs = np.zeros((states.shape[0], n_actions, states.shape[1]))
    for state in range(states.shape[0]):
        for column in range(states.shape[1]):
            pairs[state, actions[state, column], column] = states[state, column]
    return pairs
