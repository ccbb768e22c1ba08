"""UCBVI with Hoeffding's bonus: Azar, Osband and Munos (2017), https://arxiv.org/abs/1703.05449.

Before each episode, value iteration on the counts so far, with Q = H for a pair never tried:

    Q_h ← min(Q_h, H, r̂ + P̂·V_{h+1} + 7HL/√n),    L = ln(5·S·A·KH/δ)
"""

from typing import Any, NamedTuple

import numpy as np

from rlfa_bench.algorithms.regret.tabular import ModelLearner
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.horizon.compiled_simulator import CompiledSimulator, play, rounds
from rlfa_bench.envs.horizon.contract import Problem
from rlfa_bench.native.compiled import inlined, kernel

FEW = 3  # While no pair has more successors, all so many places are summed: the unused ones hold 0.


class _Estimates(NamedTuple):
    """The first axis counts the pairs of every layer."""

    visits: Floats
    earned: Floats
    gains: Floats  # r̂ and the bonus
    shares: Floats  # 1/n
    # Most states never follow a pair, so each pair lists those that have.
    listed: Any  # how many
    successors: Any
    arrivals: Floats
    places: Any  # by state, its place in the list, counted from 1


class UCBVI(ModelLearner):
    """The bonus is scale·7HL/n^decay."""

    def __init__(self, scale: float = 1.0, delta: float = 0.05, decay: float = 0.5) -> None:
        self.scale = checks.number("scale", scale, 0, 1e100)
        self.delta, self.decay = checks.fraction("delta", delta), checks.positive("decay", decay)

    def begin(self, problem: Problem) -> None:
        super().begin(problem)
        (horizon, n_states, _), pairs = self.shape, self.visits.size
        log = np.log(5 * pairs * problem.rounds * horizon / self.delta)
        self.bonus = self.scale * 7 * horizon * float(log)
        self.table = np.full(self.shape, float(horizon))
        self._v = np.vstack([self.table[..., 0], np.zeros(n_states)])
        self._estimates = _Estimates(
            self.visits.ravel(),
            self.earned.ravel(),
            gains=np.full(pairs, float(horizon)),
            shares=np.zeros(pairs),
            listed=np.zeros(pairs, np.uint32),
            successors=np.zeros((pairs, max(n_states, FEW)), np.uint32),
            arrivals=np.zeros((pairs, max(n_states, FEW))),
            places=np.zeros((pairs, n_states), np.uint32),
        )

    def run(self, simulator: CompiledSimulator) -> None:
        simulator = simulator.rescaled(self.reward_range)
        plan = self.table, self._v, self.actions
        _run(simulator, self._estimates, plan, self.bonus, self.decay)


@kernel
def _run(
    simulator: CompiledSimulator, model: _Estimates, plan: Any, bonus: float, decay: float
) -> None:
    states, actions, rewards = simulator.states, simulator.actions, simulator.rewards
    (horizon, n_states, n_actions), policy = plan[0].shape, plan[2]
    stride, few = n_states * n_actions if len(model.visits) == plan[0].size else 0, True
    for listed in model.listed:
        few &= listed <= FEW
    for _ in rounds(simulator):
        play(simulator, policy)
        for h in range(horizon):
            pair = np.uint64(h * stride + states[h] * n_actions + actions[h])
            _count(model, pair, rewards[h], np.uint64(states[h + 1]))
            model.shares[pair] = share = 1 / model.visits[pair]
            width = np.sqrt(share) if decay == 0.5 else share**decay
            model.gains[pair] = model.earned[pair] * share + bonus * width
            few &= model.listed[pair] <= FEW
        if few and n_actions == 2:  # as constants they unroll the inner loops, for twice the speed
            _back_up(model, plan, stride, 2, FEW)
        else:
            _back_up(model, plan, stride, n_actions, 0)


@inlined
def _count(model: _Estimates, pair: np.uint64, reward: float, reached: np.uint64) -> None:
    if not model.places[pair, reached]:
        model.successors[pair, model.listed[pair]] = reached
        model.listed[pair] += 1
        model.places[pair, reached] = model.listed[pair]
    model.arrivals[pair, np.uint32(model.places[pair, reached] - 1)] += 1
    model.visits[pair] += 1
    model.earned[pair] += reward


@inlined
def _back_up(model: _Estimates, plan: Any, stride: int, n_actions: int, places: int) -> None:
    q, v, policy = plan
    for h in range(len(q) - 1, -1, -1):
        later, now = v[h + 1], np.uint64(h)
        for s in range(q.shape[1]):
            first = np.uint64(h * stride + s * n_actions)
            if not model.listed[first]:  # the first action is tried first, so all are still at H
                continue
            action, best = 0, -np.inf
            for a in range(n_actions):
                pair = first + np.uint64(a)
                target = model.gains[pair] + _expected(model, pair, later, places)
                q[now, s, a] = value = target if target < q[now, s, a] else q[now, s, a]
                if value > best:
                    action, best = a, value
            policy[now, s], v[now, s] = action, best


@inlined
def _expected(model: _Estimates, pair: np.uint64, values: Floats, places: int) -> float:
    total = model.arrivals[pair, 0] * values[model.successors[pair, 0]]
    for i in range(1, places or np.int64(model.listed[pair])):
        total += model.arrivals[pair, i] * values[model.successors[pair, i]]
    return total * model.shares[pair]
