"""That a method's result depends on its arguments alone, and that it leaves them unchanged."""

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from rlfa_bench.conformance.findings import OtherProblemError, expect
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.horizon.compiled_simulator import CompiledSimulator
from rlfa_bench.envs.tables import Tables

# By method, a call of it on an environment. Its rows come in runs of REPEATS with equal input.
Calls = Mapping[str, Callable[[Any, np.random.Generator], Any]]
REPEATS = 64
UNSEEDED = (
    "differs between two instances with the same settings, and every task builds its own: give "
    "the constructor's random numbers a fixed seed, or pass it what it would draw"
)


def arrays_in(thing: Any) -> Iterator[Any]:
    if isinstance(thing, np.ndarray):
        yield thing
    elif isinstance(thing, CompiledSimulator):  # playing is meant to change it
        return
    elif isinstance(thing, tuple | list):
        for part in thing:
            yield from arrays_in(part)
    elif isinstance(thing, Transitions) or is_dataclass(thing):
        yield from arrays_in(list(vars(thing).values()))


def snapshot(thing: Any) -> list[Any]:
    return [array.copy() for array in arrays_in(thing)]


def same(one: Any, other: Any) -> bool:
    pairs = zip(arrays_in(one), arrays_in(other), strict=True)
    return all(np.array_equal(a, b, equal_nan=True) for a, b in pairs)


def close(one: Any, other: Any) -> bool:
    """Equal but for rounding, even in single precision."""
    return one.shape == other.shape and np.allclose(one, other, 0, rounding(one, 1e-5))


def rounding(values: Floats, share: float) -> Floats:
    """How far each value may be off: by this share of its size, or of the usual size if larger.

    Neither a huge value among the rest nor an offset that they share hides a real difference,
    unless they come in single precision.
    """
    finite = values[np.isfinite(values)]
    if not finite.any():
        return np.zeros(values.shape)
    sizes, largest = np.abs(np.nan_to_num(values, posinf=0, neginf=0)), np.abs(finite).max()
    if largest < np.finfo(np.float32).max and np.array_equal(finite, finite.astype(np.float32)):
        return np.full(values.shape, share * largest)
    usual = min(largest, 1e3 * np.quantile(sizes[sizes > 0], 0.25, method="lower"))
    most = 1e3 * share * np.ptp(finite) or np.inf
    return np.minimum(share * np.maximum(sizes, usual), most) + 1e-14 * largest


class Watched:
    """Stands for an object. Its methods get copies, and must leave them as they were."""

    def __init__(self, subject: Any) -> None:
        self._subject = subject

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._subject, name)
        if not callable(method):
            return method

        def watched(*arguments: Any) -> Any:
            copies = [copy.deepcopy(a) if snapshot(a) else a for a in arguments]
            result = method(*copies)
            expect(
                same(copies, arguments),
                f"{name} changes an array that it is given: work on a copy, and write x = x + y "
                "for x += y",
            )
            return self if result is self._subject else result

        return watched


def arrays_are_left_alone(env: object, calls: Calls) -> None:
    for name, call in calls.items():
        result = call(Watched(env), np.random.default_rng(1))
        kept = snapshot(result)
        call(Watched(env), np.random.default_rng(2))
        expect(same(result, kept), f"{name} overwrites its earlier result: return a new array")


def built_alike(env: object, twin: object, calls: Calls) -> None:
    """A method that does not even repeat itself says nothing of this."""
    for name, call in calls.items():
        first, again, twins = (
            snapshot(call(subject, np.random.default_rng(1))) for subject in (env, env, twin)
        )
        if same(first, again) and not same(first, twins):
            # One that draws from a generator of its own may have repeated itself by chance.
            more = (snapshot(call(env, np.random.default_rng(1))) for _ in range(8))
            steady = all(same(first, result) for result in more)
            expect(not steady, f"{name} {UNSEEDED}", OtherProblemError)


def table_numbers(tables: Tables) -> list[Floats]:
    """They differ if any entry does."""
    values = np.random.default_rng(0).random(tables.n_states)
    futures = [tables.moves(h).expected(values) for h in range(tables.horizon)]
    return [tables.rewards, tables.initial, np.array(futures)]


def seeding(new_env: Callable[[], object], calls: Calls) -> None:
    env, twin = new_env(), new_env()
    for name, call in calls.items():
        first, again, twins, other = (
            snapshot(call(subject, np.random.default_rng(seed)))
            for subject, seed in [(env, 1), (env, 1), (twin, 1), (env, 2)]
        )
        expect(
            same(first, again),
            f"{name} gives two results for the same arguments: draw only from the rng that is "
            "given (none, if there is none), and keep nothing between calls",
        )
        expect(same(first, twins), f"{name} {UNSEEDED}")
        varies = any(np.ptp(a.reshape(-1, REPEATS, a[0].size) * 1.0, axis=1).any() for a in first)
        expect(
            not (varies and same(first, other)),
            f"{name} varies between equal rows but not with rng: draw only from the rng that is "
            "given, and let each row's result depend on that row alone",
        )
