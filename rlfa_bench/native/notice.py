"""Saying once that a command is compiling, whichever of its processes is the first to."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

NOTICE = "Compiling for this machine. It takes some seconds, and is kept for later runs."
# Names a file that workers know by inheritance. The process that deletes it gives the notice.
_TOKEN = "RLFA_BENCH_NOTICE_TOKEN"


@contextmanager
def notice_of_compiling() -> Iterator[None]:
    handle, os.environ[_TOKEN] = tempfile.mkstemp(prefix="rlfa-bench-")
    os.close(handle)
    try:
        yield
    finally:
        Path(os.environ.pop(_TOKEN)).unlink(missing_ok=True)


def give_notice() -> None:
    with suppress(KeyError, OSError):
        Path(os.environ[_TOKEN]).unlink()
        # A progress bar may hold the line.
        print("\r\033[K" * sys.stderr.isatty() + NOTICE, file=sys.stderr, flush=True)
