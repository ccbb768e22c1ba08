"""Opening a user's file with the reader for its kind."""

import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.array_tables import read_npz, read_parquet
from rlfa_bench.logs.minari_tables import minari_folder, read_minari
from rlfa_bench.logs.spelling import name_key
from rlfa_bench.logs.table import Table, check_size
from rlfa_bench.logs.text_tables import read_text_table

KINDS = "CSV, Parquet, NPZ or a Minari dataset"
READERS = {".parquet": read_parquet, ".pq": read_parquet, ".npz": read_npz}
NOT_READ = {
    ".xlsx",
    ".xls",
    ".ods",
    ".npy",
    ".h5",
    ".hdf5",
    ".pkl",
    ".json",
    ".jsonl",
    ".gz",
    ".zip",
}
DAMAGE = (OSError, EOFError, pa.ArrowException, zipfile.BadZipFile, zlib.error)


def read_table(path: Path, expected: Iterable[str | None]) -> Table:
    """`expected` names the columns that the caller may ask for."""
    try:
        if folder := minari_folder(path):
            table = read_minari(str(path), folder)
        elif not path.exists():
            raise InputError(f"{path} does not exist")
        elif not path.is_file() or path.suffix.lower() in NOT_READ:
            raise InputError(f"{path} is not {KINDS}: save it as one of these")
        else:
            reader = READERS.get(path.suffix.lower(), read_text_table)
            table = reader(path, {name_key(name) for name in expected if name})
    except DAMAGE as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    check_size(table.source, len(table), len(table.names))
    if not len(table):
        raise InputError(f"{path} has no rows below its header")
    return table
