"""Cutting results into curves: one quantity along one axis, with everything else held fixed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from rlfa_bench.analysis.expressions import evaluate, names_in, numbers
from rlfa_bench.analysis.intervals import Estimate
from rlfa_bench.analysis.looks import share_of_risk
from rlfa_bench.analysis.results import CellResults, Family
from rlfa_bench.analysis.study import Check
from rlfa_bench.core.arrays import Bools, Floats, Ints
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
    # For the samples needed: their estimate, and +1 or −1 where it lies above or below all sizes
    needed: Estimate | None = None
    censored: Ints | None = None
    in_sample: Curve | None = None  # for an envelope: with members chosen on all the seeds

    @property
    def cell(self) -> CellResults:
        return self.points[0][0]

    @property
    def label(self) -> str:
        return self.cell.label(self.settings)

    @property
    def cells(self) -> list[CellResults]:
        """Those that were run for it."""
        own = {id(cell): cell for cell, _ in self.points}.values()
        return [each for cell in own for each in (cell.family.members if cell.family else [cell])]

    def places_in_families(self) -> list[tuple[Family, int]]:
        """For an envelope: at each point the family, and the position of the size that counts."""
        places = []
        for point, (cell, at) in enumerate(self.points):
            assert cell.family
            if cell.source:
                need = np.inf if self.needed is None else self.needed.value[point]
                at = min(int(np.searchsorted(cell.source.sizes, need)), len(cell.source.sizes) - 1)
            places.append((cell.family, at))
        return places

    @property
    def share_of_risk(self) -> float:
        return min(share_of_risk(len(self.y), cell.max_seeds) for cell, _ in self.points)

    def values(self, expression: str) -> Floats:
        return values_of(expression, self.points)[: len(self.y)]

    def where(self, condition: str) -> Bools:
        return np.array(list(map(bool, _at_points(evaluate, condition, self.points))))

    def constant(self, expression: str) -> float:
        values = np.unique(_at_points(numbers, expression, self.points))
        if len(values) != 1 or not np.isfinite(values[0]):
            raise InputError(f"{expression!r} must be one finite number along a curve: {values}")
        return float(values[0])

    def truth_errors(self) -> Floats:
        """How far off the ground truth behind each value may be; 0 where it is exact."""
        errors, names = np.zeros(self.y.shape), names_in(self.metric)
        for at, (cell, _) in enumerate(self.points):
            for name in names & cell.truth_errors.keys():
                errors[:, at] = np.fmax(errors[:, at], cell.truth_errors[name][: len(errors)])
        return errors


def curves_of(check: Check, cells: Sequence[CellResults]) -> Iterator[Curve]:
    groups: dict[str, tuple[dict[str, Any], list[Point]]] = {}
    for cell in cells:
        along, own = _along(check, cell), [(cell, at) for at in range(len(cell.sizes))]
        fixed = {key: value for key, value in cell.settings.items() if key not in along}
        kept = list(compress(own, _at_points(evaluate, check.only, own)))
        parts = [(fixed, kept)] if kept else []
        if cell.size_name not in along and len(own) > 1:
            parts = [(fixed | {cell.size_name: cell.sizes[at]}, [(cell, at)]) for _, at in kept]
        for settings, points in parts:
            key = repr((cell.arm, cell.env, cell.algo, settings))
            groups.setdefault(key, (settings, []))[1].extend(points)
    for settings, points in groups.values():
        x = _axis(check.axis, points)
        order = np.argsort(x, kind="stable")
        ordered = [points[at] for at in order]
        label = ordered[0][0].size_label if check.axis == "size" else check.axis
        for metric in check.metric:
            y = values_of(metric, ordered)
            yield Curve(metric, ordered, settings, check.x_label or label, x[order], y)


def _along(check: Check, cell: CellResults) -> set[str]:
    if check.along:
        if unknown := set(check.along) - {cell.size_name, *cell.settings}:
            raise InputError(f"along: {', '.join(sorted(unknown))} is not in the grid")
        return set(check.along)
    names = names_in(check.axis)
    if cell.size_name in names:
        return {cell.size_name}
    if swept := names & cell.settings.keys():
        return set(swept)
    if names & cell.values.keys():
        return {cell.size_name}
    raise InputError(f"axis {check.axis!r} uses neither size, nor a metric, nor a key of the grid")


def _settings(cell: CellResults, at: int) -> dict[str, Any]:
    return {**cell.config, cell.size_name: cell.sizes[at]}


def _at_points(work: Callable[..., Any], expression: str, points: list[Point]) -> list[Any]:
    """An expression of the settings. Without `size` in it, it is worked out once for each cell."""
    if points[0][0].size_name in names_in(expression):
        return [work(expression, _settings(*point)) for point in points]
    cells = {id(cell): cell for cell, _ in points}
    by_cell = {key: work(expression, _settings(cell, 0)) for key, cell in cells.items()}
    return [by_cell[id(cell)] for cell, _ in points]


def _axis(expression: str, points: list[Point]) -> Floats:
    """A measured axis is averaged over the seeds."""
    if expression == "size":
        return np.array([cell.sizes[at] for cell, at in points], float)
    by_seed = values_of(expression, points)
    means = np.ma.masked_invalid(by_seed).mean(axis=0).filled(np.nan)
    # A mean of equal numbers can round.
    return np.where((by_seed == by_seed[0]).all(axis=0), by_seed[0], means)


def at_sizes(condition: str, cell: CellResults) -> Bools:
    points = [(cell, at) for at in range(len(cell.sizes))]
    return np.array(list(map(bool, _at_points(evaluate, condition, points))))


def by_size(expression: str, cell: CellResults) -> Floats:
    return values_of(expression, [(cell, at) for at in range(len(cell.sizes))])


def values_of(expression: str, points: list[Point]) -> Floats:
    """Under seeds=auto, over the seeds that all the cells have."""
    if len({len(cell.seeds) for cell, _ in points if cell.max_seeds is None}) > 1:
        raise InputError("the cells along a curve must have the same number of seeds")
    seeds = min(len(cell.seeds) for cell, _ in points)
    columns = np.empty((seeds, len(points)))
    for column, (cell, at) in enumerate(points):
        # A metric's name need not be an identifier.
        if expression in cell.values:
            columns[:, column] = cell.values[expression][:seeds, at]
        else:
            metrics = {name: values[:seeds, at] for name, values in cell.values.items()}
            columns[:, column] = numbers(expression, _settings(cell, at) | metrics)
    return columns
