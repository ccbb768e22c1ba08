"""Online nearest-neighbour Q learning: Zhao and Lai, Algorithm 2."""

from typing import Any, Self

import numpy as np

from rlfa_bench.algorithms import knn_online_step as step
from rlfa_bench.algorithms.neighbour_count import NeighbourCount
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import MOST_ACTIONS, Transitions
from rlfa_bench.neighbours.index import norm_code
from rlfa_bench.neighbours.window import empty_window, life_of, replanted


class OnlineKNN:
    """One pass over a stream, by (29)–(31), with t counted from 1:

        Q(t) = R_t + γ·max_a q_t(S_{t+1}, a),      q_t(s, a) = mean of Q(j) over j in N_t(s, a),

    where N_t(s, a) is the k(t) samples with action a and βt ≤ j < t that are nearest to s, and a
    mean over no samples is 0. By default β = γ^((d+2)/(d+3)) and k(t) = ⌈((1−β)t)^(2/(d+2))⌉.
    Only the window is kept.
    """

    access = "stream"

    def __init__(
        self,
        gamma: float,
        k: int | None = None,
        beta: float | None = None,
        norm: float | str = 2,
        k_exponent: float | None = None,
        k_scale: float = 1.0,
        n_actions: int | None = None,
    ) -> None:
        self.gamma = checks.fraction("gamma", gamma)
        self.beta = None if beta is None else checks.fraction("beta", beta)
        if n_actions is not None:
            n_actions = checks.count("n_actions", n_actions, most=MOST_ACTIONS)
        self.n_actions = n_actions
        self._norm = norm_code(norm)
        self._count = NeighbourCount.from_settings(k, k_exponent, k_scale)
        if self._count.from_data:
            raise checks.InputError(
                "k=auto needs all the data at once, so only the offline method has it: "
                "give a whole number, or leave k unset for the paper's k(t)"
            )
        self._memory: step.Memory | None = None

    def fit(self, data: Transitions) -> Self:
        """Start afresh, and take these steps."""
        self._memory = None
        return self.partial_fit(data)

    def partial_fit(self, data: Transitions) -> Self:
        """Take these steps after those already taken."""
        memory = self._memory_for(data.dim, int(data.actions.max()), data.n_actions)
        row = 0
        while (row := step.take_steps(memory, *data.columns, row)) < len(data):
            memory = self._replant(memory, int(data.actions[row]))
        return self

    def update(
        self, state: Any, action: int, reward: float, next_state: Any, terminated: bool = False
    ) -> None:
        """Take one step."""
        self.partial_fit(Transitions([state], [action], [reward], [next_state], [terminated]))

    def q(self, points: Any) -> Floats:
        """q_T after T steps, of shape (n, number of actions)."""
        memory = self._memory
        if memory is None:
            rows = np.atleast_2d(checks.finite_array("points", points))
            return np.zeros((len(rows), self.n_actions or 1))
        rows = checks.points("points", points, len(memory.last_state))
        q = np.empty((len(rows), len(memory.next_q)))
        step.query(memory, rows, q)
        return q

    def _memory_for(self, dim: int, top_action: int, n_actions: int | None) -> step.Memory:
        """The memory, started if need be, once steps like these are known to suit it."""
        memory = self._memory
        if memory is None:
            self._limit = self.n_actions or n_actions
            tracks = 1 if self._limit else 2
            beta = self.beta or self.gamma ** ((dim + 2) / (dim + 3))
            memory = step.Memory(
                window=empty_window(dim, tracks, 1 if dim == 1 else self._norm, first_stamp=1),
                constants=np.array(
                    [self.gamma, beta, self._count.scale, self._count.power(dim), 1]
                ),
                counters=np.zeros(4, np.int64),
                last_state=np.zeros(dim),
                last_values=np.zeros(tracks),
                next_q=np.zeros((0, tracks)),
            )
            memory = self._replant(memory, (self._limit or 1) - 1)
        if dim != len(memory.last_state):
            raise checks.InputError(
                f"states have {dim} coordinates but earlier ones had {len(memory.last_state)}"
            )
        if self._limit and top_action >= self._limit:
            raise checks.InputError(f"action {top_action} is not one of the {self._limit} actions")
        return memory

    def _replant(self, memory: step.Memory, next_action: int) -> step.Memory:
        n_actions = max(len(memory.next_q), next_action + 1)
        tracks = list(range(len(memory.last_values)))
        if n_actions > len(memory.next_q):
            tracks[0] = tracks[-1]
        last_time = memory.counters[step.STEPS] + life_of(int(memory.window.forest.sizes.sum())) + 2
        largest_k = self._count(
            (1 - memory.constants[step.BETA]) * last_time, len(memory.last_state)
        )
        memory.counters[step.N_ACTIONS] = n_actions
        self._memory = memory._replace(
            window=replanted(memory.window, n_actions, largest_k + 1, tracks),
            last_values=memory.last_values[tracks],
            next_q=np.zeros((n_actions, len(tracks))),
        )
        return self._memory
