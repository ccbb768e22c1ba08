"""The study that `judge` and `rate` apply to a table of errors."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, Literal

import pandas as pd
from pydantic import ValidationError

from rlfa_bench.analysis.expressions import FUNCTIONS, names_in, numbers
from rlfa_bench.analysis.results import CellResults
from rlfa_bench.analysis.study import RateCheck, Study
from rlfa_bench.analysis.validation import validated_study
from rlfa_bench.core.checks import InputError, mapping
from rlfa_bench.logs.errors import ErrorColumns, read_errors
from rlfa_bench.logs.spelling import label_key
from rlfa_bench.logs.table import listed

# By the key of a check, the option that sets it
OPTIONS = {
    "exponent": "--expect",
    **{
        key: f"--{key.replace('_', '-')}"
        for key in ("log_power", "ratio", "bound", "average", "quantile", "total", "one_seed")
    },
    **{key: f"--{key}" for key in ("epsilon", "delta")},
}


def read_study_of_errors(
    source: Any,
    checks: Mapping[str, Sequence[Mapping[str, Any]]],
    title: str,
    runs: Literal["seeds", "algos"] | None = None,
    optimum: float | None = None,
    **columns: str | None,
) -> tuple[Study, list[CellResults]]:
    """`checks` has the lists `claims` and `observations`, in which `metric` may be left out."""
    if stray := columns.keys() - vars(ErrorColumns()).keys():
        raise InputError(f"{min(stray)} is not one of: size, error, seed, algo, runs, optimum")
    if not any(checks.values()):
        checks = {"observations": [{}]}
    for part, column in columns.items():
        if not isinstance(column, str | None):
            raise InputError(f"{part} must be the name of one column, got {column!r:.60}")
    every = [mapping(f"each of {name}", check) for name in checks for check in checks[name]]
    cells, notes = read_errors(
        source,
        ErrorColumns(**columns),
        metrics=list(dict.fromkeys(name for check in every for name in _columns(check, source))),
        geometric=any(check.get("ratio") is not None for check in every),
        runs=runs,
        optimum=optimum,
    )
    content: dict[str, Any] = {
        name: [_completed(check, cells) for check in section] for name, section in checks.items()
    }
    content |= {"title": title or f"Convergence rates: {cells[0].env}", "about": " ".join(notes)}
    for cell in cells:
        cell.config.update(_nested(cell.settings))
    return validated_study(content, "judge"), cells


def _columns(check: Mapping[str, Any], source: Any) -> Iterator[str]:
    """Those that its expressions read. A column's own name need not be an expression."""
    for key in ("metric", "at_most"):
        given = check.get(key, [])
        for text in map(str, given if isinstance(given, list | tuple) else [given]):
            is_column = isinstance(source, pd.DataFrame) and text in source
            yield from [text] if is_column else sorted(names_in(text) - {"size", "pi", *FUNCTIONS})


def _completed(check: Mapping[str, Any], cells: Sequence[CellResults]) -> dict[str, Any]:
    arms = {label_key(cell.arm): cell.arm for cell in cells}
    controls = check.get("controls", [])
    controls = [controls] if isinstance(controls, str) else controls
    if unknown := [name for name in controls if label_key(name) not in arms]:
        raise InputError(f"the control {unknown[0]!r} is not one of: {listed(arms.values())}")
    controls = list(dict.fromkeys(arms[label_key(name)] for name in controls))
    if len(controls) == len(arms):
        raise InputError("the controls leave no algorithm to judge")
    return {"metric": list(cells[0].values), **check, "controls": controls}


def _nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """So that a claim on our own results can use `env.dim`."""
    config: dict[str, Any] = {}
    for key, value in sorted(settings.items(), reverse=True):
        *parents, leaf = key.split(".")
        reduce(lambda node, name: node.setdefault(name, {}), parents, config).setdefault(
            leaf, value
        )
    return config


def check_of_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that the options of `rate` set. A fault is named by its option."""
    claim = {key: options[key] for key in OPTIONS if options[key] is not None}
    for key in claim.keys() & {"exponent", "log_power", "ratio"}:
        _check_number(OPTIONS[key], claim[key])
    try:
        RateCheck(metric=["error"], **claim)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        reason = " ".join([*map(str, error["loc"][:1]), error["msg"].removeprefix("Value error, ")])
        raise InputError(re.sub(r"\w+", lambda key: OPTIONS.get(key[0], key[0]), reason)) from None
    return claim


def _check_number(option: str, expression: str) -> None:
    try:
        value = float(numbers(expression, {}))
    except InputError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{option} must be a number such as -0.5 or -1/3, got {expression!r}")
