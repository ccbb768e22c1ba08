"""Online nearest-neighbour Q learning: Algorithm 2 of Zhao and Lai.

https://arxiv.org/abs/2308.01490
"""

import copy
from typing import Any, Self

import numpy as np

from rlfa_bench.algorithms import knn_online_step as step
from rlfa_bench.algorithms.neighbour_count import NeighbourCount
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import MOST_ACTIONS, Transitions
from rlfa_bench.envs.contract import Discounted
from rlfa_bench.neighbours.index import norm_code
from rlfa_bench.neighbours.window import LOGGED, empty_window, life_of, replanted

_WHOLE_TYPES = (int, np.integer)
_REAL_TYPES = (float, int, np.floating, np.integer)
_FLAG_TYPES = (bool, np.bool_)


class OnlineKNN:
    """One pass over a stream, by (29)–(31), with t counted from 1:

        Q(t) = R_t + γ·max_a q_t(S_{t+1}, a),      q_t(s, a) = mean of Q(j) over j in N_t(s, a),

    where N_t(s, a) is the k(t) samples with action a and βt ≤ j < t that are nearest to s, and a
    mean over no samples is 0. By default β = γ^((d+2)/(d+3)) and k(t) = ⌈((1−β)t)^(2/(d+2))⌉.
    Only the window is kept. Use a learner from one thread at a time.
    """

    access = "stream"
    acts_compiled = True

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
        self._limit: int | None = None  # the number of actions, if the first steps told it

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib hands large arrays to its workers read-only, and even a query writes to ours.
        self.__dict__.update(copy.deepcopy(state))

    def begin(self, dim: int, n_actions: int) -> None:
        """So that an untried action is worth 0, its first value."""
        self.n_actions = self.n_actions or n_actions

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
        if not self._took_plain_step(state, action, reward, next_state, terminated):
            self.partial_fit(Transitions([state], [action], [reward], [next_state], [terminated]))

    def act(
        self,
        environment_step: Any,
        parameters: Any,
        restarts: Any,
        noise: Any,
        actions: Any,
        n_actions: int,
    ) -> Transitions:
        """Act, step and learn for T = len(actions) steps in compiled code, and return the steps.

        `environment_step(parameters, state, action, noise_row, next_state)` is a numba function
        that fills in `next_state` and returns (reward, terminated); `parameters` is passed as it
        is. `noise` has a row for each step. Step 0 starts from restarts[0], and a step t after a
        terminated one from restarts[t]; one row serves for all. Step t takes actions[t], or, where
        that is −1, the first action that maximises the current estimate at its state.

        To go on, call it again with restarts[0] the last next state.
        """
        actions = np.array(actions, np.int64)
        starts = np.atleast_2d(checks.finite_array("restarts", restarts))
        noise = checks.finite_array("noise", noise)
        size, dim = len(actions), starts.shape[1]
        if size == 0 or len(noise) != size or len(starts) not in (1, size):
            raise checks.InputError("actions, noise and restarts must have a row for each step")
        memory = self._memory_for(dim, int(actions.max()), n_actions)
        if self._limit != n_actions:
            raise checks.InputError(f"to act, create the learner with n_actions={n_actions}")
        noise, starts = noise.reshape(size, -1), np.broadcast_to(starts, (size, dim)).copy()
        states, next_states = np.zeros((2, size, dim))
        columns = states, actions, np.zeros(size), next_states, np.zeros(size, bool)
        function = step.for_acting(environment_step, parameters)
        row = 0
        while row < size:
            q_row = memory.next_q.reshape(1, -1)
            row = step.act(memory, function, parameters, q_row, noise, starts, *columns, row)
            if row < size:
                self.update(*(column[row] for column in columns))
                memory, row = self._memory_for(dim, 0, n_actions), row + 1
        return Transitions(*columns, n_actions=n_actions)

    def q(self, points: Any) -> Floats:
        """q_T after T steps, of shape (n, number of actions)."""
        memory = self._memory
        if memory is None:
            rows = np.atleast_2d(checks.finite_array("points", points))
            return np.zeros((len(rows), self.n_actions or 1))
        dim, n_actions = memory.window.states.shape[1], len(memory.next_q)
        if type(points) is np.ndarray and points.dtype == float and points.shape == (dim,):
            q = np.empty((1, n_actions))
            if step.call_directly(step.query, memory, np.array(points, float, ndmin=2), q):
                return q
        rows = checks.points("points", points, dim)
        q = np.empty((len(rows), n_actions))
        step.query(memory, rows, q)
        return q

    def memory(self, env: Discounted, size: int) -> float:
        """Bytes needed for `size` steps: an old window and a new one, while replanting."""
        needed = (1 - self._beta_for(env.dim)) * size * (60 * env.dim + 330)
        checks.fits_in_memory(f"the window of {size:,} steps", needed, "use fewer steps")
        return needed

    def _took_plain_step(
        self, state: Any, action: Any, reward: Any, next_state: Any, terminated: Any
    ) -> bool:
        """The usual case of `update`, at little cost. The rest, and errors, go the long way."""
        if not (
            self._memory is not None
            and isinstance(action, _WHOLE_TYPES)
            and 0 <= action < MOST_ACTIONS
            and isinstance(reward, _REAL_TYPES)
            and isinstance(terminated, _FLAG_TYPES)
        ):
            return False
        try:
            here, there = np.array(state, float, ndmin=1), np.array(next_state, float, ndmin=1)
        except TypeError, ValueError:
            return False
        row = here, int(action), float(reward), there, bool(terminated)
        return here.ndim == there.ndim == 1 and step.call_directly(
            step.take_step_if_valid, self._memory, *row
        )

    def _beta_for(self, dim: int) -> float:
        return self.beta or self.gamma ** ((dim + 2) / (dim + 3))

    def _memory_for(self, dim: int, top_action: int, n_actions: int | None) -> step.Memory:
        """The memory, started if need be, once steps like these are known to suit it."""
        limit = self._limit if self._memory else self.n_actions or n_actions
        if limit and top_action >= limit:
            raise checks.InputError(f"action {top_action} is not one of the {limit} actions")
        if self._memory is None:
            self._limit, tracks, count = limit, 1 if limit else 2, self._count
            beta, norm = self._beta_for(dim), 1 if dim == 1 else self._norm
            self._memory = step.Memory(
                window=empty_window(dim, tracks, limit or 1, norm, count(life_of(0), dim)),
                numbers=np.array([self.gamma, beta, count.scale, count.power(dim), norm, 0, 1]),
                next_q=np.zeros((limit or 1, tracks)),
            )
        if dim != (known := self._memory.window.states.shape[1]):
            raise checks.InputError(f"states have {dim} coordinates but earlier ones had {known}")
        return self._memory

    def _replant(self, memory: step.Memory, next_action: int) -> step.Memory:
        window, numbers, next_q = memory
        n_actions, tracks = max(len(next_q), next_action + 1), list(range(next_q.shape[1]))
        if n_actions > len(next_q):
            tracks[0] = tracks[-1]
        last_time = window.clock[LOGGED] + life_of(int(window.sizes.sum()) + 1)
        largest_k = 1 + self._count((1 - numbers[step.BETA]) * last_time, window.states.shape[1])
        window = replanted(window, n_actions, int(numbers[step.NORM]), largest_k, tracks)
        self._memory = step.Memory(window, numbers, np.zeros((n_actions, len(tracks))))
        return self._memory
