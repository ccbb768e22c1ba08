"""Which figures a report has, and their captions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.results import CellResults
from rlfa_bench.report.curve_figure import PANELS_ACROSS, curve_figure, panels_of
from rlfa_bench.report.document import Picture, Text
from rlfa_bench.report.profile_figure import profile_figure
from rlfa_bench.report.slopes_figure import slopes_figure
from rlfa_bench.report.style import picture, styled

# Nobody reads more, and each takes a third of a second. The tables are never cut short.
MOST_PANELS = 12
MOST_PROFILES = 6


def pictures_of(findings: Sequence[Finding], cells: Sequence[CellResults]) -> list[Picture | Text]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.check.figure or id(finding.check), finding.curve.x_label].append(finding)
    blocks: list[Picture | Text] = []
    with styled():
        for number, group in enumerate(groups.values(), 1):
            blocks += _curve_pictures(number, group)
        blocks += _profile_pictures(cells)
    return blocks


def _curve_pictures(number: int, findings: Sequence[Finding]) -> Iterator[Picture | Text]:
    check, curve = findings[0].check, findings[0].curve
    stem = re.sub(r"[^a-z0-9]+", "_", (check.figure or curve.metric).lower())[:40].strip("_")
    name = f"{number:02}_{stem}"
    subject = f"{', '.join(check.metric)} against {curve.x_label}"
    caption = f"{subject}."
    fewest, most = (pick(len(f.curve.y) for f in findings) for pick in (min, max))
    if most > 1:
        seeds = f"{fewest} to {most}" if fewest < most else most
        caption = f"{subject}: the average over {seeds} seeds, with its 95% interval."
    if titles := "; ".join(dict.fromkeys(f.check.title for f in findings if f.check.title)):
        caption = f"{titles.rstrip('.')}. Shown: {caption}"
    panels = panels_of(findings)
    across = 2 if len(panels) == 4 else PANELS_ACROSS
    for part, start in enumerate(range(0, min(len(panels), MOST_PANELS), across)):
        figure = curve_figure(panels[start : start + across])
        yield picture(figure, f"{name}_{part + 1}" if part else name, caption)
    if len(panels) > MOST_PANELS:
        yield Text(
            f"The first {MOST_PANELS} of {len(panels)} panels are drawn; the tables hold all."
        )
    against = getattr(check, "slopes_against", None)
    if against and any(finding.rate for finding in findings):
        caption = f"The fitted slope of {subject}, with its 95% interval, for each {against}."
        yield picture(slopes_figure(findings, against), f"{name}_slopes", caption)


def _profile_pictures(cells: Sequence[CellResults]) -> Iterator[Picture]:
    shown = [cell for cell in cells if cell.profile][:MOST_PROFILES]
    caption = (
        "The first seed's estimate at the largest size, over Q*, along a line through the states."
    )
    for part, start in enumerate(range(0, len(shown), PANELS_ACROSS), 1):
        figure = profile_figure(shown[start : start + PANELS_ACROSS])
        yield picture(figure, f"estimate_{part}", caption)
