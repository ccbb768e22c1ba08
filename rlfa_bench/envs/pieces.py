"""One trajectory of an additive-noise environment, a piece at a time, and so in constant memory."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.additive import AdditiveNoiseEnv
from rlfa_bench.envs.choice import choose_from_rows
from rlfa_bench.envs.contract import first_states
from rlfa_bench.envs.noise_driven import NoiseDrivenEnv, coalesced
from rlfa_bench.envs.walks import piece_lengths

Policy = Callable[[Floats], Floats]


def pieces_under(
    env: AdditiveNoiseEnv,
    policy: Policy | Floats,
    n: int,
    acting: np.random.Generator,
    moving: np.random.Generator,
) -> Iterator[Transitions]:
    """`policy` is a function of the states, or one row of chances for all, which is faster."""
    start_rng, noise_rng = moving.spawn(2)
    state = first_states(env, 1, start_rng)
    for length in piece_lengths(n):
        starts = np.broadcast_to(state, (length + 1, env.dim))
        noise, uniforms = env.noise_of_run(length, noise_rng), acting.random(length)
        if callable(policy):
            steps = _steered(env, policy, starts, noise, uniforms)
        else:
            actions = choose_from_rows(policy[None], np.zeros(length, np.int64), uniforms)
            steps = env.follow_from(starts, actions, noise)
        state = steps.next_states[-1:].copy()
        yield steps


def _steered(
    env: NoiseDrivenEnv, policy: Policy, starts: Floats, noise: Floats, uniforms: Floats
) -> Transitions:
    actions = np.empty(len(uniforms), np.int64)

    def advance(times: Ints, states: Floats) -> tuple[Any, ...]:
        chances = np.array(policy(states), order="C")
        actions[times] = choose_from_rows(chances, np.arange(len(times)), uniforms[times])
        return env.advance(states, actions[times], noise[times])

    def move_one(t: int, state: Floats) -> tuple[Floats, bool]:
        return advance(np.array([t]), state[None])[1][0], False

    states, rewards, next_states, ended = coalesced(starts, advance, move_one)
    return Transitions(states, actions, rewards, next_states, ended, env.n_actions)
