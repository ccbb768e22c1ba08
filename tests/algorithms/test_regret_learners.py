"""The classic learners of bandits and tables, against transcriptions and closed forms."""

from functools import partial
from itertools import islice

import numpy as np
import pytest
import regret_equations as printed
from horizon_equations import optimal_q, total_reward
from scipy import optimize, stats

from benchmarks import onset
from rlfa_bench.algorithms.regret.epsilon_greedy import EpsilonGreedyArms
from rlfa_bench.algorithms.regret.explore_then_commit import ExploreThenCommit
from rlfa_bench.algorithms.regret.psrl import PSRL
from rlfa_bench.algorithms.regret.thompson import Thompson
from rlfa_bench.algorithms.regret.ucb1 import UCB1
from rlfa_bench.algorithms.regret.ucb_q_learning import UCBQLearning
from rlfa_bench.algorithms.regret.ucbvi import UCBVI
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.classic import RandomTable
from rlfa_bench.envs.horizon.by_gap import Gamble, GappedArms
from rlfa_bench.envs.horizon.finite import RandomTabular
from rlfa_bench.envs.horizon.swims import DeepSea, RiverSwim
from rlfa_bench.envs.horizon.tabular import TabularMDP
from rlfa_bench.envs.tables import Tables, tabulate
from rlfa_bench.sampling.contract import Algorithm, admitted
from rlfa_bench.sampling.episodes import Episodic
from rlfa_bench.sampling.loop import measure
from rlfa_bench.truth.horizon import evaluate, solve

rng_of = np.random.default_rng
SIZES = [1, 2, 3, 17, 64, 65, 100, 300]


def regret(env, new_learner, sizes=SIZES, seed=0):
    sampling = Episodic(sizes, "regret")
    return np.array(measure(sampling, env, new_learner, Streams(0, seed)).values["regret"])


def arms(means, noise, reward_range=(0, 1)):
    return TabularMDP(np.ones((1, len(means), 1)), [means], 1, None, None, reward_range, noise)


def seeded(transcription):
    return lambda *arguments: transcription(*arguments, rng=rng_of(1))


@pytest.mark.parametrize(
    ("new_learner", "transcription", "noise"),
    [
        (UCB1, printed.ucb1, "bernoulli"),
        (UCB1, printed.ucb1, 0.5),
        (partial(Thompson, seed=1), seeded(printed.thompson_beta), "bernoulli"),
        (partial(Thompson, seed=1), seeded(printed.thompson_beta), 0.0),
        (partial(Thompson, "gaussian", 1), seeded(printed.thompson_gaussian), 0.5),
        (ExploreThenCommit, printed.explore_then_commit, "bernoulli"),
        (partial(EpsilonGreedyArms, seed=1), seeded(printed.epsilon_greedy), "bernoulli"),
    ],
)
def test_bandit_learners_follow_their_papers(new_learner, transcription, noise):
    means, rng = np.array([0.45, 0.62, 0.51]), Streams().rng("episodes")

    def pull(arm):
        if noise == "bernoulli":
            return float(rng.random() < means[arm])
        return rng.normal(means[arm], noise)

    expected = np.cumsum(0.62 - means[list(islice(transcription(3, pull), SIZES[-1]))])
    found = regret(arms(means, noise), new_learner)
    np.testing.assert_allclose(found, expected[np.subtract(SIZES, 1)], atol=1e-12)


def alike_at_every_step():
    tables = RandomTabular(1, 4, 2).tables
    return TabularMDP(tables.transitions[0], tables.rewards[0], 3, None, None, (0, 1), 0.2)


# The compiled loops have other code for two actions, and for pairs with few successors.
@pytest.mark.parametrize(
    "env",
    [
        RandomTabular(3, 4, 2, reward_noise=0.2),
        alike_at_every_step(),
        RandomTabular(2, 3, 3, reward_noise=0.2),
        TabularMDP(
            RiverSwim(4, 7).tables.transitions,
            rng_of(0).random((7, 2)),
            4,
            np.eye(7)[0],
            None,
            (0, 1),
            0.2,
        ),
    ],
    ids=["by step", "stationary", "three actions", "sparse"],
)
@pytest.mark.parametrize(
    ("new_learner", "transcription"),
    [
        (partial(UCBVI, 0.01), partial(printed.ucbvi, episodes=SIZES[-1], scale=0.01)),
        (partial(UCBQLearning, 0.1), partial(printed.ucb_q_learning, episodes=300, scale=0.1)),
        (partial(PSRL, seed=1), seeded(printed.psrl)),
    ],
    ids=["ucbvi", "ucb_q_learning", "psrl"],
)
def test_tabular_learners_follow_their_papers(new_learner, transcription, env):
    rng, tables = Streams().rng("episodes"), tabulate(env.model())

    def step(h, state, action):
        return [part[0] for part in env.step(h, np.array([state]), np.array([action]), rng)]

    mdp = tables.transitions, tables.rewards
    best = tables.initial @ optimal_q(*mdp)[0].max(axis=1)
    told, one_hot = (tables.rewards.shape, env.stationary), np.eye(env.n_actions)
    played = islice(transcription(*told, lambda: env.start(1, rng)[0], step), SIZES[-1])
    expected = np.cumsum([best - total_reward(*mdp, tables.initial, one_hot[p]) for p in played])
    np.testing.assert_allclose(regret(env, new_learner), expected[np.subtract(SIZES, 1)])


@pytest.mark.parametrize("branching", [1, 3, 5])
def test_regret_on_a_sparse_table_that_ends_is_that_of_its_policies(branching):
    laws = RandomTable(n_states=30, branching=branching).tables.transitions
    ends, rewards = rng_of(2).random(laws.nnz) < 0.2, rng_of(0).random((4, 30, 3))
    optimum = solve(Tables(laws, rewards, np.eye(30)[2], ends=ends))
    actions = rng_of(1).integers(3, size=(5, 4, 30), dtype=np.int32)
    actions[3, 2:] = actions[2, 2:]
    episodes = np.arange(1, 6, dtype=np.int32)
    losses = [optimum.total - evaluate(optimum.model, np.eye(3)[each]).total for each in actions]
    assert optimum.regret(actions, episodes) == pytest.approx(episodes @ losses)


K = 2**22


@pytest.mark.parametrize(
    ("new_learner", "bonus", "decay"),
    [
        (UCB1, np.sqrt(2 * np.log(K)), 0.5),
        (UCBVI, 7 * np.log(5 * 2 * K / 0.05), 0.5),
        (partial(UCBVI, 0.1, decay=0.375), 0.7 * np.log(5 * 2 * K / 0.05), 0.375),
        # With H = 1 the ith of n targets has the weight 2i/n², so its bonuses add up to more.
        (UCBQLearning, 2 / 1.5 * np.sqrt(np.log(2 * K / 0.05)), 0.5),
        (partial(UCBQLearning, decay=0.375), 2 / 1.625 * np.sqrt(np.log(2 * K / 0.05)), 0.375),
    ],
)
def test_without_noise_a_worse_arm_is_pulled_until_the_indices_meet(new_learner, bonus, decay):
    pulls = optimize.brentq(lambda n: bonus * (n**-decay - (K - n) ** -decay) - 0.125, 1, K / 2)
    found = regret(arms([0.25, 0.375], 0.0), new_learner, [K])
    assert found == pytest.approx(0.125 * pulls, rel=0.005)


def test_a_smaller_gap_overtakes_the_largest_where_the_bonus_says():
    beta = 0.05 * 14 * np.log(2400 * 2**18)
    found = onset.overtaking(partial(UCBVI, 0.05), onset.GAMBLE, 2**18, seeds=3)
    assert found == pytest.approx(np.log2(onset.GAMBLE.onset * beta**2), abs=0.25)


def assert_mean(samples, expected):
    assert abs(np.mean(samples) - expected) < 3.5 * stats.sem(samples) < 0.2 * expected


def test_explore_then_commit_has_its_closed_form_on_gaussian_arms():
    n, m, gap, env = 1024, 64, 0.05, GappedArms(gap=0.05, reward_noise=0.5)
    added = [np.diff(regret(env, ExploreThenCommit, [n, 2 * n], seed))[0] for seed in range(600)]
    assert_mean(added, gap * (m + (n - 2 * m) * stats.norm.sf(gap * np.sqrt(2 * m))))


def test_epsilon_greedy_loses_its_explorations():
    new = [partial(EpsilonGreedyArms, seed=seed) for seed in range(12)]
    added = [np.diff(regret(arms([0, 1], 0.0), each, [100, 10**5]))[0] for each in new]
    assert_mean(added, ((2 / np.arange(101, 10**5 + 1)) ** (1 / 3)).sum() / 2)


def test_thompson_errs_on_half_of_first_pulls_and_a_third_of_second_ones():
    env = GappedArms(gap=1)
    assert_mean([regret(env, partial(Thompson, seed=s), [2])[0] for s in range(600)], 1 / 2 + 1 / 3)


@pytest.mark.parametrize("new_learner", [UCB1, UCBVI, UCBQLearning, partial(PSRL, seed=0)])
def test_the_unit_and_origin_of_rewards_change_nothing(new_learner):
    plain = regret(arms([0.25, 0.5], 0.5), new_learner, [10**5])
    moved = regret(arms([-98, -96], 4.0, (-100, -92)), new_learner, [10**5])
    assert moved == pytest.approx(8 * plain)


def test_the_default_range_covers_gaussian_noise():
    assert arms([0.5, 0.75], 2.0, None).reward_range == (-1.375, 2.625)
    assert GappedArms(reward_noise=2.0).reward_range == (-1.5, 2.5)


def test_deep_sea_has_the_values_of_bsuite():
    model = DeepSea(7).model()
    assert solve(model).total == pytest.approx(0.99)
    assert evaluate(model, np.full((7, 7, 2), 0.5)).total == pytest.approx(2**-7 - 0.005)


def test_river_swim_has_its_published_chances():
    tables = tabulate(RiverSwim(2, 4).model())
    right = [[0.4, 0.6, 0, 0], [0.05, 0.6, 0.35, 0], [0, 0.05, 0.6, 0.35], [0, 0, 0.4, 0.6]]
    np.testing.assert_allclose(tables.transitions[1], np.stack([np.eye(4)[[0, 0, 1, 2]], right], 1))
    np.testing.assert_allclose(tables.rewards[1], [[0.005, 0], [0, 0], [0, 0], [0, 1]])


@pytest.mark.parametrize(
    ("env", "new_learner", "message"),
    [(Gamble(), UCB1, "needs a bandit"), (GappedArms(reward_noise=1), Thompson, "prior=gaussian")],
)
def test_misfits_are_named(env, new_learner, message):
    with pytest.raises(InputError, match=message):
        admitted(Episodic([1]), env, Algorithm(new_learner))
