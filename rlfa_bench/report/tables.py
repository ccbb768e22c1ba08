"""The files that programs read: results.csv and rates.json."""

import csv
import io
import json
import math
from collections.abc import Sequence
from typing import Any

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.results import CellResults
from rlfa_bench.report.text import spreadsheet

FIXED_COLUMNS = ("env", "algo", "seed", "size", "metric", "value")


def results_csv(cells: Sequence[CellResults]) -> str:
    rows = [_swept(cell) for cell in cells]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    content = io.StringIO()
    writer = csv.writer(content, lineterminator="\n")
    writer.writerow([*FIXED_COLUMNS, *map(spreadsheet, keys)])
    for cell, row in zip(cells, rows, strict=True):
        names = spreadsheet(cell.env), spreadsheet(cell.algo)
        swept = [spreadsheet(row.get(key, "")) for key in keys]
        sizes = [int(size) if size == int(size) else size for size in cell.sizes]
        for metric, values in cell.values.items():
            for seed, by_size in zip(cell.seeds, values.tolist(), strict=True):
                start, quantity = (*names, spreadsheet(seed)), spreadsheet(metric)
                writer.writerows(
                    (*start, size, quantity, value, *swept)
                    for size, value in zip(sizes, by_size, strict=True)
                )
    return content.getvalue()


def rates_json(findings: Sequence[Finding]) -> str:
    records = [_finite(finding.record()) for finding in findings]
    return json.dumps(records, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _swept(cell: CellResults) -> dict[str, Any]:
    swept = {"arm": cell.name} if cell.name else {}
    for key, value in cell.settings.items():
        if key not in ("env", "algo"):
            swept["base_seed" if key == "seed" else key] = "null" if value is None else value
    return swept


def _finite(value: Any) -> Any:
    """JSON has neither NaN nor infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
