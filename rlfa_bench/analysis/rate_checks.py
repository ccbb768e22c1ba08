"""Judging a claimed rate on one curve, naming all that stands in the way of a verdict."""

import numpy as np

from rlfa_bench.analysis.curves import Curve
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.rates import Rate, fit_rate, has_logarithm
from rlfa_bench.analysis.study import RateCheck, Role
from rlfa_bench.analysis.verdicts import BROKEN, KEPT, MOST_SEEDS_WORTH_NAMING, Band
from rlfa_bench.core.arrays import Floats

FEWEST_SEEDS = FEWEST_POINTS = 3
# Early and late slopes that differ by more than this, beyond doubt, make a bend.
BEND = 0.1


def judge_rate(check: RateCheck, role: Role, curve: Curve) -> Finding:
    fitted = curve.where(check.fit_where)
    finding = Finding(check, role, curve, fitted=fitted)
    x, y = curve.x[fitted], curve.y[:, fitted]
    if check.exponent is not None:
        finding.expected = curve.constant(check.exponent)
        finding.log_power = curve.constant(check.log_power)
        finding.verdict = "inconclusive"
    if check.slopes_against:
        curve.constant(check.slopes_against)
    incomplete = finding.flag_missing_values(curve, fitted)
    coarse = finding.flag_coarse_truth(fitted)
    y = y[~np.isnan(y).any(axis=1)]
    zeros = not has_logarithm(y, check.average) and has_logarithm(y, "arithmetic")
    if zeros and check.fit and check.exponent is None:
        check = finding.check = check.model_copy(update={"average": "arithmetic"})
        finding.flags["zeros"] = "Some values are zero, so the fit is to the plain mean of seeds."
    if not check.fit or not _can_fit(finding, x, y):
        return finding

    rate = finding.rate = fit_rate(x, y, check.average)
    late = _slope_after_bend(finding, x, y)
    if rate.seeds == 1:
        finding.flags["one_seed"] = (
            "With one seed the interval comes from the scatter about the line. It assumes that the "
            "errors at different sizes are independent, which within one run they are not."
        )
    if finding.expected is None:
        return finding
    band = Band.around(finding.expected, x, finding.log_power, check.tolerance, check.bound)
    finding.band = band
    if coarse:
        finding.verdict = "truth_too_coarse"
    elif not incomplete and _has_enough(finding, check, rate, len(x)):
        finding.verdict = band.verdict(rate)
        if finding.verdict == "inconclusive":
            _say_what_would_decide(finding, band, rate)
        elif finding.verdict in KEPT and (doubts := _doubts(check, finding, band, rate, late)):
            finding.verdict = "inconclusive"
            finding.flags |= doubts
    return finding


def _can_fit(finding: Finding, x: Floats, y: Floats) -> bool:
    if len(np.unique(x)) < 2:
        finding.flags["few_points"] = (
            f"Only {len(x)} of {len(finding.curve.x)} points can be fitted."
        )
    elif not (np.isfinite(x).all() and x.min() > 0):
        finding.flags["bad_axis"] = "The axis has values with no logarithm, so nothing is fitted."
    elif not len(y):
        pass
    elif not (np.abs(y) < 1e150).all():
        finding.flags["infinite"] = "Some values are infinite or huge, so no slope is fitted."
    elif not has_logarithm(y, finding.check.average):
        finding.flags["zeros"] = (
            f"{(y <= 0).sum()} of {y.size} values are zero or negative and have no logarithm, "
            "so no slope is fitted."
        )
    else:
        return True
    return False


def _has_enough(finding: Finding, check: RateCheck, rate: Rate, n_points: int) -> bool:
    if n_points < FEWEST_POINTS:
        finding.flags["few_points"] = f"A verdict needs at least {FEWEST_POINTS} fitted points."
    elif rate.seeds < FEWEST_SEEDS and not (check.one_seed and rate.seeds == 1):
        finding.flags["few_seeds"] = f"A verdict needs at least {FEWEST_SEEDS} seeds."
    else:
        return True
    return False


def _slope_after_bend(finding: Finding, x: Floats, y: Floats) -> Rate | None:
    """Flag a bend or a floor, and then give the slope over the last third of the points."""
    if len(x) < FEWEST_POINTS or len(np.unique(x)) < len(x):
        return None
    half = (len(x) + 1) // 2
    parts = slice(0, half), slice(-max(min(3, half), len(x) // 3), None)
    early, late = (fit_rate(x[part], y[:, part], finding.check.average) for part in parts)
    apart = early.ci_high < late.ci_low or late.ci_high < early.ci_low
    if not apart or abs(early.slope - late.slope) <= BEND:
        return None
    floor = early.slope / 4 < late.slope and early.slope < 0
    finding.flags["floor" if floor else "bend"] = (
        f"The curve {'hits a floor' if floor else 'bends'}: its slope goes from "
        f"{early.slope:+.2f} over the first points to {late.slope:+.2f} over the last."
    )
    return late


def _say_what_would_decide(finding: Finding, band: Band, rate: Rate) -> None:
    seeds = finding.details["seeds_to_decide"] = band.seeds_to_decide(rate)
    advice = f"About {seeds} seeds would decide."
    if rate.seeds == 1:
        advice = "More seeds may decide."
    elif seeds is None:
        advice = f"Even {MOST_SEEDS_WORTH_NAMING:,} seeds would not decide: try larger sizes."
    finding.flags["undecided"] = f"The interval crosses the edge of the band. {advice}"


def _doubts(
    check: RateCheck, finding: Finding, band: Band, rate: Rate, late: Rate | None
) -> dict[str, str]:
    """Reasons not to accept an interval that lies where the claim wants it."""
    doubts, expected = {}, finding.expected or 0.0
    idle = check.no_learning
    if idle is None and check.bound != "lower":
        idle = 0 if expected < 0 else 1 if 0 < expected < 1 and check.axis == "size" else None
    if idle is not None and band.low <= idle <= band.high:
        doubts["wide_band"] = (
            f"The band holds {idle:g}, the slope of not learning at all, so it cannot test the "
            "claim: use larger sizes."
        )
    if late is not None and band.verdict(late) in BROKEN:
        doubts["late_slope"] = "Over the last points the slope is outside the bound."
    if check.half_width and rate.half_width >= check.half_width:
        doubts["imprecise"] = f"The interval's half-width is not under {check.half_width:g}."
    if check.within and abs(rate.slope - expected) > check.within:
        doubts["off_target"] = f"The slope is not within {check.within:g} of the predicted one."
    return doubts
