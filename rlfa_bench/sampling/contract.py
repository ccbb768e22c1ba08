"""What a sampling offers, and the one place where the parts of a cell are examined."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, cast, get_args

from rlfa_bench.algorithms.contract import Budgeted, Choosy, Labelled
from rlfa_bench.core import checks
from rlfa_bench.core.abilities import MisfitError, offers, required
from rlfa_bench.core.array_cache import ArrayCache
from rlfa_bench.core.contracts import Access, Learner
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.contract import HorizonEnv, horizon_misfit
from rlfa_bench.metrics.checkpoint import Checkpoint
from rlfa_bench.metrics.contract import Metric
from rlfa_bench.metrics.reference import Reference


class Algorithm:
    """A maker of learners. One `sample` is examined for them all, and is the first handed out."""

    def __init__(self, new_learner: Callable[[], object]) -> None:
        self._new, self.sample = new_learner, new_learner()
        self._unused = [self.sample]
        declared = self.sample.access if offers(self.sample, Learner) else ""
        name = f"{type(self.sample).__name__}.access"
        self.access = cast(Access, checks.one_of(name, declared, get_args(Access)))

    def maker[Able](self, protocol: type[Able]) -> Callable[[], Able]:
        required(self.sample, protocol, f"a learner with access {self.access!r}")
        return lambda: cast(Able, self._unused.pop() if self._unused else self._new())

    def part[Able](self, protocol: type[Able]) -> Callable[[object], Able | None]:
        """From a learner to itself as that optional protocol, or to None if it does not meet it."""
        met = offers(self.sample, protocol)
        return lambda learner: cast(Able, learner) if met else None

    def memory(self, env: object, size: int) -> float:
        return self.sample.memory(env, size) if offers(self.sample, Budgeted) else 0.0


@dataclass(frozen=True)
class Setup[Point: Checkpoint, Against: Reference]:
    """All that the loop needs, for an environment and an algorithm that fit."""

    # One at each size in turn, depending on nothing but the streams. Further ones between sizes
    # are for metrics over rounds, and let a long run hand those over in pieces.
    checkpoints: Callable[[Streams], Iterable[Point]]
    metrics: Sequence[Metric[Point, Against]]
    # Ever better ones. Without any, metrics can use only the checkpoint.
    truths: Callable[[ArrayCache], Iterable[Against]] = lambda cache: ()
    size_label: str = "size"  # for the axis of a plot, such as "steps T"
    memory: float = 0.0  # the bytes that the data of the largest size takes


class Sampling(Protocol):
    """It lets a learner meet an environment, and never measures."""

    @property
    def sizes(self) -> Sequence[int]: ...

    @property
    def serves(self) -> Sequence[Access]: ...

    def setup(self, env: object, algorithm: Algorithm) -> Setup[Any, Any]:
        """Examine both, and raise MisfitError if they do not suit. It does no work yet."""


def admitted(sampling: Sampling, env: object, algorithm: Algorithm) -> Setup[Any, Any]:
    """The setup, unless one of the three objects to another: that is a MisfitError."""
    if algorithm.access not in sampling.serves:
        raise MisfitError(
            f"the algorithm needs {algorithm.access!r} access and the sampling gives "
            f"{' or '.join(map(repr, sampling.serves))}"
        )
    setup, learner = sampling.setup(env, algorithm), algorithm.sample
    refuse(objection(learner, env))
    return replace(setup, size_label=learner.size_label) if offers(learner, Labelled) else setup


def objection(part: object, env: object) -> str | None:
    return part.misfit(env) if offers(part, Choosy) else None


def refuse(reason: str | None) -> None:
    if reason:
        raise MisfitError(reason)


def with_horizon(env: object) -> HorizonEnv:
    refuse(horizon_misfit(env))
    return required(env, HorizonEnv, "the environment")


class _Dimensioned(Protocol):
    dim: int


def dim_of(env: object) -> int:
    """For estimates of memory."""
    return env.dim if offers(env, _Dimensioned) else 1
