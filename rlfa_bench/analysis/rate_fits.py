"""From a curve to its fitted line, naming all that stands in the way."""

from dataclasses import replace

import numpy as np

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.forms import ROUNDING, Form
from rlfa_bench.analysis.rates import MOST_SPANS, SLOPE_MISSES, Line, are_identical
from rlfa_bench.analysis.study import RateCheck
from rlfa_bench.core.arrays import Bools, Ints
from rlfa_bench.core.contracts import TRUTH_SHARE
from rlfa_bench.core.overflow import HUGE

# Noise puts this many local slopes in order less than once in a hundred curves.
SMOOTH_RUN = 8


def fitted_points(check: RateCheck, form: Form, finding: Finding) -> Bools:
    curve = finding.curve
    fitted = curve.where(check.fit_where)
    if curve.censored is not None:
        return fitted & _known_needs(finding, curve.censored, fitted)
    complete = curve.y[~np.isnan(curve.y[:, fitted]).any(axis=1)]
    if form.name == "geometric" and len(complete) and fitted.any():
        level = check.statistic.of(complete).value
        highest = np.fmax.accumulate(np.where(fitted, level, 0))
        floor = np.maximum(ROUNDING * highest, curve.truth_errors().max(axis=0) / TRUTH_SHARE)
        if (lost := np.logical_or.accumulate(fitted & (level < floor))).any():
            finding.flags["rounding"] = (
                f"From {curve.x[lost][0]:,.7g} on the values are lost in rounding, or in the "
                "ground truth's error, and are left out."
            )
        fitted &= ~lost
    return fitted


def _known_needs(finding: Finding, censored: Ints, fitted: Bools) -> Bools:
    """The first ε that is never reached stays in, at the least that it could need."""
    x, never = finding.curve.x, fitted & (censored > 0)
    for flag, points, text in [
        ("reached_at_once", fitted & (censored < 0), "is reached by the smallest size"),
        ("never_reached", never, "is not reached by the largest size"),
    ]:
        if points.any():
            places = ", ".join(f"{place:,.4g}" for place in x[points])
            finding.flags[flag] = f"At {finding.curve.x_label} = {places}, ε {text}."
    return (censored == 0) | (never & (never.cumsum() == 1))


def line_of(check: RateCheck, form: Form, finding: Finding, fitted: Bools) -> Line | None:
    """Through the seeds that have all their values."""
    curve = finding.curve
    x, y = curve.x[fitted], curve.y[:, fitted]
    y = y[~np.isnan(y).any(axis=1)]
    if len(np.unique(x)) < 2 + form.by_increments:
        finding.flags["few_points"] = f"Only {len(x)} of {len(curve.x)} points can be fitted."
        return None
    if not form.allows(x):
        finding.flags["bad_axis"] = "The axis has repeats, or values with no logarithm."
        return None
    if not len(y):
        return None
    if curve.needed is not None:
        line = form.line_through(x, curve.needed.at(fitted))
    else:
        line = form.line(x, y, check.statistic)
    alone = len(curve.y) == 1 and (check.one_seed or _is_smooth(line))
    finding.computed = alone or are_identical(y)
    return replace(line, computed=finding.computed)


def _is_smooth(line: Line) -> bool:
    """Whether one seed shows no noise at all: its local slopes are equal, or move one way."""
    if len(line) < 4 or not (line.level.value > 0).all():
        return False
    slopes = line.local_slopes()[1]
    rounding, steps = 1e-3 * np.abs(slopes).max() + 1e-9, np.diff(slopes)
    in_order = (steps > -rounding).all() or (steps < rounding).all()
    return bool(np.ptp(slopes) < rounding or (len(slopes) >= SMOOTH_RUN and in_order))


def has_logarithm(finding: Finding, form: Form, line: Line) -> bool:
    level = line.level
    if not level.everywhere(lambda value: ~(np.abs(value) >= HUGE)).all():
        finding.flags["infinite"] = "Some values are infinite or huge, so no slope is fitted."
    elif not (positive := level.everywhere(lambda value: value > 0)).all():
        what = f"The {finding.statistic} is zero or negative, or rests on one seed,"
        if form.by_increments:
            what = "The total does not clearly grow (for a quantity that is none, set total: false)"
        finding.flags["zeros"] = f"{what} at {(~positive).sum()} of {len(line)} points."
        finding.undecided = finding.check.average != "geometric"
    else:
        return True
    return False


def slopes_by_range(line: Line) -> list[dict[str, float]]:
    """The slope when the fit starts later and later. A computed curve gives its local slopes."""
    if line.computed:
        return [
            {"from": float(x), "slope": float(s)} for x, s in zip(*line.local_slopes(), strict=True)
        ]
    last = len(line) - (3 if len(line) > 4 else 2)
    starts = np.linspace(0, last, min(last + 1, MOST_SPANS)).round().astype(int)
    starts = starts[line.x[starts] < line.x[-1]]
    slopes = line.slopes_from(starts)
    columns = np.array([line.x[starts], slopes.value, *slopes.interval(SLOPE_MISSES)])
    keys = "from", "slope", "ci_low", "ci_high"
    return [dict(zip(keys, row, strict=True)) for row in columns.T.tolist()]
