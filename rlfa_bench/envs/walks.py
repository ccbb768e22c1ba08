"""Long runs on a table, a piece at a time. The steps do not depend on where the pieces are cut."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import Any

import numba
import numpy as np

from rlfa_bench.core.answers import read_only
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.sources import PACKAGE
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.choice import cumulative, first_above
from rlfa_bench.envs.tables import Outcomes, Tables, draw, first_state
from rlfa_bench.native.compiled import inlined, kernel

# Few enough to stay in the processor's cache, and enough to hide the cost of a call
STEPS_A_PIECE = 2**15
GREEDY = -1
NO_LIMIT = 2**62


class TableSteps(Transitions):
    """Steps that a table has made itself, and which therefore need no checks."""

    def __init__(self, tables: Tables, columns: tuple[Any, ...]) -> None:
        states, self.actions, self.rewards, reached, self.terminated = map(read_only, columns)
        self.states, self.next_states = states[:, None], reached[:, None]
        self.n_states, self.n_actions = tables.n_states, tables.n_actions


class Walk:
    """One endless trajectory. An episode that ends, or has had `max_steps`, starts afresh."""

    def __init__(self, tables: Tables, max_steps: int | None, rng: np.random.Generator) -> None:
        self._tables, (self._start_rng, self._rng) = tables, rng.spawn(2)
        # The state, the steps left in its episode, those of a whole episode, and the starts used
        self._place, self._starts = np.array([0, 0, max_steps or NO_LIMIT, 0]), np.empty(0)

    def take(self, actions: Ints) -> TableSteps:
        """The next steps, with actions that the caller has checked."""
        return self._steps(actions, np.empty(0), self._rng)

    def under(self, policy: Floats, n: int, rng: np.random.Generator) -> Iterator[TableSteps]:
        """n steps, in pieces, with actions drawn from a table of chances (S, A)."""
        rows = policy[:1] if (policy == policy[0]).all() else policy
        cdf = cumulative(np.array(rows, float, order="C")).ravel()
        for length in piece_lengths(n):
            yield self._steps(np.empty(length, np.int64), cdf, rng)

    def learn(self, update: Any, memory: Any, q: Floats, actions: Ints) -> None:
        """Calls the numba function `update(memory, state, action, reward, next_state, terminated)`
        after each step. In place of GREEDY it takes the first action that maximises `q`."""
        _learning_loop(update)(*self._ready(len(actions)), actions, memory, q)

    def _steps(self, actions: Ints, cdf: Floats, acting: np.random.Generator) -> TableSteps:
        n = len(actions)
        columns = np.empty(n), actions, np.empty(n), np.empty(n), np.empty(n, bool)
        _walk(*self._ready(n), cdf, acting, columns)
        return TableSteps(self._tables, columns)

    def _ready(self, n: int) -> tuple[Any, Ints, Floats, np.random.Generator]:
        """The table, the place, uniform numbers for up to n first states, and the steps' generator.

        Each step waits for the last, so a loop that draws its own numbers does so at no cost.
        """
        if len(unused := self._starts[self._place[3] :]) < n:
            self._starts, self._place[3] = np.append(unused, self._start_rng.random(n)), 0
        return self._tables.outcomes[:], self._place, self._starts, self._rng


class TableSession:
    """The steps of a `Walk`, singly. Plain Python takes one in less time than a compiled call."""

    state: Floats
    _number: int
    _steps_left: int

    def __init__(self, tables: Tables, max_steps: int | None, rng: np.random.Generator) -> None:
        self._rows, self._n_actions = read_only(tables.states), tables.n_actions
        self._starts, self._uniforms = map(_uniforms, rng.spawn(2))
        first_cdf, rewards, _, *by_outcome = tables.outcomes
        self._views: list[Any] = [part.data for part in (rewards.ravel(), *by_outcome)]
        self._first_cdf, self._max_steps = first_cdf.tolist(), max_steps or NO_LIMIT
        self._restart()

    def step(self, action: int) -> tuple[float, Floats, bool]:
        rewards, firsts, cdf, successors, gains, ends = self._views
        row = self._number * self._n_actions + action
        at = bisect_right(cdf, next(self._uniforms), firsts[row], firsts[row + 1] - 1)
        self._number = successors[at] if successors else at - firsts[row]
        self.state = reached = self._rows[self._number]
        ended = ends[at] if ends else False
        self._steps_left -= 1
        if ended or not self._steps_left:
            self._restart()
        return gains[at] if gains else rewards[row], reached, ended

    def _restart(self) -> None:
        self._number = bisect_right(self._first_cdf, next(self._starts))
        self.state = self._rows[self._number]
        self._steps_left = self._max_steps


def rounds(tables: Tables, states: Ints, n: int, rng: np.random.Generator) -> Iterator[TableSteps]:
    """n rounds, in pieces of whole ones. Each has a draw for every action at each of the states."""
    pairs = len(states) * tables.n_actions
    most = min(max(STEPS_A_PIECE // pairs, 1), n)
    numbers = np.tile(np.repeat(states, tables.n_actions), most)
    origins, actions = numbers.astype(float), np.arange(most * pairs) % tables.n_actions
    for length in piece_lengths(n * pairs, most * pairs):
        drawn = np.empty(length), np.empty(length), np.empty(length, bool)
        _draw_each(tables.outcomes[:], numbers, actions, rng.random(length), drawn)
        yield TableSteps(tables, (origins[:length], actions[:length], *drawn))


def piece_lengths(n: int, most: int = STEPS_A_PIECE) -> Iterator[int]:
    return (min(most, n - done) for done in range(0, n, most))


def _uniforms(rng: np.random.Generator) -> Iterator[float]:
    while True:
        yield from rng.random(1024).tolist()


@inlined
def _new_episode(outcomes: Outcomes, place: Ints, starts: Floats) -> tuple[int, int]:
    place[3] += 1
    return first_state(outcomes, starts[place[3] - 1]), place[2]


@inlined
def _first_best(q: Floats, state: Any) -> int:
    action, best = 0, q[state, 0]
    for other in range(1, q.shape[1]):
        value = q[state, np.uint64(other)]
        action, best = other if value > best else action, max(value, best)
    return action


@kernel
def _walk(
    fields: Any,
    place: Ints,
    starts: Floats,
    moving: np.random.Generator,
    cdf: Floats,
    acting: np.random.Generator,
    columns: Any,
) -> None:
    """Fills in the columns of the transitions, and the actions too if a policy's `cdf` is given."""
    outcomes, (path, actions, rewards, reached, terminated) = Outcomes(*fields), columns
    state, steps_left, n_actions = place[0], place[1], outcomes.rewards.shape[2]
    is_random = len(outcomes.cdf) >= len(outcomes.firsts)  # some pair has several outcomes
    for t in range(len(actions)):
        if steps_left == 0:
            state, steps_left = _new_episode(outcomes, place, starts)
        if len(cdf) == n_actions:  # one row for all, so the choice need not wait for the state
            actions[t] = first_above(cdf, 0, n_actions, acting.random())
        elif len(cdf):
            row = state * n_actions
            actions[t] = first_above(cdf, row, row + n_actions, acting.random()) - row
        path[t], uniform = state, moving.random() if is_random else 0.0
        rewards[t], state, ended = draw(outcomes, 0, state, actions[t], uniform)
        reached[t], terminated[t] = state, ended
        steps_left = 0 if ended else steps_left - 1
    place[0], place[1] = state, steps_left


@cache
def _learning_loop(update: Any) -> Any:
    """Compiled for each update, since calling one through a pointer costs more than it does."""

    def learn(
        fields: Any,
        place: Ints,
        starts: Floats,
        moving: np.random.Generator,
        actions: Ints,
        memory: Any,
        q: Floats,
    ) -> None:
        outcomes, state, steps_left = Outcomes(*fields), place[0], place[1]
        for t in range(len(actions)):
            if steps_left == 0:
                state, steps_left = _new_episode(outcomes, place, starts)
            action = actions[t]
            if action == GREEDY:
                action = _first_best(q, np.uint64(state))
            reward, reached, ended = draw(outcomes, 0, state, action, moving.random())
            update(memory, state, action, reward, reached, ended)
            state, steps_left = reached, 0 if ended else steps_left - 1
        place[0], place[1] = state, steps_left

    if not update.__module__.startswith(f"{PACKAGE}."):
        return numba.njit(learn)  # a user's may hold values that no source file shows
    # Compiled code is kept under a function's module and name.
    learn.__module__, learn.__qualname__ = update.__module__, f"{update.__qualname__}_learn"
    return kernel(learn)


@kernel
def _draw_each(fields: Any, states: Ints, actions: Ints, uniforms: Floats, drawn: Any) -> None:
    outcomes, (rewards, reached, ended) = Outcomes(*fields), drawn
    for i in range(len(uniforms)):
        rewards[i], reached[i], ended[i] = draw(outcomes, 0, states[i], actions[i], uniforms[i])
