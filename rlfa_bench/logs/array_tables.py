"""Parquet and NPZ files. A vector `x` in each row becomes the columns `x_0`, `x_1`, …"""

import math
import re
import zipfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.spelling import name_key
from rlfa_bench.logs.table import Table, check_size, counted_from_zero, is_text, listed

STATE_NAMES = ("state", "states", "observation", "observations", "obs")
Column = tuple[str, Any]


def table_of(
    source: str, parts: list[Column], place: Callable[[int], str] = counted_from_zero
) -> Table:
    """Each part is a column for Arrow, or a NumPy array. A shorter array ends in empty cells."""
    rows = max((len(cells) for _, cells in parts), default=0)
    columns: list[Column] = []
    matrices = {}
    for name, cells in parts:
        if not isinstance(cells, np.ndarray):
            columns.append((name, cells))
            continue
        matrix = _as_matrix(f"{source}: {name}", cells)
        if matrix.shape[1] > 1 and len(matrix) == rows and matrix.dtype.kind in "fiu":
            matrices[len(columns)], split = matrix, [pa.nulls(rows)] * matrix.shape[1]
        else:
            split = [_padded(pa.array(column), rows) for column in matrix.T]
        columns += _numbered(name, split)
    data = pa.table([cells for _, cells in columns], names=[name for name, _ in columns])
    return Table(source, data, place, matrices=matrices)


def _as_matrix(source: str, array: Any) -> Any:
    width = math.prod(array.shape[1:])
    check_size(source, len(array), width)
    native = np.float32 if array.dtype == np.float16 else array.dtype.newbyteorder("=")
    return array.reshape(len(array), width).astype(native, copy=False)


def _padded(cells: pa.Array, rows: int) -> pa.Array:
    missing = rows - len(cells)
    return pa.concat_arrays([cells, pa.nulls(missing, cells.type)]) if missing else cells


def _numbered(name: str, split: list[pa.Array]) -> list[Column]:
    return [(name if len(split) == 1 else f"{name}_{at}", cells) for at, cells in enumerate(split)]


def read_parquet(path: Path, expected: Collection[str]) -> Table:
    with parquet.ParquetFile(path) as file:
        rows, width = file.metadata.num_rows, file.metadata.num_columns
        check_size(str(path), rows, width)
        checks.fits_in_memory(f"Reading {path}", 16 * rows * width, "use part of it")
        texts = [field.name for field in file.schema_arrow if is_text(field)]
    with parquet.ParquetFile(path, read_dictionary=texts) as file:
        data = file.read()
    columns: list[Column] = []
    for name, cells in zip(data.column_names, data.columns, strict=True):
        needed = _is_needed(name, data.column_names, expected)
        columns += _split_lists(str(path), name, cells) if needed else [(name, cells)]
    return table_of(str(path), columns)


def read_npz(path: Path, expected: Collection[str]) -> Table:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    checks.fits_in_memory(f"Reading {path}", 3 * unpacked, "use part of it")
    with np.load(path, allow_pickle=False) as file:
        stored = list(file.files)
        arrays = dict(_arrays(path, file, [n for n in stored if _is_needed(n, stored, expected)]))
    if not arrays:
        raise InputError(f"{path} has none of the expected arrays; it has: {listed(stored)}")
    steps = mode(sorted(map(len, arrays.values())))
    for name, array in arrays.items():
        if len(array) != steps and not (len(array) == steps + 1 and name_key(name) in STATE_NAMES):
            raise InputError(f"{path}: {name} has {len(array):,} rows, the others have {steps:,}")
    # With one more state than steps, the last row holds the final state alone.
    unread = pa.nulls(max(map(len, arrays.values())))
    return table_of(str(path), [*arrays.items(), *((n, unread) for n in stored if n not in arrays)])


def _is_needed(name: str, names: list[str], expected: Collection[str]) -> bool:
    key = name_key(name)
    has_next = any(name_key(other) == f"next_{key}" for other in names)
    return _stem(key) in map(_stem, expected) or has_next or key.startswith("next_")


def _stem(key: str) -> str:
    return re.sub(r"_?\d+$", "", key)


def _arrays(path: Path, file: Any, names: list[str]) -> Iterator[Column]:
    for name in names:
        try:
            array = np.atleast_1d(file[name])
            if array.dtype.kind not in "biufUS":
                raise ValueError(f"it has the type {array.dtype}")
        except ValueError as error:
            raise InputError(f"{path}: {name} must hold plain numbers or text ({error})") from None
        yield name, array


def _split_lists(source: str, name: str, cells: pa.ChunkedArray) -> list[Column]:
    if not isinstance(cells.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return [(name, cells)]
    lengths = np.asarray(pc.list_value_length(cells).fill_null(0))
    width = int(np.median(lengths)) if len(lengths) else 0
    check_size(f"{source}: {name}", columns=width)
    if (lengths != width).any():
        row = int((lengths != width).argmax())
        raise InputError(
            f"{source}, {counted_from_zero(row)}, column {name!r}: the list has {lengths[row]} "
            f"numbers where others have {width}"
        )
    flat = pc.list_flatten(cells)
    if pa.types.is_floating(flat.type) and not flat.null_count:
        return [(name, np.asarray(flat).reshape(len(cells), width))]
    return _numbered(name, [pc.list_element(cells, at) for at in range(width)])
