"""CSV and its relatives. The first lines show header, separator and decimal mark; pandas parses."""

import csv
import re
import warnings
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.spelling import BOTH_MARKS, decimal_mark, tidy
from rlfa_bench.logs.table import MOST_ROWS, ROWS_SAMPLED, Table, Wanted, check_size

# The comma is last, so that a file of one column may have decimal commas.
SEPARATORS = ";\t|,"
COMPRESSED = (".gz", ".bz2", ".xz", ".zip", ".zst")
ROWS_SEARCHED_FOR_THE_HEADER = 50
_NAME = re.compile(r"(?![\s\d.,+\[-]*\d)")
_COMMAS = ". Numbers with commas need quotes, or semicolons between them"
# Blank lines are read as rows, so that rows have the numbers that a spreadsheet gives them.
_EVERY_ROW: dict[str, Any] = {"header": None, "skip_blank_lines": False, "keep_default_na": False}
Rows = list[list[str]]


def read_text_table(path: Path, wanted: Wanted) -> Table:
    checks.fits_in_memory(f"Reading {path}", 3 * path.stat().st_size, "use part of it, or Parquet")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # `Table` reads mixed columns
            warnings.simplefilter("error", pd.errors.ParserWarning)  # cells would be lost
            return _read(path, wanted)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from None
    except pd.errors.ParserWarning:
        raise InputError(f"{path}: the first row has more cells than the header{_COMMAS}") from None
    except (pd.errors.ParserError, csv.Error) as error:
        if long := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            cause = f"row {long[2]} has {long[3]} cells but the header has {long[1]}{_COMMAS}"
        elif quote := re.search(r"inside string starting at row (\d+)", str(error)):
            cause = f"row {int(quote[1]) + 1} has a quote that is not closed"
        else:
            cause = f"read as CSV: {error}"
        raise InputError(f"{path}, {cause}") from None


def _read(path: Path, wanted: Wanted) -> Table:
    text = _first_lines(path)
    separator, above, (header, *sample) = _head(path, text, wanted)
    is_spaced = any(f"{separator} " in line or line[0] == " " for line in text)
    names = list(map(tidy, header))
    check_size(str(path), columns=len(names))
    labels = {at: object for at, name in enumerate(names) if wanted.is_label(name)}
    columns = enumerate(zip_longest(*sample, fillvalue=""))
    marks = {decimal_mark(cells) for at, cells in columns if at not in labels} - {None}
    mark = BOTH_MARKS if len(marks) > 1 else next(iter(marks), None)
    frame = pd.read_csv(
        path,
        **_EVERY_ROW,
        sep=separator,
        decimal="," if mark == "," else ".",
        skiprows=len(above) + 1,
        names=range(len(names)),
        dtype=str if mark == BOTH_MARKS else labels,
        index_col=False,
        na_values=[" " * count for count in range(9)],
        skipinitialspace=is_spaced,  # slows the parser
        # The size of a compressed file says nothing. Elsewhere a limit would cost the threads.
        nrows=MOST_ROWS + 1 if path.suffix.lower() in COMPRESSED else None,
    )
    for at in labels.keys() if mark != BOTH_MARKS else ():
        frame[at] = _coded(frame[at].to_numpy())
    table = Table.of(str(path), names, frame)
    table = replace(table, locate=lambda at: f"row {at + len(above) + 2}", mark=mark)
    if any(map("".join, above)):
        table.notes.append(f"The header is row {len(above) + 1}; the text above it is skipped.")
    if frame[0].hasnans:
        table = _without(table, frame.isna().all(axis=1), "Rows whose cells are all empty")
    if len(table) and all(dtype.kind == "O" for dtype in frame.dtypes):
        # A logger that starts again writes its header again.
        same = [table.columns[at].eq(name) for at, name in enumerate(header) if name]
        table = _without(table, np.all(same, axis=0), "Rows that repeat the header")
    if len(table) and frame[0].dtype.kind == "O" and 0 not in labels:
        first = table.columns[0]
        is_total = str(first.iloc[-1]).strip(" :").lower() in ("total", "sum")
        if is_total and (same_as_last := first.eq(first.iloc[-1])).sum() == 1:
            table = _without(table, same_as_last, "Rows of totals")
    return table


def _coded(cells: NDArray[np.object_]) -> pd.Categorical:
    """The parser mostly gives equal labels one address, which is far quicker to hash than text."""
    addresses = np.frombuffer(cells.tobytes(), np.intp)
    changes = np.ones(len(cells), bool)  # seeds, runs and episodes come in long stretches
    changes[1:] = addresses[1:] != addresses[:-1]
    starts = np.flatnonzero(changes)
    places, distinct = pd.factorize(addresses[starts])
    examples = np.empty(len(distinct), np.intp)
    examples[places] = starts
    codes, labels = pd.factorize(cells[examples])
    coded = pd.Categorical.from_codes(codes[places], pd.Index(labels, object), validate=False)
    return coded.repeat(np.diff(starts, append=len(cells)))


def _without(table: Table, rows: Any, what: str) -> Table:
    if rows.any():
        table.notes.append(f"{what} are skipped: {rows.sum():,}.")
    return table.take(~np.asarray(rows))


def _first_lines(path: Path) -> list[str]:
    """By way of pandas, which undoes any compression."""
    whole: dict[str, Any] = {"sep": "\x1f", "quoting": csv.QUOTE_NONE, "usecols": [0], "names": [0]}
    lines = pd.read_csv(path, **_EVERY_ROW, **whole, dtype=str, nrows=ROWS_SAMPLED)
    return [line + "\n" for line in lines[0].tolist()]


def _head(path: Path, text: list[str], wanted: Wanted) -> tuple[str, Rows, Rows]:
    """The separator, the rows above the header, and the next ones from the header on."""

    def rows(separator: str, most: int) -> Rows:
        return list(csv.reader(text[:most], delimiter=separator, skipinitialspace=True))

    @cache
    def count_wanted(*words: str) -> int:
        return len(wanted.among(list(words)))

    # The header has the most names that are wanted, then the most cells, then comes first.
    candidates = [
        (count_wanted(*filter(_NAME.match, filled)), len(filled), -at, -SEPARATORS.index(separator))
        for separator in SEPARATORS
        if separator == ";" or any(separator in line for line in text)
        for at, row in enumerate(rows(separator, ROWS_SEARCHED_FOR_THE_HEADER))
        if (filled := list(filter(str.strip, row)))
    ]
    if not candidates:
        raise InputError(f"{path} is empty")
    *_, row, choice = max(candidates)
    head = rows(SEPARATORS[-choice], ROWS_SAMPLED)
    return SEPARATORS[-choice], head[:-row], head[-row:]
