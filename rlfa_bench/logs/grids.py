"""One algorithm's measurements, as a grid of seeds and sizes for each metric."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.curves import MOST_SIZES, Run, align, thin
from rlfa_bench.logs.measurements import LoggedErrors
from rlfa_bench.logs.table import check_limit

MOST_MEASUREMENTS = 20_000_000
SHORT_RUN = 30  # in which one stray repeat is a slip, and no restart


def grids_of(
    parts: list[LoggedErrors], algo: str, geometric: bool, notes: list[str]
) -> tuple[Floats, list[str], dict[str, Floats]]:
    """The sizes, the seeds, and by metric the errors by seed and size."""
    parts = [_paired(part, notes) for part in parts]
    present = [np.flatnonzero(np.bincount(part.seeds)) for part in parts]
    names = [
        [p.seed_names[at] for at in own.tolist()] for p, own in zip(parts, present, strict=True)
    ]
    seeds = {name: at for at, name in enumerate(dict.fromkeys(n for own in names for n in own))}
    metrics = list(dict.fromkeys(part.series.metric for part in parts))
    # Each pair of metric and seed is a curve.
    numbers = []
    for part, own, labels in zip(parts, present, names, strict=True):
        places = np.zeros(len(part.seed_names), np.int64)
        places[own] = [seeds[name] for name in labels]
        numbers.append(places[part.seeds] + len(seeds) * metrics.index(part.series.metric))
    curves, count = np.concatenate(numbers), len(metrics) * len(seeds)
    sizes, errors = (
        np.concatenate([getattr(p, key) for p in parts]) for key in ("sizes", "errors")
    )

    if not np.ptp(sizes):
        rows, size = parts[0].series.rows, parts[0].size
        raise rows.error(parts[0].rows[0], size, f"is the only size of {algo}; a rate needs two")
    points, grid = _as_grid(curves, count, sizes, errors)
    if grid.size and np.isfinite(grid).all():  # a clean table, which may have very many seeds
        picked = thin(points, geometric, notes)
        points, grid = points[picked], grid[:, picked]
    else:
        order, repeats = _without_repeats(parts, curves, sizes, errors)
        if repeats:
            notes.append(f"{repeats:,} sizes come again, as after a restart; the later one counts.")
        curves, sizes, errors, labels = curves[order], sizes[order], errors[order], list(seeds)
        starts = np.flatnonzero(curves[1:] != curves[:-1]) + 1
        known = curves[np.append(0, starts)]
        pieces = zip(known.tolist(), np.split(sizes, starts), np.split(errors, starts), strict=True)
        runs = [Run(labels[curve % len(seeds)], *columns) for curve, *columns in pieces]
        source = parts[0].series.rows.source
        most = min(MOST_SIZES, max(len(run.sizes) for run in runs))
        check_limit(source, f"pairs of seed and size for {algo}", count * most, MOST_MEASUREMENTS)
        points, aligned = align(runs, geometric, notes)
        if len(points) < 2:
            raise InputError(f"{source}: the runs of {algo} share no range of sizes")
        grid = np.full((count, len(points)), np.nan)
        grid[known] = aligned
    return points, list(seeds), dict(zip(metrics, np.split(grid, len(metrics)), strict=True))


def _as_grid(curves: Ints, count: int, sizes: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The first curve's sizes, and the errors by curve and size if all have these sizes alone."""
    points = np.unique(sizes[curves == 0])
    if count * len(points) == len(sizes) and np.isin(sizes[-8:], points).all():
        column = pd.Index(points).get_indexer(sizes)
        if column.min() >= 0:
            grid = np.full(len(sizes), np.nan)
            grid[curves * len(points) + column] = errors
            return points, grid.reshape(count, -1)
    return points, np.empty((count, 0))


def _paired(part: LoggedErrors, notes: list[str]) -> LoggedErrors:
    """Independent runs, each of one size, can be paired in any way that ignores their errors."""
    if len(part.seeds) > len(part.seed_names) or np.bincount(part.seeds).max() > 1:
        return part
    counts = np.unique(part.sizes, return_counts=True)[1]
    if len(counts) == 1:
        return part
    if np.ptp(counts):
        raise InputError(
            f"{part.series.rows.source}: each seed has one size, so every size needs equally many "
            f"seeds; they have from {counts.min():,} to {counts.max():,}"
        )
    note = "Each seed has one size, so they are paired in seed order."
    notes += [note] * (note not in notes)
    part = part.take(np.lexsort((part.seeds, part.sizes)))
    return replace(part, seeds=np.tile(part.seeds[: counts[0]], len(counts)))


def _without_repeats(
    parts: list[LoggedErrors], curves: Ints, sizes: Floats, errors: Floats
) -> tuple[Ints | slice, int]:
    """The measurements by curve and size, with the last of those that repeat, and their number."""
    goes_on = curves[1:] == curves[:-1]
    if (curves[1:] >= curves[:-1]).all() and not (goes_on & (sizes[1:] <= sizes[:-1])).any():
        return slice(None), 0
    # Trackers write each run's sizes in order, whichever way they mix the runs.
    order = curves.astype(np.min_scalar_type(curves.max())).argsort(kind="stable")
    if ((np.diff(curves[order]) == 0) & (np.diff(sizes[order]) < 0)).any():
        order = np.lexsort((sizes, curves))
    again = (np.diff(curves[order]) == 0) & (np.diff(sizes[order]) == 0)
    if not again.any():
        return order, 0
    kept = order[np.append(~again, True)]
    earlier, later = order[:-1][again], order[1:][again]
    differ = (errors[earlier] != errors[later]) & np.isin(later, kept)
    earlier, later = earlier[differ], later[differ]
    lengths = np.bincount(curves[kept])[curves[later]]
    repeats = np.bincount(curves[later])[curves[later]]
    # Seeds without a column of their own repeat most sizes. With times, only all is too many.
    is_timed = all(part.is_timed for part in parts)
    wrong = repeats >= lengths if is_timed else 2 * repeats > lengths
    wrong |= (repeats == 1) & (lengths < SHORT_RUN) & (later - earlier > 1) & (not is_timed)
    if wrong.any():
        at = np.flatnonzero(wrong)[later[wrong].argmin()]
        (first, old), (second, new) = _locate(parts, earlier[at]), _locate(parts, later[at])
        where = first.series.rows.place(old)
        if first.series.rows.source != second.series.rows.source:
            where = f"{first.series.rows.source}, {where}"
        raise second.series.rows.error(
            new,
            second.size,
            f"is also in {where}, with the same seed and algorithm. "
            "Name the columns that tell the two apart with --seed and --algo",
        )
    return kept, int(again.sum())


def _locate(parts: list[LoggedErrors], at: int) -> tuple[LoggedErrors, int]:
    for part in parts:
        if at < len(part.rows):
            break
        at -= len(part.rows)
    return part, int(part.rows[at])
