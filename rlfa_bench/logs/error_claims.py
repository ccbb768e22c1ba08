"""The study that `rate` applies to a table of errors."""

import math
from collections.abc import Sequence

from rlfa_bench.analysis.expressions import numbers
from rlfa_bench.analysis.rates import Average
from rlfa_bench.analysis.results import CellResults
from rlfa_bench.analysis.study import AnyCheck, RateCheck, Study
from rlfa_bench.analysis.verdicts import Bound
from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.spelling import label_key
from rlfa_bench.logs.table import listed


def study_of(
    cells: Sequence[CellResults],
    notes: Sequence[str],
    exponent: str | None,
    log_power: str,
    bound: Bound,
    average: Average,
    controls: Sequence[str],
) -> Study:
    """Without an exponent nothing is claimed, and the slopes are observations."""
    arms = {label_key(cell.arm): cell.arm for cell in cells}
    if unknown := [name for name in controls if label_key(name) not in arms]:
        raise InputError(f"--control {unknown[0]!r} is not one of: {listed(arms.values())}")
    control_arms = list(dict.fromkeys(arms[label_key(name)] for name in controls))
    if len(control_arms) == len(arms):
        raise InputError("--control leaves no algorithm to judge")
    if exponent is not None:
        _number("--expect", exponent)
    if _number("--log-power", log_power) and min(cell.sizes[0] for cell in cells) <= 1:
        raise InputError("--log-power needs all sizes to be above 1")
    checks: list[AnyCheck] = [
        RateCheck(
            metric=list(cells[0].values),
            controls=control_arms,
            exponent=exponent,
            log_power=log_power,
            bound=bound,
            average=average,
            one_seed=True,
        )
    ]
    return Study(
        title=f"Convergence rates: {cells[0].env}",
        about=" ".join(notes),
        claims=[] if exponent is None else checks,
        observations=checks if exponent is None else [],
    )


def _number(option: str, expression: str) -> float:
    try:
        value = float(numbers(expression, {}))
    except InputError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{option} must be a number such as -0.5 or -1/3, got {expression!r}")
    return value
