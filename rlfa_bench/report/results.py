"""What a run found, as tables, a figure and a report."""

# Or inspect.signature would raise on the types that only the checker imports
from __future__ import annotations

import base64
import html
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from rlfa_bench.analysis.analyse import analyse
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.results import CellResults
from rlfa_bench.analysis.study import Study
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.spelling import printable
from rlfa_bench.report import wording
from rlfa_bench.report.provenance import provenance
from rlfa_bench.report.tables import results_frame
from rlfa_bench.report.terminal import verdict_rows, verdict_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(repr=False, eq=False)
class Results:
    """What `run`, `verify` and `judge` return. In a notebook it shows its verdicts and figure.

    Attributes:
        folder: Where the report was written, if there was an `output_dir`.
        tracking_failure: Why MLflow could not be updated, if it could not.

    Example:
        >>> import rlfa_bench as rb
        >>> results = rb.run(lambda sizes, rng: 1 / sizes, sizes=[1, 2, 4], seeds=2)
        >>> results.table.value.tolist()
        [1.0, 0.5, 0.25, 1.0, 0.5, 0.25]
    """

    study: Study
    cells: Sequence[CellResults]
    command: str = ""
    provenance: str = ""
    folder: Path | None = None
    tracked: bool = False
    tracking_failure: str | None = None

    def __post_init__(self) -> None:
        self.findings: list[Finding] = analyse(self.study, self.cells)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each measurement, with the columns of results.csv."""
        return results_frame(self.cells)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each check of each curve, with the fields of rates.json."""
        import pandas as pd

        return pd.DataFrame([finding.record() for finding in self.findings])

    @property
    def failures(self) -> list[str]:
        """For each task without a result: its cell, its seed, and its traceback."""
        return [
            f"{cell.label()}, seed {seed}: {why}"
            for cell in self.cells
            for seed, why in cell.failures.items()
        ]

    @property
    def as_required(self) -> bool:
        """Whether every task finished, every claim was kept and every control was rejected."""
        return not self.failures and all(finding.as_required for finding in self.findings)

    def figure(self, number: int = 0) -> Figure:
        """A new Matplotlib figure, to restyle. Its axes are in `figure.axes`.

        Args:
            number: Which of the report's figures, counting from 0.
        """
        from rlfa_bench.report.pictures import drawings
        from rlfa_bench.report.style import styled, with_steady_ticks

        every = list(drawings(self.findings, self.cells))
        if not -len(every) <= number < len(every):
            raise InputError(f"there is no figure {number}: there are {len(every)}, from 0")
        with styled():
            figure = with_steady_ticks(every[number].draw())
        # A notebook shows only pyplot's figures by itself.
        vars(figure)["_repr_png_"] = partial(_png, figure)
        return figure

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the report, its tables and its figures, and return the path of report.html.

        Args:
            folder: It is made if need be. An earlier report in it is replaced.
        """
        from rlfa_bench.report.rate_report import write_report

        place, made_with = Path(folder).expanduser(), self.provenance or provenance()
        write_report(place, self.study, self.cells, self.findings, self.command, made_with)
        return place / "report.html"

    def __repr__(self) -> str:
        return printable(f"{self.study.title}\n{verdict_table(self.findings)}".strip())

    def _repr_html_(self) -> str:
        header, *rows = verdict_rows(self.findings)
        table = "".join(
            f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in row)}</tr>"
            for tag, row in [("th", header), *(("td", row) for row in rows)]
        )
        flags = dict.fromkeys(text for f in self.findings for text in f.flags.values())
        words = [wording.tally(self.findings), *flags, wording.missable(self.findings)]
        picture = base64.b64encode(_png(self.figure())).decode() if self.findings else ""
        return (
            f"<p><b>{html.escape(self.study.title)}</b></p><table>{table}</table>"
            f"<p>{html.escape(' '.join(words))}</p>"
            + f'<img alt="The first figure" src="data:image/png;base64,{picture}">'
            * bool(picture)
        )


def _png(figure: Figure) -> bytes:
    from rlfa_bench.report.style import styled

    content = io.BytesIO()
    with styled():
        figure.savefig(content, format="png", dpi=100)
    return content.getvalue()
