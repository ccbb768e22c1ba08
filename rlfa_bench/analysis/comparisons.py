"""Paired comparison of two learners that saw the same data, seed by seed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlfa_bench.analysis.curves import Curve
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.rates import mean_interval
from rlfa_bench.analysis.study import ComparisonCheck, Role
from rlfa_bench.core.checks import InputError


def judge_comparison(
    check: ComparisonCheck, role: Role, curve: Curve, rivals: Sequence[Curve]
) -> Finding:
    """The claim is that at the last point the curve is below its rival's."""
    rival = _rival_of(curve, rivals)
    finding = Finding(check, role, curve, other=rival)
    incomplete = finding.flag_missing_values(curve) | finding.flag_missing_values(rival)
    coarse = finding.flag_coarse_truth(np.ones(len(curve.x), bool))
    with np.errstate(invalid="ignore"):
        differences = [
            {"x": float(x), "mean": float(paired.mean()), "interval": mean_interval(paired)}
            for x, paired in zip(curve.x, (curve.y - rival.y).T, strict=True)
        ]
        low, high = mean_interval(curve.y[:, -1] - rival.y[:, -1])
    finding.details |= {
        "against": rival.label,
        "differences": differences,
        "reach": [_reach(each, level) for level in check.reach for each in (curve, rival)],
    }
    finding.verdict = "holds" if high < 0 else "fails" if low > 0 else "inconclusive"
    if incomplete or coarse:
        finding.verdict = "truth_too_coarse" if coarse else "inconclusive"
    return finding


def _rival_of(curve: Curve, rivals: Sequence[Curve]) -> Curve:
    fitting = [
        rival
        for rival in rivals
        if rival.metric == curve.metric
        and rival.y.shape == curve.y.shape
        and np.array_equal(rival.x, curve.x, equal_nan=True)
        and all(curve.settings.get(key, value) == value for key, value in rival.settings.items())
    ]
    if len(fitting) != 1:
        raise InputError(
            f"against: needs one curve with the settings, points and seeds of {curve.label}, "
            f"but found {len(fitting)}"
        )
    return fitting[0]


def _reach(curve: Curve, level: float) -> dict[str, Any]:
    """From where on the mean stays under `level`, and the time that a run of that size takes.

    Both are interpolated on logarithmic axes, and never extrapolated.
    """
    mean = curve.y.mean(axis=0)
    above = np.flatnonzero(~(mean <= level))
    row: dict[str, Any] = {"label": curve.label, "level": level, "x": None, "seconds": None}
    if len(above) and above[-1] == len(mean) - 1:
        return row | {"relation": "more than", "x": float(curve.x[-1])}
    position = 0.0
    if len(above):
        before, after = np.log(np.clip(mean[above[-1] :][:2], 1e-300, 1e300))
        position = above[-1] + (before - np.log(level)) / (before - after)

    def there(values: Any) -> float:
        logs = np.log(np.maximum(values, 1e-300))
        return float(np.exp(np.interp(position, np.arange(len(mean)), logs)))

    if "seconds" in curve.cell.values:
        row["seconds"] = there(curve.values("seconds").mean(axis=0))
    return row | {"relation": "about" if len(above) else "at most", "x": there(curve.x)}
