"""A sweep refuses an environment whose truth is another problem's, and no sound one."""

import time
from functools import partial

import gymnasium
import numpy as np
import pytest
from discounted_problems import Coin, random_table
from faulty_parts import Additive, Ladder, OwnTrajectory, Plain, Table
from gymnasium.envs.toy_text import FrozenLakeEnv

from rlfa_bench import FiniteEnv
from rlfa_bench.cli.main import main
from rlfa_bench.conformance.findings import OtherProblemError
from rlfa_bench.conformance.screening import screen
from rlfa_bench.envs.from_gymnasium import from_gymnasium
from rlfa_bench.envs.horizon.from_discounted import WithHorizon
from rlfa_bench.experiment.config.configs import Configs, resolved
from rlfa_bench.experiment.config.parts import build, without_about


def dice(seed=None):
    """Only one of its 1,000 pairs is drawn."""
    rewards = np.zeros((100, 10))
    rewards[37, 3] = np.random.default_rng(seed).random()
    return FiniteEnv(np.full((100, 10, 100), 0.01), rewards, 0.9)


class Ring(FiniteEnv):
    """With `slip`, one pair of 120 now and then stays where it is."""

    def __init__(self, slip=0.0, unit=1.0, bonus=0.0):
        moves = np.eye(60)[(np.arange(60)[:, None] + [1, 2]) % 60]
        super().__init__(moves, unit * np.eye(60, 2), 0.9)
        self.slip, self.bonus = slip, bonus * unit

    def step(self, states, actions, rng):
        rewards, next_states, ended = super().step(states, actions, rng)
        stuck = (states[:, 0] == 41) & (actions == 1) & (rng.random(len(states)) < self.slip)
        return rewards + self.bonus, np.where(stuck[:, None], states, next_states), ended


class Lottery:
    """One state. Its whole value comes from a prize that is seldom drawn."""

    gamma, dim, n_actions = 0.5, 1, 1

    def __init__(self, chance, off=0.0, pause=0.0):
        self.chance, self.off, self.pause, self.rows = chance, off, pause, 0

    def draw_states(self, n, rng):
        return np.zeros((n, 1))

    def step(self, states, actions, rng):
        self.rows += len(states)
        time.sleep(self.pause * len(states))
        return (rng.random(len(states)) < self.chance) / self.chance, states.copy()

    def q_star(self, states):
        return np.full((len(states), 1), 2 + self.off)


class Windy(FrozenLakeEnv):
    def step(self, action):
        return super().step(action if self.np_random.random() > 0.02 else (action + 2) % 4)


def windy():
    gymnasium.registry.setdefault(
        "Windy-v0", gymnasium.envs.registration.EnvSpec("Windy-v0", Windy)
    )
    return from_gymnasium("Windy-v0", 0.9)


WRONG = {
    "one random reward": (dice, "the table differs between two instances"),
    "random, with a horizon": (
        lambda: WithHorizon(Additive("instance"), 3, 8),
        "the model differs",
    ),
    "random formula": (partial(Additive, "instance"), "reward differs between two instances"),
    "noise in the mean reward": (partial(Additive, "random"), "random numbers"),
    "norm over the batch": (partial(Additive, "axis"), "axis=1"),
    "two noise laws": (partial(Additive, "cdf"), "rvs and cdf"),
    "biased reward": (partial(Additive, "biased_reward"), "mean 0"),
    "never ends": (partial(Plain, "endless"), r"not the Q\*"),
    "q_star off by 1%": (partial(Lottery, 1, 0.02), r"not the Q\*"),
    "own trajectories": (partial(OwnTrajectory, "swapped"), "between follow and step"),
    "ignores its table": (partial(Table, "stays"), "must draw from the arrays"),
    "rare slip": (partial(Ring, 0.02), "from state 41 with action 1 to state 41"),
    "bonus in small units": (partial(Ring, 0, 1e-9, 0.05), "the reward averages"),
    "wind outside the table": (windy, "session goes on from"),
    "horizon: reward": (partial(Ladder, "reward"), "the reward averages"),
    "horizon: law": (partial(Ladder, "law"), "must draw from the model"),
}
SOUND = {
    "seeded table": partial(dice, 0),
    "random table": lambda: FiniteEnv(*random_table(3)[:2], 0.9),
    "formula": Coin,
    "additive": partial(Additive, None),
    "own trajectories": partial(OwnTrajectory, None),
    "horizon": partial(Ladder, None),
    "large units": partial(Ring, 0, 1e9),
    "a prize in a million": partial(Lottery, 2e-6),
    "q_star found numerically": partial(Lottery, 1, 1e-4),
    "steps with a generator of its own": partial(Plain, "unseeded"),
    "raises, as its tasks will tell": partial(Additive, "crash"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_truth_of_another_problem_is_refused_with_the_cause(name):
    new_env, cause = WRONG[name]
    with pytest.raises(OtherProblemError, match=cause):
        screen(new_env)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_problem_passes(name):
    assert screen(SOUND[name]) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", Configs().options("env"))
def test_every_built_in_would_pass_as_a_users(name):
    config = without_about(resolved(Configs().compose({"env": name}).env))
    assert screen(partial(build, "env", config)) is None


def test_a_slow_simulator_is_asked_less(monkeypatch):
    monkeypatch.setattr("rlfa_bench.conformance.screening.SECONDS", 0.01)
    env = Lottery(0.5, pause=2e-5)
    screen(lambda: env)
    assert env.rows < 10_000


def test_a_sweep_on_a_random_map_is_refused_before_any_work(tmp_path, capsys, monkeypatch):
    spec = gymnasium.envs.registration.EnvSpec("Pond-v0", FrozenLakeEnv)
    monkeypatch.setitem(gymnasium.registry, "Pond-v0", spec)
    sweep = ["env=frozen_lake", "env.id=Pond-v0", f"output_dir={tmp_path / 'out'}"]
    assert main([*sweep, "env.options.map_name=4x4,null"]) == 2
    assert "null) would be measured against the truth of another" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    assert main([*sweep, "env.options.map_name=4x4,8x8", "--dry-run"]) == 0


def test_sizes_that_could_never_finish_are_refused_at_once(capsys):
    assert main(["algo=lsvi_ucb", "sampling.sizes=[1e12]", "--dry-run"]) == 2
    assert "sampling.sizes must be a whole number from 1 to" in capsys.readouterr().err
    cheap = build("sampling", {"_target_": "rlfa_bench.sampling.episodes.Episodic", "sizes": [1e9]})
    assert cheap.sizes == [10**9]
