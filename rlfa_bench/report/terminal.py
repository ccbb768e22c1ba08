"""Findings as a plain table."""

from collections.abc import Sequence

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.core.spelling import printable
from rlfa_bench.report import wording
from rlfa_bench.report.text import wide_characters

MOST_ROWS = 40


def verdict_table(findings: Sequence[Finding]) -> str:
    lines = aligned(verdict_rows(findings))
    if len(findings) > MOST_ROWS:
        lines.append(f"… and {len(findings) - MOST_ROWS:,} more in the report")
    return "\n".join([*lines, wording.tally(findings)]).strip()


def verdict_rows(findings: Sequence[Finding]) -> list[list[str]]:
    """Claims and controls come first."""
    shown = sorted(findings, key=lambda finding: finding.role == "observation")
    rows = [["curve", "metric", "statistic", "role", "slope", "95% interval", "theory", "verdict"]]
    for finding in shown[:MOST_ROWS]:
        flags = f" ({', '.join(finding.flags)})" if finding.flags else ""
        rows.append(
            [
                *(finding.curve.label, wording.quantity(finding), finding.statistic),
                *(finding.role, wording.slope(finding)),
                wording.interval(finding) if finding.rate else wording.measured(finding),
                wording.predicted(finding),
                wording.verdict(finding) + flags,
            ]
        )
    return rows


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    rows = [[*map(printable, row)] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(_padded, row, widths, strict=True)).rstrip() for row in rows]


def _width(text: str) -> int:
    return len(text) + wide_characters(text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))
