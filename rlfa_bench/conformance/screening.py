"""Before a sweep: will the truth be that of the problem which is sampled?

Only the faults that would give a wrong truth count here. `check` tells of the rest, and an
exception is left for a task to meet.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from rlfa_bench.conformance import discounted_env, horizon_env
from rlfa_bench.conformance.agreement import DRAWS, DisagreementError
from rlfa_bench.conformance.findings import OtherProblemError
from rlfa_bench.core.abilities import offers
from rlfa_bench.envs.contract import Steppable
from rlfa_bench.envs.horizon.contract import HorizonEnv
from rlfa_bench.truth.discounted import why_no_truth

FEWEST_DRAWS = 16
# A mean may owe much to a rare outcome, so a disagreement must last through this many draws.
MOST_DRAWS = 100_000
# A slow simulator gets fewer draws, so as to take about this long, and ten times that to confirm.
SECONDS = 1.0
MOST_NUMBERS = 4_000_000
# A truth that was found numerically may be off by this share of its range.
LEEWAY = 1e-3


def screen(new_env: Callable[[], object], sampled: bool = True, draws: int = DRAWS) -> None:
    """Raises OtherProblemError. An environment that is not `sampled` need only be built alike."""
    env, twin = new_env(), new_env()
    if offers(env, Steppable) and not why_no_truth(env):
        _tried(lambda: discounted_env.built_alike(env, twin))
        tests = partial(discounted_env.samples_its_truth, env)
    elif offers(env, HorizonEnv):
        _tried(lambda: horizon_env.built_alike(env, twin))
        tests = partial(horizon_env.samples_its_model, env)
    else:
        return
    if sampled:
        _tried(lambda: _confirmed(tests, draws, *_affordable(env)))


def _confirmed(tests: Callable[[int], None], draws: int, in_time: int, in_memory: int) -> None:
    for wanted in (min(draws, in_time), min(MOST_DRAWS, 10 * in_time)):
        try:
            return tests(max(FEWEST_DRAWS, min(wanted, in_memory)))
        except DisagreementError as error:
            if error.share < LEEWAY:
                return None
            found = error
    raise found


def _affordable(env: Steppable | HorizonEnv) -> tuple[int, int]:
    """How many draws there is time for at each pair, and how many there is memory for."""
    rng, step = np.random.default_rng(0), [] if offers(env, Steppable) else [0]
    for n in (1, 16, 512):  # the first call may compile, and few rows say little of many
        states, start = env.draw_states(n, rng), time.perf_counter()
        env.step(*step, states, np.zeros(n, np.int64), rng)  # type: ignore[call-arg, arg-type]
        seconds = time.perf_counter() - start
        if n > 1 and seconds > 0.01 * SECONDS:
            break
    in_time = SECONDS * n / max(seconds, 1e-6) / discounted_env.PAIRS
    return int(in_time), MOST_NUMBERS // states[0].size


def _tried(test: Callable[[], None]) -> None:
    try:
        test()
    except OtherProblemError:
        raise
    except Exception, SystemExit:
        return
