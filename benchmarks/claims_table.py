"""The tables of docs/claims.md: a row for each statement, from the studies' rates.json.

Run with `python -m benchmarks.claims_table outputs/*/rates.json` after `verify`, for one base seed
or several.
"""

import json
import math
import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from rlfa_bench.analysis.verdicts import BROKEN, KEPT
from rlfa_bench.report.text import markdown
from rlfa_bench.report.wording import signed

Record = dict[str, Any]
Case = tuple[Record, ...]  # one curve of one check, on each base seed
COLUMNS = ["Statement", "Source", "Verdict", "Rules out", "What failed", "Controls"]


def counted(cases: list[Case]) -> str:
    counts = Counter("/".join(sorted({f"`{r['verdict']}`" for r in case})) for case in cases)
    return ", ".join(verdicts + f" ×{n}" * (n > 1) for verdicts, n in counts.items())


def ruled_out(kept: list[Record]) -> str:
    """For each claimed rate, the limit that all its kept cases share."""
    limits = defaultdict(list)
    for record in kept:
        if record.get("slope") is not None:
            low, high = record.get("local_slopes") or (record["ci_low"], record["ci_high"])
            is_lower = record["bound"] == "lower"
            limits[record["expected"], is_lower, record["form"]].append(low if is_lower else high)
    words = []
    for (expected, is_lower, form), own in limits.items():
        show = (lambda slope: f"×{math.exp(slope):.3g}") if form == "geometric" else signed
        edge = f"< {show(min(own))}" if is_lower else f"> {show(max(own))}"
        words.append(f"{edge} (claim {show(expected)})")
    return "; ".join(words)


def wanted(record: Record) -> bool:
    return record["verdict"] in (KEPT if record["role"] == "claim" else BROKEN)


def failure(case: Case) -> str:
    slopes = [record["slope"] for record in case if record.get("slope") is not None]
    misses = sum(not wanted(record) for record in case)
    notes = [signed(statistics.mean(slopes))] if slopes else []
    notes += [f"on {misses} of {len(case)} seeds"] * (misses < len(case))
    name = "control " * (case[0]["role"] == "control") + case[0]["label"]
    return name + f" ({', '.join(notes)})" * bool(notes)


def table(runs: list[list[Record]]) -> str:
    statements = defaultdict(list)
    for case in zip(*runs, strict=True):
        if case[0]["role"] != "observation":
            statements[case[0]["title"], case[0]["source"]].append(case)
    lines = [f"| {' | '.join(COLUMNS)} |", "|---" * len(COLUMNS) + "|"]
    for (title, source), own in statements.items():
        claims, controls = ([c for c in own if c[0]["role"] == r] for r in ("claim", "control"))
        kept = [record for case in claims if all(map(wanted, case)) for record in case]
        unmet = "; ".join(failure(case) for case in claims + controls if not all(map(wanted, case)))
        texts = [*map(markdown, (title, source)), counted(claims), ruled_out(kept)]
        lines.append(f"| {' | '.join([*texts, markdown(unmet), counted(controls)])} |")
    return "\n".join(lines)


if __name__ == "__main__":
    studies = defaultdict(list)
    for path in map(Path, sys.argv[1:]):
        studies[path.parent.name.rpartition("-")[0]].append(json.loads(path.read_text()))
    for study, runs in studies.items():
        print(f"### [{study}](../pipelines/{study}.yaml)\n\n{table(runs)}\n")
