"""One trajectory on which a stream learner acts on its own estimate."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numba.extending import is_jitted

from rlfa_bench.algorithms.contract import CompiledActor, Estimator, StreamLearner, TableActor
from rlfa_bench.core import checks
from rlfa_bench.core.abilities import offers
from rlfa_bench.core.arrays import Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.compiled import endless_step
from rlfa_bench.envs.contract import Discounted, Programmed
from rlfa_bench.envs.finite import FiniteEnv, is_plain_table
from rlfa_bench.envs.simulate import open_session
from rlfa_bench.envs.walks import GREEDY, Walk, piece_lengths
from rlfa_bench.metrics.checkpoint import NaNError
from rlfa_bench.metrics.discounted import checked_values
from rlfa_bench.sampling.contract import Algorithm, refuse
from rlfa_bench.sampling.discounted import DiscountedSampling, Run
from rlfa_bench.sampling.feeding import Progress, begun

# Takes the next steps, with these actions or the greedy one
Player = Callable[[Ints], None]


class EpsilonGreedy(DiscountedSampling):
    """A uniform action with probability ε, and otherwise the first that maximises q."""

    serves = ("stream",)

    def __init__(
        self,
        sizes: Sequence[int],
        epsilon: float = 0.2,
        metrics: object = None,
        truth: object = None,
    ) -> None:
        super().__init__(sizes, metrics, truth)
        self.epsilon = checks.number("sampling.epsilon", epsilon, 0, 1)

    def runner(self, env: Discounted, algorithm: Algorithm) -> Run:
        # Said by its own class: a compiled loop would pass by the `update` of a subclass.
        own = vars(type(algorithm.sample))
        if "compiled_update" in own and is_plain_table(env):
            on_table = begun(algorithm, TableActor, env)
            return partial(self._run, env, on_table, partial(_table_player, env))
        if not offers(algorithm.sample, StreamLearner):
            refuse("ε-greedy sampling needs a learner with the methods update and q")
        if "acts_compiled" in own and offers(env, Programmed):
            actors = begun(algorithm, CompiledActor, env)
            return partial(self._run, env, actors, partial(_compiled_player, env))
        learners = begun(algorithm, StreamLearner, env)
        return partial(self._run, env, learners, partial(_step_by_step_player, env))

    def steps_held(self, env: Discounted, algorithm: Algorithm) -> int:
        return self.sizes[-1] if "acts_compiled" in vars(type(algorithm.sample)) else 0

    def _run[Able: Estimator](
        self,
        env: Discounted,
        new_learner: Callable[[], Able],
        player: Callable[[Able, int, np.random.Generator], Player],
        sizes: Sequence[int],
        streams: Streams,
    ) -> Progress:
        exploring, behaving = streams.rng("exploration"), streams.rng("behaviour")
        learner = new_learner()
        play = player(learner, sizes[-1], streams.rng("environment"))
        done, seconds = 0, 0.0
        for size in sizes:
            began = time.perf_counter()
            for n in piece_lengths(size - done):
                uniform = self.behave(env.n_actions, n, behaving)
                explores = exploring.random(n) < self.epsilon
                play((uniform - GREEDY) * explores + GREEDY)  # np.where would branch at random
            done, seconds = size, seconds + time.perf_counter() - began
            yield learner, seconds


def _step_by_step_player(
    env: Discounted, learner: StreamLearner, n_steps: int, rng: np.random.Generator
) -> Player:
    session, row = open_session(env, rng), (1, env.n_actions)
    set_writeable: Any = np.ndarray.setflags  # twice as fast without its keyword

    def play(actions: Ints) -> None:
        q, update, step, protected = learner.q, learner.update, session.step, None
        for action in actions.tolist():
            if (state := session.state) is not protected:
                set_writeable(state, False)
            if action == GREEDY:
                values = q(state[None])
                if type(values) is not np.ndarray or values.shape != row:
                    values = checked_values(values, 1, env.n_actions)
                action = int(values.argmax())
                if math.isnan(values.item(action)):  # argmax takes any NaN for the largest
                    raise NaNError("q", values)
            reward, protected, terminated = step(action)
            set_writeable(protected, False)
            update(state, action, reward, protected, terminated)

    return play


def _table_player(
    env: FiniteEnv, learner: TableActor, n_steps: int, rng: np.random.Generator
) -> Player:
    walk, shape = Walk(env.tables, env.max_steps, rng), (env.n_states, env.n_actions)

    def play(actions: Ints) -> None:
        update, memory, q = learner.compiled_update()
        if not is_jitted(update) or not isinstance(q, np.ndarray) or q.shape != shape:
            raise InputError(
                f"compiled_update must return a numba function, its memory and an array {shape}"
            )
        walk.learn(update, memory, q, actions)

    return play


def _compiled_player(
    env: Programmed, learner: CompiledActor, n_steps: int, rng: np.random.Generator
) -> Player:
    state, noise = env.start_and_noise(n_steps, rng)

    def play(actions: Ints) -> None:
        nonlocal noise
        now, noise = noise[: len(actions)], noise[len(actions) :]
        steps = learner.act(endless_step, env.program, state, now, actions, env.n_actions)
        state[:] = steps.next_states[-1]

    return play
