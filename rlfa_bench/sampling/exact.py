"""Runs a probe: a quantity computed from the model itself, with nothing learnt."""

from collections.abc import Callable, Sequence
from typing import Any

from rlfa_bench.core import checks
from rlfa_bench.core.array_cache import ArrayCache
from rlfa_bench.core.contracts import Measurements
from rlfa_bench.core.streams import Streams


class Exact:
    """A probe has `metrics`, `size_label`, and `measure(env, size, streams)` giving a dict."""

    serves = ("model",)
    size_label = "size"

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = checks.sizes("sampling.sizes", sizes)

    def misfit(self, env: Any, learner: Any) -> str | None:
        return None

    def metrics(self, env: Any, learner: Any) -> Sequence[str]:
        return list(learner.metrics)

    def memory(self, env: Any) -> float:
        return 0.0

    def measure(
        self, env: Any, new_learner: Callable[[], Any], streams: Streams, cache: ArrayCache
    ) -> Measurements:
        probe = new_learner()
        rows = [probe.measure(env, size, streams) for size in self.sizes]
        return Measurements({name: [float(row[name]) for row in rows] for name in probe.metrics})
