"""Runs as trackers record them, brought to shared sizes that a rate can be fitted on."""

from dataclasses import dataclass
from functools import reduce
from itertools import compress

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.logs.table import listed

# Curves with more sizes than DENSE get THINNED, evenly spaced on the axis of the fit, unless they
# are so spaced already. MOST_SIZES bounds those, and geometric rates, which may end very early.
DENSE, THINNED, MOST_SIZES = 100, 50, 2000
# A run that gets through this share of the usual range shortens the others. Else it has gaps.
ENOUGH = 0.75
BLOWN_UP = 1000


@dataclass(frozen=True)
class Run:
    name: str
    sizes: Floats  # rising
    errors: Floats  # NaN only where the file says so


def align(runs: list[Run], geometric: bool, notes: list[str]) -> tuple[Floats, Floats]:
    """The sizes, and the errors by run and size: inf where a run has diverged, NaN if unknown."""
    if any(gaps := [np.isnan(run.errors).any() for run in runs]):
        notes.append(f"Runs with NaN, which is left out: {_names(runs, np.array(gaps))}.")
    runs, broken = map(list, zip(*map(_without_nan, runs), strict=True))
    diverged = np.array([np.isinf(run.errors[-1:]).any() for run in runs])
    if diverged.any():
        notes.append(f"Runs that diverged: {_names(runs, diverged)}.")
    axis = (lambda sizes: sizes) if geometric else np.log
    firsts, lasts = np.array([run.sizes[[0, -1]] for run in runs]).T
    starts, ends = axis(firsts), axis(lasts)
    sound = ~diverged & ~np.array(broken)
    sound |= not sound.any()
    start = np.quantile(starts[sound], 0.5, method="lower")
    end = np.quantile(ends[sound], 0.5, method="higher")
    # Early sizes say less about a rate, so a late start is forgiven more.
    counted = sound & (ends >= start + ENOUGH * (end - start)) & (starts <= (start + end) / 2)
    counted |= not counted.any()
    low, high = firsts[counted].max(), lasts[counted].min()
    if low > high:
        return np.empty(0), np.empty((len(runs), 0))
    if (
        short := counted & ((firsts > firsts[counted].min()) | (lasts < lasts[counted].max()))
    ).any():
        notes.append(
            f"Some runs start late or stop early ({_names(runs, short)}), so all are fitted from "
            f"size {low:g} to {high:g}."
        )
    inside = [
        run.sizes[run.sizes.searchsorted(low) : run.sizes.searchsorted(high, "right")]
        for run in compress(runs, counted)
    ]
    usual, shared = sorted(inside, key=len)[(len(inside) - 1) // 2], reduce(_common, inside)
    if all(len(own) == len(shared) for own in inside):
        sizes = shared
    elif len(shared) >= max(3, ENOUGH * len(usual)) and _is_wide(axis(shared), axis(usual)):
        lacked = len(np.unique(np.concatenate(inside))) - len(shared)
        notes.append(f"Sizes that some runs lack are left out: {lacked:,}.")
        sizes = shared
    else:
        notes.append("Runs differ in their sizes, so each is interpolated between its own.")
        sizes = usual if len(usual) > 1 else np.unique(np.concatenate(inside))
    sizes = sizes[thin(sizes, geometric, notes)]
    grid = np.array([_at(run, sizes, geometric) for run in runs])
    grid[diverged, -1] = np.inf  # even if that happened after the last size that all runs share
    if (lacking := np.isnan(grid).any(axis=1)).any():
        notes.append(f"Runs that are too short or end in NaN: {_names(runs, lacking)}.")
    return sizes, grid


def thin(sizes: Floats, geometric: bool, notes: list[str]) -> Ints:
    """The places of sizes that are evenly spaced in log size, or in size for a geometric rate.

    Points are picked and not averaged: a window holds more points the later it lies, so averaging
    would shrink the noise with the size, and tilt every quantile and geometric mean.
    """
    axis = sizes if geometric else np.log(sizes)
    is_even = len(sizes) <= DENSE or np.diff(axis).max() <= 3 * np.median(np.diff(axis))
    if is_even and len(sizes) <= MOST_SIZES:
        return np.arange(len(sizes))
    targets = np.linspace(axis[0], axis[-1], MOST_SIZES if is_even else THINNED)
    picked = np.unique(np.interp(targets, axis, np.arange(len(axis))).round().astype(np.int64))
    notes.append(
        f"Of {len(sizes):,} sizes, {len(picked):,} are fitted, evenly spaced in "
        f"{'size' if geometric else 'log size'}, so that each part of the range counts alike."
    )
    return picked


def _common(some: Floats, others: Floats) -> Floats:
    """Both are rising."""
    return (
        some[others.take(others.searchsorted(some), mode="clip") == some] if len(others) else others
    )


def _is_wide(some: Floats, all_: Floats) -> bool:
    return bool(np.ptp(some) >= ENOUGH * np.ptp(all_))


def _without_nan(run: Run) -> tuple[Run, bool]:
    """NaN between numbers is a gap. At the end it follows an overflow, or else breaks the run."""
    known = ~np.isnan(run.errors)
    if known.all() or not known.any():
        return run, not known.any()
    sizes, errors = run.sizes[known], run.errors[known]
    if known[-1]:
        return Run(run.name, sizes, errors), False
    if errors[-1] > BLOWN_UP * max(abs(errors[0]), np.quantile(abs(errors), 0.5, method="lower")):
        later = run.sizes[run.sizes > sizes[-1]]
        return Run(run.name, np.append(sizes, later[0]), np.append(errors, np.inf)), False
    is_sparse = not known[: np.flatnonzero(known)[-1]].all()
    return Run(run.name, sizes, errors), not is_sparse


def _at(run: Run, sizes: Floats, geometric: bool) -> Floats:
    """Between two points, along the kind of curve that is fitted, so that no slope is bent."""
    right = np.minimum(run.sizes.searchsorted(sizes), len(run.sizes) - 1)
    left = np.maximum(right - 1, 0)
    x, x0, x1 = (s if geometric else np.log(s) for s in (sizes, run.sizes[left], run.sizes[right]))
    y0, y1 = run.errors[left], run.errors[right]
    with np.errstate(all="ignore"):
        weight = (x - x0) / (x1 - x0)
        curved, straight = y0 ** (1 - weight) * y1**weight, (1 - weight) * y0 + weight * y1
    errors = np.where(x == x1, y1, np.where((y0 > 0) & (y1 > 0), curved, straight))
    errors[sizes < run.sizes[0]] = np.nan
    errors[sizes > run.sizes[-1]] = np.inf if np.isinf(run.errors[-1]) else np.nan
    return errors


def _names(runs: list[Run], chosen: np.ndarray) -> str:
    return listed(dict.fromkeys(runs[at].name for at in np.flatnonzero(chosen)))
