"""Checks on input. Each returns the value it accepted, or names what is wrong with it."""

import math
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np
import psutil

from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.cgroups import memory_limits

# Squared distances between larger coordinates would overflow.
LARGEST_VALUE = 1e150
_IS_MEMORY_CHECKED = ContextVar("is_memory_checked", default=True)


class InputError(ValueError):
    """Something the user gave is wrong. The command line prints the message alone."""


def count(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or not least <= value <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {limits}, got {value!r}")
    return int(value)


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, got {value!r}")
    if not least <= float(value) <= most:
        raise InputError(f"{name} must lie in [{least:g}, {most:g}], got {value!r}")
    return float(value)


def positive(name: str, value: Any) -> float:
    if number(name, value) <= 0:
        raise InputError(f"{name} must be above 0, got {value!r}")
    return float(value)


def fraction(name: str, value: Any) -> float:
    if not 0 < number(name, value) < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1, got {value!r}")
    return float(value)


def discount(name: str, value: Any) -> float:
    """0 is a bandit problem."""
    if not 0 <= number(name, value) < 1:
        raise InputError(f"{name} must be at least 0 and below 1, got {value!r}")
    return float(value)


def mapping(name: str, value: Any) -> Mapping[Any, Any]:
    """None stands for an empty one."""
    if not isinstance(value, Mapping | None):
        raise InputError(f"{name} must be a dict, got {value!r:.60}")
    return value or {}


def one_of[Choice](name: str, value: Choice, options: Collection[Any]) -> Choice:
    if value not in list(options):
        raise InputError(f"{name} must be one of {', '.join(map(str, options))}; got {value!r}")
    return value


def is_finite(array: Any) -> bool:
    return (
        not array.size or -LARGEST_VALUE < float(array.min()) <= float(array.max()) < LARGEST_VALUE
    )


def finite_array(name: str, values: Any) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if not is_finite(array):
        where = np.argwhere(~(np.abs(np.atleast_1d(array)) < LARGEST_VALUE))[0]
        value = np.atleast_1d(array)[tuple(where)]
        shown = "NaN" if np.isnan(value) else f"{value:g}"
        raise InputError(
            f"{name} must be finite (under {LARGEST_VALUE:g}), but row {where[0]} holds {shown}"
        )
    return array


def points(name: str, values: Any, dim: int) -> Floats:
    """Rows of `dim` coordinates. A flat array is one point, or many if `dim` is 1."""
    array = finite_array(name, values)
    if array.ndim < 2 and (dim == 1 or array.size == dim):
        array = array.reshape(-1, dim)
    if array.ndim != 2 or array.shape[1] != dim:
        raise InputError(f"{name} must have shape (n, {dim}), got {array.shape}")
    return array


def probabilities(name: str, values: Any) -> Floats:
    """Distributions along the last axis."""
    array = finite_array(name, values)
    if array.min(initial=0) < 0:
        raise InputError(f"{name} must not be negative, but holds {array.min():g}")
    # A product, since NumPy sums a short last axis slowly.
    width = array.shape[-1] if array.ndim else 1
    sums = array.reshape(math.prod(array.shape[:-1]), width).dot(np.ones(width))
    worst = sums[np.abs(sums - 1).argmax()]
    if abs(worst - 1) > 1e-6:
        raise InputError(f"{name} must sum to 1, but sum to {worst:.7g}")
    return array


@cache
def total_memory() -> int:
    """In bytes. A container or a batch job may have less than its machine."""
    return min([psutil.virtual_memory().total, *memory_limits()])


def memory_unchecked() -> AbstractContextManager[object]:
    """For estimates of what another machine will need."""
    return _IS_MEMORY_CHECKED.set(False)


def fits_in_memory(what: str, n_bytes: float, way_out: str) -> None:
    total = total_memory()
    if n_bytes > total and _IS_MEMORY_CHECKED.get():
        raise InputError(
            f"{what} needs about {n_bytes / 1e9:,.1f} GB of memory and this machine has "
            f"{total / 1e9:,.1f} GB: {way_out}"
        )


def sizes(name: str, values: Any, most: float = math.inf) -> list[int]:
    """Distinct whole numbers, in rising order."""
    if isinstance(values, str) or not isinstance(values, Collection) or len(values) == 0:
        raise InputError(f"{name} must be a list such as [1024,4096,16384], got {values!r}")
    return sorted({count(f"each of {name}", value, most=most) for value in values})
