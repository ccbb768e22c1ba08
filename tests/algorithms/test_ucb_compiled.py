"""The compiled form of Algorithm 2."""

import numpy as np
import pytest

from rlfa_bench.algorithms.bonuses import KernelBonus, LinearBonus
from rlfa_bench.algorithms.ucb import UCB
from rlfa_bench.algorithms.ucb_compiled import CompiledUCB
from rlfa_bench.approximators.kernels import Gaussian
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.horizon.compiled_simulator import CompiledSimulator, next_rounds
from rlfa_bench.envs.horizon.contract import Episodes, Problem
from rlfa_bench.envs.horizon.linear import LinearMDP
from rlfa_bench.envs.horizon.linear_gap import LinearGap
from rlfa_bench.envs.horizon.tabular import TabularMDP
from rlfa_bench.sampling import loop
from rlfa_bench.sampling.episodes import Episodic

DENSE = LinearMDP(3, 9, 3, 5)
FAR_FROM_ZERO = TabularMDP(DENSE.tables.transitions, 4 * DENSE.tables.rewards - 50)


def regret(env, learner, sizes):
    return np.array(loop.measure(Episodic(sizes), env, lambda: learner).values["regret"])


@pytest.mark.parametrize("env", [DENSE, LinearGap(0.25, 3, 6), FAR_FROM_ZERO])
@pytest.mark.parametrize("bonus", [LinearBonus(0.5), KernelBonus(Gaussian())])
@pytest.mark.parametrize("beta", [0.7, None])
def test_on_the_same_episodes_it_has_the_same_q_and_plays_a_best_action(env, bonus, beta):
    compiled, plain = CompiledUCB(bonus, beta, seed=0), UCB(bonus, beta)
    for learner in (compiled, plain):
        learner.begin(Problem.of(env))
    simulator = CompiledSimulator.of(env.tables, np.random.default_rng(0), 1)
    for _ in range(60):
        q = np.array([plain.q(h, env.states) for h in range(env.horizon)])
        simulator = next_rounds(simulator, 1)
        compiled.run(simulator)
        taken = np.take_along_axis(q, compiled.actions[..., None], axis=-1)[..., 0]
        np.testing.assert_allclose(taken, q.max(axis=-1), atol=1e-9)
        plain.learn(Episodes(*(column[:, None].copy() for column in simulator[:3])))
    last, estimates = env.horizon - 1, compiled.estimates
    for h in range(env.horizon):
        origin = (last + 1 - h) * min(0, Problem.of(env).reward_range[1])
        found = estimates.q[h, estimates.point_of] + origin
        np.testing.assert_allclose(found, plain.q(h, env.states), atol=1e-9)


def test_ties_are_split_evenly():
    env = TabularMDP(np.ones((1, 3, 1)), [[1.0, 0.9, 0.0]], horizon=1)
    found = regret(env, CompiledUCB(LinearBonus(), 1e9, seed=0), [30_000])
    assert found == pytest.approx(30_000 * 1.1 / 3, rel=0.02)


def test_the_chance_of_a_uniform_action_falls_with_the_episode():
    learner = CompiledUCB(LinearBonus(), 0, epsilon=0.8, epsilon_exponent=1 / 3, seed=0)
    early, late = regret(LinearGap(1, 1, 4), learner, [1000, 100_000])
    assert late - early == pytest.approx((0.4 / np.cbrt(np.arange(1001, 100_001))).sum(), rel=0.06)


@pytest.mark.parametrize(("dim", "horizon"), [(8, 2), (4, 4)])
def test_on_the_hardest_gap_the_regret_is_that_of_equal_upper_bounds(dim, horizon):
    beta, episodes = dim * horizon / 2, 2**16
    # A share x of the plays are bad, and their bonus exceeds that of the others by the gap.
    x = np.linspace(0.01, 0.5, 1000)
    gaps = beta * np.sqrt(dim / 2 / episodes) * (x**-0.5 - (1 - x) ** -0.5)
    hardest = (x * gaps).argmax()
    env = LinearGap(gaps[hardest], horizon, dim)
    found = regret(env, CompiledUCB(LinearBonus(), beta, seed=0), [episodes])
    assert found == pytest.approx(horizon * episodes * (x * gaps)[hardest], rel=0.12)
    assert found == pytest.approx(0.16 * horizon * beta * np.sqrt(dim * episodes), rel=0.12)


def test_a_kernel_on_too_many_pairs_is_refused():
    with pytest.raises(InputError, match="at most 1,024 state-action pairs"):
        CompiledUCB(KernelBonus(Gaussian())).begin(Problem.of(LinearMDP(2, 300, 4, 5)))
