"""The measurements in a table of errors, by algorithm and run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.checks import LARGEST_VALUE, InputError
from rlfa_bench.logs.error_columns import (
    ErrorColumns,
    Series,
    find_series,
)
from rlfa_bench.logs.run_names import algorithms_of
from rlfa_bench.logs.table import Table, check_limit, listed

MOST_ALGORITHMS = 100
_NOT_AVAILABLE = ("NA", "N/A", "n/a", "#N/A", "null", "None")


@dataclass(frozen=True)
class LoggedErrors:
    """Measurements of one metric, algorithm and column, in the order in which they were made."""

    series: Series
    size: str
    rows: Ints  # in `series.rows`
    seeds: Ints  # places in `seed_names`
    seed_names: list[str]
    sizes: Floats
    errors: Floats
    is_timed: bool

    def take(self, at: Any) -> LoggedErrors:
        parts = {key: getattr(self, key)[at] for key in ("rows", "seeds", "sizes", "errors")}
        return replace(self, **parts)


def measurements_in(
    table: Table,
    file: str,
    columns: ErrorColumns,
    metrics: Sequence[str],
    optimum: float | None,
    runs: str | None,
) -> list[tuple[str | None, LoggedErrors]]:
    """By algorithm. That is None where the runs' names have to tell, and empty for the only one."""
    size, time = columns.find(table, "size") or "", columns.find(table, "time")
    seed, algo, run, run_id = (columns.find(table, p) for p in ("seed", "algo", "run", "run_id"))
    found = list(find_series(table, columns, metrics))
    if seed and any(series.run for series in found) and not columns.seed:
        seed = None if len(table.distinct(seed)[1]) == 1 else seed
    used = [size, seed, algo, *dict.fromkeys(series.column for series in found)]
    table.refuse_shared(used)
    naming = [seed] if seed else [n for n in (run, run_id) if n and not table.blank(n).any()]
    extremes = [name for name in table.names if re.search(r"__M(IN|AX)$| - _step$", name)]
    table.note_unused([*used, *naming, time, columns.find(table, "metric"), *extremes])

    parts: list[tuple[str | None, LoggedErrors]] = []
    empty = at_zero = False
    for series in found:
        filled = ~series.rows.blank(series.column)
        if (cells := series.rows.cells(series.column)).dtype.kind == "O":
            filled &= ~cells.isin(_NOT_AVAILABLE).to_numpy(bool)
        empty |= not filled.all()
        if not len(rows := series.rows.take(filled)):
            table.notes.append(f"Column {series.column} is empty.")
            continue
        sizes, errors = rows.numbers(size), rows.floats(series.column)
        errors = errors if optimum is None else optimum - errors
        rows.refuse(sizes < 0, size, "has no logarithm: a size must be above 0")
        rows.refuse(errors <= -LARGEST_VALUE, series.column, "is infinitely good")
        if (huge := errors >= LARGEST_VALUE).any():
            errors = np.where(huge, np.inf, errors)
        at_zero |= not sizes.all()
        order: Ints | slice = slice(None) if sizes.all() else np.flatnonzero(sizes)
        if time and rows.cells(time).dtype.kind in "iuf":
            order = rows.floats(time).argsort(kind="stable")
            order = order[sizes[order] > 0]
        seeds, names = _seeds(rows, naming)
        outer, group = [file, series.run], None if naming or file or series.run else ""
        if seed and not series.run:  # a file of several seeds is an algorithm, or part of a table
            if algo or not file or (len(names) > 1 and runs != "seeds"):
                outer, group = [], file
            elif len(names) == 1 and algorithms_of([file]) != [file]:
                names = [""]
            else:
                names = [f"seed {name}" for name in names]
        elif naming and not any(outer) and len(names) == len(rows):
            group = ""  # runs of one size each
        names = [" ".join(filter(None, [*outer, name])) or "0" for name in names]
        whole = np.arange(len(rows)), seeds, names, sizes, errors
        part = LoggedErrors(replace(series, rows=rows), size, *whole, bool(time)).take(order)
        if algo:
            codes, algos = rows.labels(algo)
            check_limit(table.source, "algorithms", len(algos), MOST_ALGORITHMS)
            codes = codes[order]
            parts += [
                (name, part.take(np.flatnonzero(codes == at))) for at, name in enumerate(algos)
            ]
        else:
            parts.append((group, part))
    if absent := [name for name in metrics if all(p.series.metric != name for _, p in parts)]:
        raise InputError(f"{table.source} has no value of {absent[0]!r}")
    if empty:
        table.notes.append("Empty cells are left out.")
    if at_zero:
        table.notes.append(f"{size} 0 has no logarithm, and is left out.")
    if not (parts := [(name, part) for name, part in parts if len(part.sizes)]):
        raise InputError(f"{table.source} has no error at a size above 0")
    return parts


def _seeds(rows: Table, naming: list[str]) -> tuple[Ints, list[str]]:
    if not naming:
        return np.zeros(len(rows), np.int64), [""]
    codes, names = rows.labels(naming[0])
    if len(naming) > 1:  # runs may share a name, but no id
        ids, known = rows.labels(naming[1])
        if len(known) > len(names):
            own = codes[np.unique(ids, return_index=True)[1]]
            return ids, [f"{names[code]} seed {at}" for at, code in enumerate(own)]
    return codes, names


def by_run_name(
    parts: list[LoggedErrors], runs: str | None, notes: list[str]
) -> list[tuple[str, LoggedErrors]]:
    names = list(dict.fromkeys(name for part in parts for name in part.seed_names))
    if runs:
        checks.one_of("--runs", runs, ("seeds", "algos"))
    found = algorithms_of(names) if not runs else names if runs == "algos" else [""] * len(names)
    algo_of = dict(zip(names, found, strict=True))
    if len(algos := list(dict.fromkeys(found))) == 1:
        if len(names) > 1 and not runs:
            notes.append(f"Taken as seeds, unless --runs algos is given: {listed(names)}.")
        return [("", part) for part in parts]
    check_limit("the table", "algorithms", len(algos), MOST_ALGORITHMS)
    if algos and not runs:
        groups = [" + ".join(name for name in names if algo_of[name] == algo) for algo in algos]
        notes.append(f"Taken as algorithms, unless --runs seeds is given: {listed(groups)}.")
    split = (
        (algo, part.take(np.array([algo_of[name] == algo for name in part.seed_names])[part.seeds]))
        for algo in algos
        for part in parts
    )
    return [(algo, part) for algo, part in split if len(part.sizes)]
