"""A plain function of sizes and a generator, standing in for environment, learner and sampling."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rlfa_bench.core.abilities import signature
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.contracts import Measurements
from rlfa_bench.core.overflow import with_overflow_as_infinity
from rlfa_bench.core.streams import Streams
from rlfa_bench.experiment.config.parts import build


def function_parts(function: dict[str, Any], sizes: list[int]) -> dict[str, Any]:
    """In the shape of any other cell's parts, so that it is keyed, stored and sent as they are."""
    return {"env": {}, "algo": function, "sampling": {"sizes": sizes}}


def is_function(parts: Mapping[str, Any]) -> bool:
    return not parts["env"]


def own_copy(config: Any) -> Any:
    """What a worker would get, so that a task which changes an argument changes no other task."""
    if type(config) is dict:
        return {key: own_copy(value) for key, value in config.items()}
    if type(config) is list and config and type(config[0]) is int:
        return config.copy()
    try:
        return copy.deepcopy(config)
    except TypeError:  # such as a module
        return config


def measure_function(parts: Mapping[str, Any], streams: Streams) -> Measurements:
    function, sizes = build("function", parts["algo"], _partial_=True), parts["sampling"]["sizes"]
    returned = function(np.array(sizes), streams.rng("function"))
    by_metric = returned if isinstance(returned, Mapping) else {"error": returned}
    if not by_metric:
        raise InputError("the function returned no metric")
    values = {str(name): _series(name, each, sizes) for name, each in by_metric.items()}
    return Measurements(values, truth="")


def _series(name: str, returned: Any, sizes: Sequence[int]) -> list[float]:
    values = np.asarray(returned)
    if values.dtype.kind not in "biuf" or values.size != len(sizes):
        got = f"shape {values.shape}" if values.dtype.kind in "biuf" else f"{returned!r:.60}"
        raise InputError(
            f"the function must return one number for each of the {len(sizes)} sizes that it is "
            f"given, or a dict of such by metric; for {name} it gave {got}"
        )
    return with_overflow_as_infinity(values.astype(float).ravel()).tolist()


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Those after the sizes and the generator."""
    whole = signature(function)
    try:
        given = whole.bind_partial("sizes", "rng").arguments
    except TypeError:
        raise InputError(f"the function must take (sizes, rng, …), and takes {whole}") from None
    return {name: each for name, each in whole.parameters.items() if name not in given}
