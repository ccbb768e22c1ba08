"""Q-learning with Hoeffding's bonus: Jin, Allen-Zhu, Bubeck and Jordan (2018), Algorithm 1.

https://arxiv.org/abs/1807.03765. From Q = H, at a pair's nth visit in step h:

    Q_h ← (1 − α)·Q_h + α·(r + V_{h+1}(s′) + c·√(H³ι/n)),    α = (H + 1)/(H + n)

with V = min(H, max Q) and ι = ln(S·A·KH/δ).
"""

from typing import Any

import numpy as np

from rlfa_bench.algorithms.regret.tabular import TableLearner
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.horizon.compiled_simulator import CompiledSimulator, play, rounds
from rlfa_bench.envs.horizon.contract import Problem
from rlfa_bench.native.compiled import inlined, kernel


class UCBQLearning(TableLearner):
    """The bonus is scale·√(H³ι)/n^decay."""

    def __init__(self, scale: float = 1.0, delta: float = 0.05, decay: float = 0.5) -> None:
        self.scale = checks.number("scale", scale, 0, 1e100)
        self.delta, self.decay = checks.fraction("delta", delta), checks.positive("decay", decay)

    def begin(self, problem: Problem) -> None:
        super().begin(problem)
        self.visits, self.table = np.zeros(self.shape), np.full(self.shape, float(problem.horizon))
        self._v = np.vstack([self.table[..., 0], np.zeros(self.shape[1])])
        iota = np.log(self.table.size * problem.rounds / self.delta)
        self.bonus = self.scale * float(np.sqrt(problem.horizon**3 * iota))

    def run(self, simulator: CompiledSimulator) -> None:
        simulator = simulator.rescaled(self.reward_range)
        _run(simulator, self.actions, (self.table, self._v, self.visits), self.bonus, self.decay)


@kernel
def _run(
    simulator: CompiledSimulator,
    policy: Any,
    tables: tuple[Floats, ...],
    bonus: float,
    decay: float,
) -> None:
    for _ in rounds(simulator):
        # Step h changes only Q_h, so learning after the episode is learning during it.
        play(simulator, policy)
        if tables[0].shape[2] == 2 and decay == 0.5:  # as constants, they take a third off the time
            _update(simulator, policy, tables, bonus, 0.5, 2)
        else:
            _update(simulator, policy, tables, bonus, decay, tables[0].shape[2])


@inlined
def _update(
    episode: CompiledSimulator, policy: Any, tables: Any, bonus: float, decay: float, n_actions: int
) -> None:
    states, actions, rewards = episode.states, episode.actions, episode.rewards
    (q, v, visits), horizon = tables, len(policy)
    for h in range(horizon):
        s, a, reached = np.uint64(states[h]), np.uint64(actions[h]), np.uint64(states[h + 1])
        visits[h, s, a] = n = visits[h, s, a] + 1
        root = np.sqrt(n) if decay == 0.5 else n**decay
        target = rewards[h] + v[h + 1, reached] + bonus / root
        q[h, s, a] += (horizon + 1) / (horizon + n) * (target - q[h, s, a])
        action, best = 0, -np.inf
        for other in range(n_actions):
            if q[h, s, other] > best:
                action, best = other, q[h, s, other]
        policy[h, s], v[h, s] = action, min(horizon, best)
