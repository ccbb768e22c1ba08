"""One table of the claims of several studies, as a page and as LaTeX."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.core.files import write_atomically
from rlfa_bench.report import wording
from rlfa_bench.report.document import Block, Bullets, Code, Heading, Table, Text, write_page
from rlfa_bench.report.text import latex

COLUMNS = ["Claim", "Source", "Case", "Predicted", "Measured", "Verdict"]


def write_index(
    folder: Path, studies: Mapping[Path, Sequence[Finding]], command: str, provenance: str
) -> None:
    """`studies` is keyed by each report's folder, which lies in `folder`."""
    links = {
        report: Text(report.name.rpartition("-")[0], link=f"{report.name}/report.html")
        for report in studies
    }
    judged = [
        (finding, links[report])
        for report, findings in studies.items()
        for finding in findings
        if finding.role != "observation"
    ]
    rows: list[list[Text | str]] = [
        [*_cells(finding), Text("", finding.verdict, wording.tone(finding)), link]
        for finding, link in judged
    ]
    blocks: list[Block] = [
        Text(wording.CAVEAT, wording.tally([finding for finding, _ in judged])),
        Table([*COLUMNS, "Study"], rows),
        Heading("Reports, with the observations"),
        Bullets(list(links.values())),
        Heading("Reproduce"),
        Code(command),
        Text(provenance),
    ]
    write_page(folder, "index", "Claims and verdicts", blocks)
    write_atomically(folder / "claims.tex", _latex_table([finding for finding, _ in judged]))


def _cells(finding: Finding) -> list[str]:
    control = finding.role == "control"
    return [
        "Control: must break it" if control else finding.check.title or finding.curve.metric,
        "" if control else finding.check.source,
        finding.curve.label,
        wording.predicted(finding),
        wording.measured(finding),
    ]


def _latex_table(findings: Sequence[Finding]) -> str:
    widths = (0.2, 0.12, 0.17, 0.12, 0.14, 0.14)
    layout = "".join(rf">{{\raggedright\arraybackslash}}p{{{w}\linewidth}}" for w in widths)
    header, *rows = (
        " & ".join(map(latex, row)) + r" \\"
        for row in [COLUMNS, *([*_cells(finding), finding.verdict] for finding in findings)]
    )
    return "\n".join(
        [
            r"% Needs \usepackage{array,booktabs,longtable}",
            r"{\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{layout}}}",
            rf"\toprule {header} \midrule \endhead",
            *rows,
            "\\bottomrule\n\\end{longtable}}\n",
        ]
    )
