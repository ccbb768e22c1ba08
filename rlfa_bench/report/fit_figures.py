"""Pictures of a model fitted to a log."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.logs.model import NO_ACTION, Model
from rlfa_bench.report.style import COLOURS, GREY, look, wrapped

MOST_SLICES = 3
MOST_ACTIONS_DRAWN = len(COLOURS)


def drawn_actions(model: Model) -> list[int]:
    """The commonest, in the order of their labels."""
    counts = np.bincount(model.coverage.actions)
    return sorted(np.argsort(-counts, kind="stable")[:MOST_ACTIONS_DRAWN].tolist())


def central_state(model: Model, states: Floats) -> Floats:
    """A logged state, since the coordinates' medians together may be one that never occurs."""
    scaled = model.scaling(states)
    return states[np.abs(scaled - np.median(scaled, axis=0)).sum(axis=1).argmin()]


def slices_figure(model: Model, states: Floats) -> Figure:
    shown = np.flatnonzero(model.scaling.used)[:MOST_SLICES]
    figure = Figure(figsize=(max(6.4, 3.2 * len(shown)), 3.4), layout="constrained")
    panels = figure.subplots(1, len(shown), squeeze=False, sharey=True)[0]
    for axes, axis in zip(panels, shown, strict=True):
        low, high = np.quantile(states[:, axis], [0.01, 0.99])
        x = np.linspace(low, high, 200)
        line = np.tile(central_state(model, states), (len(x), 1))
        line[:, axis] = x
        estimates = model.estimate(line)
        for number, action in enumerate(drawn_actions(model)):
            q, supported = estimates.q[:, action], estimates.supported[:, action]
            axes.plot(x, q, linestyle=":", linewidth=1, color=look(number)["color"])
            axes.plot(x, np.where(supported, q, np.nan), markevery=20, ms=4, **look(number))
        axes.set_xlabel(wrapped(model.coordinates[axis], 40))
    panels[0].set_ylabel("Q")
    _add_key(figure, model, [Line2D([], [], color=GREY, linestyle=":", label="no data nearby")])
    return figure


def policy_figure(model: Model, states: Floats, logged: Ints, greedy: Ints) -> Figure:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    drawn = drawn_actions(model)
    others: dict[str, dict[str, Any]] = {
        "no data nearby": {"color": "black", "marker": "x"},
        "another action": {"color": "0.7", "marker": "."},
    }
    seen: set[str] = set()
    for axes, actions, title in zip(panels, (logged, greedy), ("logged", "greedy"), strict=True):
        y = _set_up_axes(axes, model, states, actions)
        x = states[:, model.scaling.used.argmax()]
        rest = actions == NO_ACTION, ~np.isin(actions, [NO_ACTION, *drawn])
        seen.update(label for label, rows in zip(others, rest, strict=True) if rows.any())
        groups = [(actions == action, look(number)) for number, action in enumerate(drawn)]
        for rows, style in [*groups, *zip(rest, others.values(), strict=True)]:
            axes.plot(x[rows], y[rows], ls="", ms=2.5, mew=0.4, alpha=0.6, rasterized=True, **style)
        axes.set_title(f"{title} action")
        axes.label_outer()
    key = [Line2D([], [], ls="", label=label, **others[label]) for label in sorted(seen)]
    _add_key(figure, model, key)
    return figure


def _set_up_axes(axes: Axes, model: Model, states: Floats, actions: Ints) -> Floats:
    """Returns the height of each state: its second coordinate, or a band for each action."""
    shown = np.flatnonzero(model.scaling.used)[:2]
    for axis, side in zip(shown, "xy", strict=False):
        axes.set(**{f"{side}label": wrapped(model.coordinates[axis], 40)})
        low, high = np.quantile(states[:, axis], [0.005, 0.995])
        if low < high:
            axes.set(**{f"{side}lim": (low - (high - low) / 20, high + (high - low) / 20)})
    if len(shown) == 2:
        return states[:, shown[1]]
    axes.set_yticks([])
    return actions + np.random.default_rng(0).uniform(-0.3, 0.3, len(actions))


def _add_key(figure: Figure, model: Model, extra: list[Line2D]) -> None:
    drawn = drawn_actions(model)
    key = [Line2D([], [], **look(number)) for number in range(len(drawn))]
    # Given apart from the lines, since matplotlib hides a line's label that starts with _.
    labels = [wrapped(model.actions[action], 24) for action in drawn]
    labels += [str(line.get_label()) for line in extra]
    figure.legend([*key, *extra], labels, loc="outside lower center", ncols=4)
