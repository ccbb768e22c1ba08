"""Findings in words, for the terminal and for pages alike."""

from collections.abc import Sequence

import numpy as np

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.study import ComparisonCheck, InequalityCheck
from rlfa_bench.analysis.verdicts import BROKEN, KEPT

CAVEAT = (
    "Finite sizes never prove or refute a theorem: each verdict speaks of the sizes that were run."
)
MEANINGS = {
    "matches": "The predicted rate is seen.",
    "within_bound": "The bound is kept, though its exact rate is not seen.",
    "slower": "That is slower than the bound, over these sizes.",
    "faster": "That is below the predicted slope, over these sizes.",
}


def signed(value: float) -> str:
    return f"{round(value, 3) + 0:+.3f}".replace("-", "−")


def slope(finding: Finding) -> str:
    return signed(finding.rate.slope) if finding.rate else ""


def interval(finding: Finding) -> str:
    rate = finding.rate
    return f"[{signed(rate.ci_low)}, {signed(rate.ci_high)}]" if rate else ""


def band(finding: Finding) -> str:
    return f"[{signed(finding.band.low)}, {signed(finding.band.high)}]" if finding.band else ""


def predicted(finding: Finding) -> str:
    check = finding.check
    if isinstance(check, InequalityCheck):
        return f"≤ {check.at_most}"
    if isinstance(check, ComparisonCheck):
        return f"below {finding.details['against']}"
    if finding.expected is None:
        return ""
    side = {"upper": "≤", "lower": "≥", "tight": "="}[getattr(check, "bound", "upper")]
    return f"{side} {signed(finding.expected)}" + (" with log" if finding.log_power else "")


def measured(finding: Finding) -> str:
    details = finding.details
    if isinstance(finding.check, InequalityCheck):
        return points_kept([finding])
    if isinstance(finding.check, ComparisonCheck):
        last = details["differences"][-1]
        return f"difference {difference(last['mean'], *last['interval'])}"
    if finding.rate:
        return f"{slope(finding)} {interval(finding)}"
    x, mean = finding.curve.x, finding.curve.y.mean(axis=0)
    if np.isnan(mean).any():
        return ""
    word, at = ("last", -1) if finding.check.axis == "size" else ("lowest", int(mean.argmin()))
    return f"{word}: {mean[at]:.3g} at {x[at]:,.7g}".replace(" -", " −")


def points_kept(findings: Sequence[Finding]) -> str:
    checked, broken = (sum(f.details[key] for f in findings) for key in ("checked", "violations"))
    return f"true at {checked - broken:,} of {checked:,} points"


def difference(mean: float, low: float, high: float) -> str:
    return f"{mean:+.3g} [{low:+.3g}, {high:+.3g}]".replace("-", "−")


def tone(finding: Finding) -> str:
    if finding.role == "observation":
        return ""
    decided = finding.verdict in KEPT | BROKEN
    return "good" if finding.as_required else "bad" if decided else "unsure"


def sentence(finding: Finding) -> str:
    curve, rate = finding.curve, finding.rate
    words = f"{curve.label}: {curve.metric}"
    if finding.other:
        words += f" {predicted(finding)}: {measured(finding)}."
    elif rate:
        words += (
            f" {'falls' if rate.slope < 0 else 'grows'} with slope {slope(finding)} against "
            f"{curve.x_label} (95% interval {signed(rate.ci_low)} to {signed(rate.ci_high)})"
        )
        if finding.expected is not None:
            source = finding.check.source or "the claim"
            logs = " up to logarithms" if finding.log_power else ""
            words += f"; the exponent in {source} is {signed(finding.expected)}{logs}"
        words += f". {MEANINGS.get(finding.verdict, '')}"
    else:
        words += " has no fitted slope."
    return " ".join([words.rstrip(), *finding.flags.values()])


def tally(findings: Sequence[Finding]) -> str:
    parts = []
    for role, outcome in [("claim", "kept"), ("control", "rejected, as they must be")]:
        judged = [finding.as_required for finding in findings if finding.role == role]
        if judged:
            parts.append(f"{role.capitalize()}s {outcome}: {sum(judged)} of {len(judged)}.")
    return " ".join(parts)
