"""What a learner offers, by the `access` that it declares. It is given nothing else.

A constructor only checks and keeps its settings. A parameter `seed` gets each repetition's own.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from rlfa_bench.algorithms.table_problem import TableProblem
from rlfa_bench.approximators.contract import Function
from rlfa_bench.approximators.kernels import Kernel
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.streams import Streams
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.horizon.compiled_simulator import CompiledSimulator
from rlfa_bench.envs.horizon.contract import Episodes, Problem, States
from rlfa_bench.envs.horizon.simulators import GenerativeSimulator, Pairs
from rlfa_bench.theory.planning import PlannedPolicy

# The kind of environment that a learner's access implies, or that its `misfit` lets through


class Choosy(Protocol):
    """Optional, for any learner."""

    def misfit(self, env: object, /) -> str | None:
        """Why it cannot run on this environment."""


class Budgeted[Suited](Protocol):
    """Optional, for any learner."""

    def memory(self, env: Suited, size: int, /) -> float:
        """The bytes that it needs. If they are too many, it may raise InputError with a way out."""


class Labelled(Protocol):
    """Optional, for any learner."""

    @property
    def size_label(self) -> str:
        """What a size counts, for the axis of a plot."""


# Discounted problems


class Estimator(Protocol):
    def q(self, states: Floats, /) -> Floats:
        """Of shape (n, actions)."""


class BatchLearner(Estimator, Protocol):
    """`access = "transitions"`: a new one is fitted at each size."""

    def fit(self, data: Transitions, /) -> object: ...


class StreamLearner(Estimator, Protocol):
    """`access = "stream"`: one is fed every step once."""

    def update(
        self, state: Floats, action: int, reward: float, next_state: Floats, terminated: bool, /
    ) -> object: ...


class PiecewiseLearner(Estimator, Protocol):
    """`access = "stream"` too, for many steps at a time."""

    def partial_fit(self, data: Transitions, /) -> object: ...


class Begins(Protocol):
    """Optional: it is told the shape of the problem before anything else."""

    def begin(self, dim: int, n_actions: int, /) -> object: ...


class OnTables(Protocol):
    """Optional: it needs numbered states, and is told their count before anything else."""

    def begin_table(self, problem: TableProblem, /) -> object: ...


class TableActor(Estimator, Protocol):
    """Optional, for a stream learner on a table: compiled code can act for it, and update it."""

    def compiled_update(self) -> tuple[Any, Any, Floats]:
        """A numba function of (memory, state, action, reward, next_state, terminated), with states
        as integers; that memory; and the array (S, A) of estimates that the function keeps."""


class CompiledActor(StreamLearner, Protocol):
    """Optional, for a stream learner: it acts, steps and learns in one compiled loop."""

    @property
    def acts_compiled(self) -> bool:
        """A mark on its class, since many learners have some other method called `act`."""

    def act(
        self,
        environment_step: Any,
        parameters: Any,
        restarts: Floats,
        noise: Floats,
        actions: Ints,
        n_actions: int,
        /,
    ) -> Transitions:
        """As `OnlineKNN.act` describes."""


# Finite horizons


class HorizonEstimator(Protocol):
    def q(self, h: int, states: States, /) -> Floats:
        """Of shape (n, actions)."""


class GenerativeLearner(HorizonEstimator, Protocol):
    """`access = "generative"`: `pairs[h]` are the states and actions to ask about at step h."""

    def fit(self, simulator: GenerativeSimulator, pairs: Sequence[Pairs], /) -> object: ...


class EpisodicLearner(Protocol):
    """`access = "episodic"`: each round plays its policy, and hands it the episodes."""

    def begin(self, problem: Problem, /) -> object: ...

    def policy(self, h: int, states: States, /) -> Floats:
        """Chances, of shape (n, actions)."""

    def learn(self, episodes: Episodes, /) -> object: ...


class CompiledLearner(Protocol):
    """`access = "episodic"` too, on a table: it plays many rounds in a numba loop of its own."""

    def begin(self, problem: Problem, /) -> object: ...

    def run(self, simulator: CompiledSimulator, /) -> object:
        """It calls `play` or `pull` once for each of `rounds(simulator)`, and is called again."""


class Batched(Protocol):
    """Optional, for an episodic learner."""

    @property
    def batch(self) -> int:
        """The episodes in a round, if more than one."""


class Watchable(Protocol):
    """Optional, for an episodic learner."""

    def watch(self, states: States, /) -> Callable[[], tuple[Floats, Floats]]:
        """A cheap way to read its policy and Q, each (H, states, actions), again and again."""


@dataclass(frozen=True)
class RewardFamily:
    """What is known beforehand: the kernel, and through `plan` the transitions. No reward."""

    kernel: Kernel
    plan: Callable[[Sequence[Function]], PlannedPolicy]


class RewardFit(Protocol):
    @property
    def rewards(self) -> Sequence[Function]: ...

    @property
    def plan(self) -> PlannedPolicy: ...


class RewardLearner(Protocol):
    """`access = "rewards"`: `samples[h]` are the features and noisy rewards of step h."""

    def fit(
        self, family: RewardFamily, samples: Sequence[tuple[Floats, Floats]], /
    ) -> RewardFit: ...


class Probe[Suited](Protocol):
    """`access = "model"`: nothing is learnt, and it computes its own values from the model."""

    @property
    def metrics(self) -> Sequence[str]: ...

    def measure(self, env: Suited, size: int, streams: Streams, /) -> Mapping[str, float]: ...
