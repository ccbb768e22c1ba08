"""One table of the claims of all the studies in an output folder, as a page and as LaTeX."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.study import InequalityCheck
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.files import write_atomically
from rlfa_bench.report import wording
from rlfa_bench.report.document import Block, Code, Heading, Text, TextTable, write_page
from rlfa_bench.report.results import Results
from rlfa_bench.report.text import latex

COLUMNS = ["Claim", "Source", "Case", "Predicted", "Measured", "Verdict"]
FORMAT = 1


class IndexRow(BaseModel):
    cells: list[str]
    verdict: str
    remarks: str
    tone: str


class IndexEntry(BaseModel):
    """A study's last run."""

    folder: str
    tally: str
    command: str
    rows: list[IndexRow]


def write_index(folder: Path, studies: Mapping[Path, Results]) -> None:
    """`studies` is keyed by each report's folder, which lies in `folder`. Earlier ones stay."""
    with FileLock(folder / ".index.lock"):
        entries = _earlier(folder)
        for report, results in studies.items():
            entries[report.name.rpartition("-")[0]] = IndexEntry(
                folder=report.name,
                tally=wording.tally(results.findings),
                command=results.command,
                rows=[*map(_row, _grouped(results.findings))],
            )
        stored = {name: entry.model_dump() for name, entry in entries.items()}
        write_atomically(folder / "index.json", json.dumps({"format": FORMAT, "studies": stored}))
        blocks = [
            Text(wording.CAVEAT),
            Text("The same table for LaTeX", link="claims.tex"),
            *(block for name in sorted(entries) for block in _section(name, entries[name])),
        ]
        write_page(folder, "index", "Claims and verdicts", blocks)
        rows = [row for name in sorted(entries) for row in entries[name].rows]
        write_atomically(folder / "claims.tex", _latex_table(rows))


def _earlier(folder: Path) -> dict[str, IndexEntry]:
    """Those whose reports are still there. A damaged list is made again as studies are run."""
    try:
        stored = json.loads((folder / "index.json").read_bytes())
    except FileNotFoundError, ValueError:
        return {}
    if stored["format"] != FORMAT:
        raise InputError(f"{folder / 'index.json'} needs a newer rlfa_bench")
    entries = {name: IndexEntry(**entry) for name, entry in stored["studies"].items()}
    return {name: entry for name, entry in entries.items() if (folder / entry.folder).is_dir()}


def _section(name: str, entry: IndexEntry) -> Iterator[Block]:
    yield Heading(name)
    link = f"{entry.folder}/report.html"
    yield Text("The report, with figures and observations", entry.tally, link=link)
    rows: list[list[Text | str]] = [
        [*row.cells, Text(row.remarks, row.verdict, row.tone)] for row in entry.rows
    ]
    for above, row in reversed([*pairwise(rows)]):
        if row[:2] == above[:2]:
            row[:2] = "", ""
    if rows:
        yield TextTable(COLUMNS, rows)
    if entry.command:
        yield Code(entry.command)


def _grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    """A row for each claim and control, but one for all the cases in which an inequality holds."""
    groups = defaultdict(list)
    for finding in findings:
        if finding.role != "observation":
            merges = (
                isinstance(finding.check, InequalityCheck)
                and finding.succeeds
                and not finding.known
            )
            groups[id(finding.check), finding.role, merges or id(finding)].append(finding)
    return list(groups.values())


def _row(group: Sequence[Finding]) -> IndexRow:
    first, control = group[0], group[0].role == "control"
    names = ", ".join(dict.fromkeys(finding.curve.cell.label({}) for finding in group))
    measured = wording.measured(first) if len(group) == 1 else wording.points_kept(group)
    return IndexRow(
        cells=[
            "Control, which must break: " * control + (first.check.title or first.curve.metric),
            "" if control else first.check.source,
            first.curve.label if len(group) == 1 else f"{names}: {len(group)} cases",
            wording.predicted(first),
            f"{first.statistic}: {measured}",
        ],
        verdict=wording.verdict(first),
        remarks=" ".join(wording.remarks(first)),
        tone=wording.tone(first),
    )


def _latex_table(rows: Sequence[IndexRow]) -> str:
    widths = (0.2, 0.12, 0.17, 0.12, 0.14, 0.14)
    layout = "".join(rf">{{\raggedright\arraybackslash}}p{{{w}\linewidth}}" for w in widths)
    header, *lines = (
        " & ".join(map(_breakable, cells)) + r" \\"
        for cells in [COLUMNS, *([*row.cells, row.verdict] for row in rows)]
    )
    return "\n".join(
        [
            r"% Needs \usepackage{array,booktabs,longtable}",
            r"{\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{layout}}}",
            rf"\toprule {header} \midrule \endhead",
            *lines,
            "\\bottomrule\n\\end{longtable}}\n",
        ]
    )


def _breakable(text: str) -> str:
    """TeX would print a name such as algo.learning_rate=0.1 over the next cell."""
    pieces = re.split(r"(?<=[_=/^*·])|(?<=[^\W\d]\.)", text)
    short = (part for piece in pieces for part in re.split(r"(?<=\S{7})(?=\S{3})", piece))
    return r"\hspace{0pt}" + r"\allowbreak{}".join(map(latex, short))
