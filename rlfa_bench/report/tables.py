"""The files that programs read: results.csv and rates.json."""

import csv
import io
import json
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.results import CellResults
from rlfa_bench.report.text import spreadsheet

if TYPE_CHECKING:
    import pandas as pd

FIXED_COLUMNS = ("env", "algo", "seed", "size", "metric", "value")


def results_csv(cells: Sequence[CellResults]) -> str:
    rows = [_swept(cell) for cell in cells]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    lines = [_line(*FIXED_COLUMNS, *keys) + "\n"]
    for cell, row in zip(cells, rows, strict=True):
        # The writer quotes each text once. Numbers need no quotes, and are most of the file.
        starts = [_line(cell.env, cell.algo, seed) for seed in cell.seeds]
        end = _line("", *(row.get(key, "") for key in keys)) + "\n" if keys else "\n"
        sizes = [int(size) if size == int(size) else size for size in cell.sizes]
        for metric, values in cell.values.items():
            middles = [_line("", size, metric, "") for size in sizes]
            lines += [
                f"{start}{middle}{value!r}{end}"
                for start, by_size in zip(starts, values.tolist(), strict=True)
                for middle, value in zip(middles, by_size, strict=True)
            ]
    return "".join(lines)


def results_frame(cells: Sequence[CellResults]) -> pd.DataFrame:
    import pandas as pd

    frames = [
        pd.DataFrame(
            {
                **{"env": cell.env, "algo": cell.algo},
                "seed": np.repeat(cell.seeds, len(cell.sizes)),
                "size": np.tile(
                    [int(s) if s == int(s) else s for s in cell.sizes], len(cell.seeds)
                ),
                **{"metric": metric, "value": values.ravel()},
                **{key: [value] * values.size for key, value in _swept(cell).items()},
            }
        )
        for cell in cells
        for metric, values in cell.values.items()
    ]
    return pd.concat(frames, ignore_index=True)


def rates_json(findings: Sequence[Finding]) -> str:
    records = [_finite(finding.record()) for finding in findings]
    return json.dumps(records, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _line(*cells: object) -> str:
    content = io.StringIO()
    csv.writer(content).writerow(map(spreadsheet, cells))
    return content.getvalue().removesuffix("\r\n")


def _swept(cell: CellResults) -> dict[str, Any]:
    swept = {"arm": cell.name} if cell.name else {}
    for key, value in cell.settings.items():
        if key not in ("env", "algo"):
            column = f"base_{key}" if key in FIXED_COLUMNS else key
            swept[column] = "null" if value is None else value
    return swept


def _finite(value: Any) -> Any:
    """JSON has neither NaN nor infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
