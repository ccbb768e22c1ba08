"""Judging a claimed rate on one curve."""

from dataclasses import replace

import numpy as np

from rlfa_bench.analysis.curves import Curve
from rlfa_bench.analysis.divergence import grows_without_bound, overflowed_seeds, overflows
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.forms import Form
from rlfa_bench.analysis.predictions import Prediction, predicted
from rlfa_bench.analysis.rate_fits import fitted_points, has_logarithm, line_of, slopes_by_range
from rlfa_bench.analysis.rates import Line, Rate
from rlfa_bench.analysis.study import RateCheck, Role
from rlfa_bench.analysis.verdicts import BROKEN, KEPT, WIDEST_TOLERANCE, Band, weaker
from rlfa_bench.core.arrays import Bools

FEWEST_POINTS = 3
# Where this many seeds should have been above zero, all are at zero in one study of twenty.
RULE_OF_THREE = 3


def judge_rate(check: RateCheck, role: Role, curve: Curve) -> Finding:
    form, claim = predicted(check, curve)
    form = replace(form, of_envelope=bool(check.worst_over))
    finding = Finding(check, role, curve, form=form if check.fit else None)
    fitted = finding.fitted = fitted_points(check, form, finding)
    if claim:
        finding.expected, finding.log_power = claim.slope, claim.log_power
        finding.verdict = "inconclusive"
    if check.slopes_against:
        curve.constant(check.slopes_against)
    asked = curve.where(check.fit_where)
    if asked.any() and overflows(curve.y[:, asked], check.statistic):
        count = overflowed_seeds(curve.y[:, asked]).sum()
        finding.flags = {"overflow": f"It overflows in {count} of {len(curve.y)} seeds."}
        finding.verdict = "diverged"
        return finding
    incomplete = finding.flag_missing_values(curve, fitted)
    if not check.fit or (line := line_of(check, form, finding, fitted)) is None:
        return finding
    coarse = _flag_coarse_truth(finding, form, line, fitted)
    if claim:
        finding.band = claim.band(curve.x[fitted])
    if has_logarithm(finding, form, line):
        _describe(finding, form, line, fitted)
    late = _flag_bend(finding, line, claim) if finding.line else None
    if not claim or incomplete or not _has_enough(check, finding, line, fitted):
        return finding
    if finding.line and claim.slope < 0 and claim.bound != "lower" and grows_without_bound(line):
        finding.verdict = "diverged"
    elif coarse:
        finding.verdict = "truth_too_coarse"
    elif finding.line:
        finding.verdict = _verdict(check, finding, claim, line, late)
    elif "zeros" in finding.flags and _vanishes(finding, form, line, fitted):
        del finding.flags["zeros"]
        what = "The total stops growing" if form.by_increments else "It falls to zero"
        finding.flags["vanishes"] = f"{what}, which is faster than any rate."
        finding.verdict = "within_bound" if claim.bound == "upper" else "faster"
        finding.undecided = False
    return finding


def _flag_coarse_truth(finding: Finding, form: Form, line: Line, fitted: Bools) -> bool:
    curve = finding.curve
    if not any(cell.truth_errors for cell, _ in curve.points):
        return False
    # Each seed refines the truth to suit its own values, so both are taken over the seeds alike.
    errors = finding.check.statistic.of(curve.truth_errors()[:, fitted]).value
    values = line.level.value
    if curve.needed is not None:
        values = np.array([cell.sizes[at] for cell, at in curve.points])[fitted]
    elif form.by_increments:
        # A total and its truth's error grow together, and the latter is known at the last size.
        errors, values = errors.max(keepdims=True), np.nanmean(np.ptp(curve.y[:, fitted], 1))[None]
    return finding.flag_coarse_truth(errors, values)


def _describe(finding: Finding, form: Form, line: Line, fitted: Bools) -> None:
    rate = line.fit()
    finding.line, finding.rate = line, rate
    finding.details["slope_by_range"] = slopes_by_range(line)
    if rate.computed:
        finding.details["local_slopes"] = [rate.ci_low, rate.ci_high]
    if form.name == "geometric":
        with np.errstate(over="ignore"):
            ratio, *limits = np.exp([rate.slope, rate.ci_low, rate.ci_high]).tolist()
        finding.details |= {"ratio": ratio, "ratio_interval": limits}
    if form.name == "logarithmic":
        y = finding.curve.y[:, fitted]
        y = y[~np.isnan(y).any(axis=1)]
        coefficient = form.coefficient(finding.curve.x[fitted], y, finding.check.statistic)
        later = line.level.value[line.late]
        limits = (later.min(), later.max()) if rate.computed else coefficient.interval()
        finding.details["coefficient"] = float(coefficient.value)
        finding.details["coefficient_interval"] = [*map(float, limits)]


def _has_enough(check: RateCheck, finding: Finding, line: Line, fitted: Bools) -> bool:
    if (len(line) if line.computed else fitted.sum()) < FEWEST_POINTS:
        fewest = FEWEST_POINTS + (line.computed and len(line) < fitted.sum())
        finding.flags["few_points"] = f"A verdict needs at least {fewest} fitted points."
        finding.undecided = False
        return False
    if len(finding.curve.y) == 1 and not line.computed:
        finding.flags["one_seed"] = (
            "One noisy seed gives a slope and no interval. Add seeds, or opt in to judging it by "
            "its local slopes: one_seed: true, or --one-seed."
        )
        return False
    return not finding.flag_few_seeds(check.statistic.fewest_seeds)


def _flag_bend(finding: Finding, line: Line, claim: Prediction | None) -> Rate | None:
    """The slope over the last points. It is flagged if it is far from the first, beyond doubt."""
    if len(line) < FEWEST_POINTS or not np.diff(line.x).all() or "never_reached" in finding.flags:
        return None
    first, last = line.part(line.early), line.part(line.late)
    early, late = first.fit(), last.fit()
    low, high = (last.slope - first.slope).interval()
    tolerance = claim.tolerance if claim else WIDEST_TOLERANCE
    if (line.computed or low > 0 or high < 0) and abs(early.slope - late.slope) > 2 * tolerance:
        floor = early.slope / 4 < late.slope and early.slope < 0
        finding.flags["floor" if floor else "bend"] = (
            f"The curve {'hits a floor' if floor else 'bends'}: its slope goes from "
            f"{early.slope:+.3g} over the first points to {late.slope:+.3g} over the last."
        ).replace("-", "−")
    return late


def _verdict(
    check: RateCheck, finding: Finding, claim: Prediction, line: Line, late: Rate | None
) -> str:
    band, rate = finding.band, finding.rate
    assert band and rate
    verdict = _by_interval(finding, band, rate, line)
    if "never_reached" in finding.flags:
        # The slope is then only the least that it could be, if nothing after that point is known.
        assert finding.curve.censored is not None and finding.fitted is not None
        at_the_end = finding.curve.censored[finding.fitted][-1] > 0
        if not (verdict == "slower" and at_the_end):
            finding.flags["never_reached"] += " Use larger sizes."
            finding.flags.pop("undecided", None)
            finding.undecided = rate.slope > band.granted[1]
            return "inconclusive"
        return verdict
    if late and not rate.computed:
        verdict = _with_late_sizes(finding, claim, band, verdict, late)
    if verdict in KEPT and (doubts := _doubts(check, claim, band, rate, verdict)):
        finding.flags |= doubts
        finding.undecided |= "imprecise" in doubts
        return "inconclusive"
    # The claim is kept, but more seeds could yet show the predicted rate itself.
    # By the strict interval: to stop whenever the plain one misses would spoil its coverage.
    if verdict in KEPT and band.verdict(rate.ci_low, rate.ci_high) != "matches":
        strict = line.fit(finding.curve.share_of_risk)
        finding.undecided |= strict.ci_low <= claim.slope <= strict.ci_high
    return verdict


def _by_interval(finding: Finding, band: Band, rate: Rate, line: Line) -> str:
    verdict = band.verdict(rate.ci_low, rate.ci_high)
    reason = "The interval crosses the edge of the band."
    if rate.computed:
        reason = "The local slopes lie on both sides of the band's edge."
    elif verdict != "inconclusive" and (share := finding.curve.share_of_risk) < 1:
        strict = line.fit(share)
        if {verdict, stricter := band.verdict(strict.ci_low, strict.ci_high)} != {
            "matches",
            "within_bound",
        }:
            verdict = stricter
        reason = "The interval clears the band's edge by too little, given the repeated looks."
    if verdict == "inconclusive":
        finding.flag_undecided(reason)
    return verdict


def _with_late_sizes(
    finding: Finding, claim: Prediction, band: Band, verdict: str, late: Rate
) -> str:
    """A slope that is on its way elsewhere does not earn the verdict of where it happens to be."""
    if verdict in BROKEN and band.verdict(late.ci_low, late.ci_high) in ("matches", "within_bound"):
        finding.flags["late_slope"] = "Only the last points keep the bound: use larger sizes."
        return "inconclusive"
    if verdict not in KEPT:
        return verdict
    bends = not finding.flags.keys().isdisjoint({"bend", "floor"})
    slope = late.slope if bends else float(np.clip(claim.slope, late.ci_low, late.ci_high))
    final = weaker(verdict, band.verdict(slope, slope))
    if bends and final == "matches":
        final = "inconclusive" if band.bound == "tight" else "within_bound"
    if final != verdict:
        finding.undecided |= band.verdict(late.ci_low, late.ci_high) == final == "inconclusive"
        finding.flags["late_slope"] = (
            f"The slope has not settled in the band: over the last points it is {late.slope:+.3g}."
        ).replace("-", "−")
    return final


def _doubts(
    check: RateCheck, claim: Prediction, band: Band, rate: Rate, verdict: str
) -> dict[str, str]:
    """Reasons not to accept an interval that lies where the claim wants it."""
    doubts, idle = {}, claim.no_learning
    top = band.granted[1] if verdict == "within_log" else band.high
    if idle is not None and band.low <= idle <= top and rate.ci_high > idle - claim.tolerance:
        doubts["wide_band"] = (
            f"The band holds {idle:g}, the slope of not learning at all, so it cannot test the "
            "claim: use larger sizes."
        )
    if check.half_width and rate.half_width >= check.half_width:
        doubts["imprecise"] = f"The interval's half-width is not under {check.half_width:g}."
    if check.within and abs(rate.slope - claim.slope) > check.within:
        doubts["off_target"] = f"The slope is not within {check.within:g} of the predicted one."
    return doubts


def _vanishes(finding: Finding, form: Form, line: Line, fitted: Bools) -> bool:
    """Whether the line ends at zero, and not just because its last seeds above zero are rare."""
    level, y = line.level, finding.curve.y[:, fitted]
    if form.by_increments:
        gone = (level.value if line.computed else level.interval()[1]) <= 0
    else:
        gone = (y == 0).all(axis=0) if finding.check.quantile is None else level.value == 0
    if not gone[-1] or gone.all() or line.computed:
        return bool(gone[-1])
    assert finding.band
    last = np.flatnonzero(~gone)[-1]
    above = y[:, last] > 0
    if form.by_increments:
        above = y[:, -1] > y[:, finding.curve.x[fitted] <= line.x[last]][:, -1]
    ahead = line.abscissa[last + 1 :] - line.abscissa[last]
    return bool(above.sum() * np.exp(min(finding.band.high, 0) * ahead).sum() >= RULE_OF_THREE)
