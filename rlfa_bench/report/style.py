"""How every figure looks: colour-blind-safe, told apart by marker in print, and free of TeX."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

from rlfa_bench.report.document import Picture
from rlfa_bench.report.text import wide_characters

# Seaborn's palette for colour-blind readers, strongest first and without the yellow
COLOURS = ["#0173b2", "#d55e00", "#029e73", "#cc78bc", "#de8f05", "#56b4e9", "#ca9161", "#949494"]
MARKERS = "os^Dv<>PX"
WIDE_FONTS = (
    *("Noto Sans CJK", "Source Han Sans", "WenQuanYi", "Droid Sans Fallback"),  # on Linux
    *("PingFang", "Hiragino Sans", "Arial Unicode"),  # on macOS
    *("Microsoft YaHei", "Malgun Gothic", "Yu Gothic"),  # on Windows
)
GREY = "0.35"
TITLE_LETTERS_AN_INCH = 15
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@contextmanager
def styled() -> Iterator[None]:
    """Make and save figures inside this."""
    settings: Any = {
        **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 9.6),
        **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 8.8),
        **dict.fromkeys(["axes.edgecolor", "axes.labelcolor", "text.color"], "0.15"),
        **dict.fromkeys(["figure.autolayout", "figure.constrained_layout.use"], False),
        "axes.grid": False,
        "lines.linewidth": 1.2,
        "lines.markersize": 4.8,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "font.family": ["DejaVu Sans", *_wide_fonts()],
        "image.cmap": "viridis",
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,
        "text.usetex": False,
    }
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


@cache
def _wide_fonts() -> list[str]:
    """Installed fonts for Chinese, Japanese and Korean, which Matplotlib's own lacks."""
    names = sorted({font.name for font in font_manager.fontManager.ttflist})
    firsts = (next((n for n in names if n.startswith(family)), None) for family in WIDE_FONTS)
    return list(filter(None, firsts))[:3]


def look(number: int) -> dict[str, Any]:
    """The colour and marker of a figure's nth series."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=3, placeholder="…")


def set_title(axes: Axes, text: str) -> None:
    """Wrapped to the panel's width, since the layout makes no room for a title beside it."""
    axes.set_title(wrapped(text, int(TITLE_LETTERS_AN_INCH * axes.bbox.width / axes.figure.dpi)))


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


def with_steady_ticks(figure: Figure) -> Figure:
    """Or the layout may change them, and longer numbers then push a label off the figure."""
    for axis in (each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)):
        if isinstance(locator := axis.get_major_locator(), ticker.AutoLocator):
            locator.set_params(nbins=min(max(axis.get_tick_space(), 3), 9))
    return figure


def picture(figure: Figure, name: str, caption: str) -> Picture:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.set_dpi(170)
    if engine := with_steady_ticks(figure).get_layout_engine():
        engine.execute(figure)
    # With any engine, even "none", each save would draw the figure twice.
    figure.set_layout_engine(None)
    figure.savefig(png, format="png", dpi=figure.dpi)
    # Most Chinese fonts are not TrueType, and Matplotlib would embed them as if they were.
    is_wide = any(wide_characters(text.get_text()) for text in figure.findobj(Text))
    with mpl.rc_context({"pdf.fonttype": 3} if is_wide else {}):
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(name, caption, png.getvalue(), pdf.getvalue(), int(figure.get_figwidth() * 105))


def _tick_label(value: float, position: int) -> str:
    if 1e-3 <= value < 1e3:
        return f"{value:g}"
    factor, power = f"{value:.2e}".split("e")
    lead = "" if float(factor) == 1 else f"{float(factor):g}×"
    return f"{lead}10{str(int(power)).translate(_SUPERSCRIPTS)}"
