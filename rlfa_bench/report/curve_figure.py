"""A quantity along its axis, with the fit and the theory's slope, and local slopes beneath."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rlfa_bench.analysis.curves import Curve
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.rates import t_quantile
from rlfa_bench.analysis.results import describe
from rlfa_bench.analysis.study import InequalityCheck
from rlfa_bench.core.arrays import Floats
from rlfa_bench.report.style import GREY, label_log_axis, look, wrapped

PANELS_ACROSS = 3
LINES_IN_A_PANEL = 9


@dataclass(frozen=True)
class Line:
    label: str
    curve: Curve
    finding: Finding
    is_subject: bool  # rather than what the subject is compared with


Panel = tuple[str, list[Line]]


def panels_of(findings: Sequence[Finding]) -> list[Panel]:
    by_title: dict[str, dict[str, Line]] = defaultdict(dict)
    several_metrics = len({finding.curve.metric for finding in findings}) > 1
    for finding in findings:
        keys, settings = finding.check.panels, finding.curve.settings
        if keys is None:
            keys = [key for key in settings if key.partition(".")[0] == "env"]
        title = describe({key: settings[key] for key in keys if key in settings})
        for curve in filter(None, [finding.curve, None if _bound(finding) else finding.other]):
            label = curve.cell.label({k: v for k, v in curve.settings.items() if k not in keys})
            if several_metrics:
                label += f": {curve.metric}"
            if finding.role == "control":
                label += " (control)"
            by_title[title].setdefault(label, Line(label, curve, finding, curve is finding.curve))
    return [
        (title, list(lines.values())[start : start + LINES_IN_A_PANEL])
        for title, lines in by_title.items()
        for start in range(0, len(lines), LINES_IN_A_PANEL)
    ]


def curve_figure(panels: Sequence[Panel]) -> Figure:
    lines = [line for _, panel in panels for line in panel]
    labels = list(dict.fromkeys(line.label for line in lines))
    with_slopes = any(line.finding.band for line in lines)
    key = [
        *(Line2D([], [], label=wrapped(text, 46), **look(n)) for n, text in enumerate(labels)),
        *_meanings([line.finding for line in lines]),
    ]
    columns = 3 if len(panels) == 3 and max(map(len, labels)) < 38 else 2
    height = (4.6 if with_slopes else 3.1) + 0.2 * -(-len(key) // columns)
    figure = Figure(figsize=(max(6.4, 3.2 * len(panels)), height), layout="constrained")
    ratios = [2, 1] if with_slopes else [1]
    grid = figure.subplots(
        len(ratios), len(panels), squeeze=False, sharex="col", height_ratios=ratios
    )
    for (title, panel), axes in zip(panels, grid.T, strict=True):
        for line in panel:
            style = look(labels.index(line.label))
            _draw_values(axes[0], line, style)
            if with_slopes and line.finding.rate:
                _draw_local_slopes(axes[1], line.finding, style)
        _finish(axes, title, panel)
    metrics = {line.curve.metric for line in lines}
    is_one_quantity = len(metrics) == 1 and not _bound(lines[0].finding)
    grid[0, 0].set_ylabel(wrapped(metrics.pop(), 36) if is_one_quantity else "value")
    if with_slopes:
        grid[1, 0].set_ylabel("local slope")
    figure.legend(handles=key, loc="outside lower center", ncols=columns)
    return figure


def _bound(finding: Finding) -> Line | None:
    """The right side of an inequality, which is drawn in the colour of its left side."""
    if finding.other and isinstance(finding.check, InequalityCheck):
        return Line(finding.other.metric, finding.other, finding, is_subject=False)
    return None


def _meanings(findings: Sequence[Finding]) -> Iterator[Any]:
    sides = {(f.curve.metric, bound.label): None for f in findings if (bound := _bound(f))}
    for left, right in sides:
        yield Line2D([], [], color=GREY, label=wrapped(left, 46))
        yield Line2D([], [], color=GREY, linestyle="--", label=wrapped(f"at most {right}", 46))
    if any(finding.rate for finding in findings):
        yield Line2D([], [], color=GREY, label="fitted power law")
    if any(finding.band for finding in findings):
        yield Line2D([], [], color="black", linestyle="--", label="predicted slope")
        yield Patch(color="0.88", label="slopes that match")
    if any(finding.fitted is not None and not finding.fitted.all() for finding in findings):
        yield Line2D(
            [], [], color=GREY, marker="o", mfc="white", ls="", label="left out of the fit"
        )
    if any(finding.check.mark for finding in findings):
        yield Line2D([], [], color=GREY, linestyle=":", label="marked value")


def _centre(line: Line) -> tuple[Floats, Floats, Floats]:
    """The average over the seeds that have a finite value, and its 95% interval."""
    y = np.ma.masked_invalid(line.curve.y)
    geometric = line.finding.check.average == "geometric" and bool((y > 0).filled(True).all())
    values = np.ma.log(y) if geometric else y
    counts = values.count(axis=0)
    factors = [t_quantile(n - 1) / (n - 1) ** 0.5 if n > 1 else 0 for n in counts]
    mean, reach = values.mean(axis=0).filled(np.nan), values.std(axis=0).filled(np.nan) * factors
    with np.errstate(over="ignore"):
        low, centre, high = (np.exp if geometric else np.array)([mean - reach, mean, mean + reach])
    return low, centre, high


def _draw_values(axes: Axes, line: Line, style: dict[str, Any]) -> None:
    finding, x, colour = line.finding, line.curve.x, style["color"]
    low, centre, high = _centre(line)
    rate = finding.rate
    fitted = np.ones(len(x), bool) if finding.fitted is None else finding.fitted
    if not (centre <= 0).any():
        # A wide interval from few seeds must not squash the curve.
        low, high = np.maximum(low, centre / 10), np.minimum(high, centre * 10)
    axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    if rate is None:
        axes.plot(x, centre, color=colour, linestyle="-" if line.is_subject else "--")
    axes.plot(x[fitted], centre[fitted], linestyle="", markersize=4, **style)
    axes.plot(x[~fitted], centre[~fitted], linestyle="", markersize=4, mfc="white", **style)
    if rate:
        ends = x[fitted][[0, -1]]
        fit = np.exp(rate.intercept + rate.slope * np.log(ends))
        axes.plot(ends, fit, color=colour)
        if finding.expected is not None and finding.role != "control":
            theory = fit[0] * (ends / ends[0]) ** finding.expected
            axes.plot(ends, theory, color="black", linestyle="--", linewidth=0.9)
    if bound := _bound(finding):
        axes.plot(x, _centre(bound)[1], linestyle="--", markersize=2, linewidth=0.9, **style)
    if finding.check.mark:
        axes.axvline(line.curve.constant(finding.check.mark), color=colour, linestyle=":")


def _draw_local_slopes(axes: Axes, finding: Finding, style: dict[str, Any]) -> None:
    x, centre = finding.curve.x, _centre(Line("", finding.curve, finding, True))[1]
    with np.errstate(all="ignore"):
        slopes = np.diff(np.log(centre)) / np.diff(np.log(x))
        axes.plot(np.sqrt(x[1:] * x[:-1]), slopes, markersize=3, linewidth=0.9, **style)
    if finding.band and finding.expected is not None:
        axes.axhspan(finding.band.low, finding.band.high, color="0.88", linewidth=0, zorder=0)
        axes.axhline(finding.expected, color="black", linestyle="--", linewidth=0.9)


def _finish(axes: Sequence[Axes], title: str, lines: Sequence[Line]) -> None:
    axes[0].set_title(wrapped(title, 40))
    axes[-1].set_xlabel(wrapped(lines[0].curve.x_label, 44))
    x = np.concatenate([line.curve.x for line in lines])
    bounds = filter(None, (_bound(line.finding) for line in lines))
    y = np.concatenate([_centre(line)[1] for line in (*lines, *bounds)])
    if lines[0].finding.check.scale == "log" and _all_positive(x):
        axes[0].set_xscale("log")
        label_log_axis(axes[0].xaxis)
    if _all_positive(y):
        axes[0].set_yscale("log")
        label_log_axis(axes[0].yaxis)


def _all_positive(values: Floats) -> bool:
    finite = values[np.isfinite(values)]
    return bool(finite.size and finite.min() > 0)
