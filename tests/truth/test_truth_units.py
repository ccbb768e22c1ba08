"""The ground truth in any unit of reward, past a large offset, and beside a huge penalty."""

import numpy as np
import pytest
from scipy import stats

from rlfa_bench import AdditiveNoiseEnv, FiniteEnv, ground_truth, theory
from rlfa_bench.envs.horizon.finite import RandomTabular
from rlfa_bench.envs.horizon.from_discounted import WithHorizon
from rlfa_bench.envs.horizon.tabular import TabularMDP
from rlfa_bench.truth.horizon import solve

CHANGES = [(1e-9, 0), (1e9, 0), (1, 1e9), (1e-9, -1)]
STATES = np.linspace(0, 1, 7)


class Shop(AdditiveNoiseEnv):
    def __init__(self, scale=1, offset=0, boundary="reflect", penalty=None):
        super().__init__(0.9, 1, 2 + (penalty is not None), stats.norm(scale=0.1), (0, 1), boundary)
        self.scale, self.offset, self.penalty = scale, offset, penalty or 0

    def reward(self, states, actions):
        plain = self.scale * (np.sin(3 * states[:, 0]) - 0.2 * actions) + self.offset
        return np.where(actions == 2, self.penalty, plain)

    def mean_next(self, states, actions):
        return 0.6 * states + 0.2 * actions[:, None].clip(0, 1)


@pytest.mark.parametrize("boundary", ["reflect", "clip", "none"])
def test_grids_are_refined_as_far_in_any_unit(boundary):
    plain, plain_error = ground_truth(Shop(boundary=boundary), STATES)
    assert plain_error < 2e-4
    for scale, offset in CHANGES:
        q, error = ground_truth(Shop(scale, offset, boundary), STATES)
        rounding = 3e-5 if offset else 1e-8
        np.testing.assert_allclose((q - 10 * offset) / scale, plain, rtol=0, atol=rounding)
        # An offset's rounding counts as error, which may ask for one more grid.
        assert error / scale < plain_error + 2 * rounding
        assert offset or error / scale == pytest.approx(plain_error, abs=2 * rounding)


def test_a_penalty_does_not_loosen_a_grid():
    q, error = ground_truth(Shop(penalty=-1e10), STATES)
    assert np.abs(q[:, :2] - ground_truth(Shop(), STATES, 1e-6)[0]).max() <= error < 2e-4


def table(kind):
    rng, n = np.random.default_rng(0), 60
    laws = rng.random((n, 2, n))
    if kind == "banded":
        laws *= np.abs(np.arange(n)[:, None, None] - np.arange(n)) <= 1
    if kind == "sparse":
        laws *= laws > 0.85
    return laws / laws.sum(axis=2, keepdims=True), rng.random((n, 2))


def q_of(laws, rewards, gamma):
    return ground_truth(FiniteEnv(laws, rewards, gamma), np.arange(len(laws)))


@pytest.mark.parametrize("kind", ["dense", "banded", "sparse"])
def test_tables_in_any_unit(kind):
    laws, rewards = table(kind)
    plain = q_of(laws, rewards, 0.9)[0]
    for scale, offset in CHANGES:
        q, error = q_of(laws, scale * rewards + offset, 0.9)
        within = 1e-4 if offset else 1e-8
        np.testing.assert_allclose((q - 10 * offset) / scale, plain, rtol=0, atol=within)
        assert error / scale < within


@pytest.mark.parametrize("gamma", [0.9, 0.999])
@pytest.mark.parametrize("penalty", [-1e10, -1e30])
@pytest.mark.parametrize("kind", ["dense", "banded", "sparse"])
def test_a_trap_that_can_be_avoided_changes_no_other_value(kind, penalty, gamma):
    laws, rewards = table(kind)
    wider, gains = np.pad(laws, (0, 1)), np.pad(rewards, (0, 1))
    wider[:, 2], wider[-1], gains[-1] = np.eye(len(wider)), np.eye(len(wider))[-1], penalty
    wider[-2, 2] = wider[-1, 2]
    q = q_of(wider, gains, gamma)[0]
    np.testing.assert_allclose(q[:-1, :2], q_of(laws, rewards, gamma)[0], rtol=0, atol=1e-6)


@pytest.mark.parametrize(("scale", "offset"), CHANGES)
def test_a_finite_horizon_in_any_unit(scale, offset):
    tables, within = RandomTabular().tables, 1e-5 if offset else 1e-12
    estimate = np.random.default_rng(0).random(tables.rewards.shape)

    def losses(scale, offset):
        table = TabularMDP(tables.transitions, scale * tables.rewards + offset)
        optima = solve(table.model()), solve(WithHorizon(Shop(scale, offset), 3, 32).model())
        uniform = [o.suboptimality(np.full(o.q.shape, 1 / o.q.shape[2])) for o in optima]
        return [*uniform, theory.greedy_loss(table, scale * estimate + offset).loss]

    np.testing.assert_allclose(np.array(losses(scale, offset)) / scale, losses(1, 0), atol=within)
