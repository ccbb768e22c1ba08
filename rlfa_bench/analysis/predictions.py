"""What a rate check predicts for one curve: its form, its slope, and the band around that."""

import math
from dataclasses import dataclass

import numpy as np

from rlfa_bench.analysis.curves import Curve
from rlfa_bench.analysis.forms import Form
from rlfa_bench.analysis.statistics import Statistic
from rlfa_bench.analysis.study import RateCheck
from rlfa_bench.analysis.verdicts import TOLERANCE_SHARE, WIDEST_TOLERANCE, Band, Bound
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError


@dataclass(frozen=True)
class Prediction:
    form: Form
    slope: float  # of its straight line: the exponent, or the logarithm of the ratio
    log_power: float
    tolerance: float
    no_learning: float | None
    bound: Bound

    def band(self, x: Floats) -> Band:
        if self.form.name == "total" and self.slope == 0:
            # A bounded total has increments that fall. Level ones add up to a logarithm.
            return Band(-self.tolerance, -self.tolerance, self.bound)
        with_log, form = None, self.form
        if form.name == "logarithmic":
            # A power as small as the logarithm's own slope looks like it over these sizes.
            form, x = Form("power"), x[x > 1]
        if self.log_power:
            if x.min() <= 1:
                raise InputError(f"a log power needs sizes above 1, got {x.min():g}")
            bound = (x / x.max()) ** self.slope * np.log(x) ** self.log_power
            own = float(form.line(x, bound[None], Statistic()).slope.value)
            with_log = own if math.isfinite(own) else None
        return Band(self.slope - self.tolerance, self.slope + self.tolerance, self.bound, with_log)


def predicted(check: RateCheck, curve: Curve) -> tuple[Form, Prediction | None]:
    is_total = check.axis == "size" and curve.metric in curve.cell.totals
    if check.ratio is not None:
        ratio = curve.constant(check.ratio)
        if ratio <= 0 or ratio == 1:
            raise InputError(f"ratio must be above 0 and other than 1, got {ratio:g}")
        form, slope = Form("geometric"), math.log(ratio)
        tolerance = check.tolerance or TOLERANCE_SHARE * abs(slope)
        return form, Prediction(form, slope, 0, tolerance, 0, check.bound)
    if check.exponent is None:
        return Form("total" if check.total or (check.total is None and is_total) else "power"), None

    slope, log_power = curve.constant(check.exponent), curve.constant(check.log_power)
    total = check.total
    if total is None and check.epsilon is None:
        grows = check.axis == "size" and slope > 0
        total = grows or (slope == 0 and (is_total or log_power > 0))
    form = Form("total" if total else "power")
    if total and slope == 0 and log_power > 0:
        form = Form("logarithmic", log_power)
    idle = check.no_learning
    if idle is None and check.bound != "lower":
        idle = 0 if slope < 0 else 1 if slope < 1 and total else None
    distance = abs(slope - (idle or 0)) or math.inf
    tolerance = check.tolerance or min(WIDEST_TOLERANCE, TOLERANCE_SHARE * distance)
    return form, Prediction(form, slope, log_power, tolerance, idle, check.bound)
