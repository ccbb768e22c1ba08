"""A command's --out folder: it gets all of the result or none, and loses nothing unasked."""

import argparse
import contextlib
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rlfa_bench.core.files import patiently

REPORT_FILES = ("report.html", "report.md")


def add_out_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument("--overwrite", action="store_true", help="replace a result that is in DIR")


@contextlib.contextmanager
def staged(
    out: Path, names: Iterable[str], overwrite: bool, inputs: Sequence[Path]
) -> Iterator[Path]:
    """A scratch folder whose files move to `out` on success. `names` are checked at once."""
    _refuse_to_replace([out / name for name in names], overwrite, inputs)
    new_folders = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as scratch:
            yield Path(scratch)
            files = [path for path in Path(scratch).rglob("*") if path.is_file()]
            targets = [out / path.relative_to(scratch) for path in files]
            _refuse_to_replace(targets, overwrite, inputs)
            for target in targets:
                target.parent.mkdir(exist_ok=True)
            for path, target in zip(files, targets, strict=True):
                patiently(path.replace, target)
    except BaseException:
        with contextlib.suppress(OSError):
            for folder in new_folders:
                folder.rmdir()
        raise


def _refuse_to_replace(targets: Sequence[Path], overwrite: bool, inputs: Sequence[Path]) -> None:
    from rlfa_bench.core.checks import InputError

    for target in targets:
        if blocked := [place for place in target.parents if place.is_file()]:
            raise InputError(f"{blocked[0]} is a file, where a folder is needed: change --out")
        if not target.exists():
            continue
        if target.is_dir() or any(path.exists() and target.samefile(path) for path in inputs):
            raise InputError(f"{target} is an input or a folder, and is kept: change --out")
        if not overwrite:
            raise InputError(f"{target} exists: choose another --out, or add --overwrite")
