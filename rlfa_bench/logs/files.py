"""Opening a user's file or data frame with the reader for its kind."""

import lzma
import zipfile
import zlib
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.array_tables import read_hdf5, read_npz
from rlfa_bench.logs.minari_tables import minari_folder, read_minari
from rlfa_bench.logs.spelling import tidy
from rlfa_bench.logs.table import Table, Wanted, check_size
from rlfa_bench.logs.text_tables import COMPRESSED, read_text_table
from rlfa_bench.logs.vectors import split_vectors

type Source = Path | str | pd.DataFrame
KINDS = "CSV, Parquet, NPZ, HDF5 or a Minari dataset"
NOT_READ = (".xlsx", ".xls", ".ods", ".npy", ".pkl", ".json", ".jsonl")
DAMAGE = (
    *(OSError, EOFError, ValueError, KeyError),
    *(pa.ArrowException, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)


def read_table(source: Source, wanted: Wanted) -> Table:
    if isinstance(source, pd.DataFrame):
        table = _table_of_frame("the data frame", source)
    elif not isinstance(source, str | PathLike):
        raise InputError(f"a table must be a DataFrame or a file's path, got {source!r:.60}")
    else:
        try:
            table = _read_file(Path(source), wanted)
        except InputError:
            raise
        except ImportError as error:
            raise InputError(f"to read {source}, install a package: {error}") from None
        except DAMAGE as error:
            raise InputError(f"{source} cannot be read: {error}") from None
    check_size(table.source, len(table), len(table.names))
    if not len(table):
        raise InputError(f"{table.source} has no rows below its header")
    return split_vectors(table, wanted)


def stem(path: Path) -> str:
    """`errors.csv.gz` is called `errors`."""
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem


def _read_file(path: Path, wanted: Wanted) -> Table:
    if folder := minari_folder(path):
        return read_minari(str(path), folder, wanted)
    if not path.exists():
        raise InputError(f"{path} does not exist")
    suffix = path.suffix.lower()
    if not path.is_file() or suffix in NOT_READ or ".tfevents" in path.suffixes:
        raise InputError(f"{path} is not {KINDS}: save it as one of these")
    if suffix in (".parquet", ".pq"):
        return _read_parquet(path, wanted)
    readers = {".npz": read_npz, ".h5": read_hdf5, ".hdf5": read_hdf5}
    return readers.get(suffix, read_text_table)(path, wanted)


def _read_parquet(path: Path, wanted: Wanted) -> Table:
    about = parquet.read_metadata(path)
    check_size(str(path), about.num_rows, about.num_columns)
    size = 16 * about.num_rows * about.num_columns
    checks.fits_in_memory(f"Reading {path}", size, "use part of it")
    # Labels stay coded as they are stored, and columns are not copied into one block.
    labels = list(filter(wanted.is_label, about.schema.names))
    frame = pd.read_parquet(path, read_dictionary=labels, to_pandas_kwargs={"split_blocks": True})
    return _table_of_frame(str(path), frame)


def _table_of_frame(source: str, frame: pd.DataFrame) -> Table:
    """Named levels of the index count as columns."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    return Table.of(source, [tidy(str(name)) for name in frame.columns], frame)
