"""CSV and its relatives. Arrow reads the cells; Python's slower reader finds header and faults."""

import csv
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.spelling import decimal_marks, name_key
from rlfa_bench.logs.table import Table, check_size

# The comma is last, so that a file of one column may have decimal commas.
SEPARATORS = ";\t|,"
ROWS_SEARCHED_FOR_THE_HEADER = 50
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class _Header:
    separator: str
    names: list[str]
    row: int  # as a spreadsheet counts
    last_line: int  # differs from `row` after a line break in a cell
    titles: int  # rows above that are not empty


def read_text_table(path: Path, expected: Collection[str]) -> Table:
    """The header is the row with the most of the `expected` names."""
    checks.fits_in_memory(f"Reading {path}", 3 * path.stat().st_size, "use part of it, or Parquet")
    header = _find_header(path, expected)
    check_size(str(path), columns=len(header.names))
    try:
        data, marks = _with_numbers(path, header)
    except pa.ArrowInvalid:
        data, marks = _as_text(path, header), set()
    # A quote that is never closed swallows the rest of the file into the last cell.
    if len(data) and "\n" in str(data.columns[-1][-1].as_py()):
        sum(1 for _ in _data_rows(path, header, strict=True))
    filled = _without_empty_rows(data)
    table = Table(
        str(path),
        filled.rename_columns(header.names),
        lambda at: f"row {next(islice(_data_rows(path, header), at, None))}",
        marks_read=marks,
    )
    if header.titles:
        table.notes.append(f"The header is row {header.row}; the text above it is skipped.")
    if empty := len(data) - len(filled):
        table.notes.append(f"Rows whose cells are all empty are skipped: {empty:,}.")
    return table


def _with_numbers(path: Path, header: _Header) -> tuple[pa.Table, set[str]]:
    """The quick way, for a regular file: columns that start with plain decimals are converted, and
    those that repeat keep each spelling once."""
    rows = (cells for row, _, cells in _rows(path, header.separator) if row > header.row)
    first = list(zip(*islice(rows, ROWS_SEARCHED_FOR_THE_HEADER), strict=False))
    marks = [
        decimal_marks(pa.array(cells)) if {".", ","} & set("".join(cells)) else set()
        for cells in first
    ]
    mark = "." if {"."} in marks else ","
    layout = arrow_csv.ParseOptions(delimiter=header.separator)
    if not (numeric := {at: pa.float64() for at, own in enumerate(marks) if own == {mark}}):
        return _cells(path, header, layout, {}), set()
    coded = {at: CODED_TEXT for at, cells in enumerate(first) if len(set(cells)) < len(cells)}
    return _cells(path, header, layout, coded | numeric, mark), {mark}


def _as_text(path: Path, header: _Header) -> pa.Table:
    layout = arrow_csv.ParseOptions(delimiter=header.separator, newlines_in_values=True)
    try:
        return _cells(path, header, layout, {})
    except pa.ArrowInvalid:
        if not sum(1 for _ in _data_rows(path, header)):
            raise InputError(f"{path} has no rows below its header") from None
    # The count raised no error, so the only uneven rows are empty ones.
    layout.invalid_row_handler = lambda row: "skip"
    return _cells(path, header, layout, {})


def _cells(
    path: Path,
    header: _Header,
    layout: arrow_csv.ParseOptions,
    known_types: Mapping[int, pa.DataType],
    mark: str = ".",
) -> pa.Table:
    types = {str(at): known_types.get(at, pa.string()) for at in range(len(header.names))}
    reading = arrow_csv.ReadOptions(
        skip_rows=header.last_line,
        column_names=list(types),
        use_threads=layout.invalid_row_handler is None,
    )
    converting = arrow_csv.ConvertOptions(column_types=types, decimal_point=mark, null_values=[])
    return arrow_csv.read_csv(path, reading, layout, converting)


def _find_header(path: Path, expected: Collection[str]) -> _Header:
    candidates = [
        _Header(separator, cells, row, line, titles)
        for separator in SEPARATORS
        for titles, (row, line, cells) in enumerate(
            islice(_rows(path, separator), ROWS_SEARCHED_FOR_THE_HEADER)
        )
    ]
    if not candidates:
        raise InputError(f"{path} is empty")

    def merit(header: _Header) -> tuple[int, int, int]:
        filled = list(filter(str.strip, header.names))
        return sum(name_key(name) in expected for name in filled), len(filled), -header.row

    return max(candidates, key=merit)


def _rows(path: Path, separator: str, strict: bool = False) -> Iterator[tuple[int, int, list[str]]]:
    """The number, last line and cells of each row that is not empty."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader, row = csv.reader(file, delimiter=separator, strict=strict), 0
        try:
            for row, cells in enumerate(reader, 1):
                if any(map(str.strip, cells)):
                    yield row, reader.line_num, cells
        except csv.Error as error:
            raise InputError(f"{path}, row {row + 1}: {error}. Is a quote not closed?") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from None


def _data_rows(path: Path, header: _Header, strict: bool = False) -> Iterator[int]:
    for row, _, cells in _rows(path, header.separator, strict):
        if row <= header.row:
            continue
        if len(cells) != len(header.names):
            advice = ""
            if len(cells) < len(header.names):
                advice = f": it ends before column {header.names[len(cells)]!r}"
            elif header.separator == ",":
                advice = ". Numbers with commas need quotes, or semicolons between them"
            raise InputError(
                f"{path}, row {row} has {len(cells)} cell(s) but the header in row {header.row} "
                f"has {len(header.names)}{advice}"
            )
        yield row


def _without_empty_rows(data: pa.Table) -> pa.Table:
    if pa.float64() in data.schema.types:
        return data
    empty = pa.scalar(True)
    for cells in data.columns:
        empty = pc.and_(empty, pc.equal(pc.utf8_trim_whitespace(cells), ""))
        if not pc.any(empty).as_py():
            return data
    return data.filter(pc.invert(empty))
