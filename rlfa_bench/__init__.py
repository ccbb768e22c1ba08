"""Does a reinforcement-learning algorithm converge as fast as its theorem says?"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rlfa_bench.algorithms.knn_offline import OfflineKNN
    from rlfa_bench.algorithms.knn_online import OnlineKNN
    from rlfa_bench.analysis.rates import fit_rate
    from rlfa_bench.api import TaskError, judge, run, verify
    from rlfa_bench.core.checks import InputError
    from rlfa_bench.core.transitions import Transitions
    from rlfa_bench.envs.additive import AdditiveNoiseEnv
    from rlfa_bench.envs.finite import FiniteEnv
    from rlfa_bench.logs.model import load_model
    from rlfa_bench.report.results import Results
    from rlfa_bench.truth.discounted import ground_truth

__all__ = [
    "AdditiveNoiseEnv",
    "FiniteEnv",
    "InputError",
    "OfflineKNN",
    "OnlineKNN",
    "Results",
    "TaskError",
    "Transitions",
    "fit_rate",
    "ground_truth",
    "judge",
    "load_model",
    "run",
    "verify",
]

# Imported on first use, so that the command line and its workers start fast.
_HOMES = {
    **dict.fromkeys(["Results", "TaskError", "judge", "run", "verify"], "api"),
    "AdditiveNoiseEnv": "envs.additive",
    "FiniteEnv": "envs.finite",
    "InputError": "core.checks",
    "OfflineKNN": "algorithms.knn_offline",
    "OnlineKNN": "algorithms.knn_online",
    "Transitions": "core.transitions",
    "fit_rate": "analysis.rates",
    "ground_truth": "truth.discounted",
    "load_model": "logs.model",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
