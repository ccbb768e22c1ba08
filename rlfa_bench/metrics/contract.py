"""Metrics: functions of a checkpoint and the truth, known by their names."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Protocol

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError


class MetricFunction[Point, Against](Protocol):
    def __call__(self, checkpoint: Point, truth: Against, /) -> float | Callable[[Against], float]:
        """A number. It is asked again of each finer truth, and of rivals to that truth.

        If that costs too much it may give a function of the truth, which is called with the last
        one. Such a metric gets no error figure.
        """


@dataclass(frozen=True)
class Kind:
    level: bool = False
    total: bool = False
    over_rounds: Literal["sum", "mean"] | None = None


def metric[Function: Callable[..., object]](
    level: bool = False, total: bool = False, over_rounds: Literal["sum", "mean"] | None = None
) -> Callable[[Function], Function]:
    """A decorator for a metric that is not simply an error at one size.

    `level`: it tends to a value of either sign, as a return does, so a sweep fits it no rate.
    `total`: it is a running total, as regret is.
    `over_rounds`: it is called at every checkpoint, those between sizes too, and gives its sum over
    the rounds since the last. A size gets the "sum" so far, which is a total, or the "mean".

        @metric(level=True)
        def value_at_centre(checkpoint, truth):
            return checkpoint.q([[0.5]]).max()
    """
    checks.one_of("metric's level", level, (True, False))
    checks.one_of("metric's over_rounds", over_rounds, ("sum", "mean", None))

    def declared(function: Function) -> Function:
        vars(function)["metric_kind"] = Kind(level, total or over_rounds == "sum", over_rounds)
        return function

    return declared


@dataclass(frozen=True)
class Metric[Point, Against]:
    name: str
    function: MetricFunction[Point, Against]
    kind: Kind = Kind()

    @classmethod
    def of(cls, function: MetricFunction[Point, Against]) -> Metric[Point, Against]:
        named = function.func if isinstance(function, partial) else function
        name = getattr(named, "__name__", type(named).__name__)
        return cls(name, function, getattr(named, "metric_kind", Kind()))


def by_name[Point, Against](
    *functions: MetricFunction[Point, Against],
) -> dict[str, Metric[Point, Against]]:
    return {each.name: each for each in map(Metric.of, functions)}


def read_metrics[Point, Against](
    wanted: object, built_in: Mapping[str, Metric[Point, Against]]
) -> list[Metric[Point, Against]]:
    """The setting `sampling.metrics`. Each is a built-in's name, a function, a function's dotted
    name, or {name: one of those}."""

    def read(item: Any) -> list[Metric[Point, Against]]:
        if isinstance(item, Mapping):
            return [replace(each, name=name) for name in item for each in read(item[name])]
        if callable(item := located("the metric", item)):
            return [Metric.of(item)]
        known = [*built_in, "or a function such as my_module.my_metric"]
        return [built_in[checks.one_of("a metric", item, known)]]

    if wanted is None:
        return []
    items = wanted if isinstance(wanted, Sequence) and not isinstance(wanted, str) else [wanted]
    found: dict[str, Metric[Point, Against]] = {}
    for each in (each for item in items for each in read(item)):
        if not str(each.name).isidentifier():
            raise InputError(f"a metric cannot be called {each.name}: give {{name: function}}")
        if found.setdefault(each.name, each) != each:
            raise InputError(f"two metrics are called {each.name}: give one as {{name: function}}")
    if not found:
        raise InputError(f"sampling.metrics must be a list such as [sup_error], got {wanted!r}")
    return list(found.values())


def located(what: str, name: Any) -> Any:
    """What a dotted name stands for. Anything else stands for itself."""
    if not (isinstance(name, str) and "." in name):
        return name
    try:
        return pkgutil.resolve_name(":".join(name.rsplit(".", 1)))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot load {what} {name}: {error}") from error
