"""How every figure looks: colour-blind-safe, told apart by marker in print, and free of TeX."""

import io
import json
import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import matplotlib as mpl
import numpy as np
import platformdirs
from matplotlib import ticker
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from rlfa_bench.core.array_cache import ArrayCache, Arrays
from rlfa_bench.core.sources import PACKAGE, source_digest
from rlfa_bench.report.document import Picture


def _seaborn_theme() -> Arrays:
    import seaborn as sns

    settings = {**sns.axes_style("ticks"), **sns.plotting_context("paper")}
    return {"settings": json.dumps(settings), "palette": np.array(sns.color_palette("colorblind"))}


# Kept on disk, since importing seaborn takes longer than drawing a report.
_THEME = ArrayCache(
    platformdirs.user_cache_path(PACKAGE), version("seaborn") + source_digest([__name__])
).get("theme", _seaborn_theme)
# Strongest first, and without the yellow
COLOURS = [tuple(_THEME["palette"][at]) for at in (0, 3, 2, 4, 1, 9, 5, 7)]
MARKERS = "os^Dv<>PX"
GREY = "0.35"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@contextmanager
def styled() -> Iterator[None]:
    """Make and save figures inside this."""
    settings: Any = {
        **json.loads(str(_THEME["settings"])),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "font.family": "DejaVu Sans",
        "image.cmap": "viridis",
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,
        "text.usetex": False,
    }
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def look(number: int) -> dict[str, Any]:
    """The colour and marker of a figure's nth series."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=3, placeholder="…")


def label_log_axis(axis: Axis) -> None:
    """Call once the data is drawn: how densely to label depends on its range."""
    low, high = axis.get_view_interval()
    decades = math.log10(high / low)
    if decades < 0.6:
        axis.set_major_locator(ticker.MaxNLocator(4))
    else:
        axis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5) if decades < 2 else (1,), numticks=6)
        )
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(ticker.FuncFormatter(_tick_label))


def picture(figure: Figure, name: str, caption: str) -> Picture:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=170)
    figure.set_layout_engine("none")
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(name, caption, png.getvalue(), pdf.getvalue(), int(figure.get_figwidth() * 105))


def _tick_label(value: float, position: int) -> str:
    if 1e-3 <= value < 1e3:
        return f"{value:g}"
    factor, power = f"{value:.2e}".split("e")
    lead = "" if float(factor) == 1 else f"{float(factor):g}×"
    return f"{lead}10{str(int(power)).translate(_SUPERSCRIPTS)}"
