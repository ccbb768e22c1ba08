"""Parquet and NPZ files. A vector `x` in each row becomes the columns `x_0`, `x_1`, …"""

import math
import re
import zipfile
from collections.abc import Collection, Iterator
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


def table_of(columns: list[Column]) -> pa.Table:
    return pa.table([cells for _, cells in columns], names=[name for name, _ in columns])


def split_array(source: str, name: str, array: Any) -> list[Column]:
    width = math.prod(array.shape[1:])
    check_size(f"{source}: {name}", len(array), width)
    rows = array.reshape(len(array), width)
    native = np.float32 if rows.dtype == np.float16 else rows.dtype.newbyteorder("=")
    rows = rows.astype(native, copy=False)
    return [(name if width == 1 else f"{name}_{at}", pa.array(rows[:, at])) for at in range(width)]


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
    return Table(str(path), table_of(columns))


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
    rows = max(map(len, arrays.values()))
    columns = [
        (name, cells if len(cells) == rows else pa.concat_arrays([cells, pa.nulls(1, cells.type)]))
        for key, array in arrays.items()
        for name, cells in split_array(str(path), key, array)
    ]
    columns += [(name, pa.nulls(rows)) for name in stored if name not in arrays]
    return Table(str(path), table_of(columns))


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
    return [
        (name if width == 1 else f"{name}_{at}", pc.list_element(cells, at)) for at in range(width)
    ]
