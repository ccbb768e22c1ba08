"""The members of a family, drawn faintly under their envelope."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.hardest import levels
from rlfa_bench.analysis.results import describe
from rlfa_bench.analysis.samples_needed import between, crossing
from rlfa_bench.core.arrays import Floats
from rlfa_bench.report import wording
from rlfa_bench.report.plotted import drawable
from rlfa_bench.report.style import label_log_axis, set_title, wrapped

# Beyond this many, the key names only the members that are the hardest somewhere.
MOST_NAMED = 12


def family_figure(findings: Sequence[Finding]) -> Figure:
    members = [_members(finding) for finding in findings]
    names = list(dict.fromkeys(name for each in members for name in each))
    colours = dict(
        zip(names, mpl.colormaps["viridis"](np.linspace(0, 0.92, len(names))), strict=True)
    )
    if len(names) > MOST_NAMED:
        worst = {name for finding in findings for name in _hardest(finding)}
        names = [name for name in names if name in worst]
    key = [
        Line2D([], [], color="black", label="envelope"),
        *(
            Line2D([], [], color=colours[name], marker="o", label=wrapped(name, 40))
            for name in names
        ),
    ]
    width = max(6.4, 3.2 * len(findings))
    longest = min(40, max(len(str(entry.get_label())) for entry in key))
    columns = max(1, int(width / (0.7 + 0.068 * longest)))
    figure = Figure(figsize=(width, 3.3 + 0.2 * -(-len(key) // columns)), layout="constrained")
    row = figure.subplots(1, len(findings), squeeze=False)[0]
    for axes, finding, lines in zip(row, findings, members, strict=True):
        _draw(axes, finding, lines, colours)
    row[0].set_ylabel(wrapped(findings[0].check.y_label or wording.quantity(findings[0]), 36))
    figure.legend(handles=key, loc="outside lower center", ncols=columns)
    return figure


def _hardest(finding: Finding) -> list[str]:
    return [describe(row["settings"]) for row in finding.details["worst"]]


def _members(finding: Finding) -> dict[str, Floats]:
    """Each member's statistic along the curve, over the seeds that it has."""
    curve, lines = finding.curve, dict[str, Floats]()
    for point, (family, at) in enumerate(curve.places_in_families()):
        values = family.levels[:, at]
        if curve.needed is not None:
            cell, level = curve.points[point]
            values = between(cell.measured.sizes, crossing(family.levels, cell.sizes[level]))
        for member, value in zip(family.members, values, strict=True):
            name = describe(family.settings_of(member))
            lines.setdefault(name, np.full(len(curve.x), np.nan))[point] = value
    return {name: drawable(line) for name, line in lines.items()}


def _draw(axes: Axes, finding: Finding, lines: dict[str, Floats], colours: dict[str, Any]) -> None:
    curve = finding.curve
    x = drawable(curve.x)
    level = curve.needed or levels(curve.y[:, None], finding.check.statistic)
    top = drawable(level.value.ravel())
    for name, line in lines.items():
        axes.plot(x, line, color=colours[name], alpha=0.45, linewidth=0.9)
    axes.plot(x, top, color="black")
    axes.scatter(x, top, s=26, color=[colours[name] for name in _hardest(finding)], zorder=3)
    set_title(axes, curve.label + " (control)" * (finding.role == "control"))
    axes.set_xlabel(wrapped(curve.x_label, 44))
    if not (np.isfinite(x) & (top > 0)).any():
        return
    if (
        finding.check.scale == "log"
        and wording.form_of(finding) != "geometric"
        and np.nanmin(x) > 0
    ):
        axes.set_xscale("log")
        label_log_axis(axes.xaxis)
    if np.nanmin(top) > 0:
        axes.set_yscale("log")
        # Easy members may run off the bottom: they must not squash the envelope.
        axes.set_ylim(max(axes.get_ylim()[0], np.nanmin(top) / 10), np.nanmax(top) * 1.3)
        label_log_axis(axes.yaxis)
