"""One step and one query of the online method, compiled. `knn_online` drives them."""

from typing import NamedTuple

import numpy as np

from rlfa_bench.algorithms.neighbour_count import ROUNDING_GUARD
from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.compiled import inlined, kernel
from rlfa_bench.neighbours.search import slack_for
from rlfa_bench.neighbours.window import IS_FULL, Window, drop_before, mean_near, push

# Entries of Memory.counters
STEPS, LAST_ACTION, N_ACTIONS, K = range(4)
# Entries of Memory.constants
GAMMA, BETA, K_SCALE, K_POWER, SLACK = range(5)


class Memory(NamedTuple):
    """All that the learner knows after t steps. Step t joins the window at time t + 1.

    Values have one track if the number of actions was given. If it was not, a second track is
    learnt as if one more action had always been there, unseen and so worth 0. It becomes the
    first when a higher action does turn up, so that when it turns up makes no difference.
    """

    window: Window
    constants: Floats
    counters: Ints
    last_state: Floats
    last_values: Floats  # Q(t), by track
    next_q: Floats  # q_t(S_{t+1}, ·), by action and track


@inlined
def can_take(memory: Memory, action: int) -> bool:
    """False if the window must be replanted first."""
    return bool(action < memory.counters[N_ACTIONS] and not memory.window.clock[IS_FULL])


@kernel
def take_step(
    memory: Memory, state: Floats, action: int, reward: float, next_state: Floats, terminated: bool
) -> None:
    window, constants, counters = memory.window, memory.constants, memory.counters
    if counters[STEPS]:
        push(window, memory.last_state, counters[LAST_ACTION], memory.last_values)
    t = counters[STEPS] = counters[STEPS] + 1
    drop_before(window, constants[BETA] * t)
    size = (1 - constants[BETA]) * t
    k = int(np.ceil(constants[K_SCALE] * size ** constants[K_POWER] * ROUNDING_GUARD))
    if k != counters[K]:
        counters[K], constants[SLACK] = k, slack_for(window.forest, k)

    for other in range(0 if terminated else counters[N_ACTIONS]):  # (29)
        mean_near(window, next_state, other, k, constants[SLACK], True, memory.next_q[other])
    for track in range(len(memory.last_values)):  # (30)
        best = 0.0 if track else -np.inf
        for other in range(counters[N_ACTIONS]):
            best = max(best, memory.next_q[other, track])
        memory.last_values[track] = reward if terminated else reward + constants[GAMMA] * best
    counters[LAST_ACTION] = action
    for axis in range(len(state)):
        memory.last_state[axis] = state[axis]


@kernel
def take_steps(
    memory: Memory,
    states: Floats,
    actions: Ints,
    rewards: Floats,
    next_states: Floats,
    terminated: Bools,
    start: int,
) -> int:
    """Take steps from row `start` on, and return the first row that must wait for replanting."""
    for row in range(start, len(actions)):
        if not can_take(memory, actions[row]):
            return row
        take_step(
            memory, states[row], actions[row], rewards[row], next_states[row], terminated[row]
        )
    return len(actions)


@kernel
def query(memory: Memory, points: Floats, q: Floats) -> None:  # (31)
    k, slack = memory.counters[K], memory.constants[SLACK]
    for action in range(q.shape[1]):
        for at in range(len(points)):
            mean_near(
                memory.window, points[at], action, k, slack, False, q[at, action : action + 1]
            )
