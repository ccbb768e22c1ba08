"""Whole episodes of a finite-horizon problem, with each policy's loss taken from the model."""

from collections.abc import Callable, Sequence
from typing import Any

from rlfa_bench.core import checks
from rlfa_bench.core.array_cache import ArrayCache
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.contracts import Measurements
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.contract import HorizonEnv, horizon_misfit
from rlfa_bench.envs.horizon.simulators import EpisodicSimulator
from rlfa_bench.metrics import horizon as metrics
from rlfa_bench.truth.horizon import Optimum

ROUNDING = 1e-9


class Episodic:
    """One run, measured after each of `sizes` rounds.

    A learner has `begin(problem)`, `policy(h, states)` and `learn(episodes)`. A round plays its
    policy for `batch` episodes (1 if it states none) and hands it those. If it has `q(h, states)`,
    optimism is measured. `watch(states)` may give a function for the tables of both at once.
    """

    serves = ("episodic",)
    size_label = "rounds K"

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = checks.sizes("sampling.sizes", sizes)

    def misfit(self, env: Any, learner: Any) -> str | None:
        return horizon_misfit(env)

    def metrics(self, env: Any, learner: Any) -> Sequence[str]:
        return ["regret", "suboptimality", *(["optimism"] if hasattr(learner, "q") else [])]

    def memory(self, env: Any) -> float:
        return 0.0

    def measure(
        self, env: HorizonEnv, new_learner: Callable[[], Any], streams: Streams, cache: ArrayCache
    ) -> Measurements:
        learner, simulator = new_learner(), EpisodicSimulator.of(env, streams.rng("episodes"))
        batch = checks.count("the learner's batch", getattr(learner, "batch", 1))
        learner.begin(simulator.problem)
        ledgers, rows = [_Ledger(learner, optimum) for optimum in metrics.optima(env)], []
        for done, size in zip([0, *self.sizes], self.sizes, strict=False):
            for _ in range(size - done):
                learner.learn(simulator.play(learner.policy, batch))
                for ledger in ledgers:
                    ledger.close_round(batch)
            rows.append([ledger.row(size) for ledger in ledgers])
        return metrics.measurements(rows)


class _Ledger:
    """The regret (13), and how often (72) holds, against one model."""

    def __init__(self, learner: Any, optimum: Optimum) -> None:
        self._learner, self._optimum, self._floor = learner, optimum, optimum.q - ROUNDING
        watch = getattr(learner, "watch", None)
        self._tables = watch(optimum.model.states) if watch else self._asked_tables
        self._policy = b""
        self._regret = self._loss = 0.0
        self._optimistic = 0
        self._evaluate(self._tables()[0])

    def close_round(self, episodes: int) -> None:
        self._regret += episodes * self._loss
        policy, q = self._tables()
        self._evaluate(policy)
        self._optimistic += q is not None and bool((q >= self._floor).all())

    def row(self, rounds: int) -> dict[str, float]:
        optimism = {"optimism": self._optimistic / rounds} if hasattr(self._learner, "q") else {}
        return {"regret": self._regret, "suboptimality": self._loss, **optimism}

    def _evaluate(self, policy: Floats) -> None:
        content = policy.tobytes()
        if content != self._policy:
            checks.probabilities("the rows of the learner's policy", policy)
            self._policy, self._loss = content, self._optimum.suboptimality(policy)

    def _asked_tables(self) -> tuple[Floats, Floats | None]:
        def table(name: str) -> Floats:
            function = getattr(self._learner, name)
            return metrics.answers(name, function, self._optimum.model.states, self._optimum)

        return table("policy"), table("q") if hasattr(self._learner, "q") else None
