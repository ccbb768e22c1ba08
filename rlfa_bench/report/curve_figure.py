"""A quantity along its axis, with the fit and the theory's, and the slope by range beneath."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rlfa_bench.analysis.curves import Curve
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.results import describe
from rlfa_bench.analysis.study import InequalityCheck
from rlfa_bench.core.arrays import Floats
from rlfa_bench.report import wording
from rlfa_bench.report.plotted import Plotted, plotted, shows_increments
from rlfa_bench.report.style import GREY, label_log_axis, look, set_title, wrapped

PANELS_ACROSS = 3
LINES_IN_A_PANEL = 9
ARROW_UP: Final = 10  # one of Matplotlib's numbered markers
MATCHING, WITH_LOG = "0.84", "0.94"


@dataclass(frozen=True)
class Trace:
    label: str
    curve: Curve
    finding: Finding
    is_subject: bool  # rather than what the subject is compared with

    @cached_property
    def shown(self) -> Plotted:
        return plotted(self.finding, self.curve)


Panel = tuple[str, list[Trace]]


def panels_of(findings: Sequence[Finding]) -> list[Panel]:
    by_title: dict[str, dict[str, Trace]] = defaultdict(dict)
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
            by_title[title].setdefault(label, Trace(label, curve, finding, curve is finding.curve))
    return [
        (title, list(lines.values())[start : start + LINES_IN_A_PANEL])
        for title, lines in by_title.items()
        for start in range(0, len(lines), LINES_IN_A_PANEL)
    ]


def curve_figure(panels: Sequence[Panel]) -> Figure:
    lines = [line for _, panel in panels for line in panel]
    labels = list(dict.fromkeys(line.label for line in lines))
    with_slopes = any(line.finding.band and line.finding.rate for line in lines)
    key = [
        *(Line2D([], [], label=wrapped(text, 46), **look(n)) for n, text in enumerate(labels)),
        *_meanings([line.finding for line in lines]),
    ]
    longest = min(46, max(len(str(entry.get_label())) for entry in key))
    width = max(6.4, 3.2 * len(panels))
    columns = max(1, min(3, int(width / (0.6 + 0.068 * longest))))
    height = (4.6 if with_slopes else 3.1) + 0.2 * -(-len(key) // columns)
    figure = Figure(figsize=(width, height), layout="constrained")
    ratios = [2, 1] if with_slopes else [1]
    grid = figure.subplots(
        len(ratios), len(panels), squeeze=False, sharex="col", height_ratios=ratios
    )
    for (title, panel), axes in zip(panels, grid.T, strict=True):
        for line in panel:
            style = look(labels.index(line.label))
            _draw_values(axes[0], line, style)
            if with_slopes and line.finding.rate:
                _draw_slopes_by_range(axes[1], line.finding, style)
        _finish(axes, title, panel)
    grid[0, 0].set_ylabel(wrapped(_y_label(lines), 36))
    if with_slopes:
        what = "ratio" if wording.form_of(lines[0].finding) == "geometric" else "slope"
        is_local = all(line.finding.computed for line in lines)
        grid[1, 0].set_ylabel(f"local {what}" if is_local else f"{what} from here on")
    figure.legend(handles=key, loc="outside lower center", ncols=columns)
    return figure


def _y_label(lines: Sequence[Trace]) -> str:
    first = lines[0].finding
    is_one_quantity = len({line.curve.metric for line in lines}) == 1
    name = wording.quantity(first) if is_one_quantity else "value"
    return first.check.y_label or name + " added per doubling" * shows_increments(first)


def _bound(finding: Finding) -> Trace | None:
    """The right side of an inequality, which is drawn in the colour of its left side."""
    if finding.other and isinstance(finding.check, InequalityCheck):
        return Trace(finding.other.metric, finding.other, finding, is_subject=False)
    return None


def _meanings(findings: Sequence[Finding]) -> Iterator[Any]:
    sides = {(f.curve.metric, bound.label): None for f in findings if (bound := _bound(f))}
    for left, right in sides:
        yield Line2D([], [], color=GREY, label=wrapped(left, 46))
        yield Line2D([], [], color=GREY, linestyle="--", label=wrapped(f"at most {right}", 46))
    if any(finding.rate for finding in findings):
        yield Line2D([], [], color=GREY, label="fitted rate")
    if bands := [finding.band for finding in findings if finding.band and finding.rate]:
        yield Line2D([], [], color="black", linestyle="--", label="predicted rate")
        yield Patch(color=MATCHING, label="rates that match")
        if any(band.with_log is not None for band in bands):
            yield Patch(color=WITH_LOG, label="rates that need the logarithm")
    if any(finding.verdict == "diverged" and not finding.rate for finding in findings):
        yield Line2D([], [], color=GREY, marker="x", ls="", label="overflows from here")
    if any(f.curve.censored is not None and (f.curve.censored > 0).any() for f in findings):
        yield Line2D([], [], color=GREY, marker=ARROW_UP, ls="", label="not reached by this size")
    if any(finding.fitted is not None and not finding.fitted.all() for finding in findings):
        yield Line2D(
            [], [], color=GREY, marker="o", mfc="white", ls="", label="left out of the fit"
        )
    if any(finding.check.mark for finding in findings):
        yield Line2D([], [], color=GREY, linestyle=":", label="marked value")


def _draw_values(axes: Axes, line: Trace, style: dict[str, Any]) -> None:
    finding, shown, colour = line.finding, line.shown, style["color"]
    x, centre, fitted = shown.x, shown.centre, shown.fitted
    # A wide interval runs off the axes: it is never cut short, and never squashes the curve.
    axes.fill_between(x, shown.low, shown.high, color=colour, alpha=0.18, linewidth=0)
    if len(x) == 1:  # where a band would have no width
        axes.vlines(x, shown.low, shown.high, color=colour, alpha=0.3, linewidth=5)
    if finding.rate is None:
        axes.plot(x, centre, color=colour, linestyle="-" if line.is_subject else "--")
    else:
        _draw_fit(axes, finding, shown, colour)
    axes.plot(x[fitted], centre[fitted], linestyle="", markersize=4, **style)
    axes.plot(x[~fitted], centre[~fitted], linestyle="", markersize=4, mfc="white", **style)
    if shown.overflowed.any():
        top = axes.get_xaxis_transform()
        axes.plot(x[shown.overflowed][0], 0.97, "x", color=colour, transform=top)
    if (censored := line.curve.censored) is not None:
        axes.plot(x[censored > 0], centre[censored > 0], ls="", marker=ARROW_UP, ms=9, c=colour)
    if (bound := _bound(finding)) and len(x) == 1:
        axes.axhline(bound.shown.centre[0], color=colour, linestyle="--", linewidth=0.9)
    elif bound:
        axes.plot(x, bound.shown.centre, linestyle="--", markersize=2, linewidth=0.9, **style)
    if finding.check.mark:
        axes.axvline(line.curve.constant(finding.check.mark), color=colour, linestyle=":")


def _draw_fit(axes: Axes, finding: Finding, shown: Plotted, colour: Any) -> None:
    rate, line = finding.rate, finding.line
    assert rate and line
    if wording.form_of(finding) == "logarithmic":
        x, centre = shown.x[shown.fitted], shown.centre[shown.fitted]
        logs = np.log(x) ** finding.log_power
        axes.plot(
            x, centre.mean() + finding.details["coefficient"] * (logs - logs.mean()), c=colour
        )
        return
    ends, along = line.x[[0, -1]], line.abscissa[[0, -1]]
    start = rate.intercept + rate.slope * along[0]

    def straight(slope: float) -> Floats:
        return np.exp(np.clip(start + slope * (along - along[0]), -300, 300))

    axes.plot(ends, straight(rate.slope), color=colour)
    if finding.expected is not None and finding.role != "control":
        axes.plot(ends, straight(finding.expected), color="black", linestyle="--", linewidth=0.9)


def _draw_slopes_by_range(axes: Axes, finding: Finding, style: dict[str, Any]) -> None:
    def read(slopes: Any) -> Floats:
        is_ratio = wording.form_of(finding) == "geometric"
        return np.exp(np.minimum(slopes, 100)) if is_ratio else np.array(slopes)

    rows = finding.details["slope_by_range"]
    x, slopes, low, high = (
        [row.get(key, np.nan) for row in rows] for key in ("from", "slope", "ci_low", "ci_high")
    )
    axes.plot(x, read(slopes), markersize=3, linewidth=0.9, **style)
    axes.fill_between(x, read(low), read(high), color=style["color"], alpha=0.18, linewidth=0)
    if (band := finding.band) and finding.expected is not None:
        axes.axhspan(*read(band.granted), color=WITH_LOG, linewidth=0, zorder=-1)
        axes.axhspan(*read([band.low, band.high]), color=MATCHING, linewidth=0, zorder=0)
        axes.axhline(float(read(finding.expected)), color="black", linestyle="--", linewidth=0.9)


def _finish(axes: Sequence[Axes], title: str, lines: Sequence[Trace]) -> None:
    first, form = lines[0].finding, wording.form_of(lines[0].finding)
    set_title(axes[0], title)
    axes[-1].set_xlabel(wrapped(first.curve.x_label, 44))
    every = [line.shown for line in (*lines, *filter(None, (_bound(s.finding) for s in lines)))]
    x, y, low, high = (
        np.concatenate([getattr(shown, part) for shown in every])
        for part in ("x", "centre", "low", "high")
    )
    x, drawn = x[np.isfinite(x)], np.isfinite(x) & np.isfinite(y)
    y, low, high = y[drawn], low[drawn], high[drawn]
    if not len(y):
        axes[0].text(0.5, 0.5, "nothing to draw", ha="center", transform=axes[0].transAxes)
        return
    if first.check.scale == "log" and form != "geometric" and x.min() > 0:
        axes[0].set_xscale("log")
        axes[0].set_xlim(*np.exp(_with_margins(np.log(x))))
        label_log_axis(axes[0].xaxis)
    if x.min() == x.max():
        axes[0].set_xticks(x[:1], [f"{x[0]:,.7g}"])
    # Zeros fall off a logarithmic axis, but a rate is only straight on one.
    is_rate = any(line.finding.rate for line in lines) and y.max() > 0
    if form != "logarithmic" and (is_rate or y.min() > 0):
        seen = np.concatenate([y, np.maximum(low, y / 3), np.minimum(high, y * 3)])
        predicted = [line.get_ydata() for line in axes[0].lines if line.get_color() == "black"]
        seen = np.hstack([seen, *predicted])
        axes[0].set_ylim(*np.exp(_with_margins(np.log(seen[seen > 0]))))
        axes[0].set_yscale("log")
        label_log_axis(axes[0].yaxis)


def _with_margins(logs: Floats) -> Floats:
    margin = max(0.05 * float(np.ptp(logs)), 0.01)
    return np.array([logs.min() - margin, logs.max() + margin])
