"""Checking an inequality at every seed and point."""

from dataclasses import replace

import numpy as np

from rlfa_bench.analysis.curves import Curve
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.study import InequalityCheck, Role


def judge_inequality(check: InequalityCheck, role: Role, curve: Curve) -> Finding:
    right = replace(curve, metric=check.at_most, y=curve.values(check.at_most))
    finding = Finding(check, role, curve, other=right)
    incomplete = finding.flag_missing_values(curve) | finding.flag_missing_values(right)
    with np.errstate(invalid="ignore", divide="ignore"):
        excess = np.where(curve.y == right.y, 0, curve.y - right.y)
        ratios = curve.y[right.y > 0] / right.y[right.y > 0]
    doubt = curve.truth_errors() + right.truth_errors()
    violations = int((excess > check.slack + doubt).sum())
    ratios = ratios[~np.isnan(ratios)]
    finding.details = {
        "at_most": check.at_most,
        "checked": int((~np.isnan(excess)).sum()),
        "violations": violations,
        "largest_ratio": float(ratios.max()) if ratios.size else None,
    }
    if violations:
        finding.verdict = "fails"
    elif incomplete:
        finding.verdict = "inconclusive"
    elif (excess > check.slack).any():
        finding.verdict = "truth_too_coarse"
        finding.flags["coarse_truth"] = "It fails only by less than the ground truth's own error."
    else:
        finding.verdict = "holds"
    return finding
