"""The last estimate of Q, drawn over Q*."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rlfa_bench.analysis.results import CellResults
from rlfa_bench.core.overflow import HUGE
from rlfa_bench.report.style import GREY, look, set_title

MOST_ACTIONS_DRAWN = 4


def profile_figure(cells: Sequence[CellResults]) -> Figure:
    figure = Figure(figsize=(max(6.4, 3.2 * len(cells)), 3.2), layout="constrained")
    panels = figure.subplots(1, len(cells), squeeze=False)[0]
    n_actions = 0
    for axes, cell in zip(panels, cells, strict=True):
        x, truth, estimate = (
            np.asarray((cell.profile or {})[part], float) for part in ("x", "truth", "estimate")
        )
        estimate = np.where(np.abs(estimate) < HUGE**0.5, estimate, np.nan)
        drawn = min(truth.shape[1], MOST_ACTIONS_DRAWN)
        n_actions = max(n_actions, drawn)
        for action in range(drawn):
            style = look(action) | {"markevery": 0.15, "markersize": 4}
            axes.plot(x, estimate[:, action], linewidth=1.4, **style)
        axes.plot(x, truth[:, :drawn], color="black", linestyle="--", linewidth=0.8)
        set_title(axes, cell.label())
        axes.set_xlabel("state")
    panels[0].set_ylabel("Q")
    key = [Line2D([], [], label=f"estimate, action {a}", **look(a)) for a in range(n_actions)]
    key.append(Line2D([], [], color=GREY, linestyle="--", label="Q*"))
    figure.legend(handles=key, loc="outside lower center", ncols=3)
    return figure
