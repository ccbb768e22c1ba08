"""Tables of errors measured elsewhere, as the results of a sweep."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, cast

import pandas as pd

from rlfa_bench.analysis.results import CellResults
from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.error_columns import (
    ErrorColumns,
    holds_returns,
    is_results,
)
from rlfa_bench.logs.files import Source, read_table, stem
from rlfa_bench.logs.grids import grids_of
from rlfa_bench.logs.measurements import MOST_ALGORITHMS, LoggedErrors, by_run_name, measurements_in
from rlfa_bench.logs.results_table import cells_of_results
from rlfa_bench.logs.run_names import names_of_files
from rlfa_bench.logs.table import check_limit

__all__ = ["ErrorColumns", "read_errors"]


def read_errors(
    source: Source | Sequence[Path | str],
    columns: ErrorColumns | None = None,
    *,
    metrics: Sequence[str] = (),
    geometric: bool = False,
    runs: Literal["seeds", "algos"] | None = None,
    optimum: float | None = None,
) -> tuple[list[CellResults], list[str]]:
    """One cell for each algorithm, and notes on all that was left out or assumed.

    Args:
        source: a data frame, a file, or several files, such as one for each run.
        metrics: the columns, or the entries of a column `metric`, to read under their own names.
            Without any, there is one: `error`.
        geometric: the claim is C·ρ^size, so dense curves are thinned evenly in size.
        runs: what named runs are. By default their names decide.
        optimum: the table holds returns, and an error is this minus the return.
    """
    columns = columns or ErrorColumns()
    is_many = isinstance(source, Iterable) and not isinstance(source, str | Mapping | pd.DataFrame)
    sources: list[Any] = list(cast(Any, source)) if is_many else [source]
    if not sources:
        raise InputError("no table of errors is given")
    if optimum is not None:
        optimum = checks.number("--optimum", optimum)
    tables = [read_table(each, columns.wanted(metrics)) for each in sources]
    files = names_of_files(list(map(Path, sources))) if len(sources) > 1 else [""]
    title = "errors" if len(sources) > 1 or isinstance(source, pd.DataFrame) else ""
    title = title or stem(Path(sources[0]))
    if len(tables) == 1 and is_results(tables[0]) and optimum is None:
        return cells_of_results(tables[0], columns, metrics), tables[0].notes

    by_algo: dict[str | None, list[LoggedErrors]] = defaultdict(list)
    for table, file in zip(tables, files, strict=True):
        if holds_returns(table) and optimum is None and not (columns.error or metrics):
            raise InputError(
                f"{table.source} holds returns: give the best one with --optimum, or give "
                "--error results if they are errors"
            )
        for algo, part in measurements_in(table, file, columns, metrics, optimum, runs):
            by_algo[algo].append(part)
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    for algo, part in by_run_name(by_algo.pop(None, []), runs, notes):
        by_algo[algo].append(part)
    check_limit(tables[0].source, "algorithms", len(by_algo), MOST_ALGORITHMS)

    cells, label = [], columns.size or columns.find(tables[0], "size") or ""
    label = label if columns.size or label.lower() not in ("size", "sizes") else "size"
    for algo, parts in by_algo.items():
        name, own = algo or title, list[str]()
        sizes, seeds, values = grids_of(parts, name, geometric, own)
        cells.append(CellResults(title, name, sizes.tolist(), seeds, values, label, arm=name))
        notes += [f"{name}: {note}" if len(by_algo) > 1 else note for note in own]
    return cells, notes
