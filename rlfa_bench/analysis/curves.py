"""Cutting results into curves: one quantity along one axis, with everything else held fixed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlfa_bench.analysis.expressions import evaluate, names_in, numbers
from rlfa_bench.analysis.results import CellResults
from rlfa_bench.analysis.study import Check
from rlfa_bench.core.arrays import Bools, Floats
from rlfa_bench.core.checks import InputError

Point = tuple[CellResults, int]  # a cell, and the position of one of its sizes


@dataclass(frozen=True)
class Curve:
    metric: str
    points: list[Point]
    settings: dict[str, Any]  # the swept keys that are fixed along it
    x_label: str
    x: Floats  # rising
    y: Floats  # (seeds, points)

    @property
    def cell(self) -> CellResults:
        return self.points[0][0]

    @property
    def label(self) -> str:
        return self.cell.label(self.settings)

    def values(self, expression: str) -> Floats:
        return _values(expression, self.points)

    def where(self, condition: str) -> Bools:
        return np.array([bool(evaluate(condition, _settings(*point))) for point in self.points])

    def constant(self, expression: str) -> float:
        values = np.unique([numbers(expression, _settings(*point)) for point in self.points])
        if len(values) != 1 or not np.isfinite(values[0]):
            raise InputError(f"{expression!r} must be one finite number along a curve: {values}")
        return float(values[0])

    def truth_errors(self) -> Floats:
        """How far off the ground truth behind each value may be; 0 where it is exact."""
        errors = np.zeros_like(self.y)
        for at, (cell, _) in enumerate(self.points):
            for name in names_in(self.metric) & cell.truth_errors.keys():
                errors[:, at] = np.fmax(errors[:, at], cell.truth_errors[name])
        return errors


def curves_of(check: Check, cells: Sequence[CellResults]) -> Iterator[Curve]:
    groups: dict[str, tuple[dict[str, Any], list[Point]]] = defaultdict(lambda: ({}, []))
    for cell in cells:
        along = _along(check, cell)
        for at, size in enumerate(cell.sizes):
            if evaluate(check.only, _settings(cell, at)):
                swept = cell.settings | ({"size": size} if len(cell.sizes) > 1 else {})
                fixed = {key: value for key, value in swept.items() if key not in along}
                settings, points = groups[repr((cell.arm, cell.env, cell.algo, fixed))]
                settings.update(fixed)
                points.append((cell, at))
    for settings, points in groups.values():
        by_seed = _values(check.axis, points)
        x = np.ma.masked_invalid(by_seed).mean(axis=0).filled(np.nan)
        # A mean of equal numbers can round.
        x = np.where((by_seed == by_seed[0]).all(axis=0), by_seed[0], x)
        order = np.argsort(x, kind="stable")
        ordered = [points[at] for at in order]
        label = ordered[0][0].size_label if check.axis == "size" else check.axis
        for metric in check.metric:
            yield Curve(metric, ordered, settings, label, x[order], _values(metric, ordered))


def _along(check: Check, cell: CellResults) -> set[str]:
    if check.along:
        if unknown := set(check.along) - {"size", *cell.settings}:
            raise InputError(f"along: {', '.join(sorted(unknown))} is not in the grid")
        return set(check.along)
    names = names_in(check.axis)
    if "size" in names:
        return {"size"}
    if swept := names & cell.settings.keys():
        return set(swept)
    if names & cell.values.keys():
        return {"size"}
    raise InputError(f"axis {check.axis!r} uses neither size, nor a metric, nor a key of the grid")


def _settings(cell: CellResults, at: int) -> dict[str, Any]:
    return {**cell.config, "size": cell.sizes[at]}


def _values(expression: str, points: list[Point]) -> Floats:
    if len({len(cell.seeds) for cell, _ in points}) > 1:
        raise InputError("the cells along a curve must have the same number of seeds")
    columns = np.empty((len(points[0][0].seeds), len(points)))
    for column, (cell, at) in enumerate(points):
        metrics = {name: values[:, at] for name, values in cell.values.items()}
        # A metric's name need not be an identifier.
        found = metrics.get(expression)
        names = _settings(cell, at) | metrics
        columns[:, column] = numbers(expression, names) if found is None else found
    return columns
