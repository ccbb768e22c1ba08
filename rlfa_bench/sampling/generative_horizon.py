"""Queries to the generative model of a finite-horizon problem."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.array_cache import ArrayCache
from rlfa_bench.core.contracts import Measurements
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.contract import HorizonEnv, horizon_misfit
from rlfa_bench.envs.horizon.simulators import GenerativeSimulator
from rlfa_bench.metrics import horizon as metrics
from rlfa_bench.sampling.designs import Design, Uniform


class GenerativeHorizon:
    """A size n is the number of samples at each step, and every size starts afresh.

    A learner has `fit(simulator, pairs)`, where `pairs[h]` holds the states and actions that the
    design drew for step h, and then `q(h, states)`. Its policy is greedy.
    """

    serves = ("generative",)
    size_label = "samples n at each step"

    def __init__(self, sizes: Sequence[int], design: Design | None = None) -> None:
        self.sizes = checks.sizes("sampling.sizes", sizes)
        self.design = design or Uniform()

    def misfit(self, env: Any, learner: Any) -> str | None:
        designs_misfit = getattr(self.design, "misfit", lambda env: None)
        return horizon_misfit(env) or designs_misfit(env)

    def metrics(self, env: Any, learner: Any) -> Sequence[str]:
        return metrics.Q_METRICS

    def memory(self, env: Any) -> float:
        return 8.0 * self.sizes[-1] * (env.horizon + 2) * (getattr(env, "dim", 1) + 2)

    def measure(
        self, env: HorizonEnv, new_learner: Callable[[], Any], streams: Streams, cache: ArrayCache
    ) -> Measurements:
        optima, rows = metrics.optima(env), []
        for n in self.sizes:
            learner, law = new_learner(), self.design.law(env, n)
            simulator = GenerativeSimulator.of(env, streams.rng("generative model", n), budget=n)
            learner.fit(simulator, self.design.draw(env, n, streams.rng("design", n)))
            estimate = metrics.answers("q", learner.q, law.states, optima[0])
            truths = [
                np.array([optimum.q_at(h, law.states) for h in range(env.horizon)])
                for optimum in optima
            ]
            rows.append(
                [
                    metrics.q_errors(estimate, truth, law.weights)
                    | {"suboptimality": metrics.greedy_suboptimality(learner.q, optimum)}
                    for truth, optimum in zip(truths, optima, strict=True)
                ]
            )
        found = metrics.measurements(rows)
        if law.states.shape[1:] == (1,):
            order = law.states[:, 0].argsort()
            first_step = {"x": law.states[:, 0], "truth": truths[0][0], "estimate": estimate[0]}
            found.profile = {name: values[order] for name, values in first_step.items()}
        return found
