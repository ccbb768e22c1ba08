"""Runs the benchmarks on one thread, each in a fresh process, and prints a Markdown table."""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
import re
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.case import Case
from benchmarks.measure import measure, profile

THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
# With their alignment in Markdown
COLUMNS = {
    "Work": "---",
    "Size": "--:",
    "Ours (s)": "--:",
    "Peak MB": "--:",
    "Growth": "--:",
    "Fastest peer": "---",
    "Peer (s)": "--:",
    "Ratio": "--:",
    "Goal": "--:",
}
PROFILE_COLUMNS = {"Work": "---", "Size": "--:", "Most time in": "---"}


def cases_of(area: str) -> list[Case]:
    return importlib.import_module(f"benchmarks.bench_{area}").CASES


def measure_named(area: str, name: str, options: argparse.Namespace) -> dict[str, str]:
    case = next(case for case in cases_of(area) if case.name == name)
    if options.profile:
        return profile(case)
    return measure(case, time.process_time if options.cpu else time.perf_counter)


def measure_apart(area: str, case: Case, options: argparse.Namespace) -> dict[str, str]:
    threads = str(os.cpu_count() if case.all_cores else 1)
    os.environ.update({f"{library}_NUM_THREADS": threads for library in THREAD_SETTINGS})
    # By its importable name: the child process has another __main__.
    work = importlib.import_module("benchmarks.__main__").measure_named
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, area, case.name, options).result()


class Table:
    """Prints rows as they come. A failure becomes a row, with its traceback on standard error."""

    def __init__(self, columns: dict[str, str]) -> None:
        self.failures, self._columns, self._last = 0, columns, list(columns)[-1]
        self.add({name: name for name in columns})
        self.add(columns)

    def add(self, row: dict[str, str]) -> None:
        print("|", *(f"{row.get(column, '')} |" for column in self._columns), flush=True)

    def add_error(self, work: str, error: Exception) -> None:
        if isinstance(error, ModuleNotFoundError):
            self.add({"Work": work, self._last: f"skipped: {error.name} is not installed"})
            return
        self.failures += 1
        traceback.print_exception(error)
        self.add({"Work": work, self._last: f"**failed**: {type(error).__name__}"})


def main() -> int:
    modules = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    areas = [name.removeprefix("bench_") for name in modules if name.startswith("bench_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the cases whose name matches")
    parser.add_argument("--area", action="append", choices=areas, help="of these files only")
    parser.add_argument("--list", action="store_true", help="print their names and stop")
    parser.add_argument("--profile", action="store_true", help="print where our time goes")
    parser.add_argument(
        "--cpu", action="store_true", help="count this process's CPU time, on a busy machine"
    )
    options = parser.parse_args()

    def matching(area: str) -> list[Case]:
        return [case for case in cases_of(area) if re.search(options.pattern, case.name)]

    if options.list:
        print(*(case.name for area in options.area or areas for case in matching(area)), sep="\n")
        return 0
    table = Table(PROFILE_COLUMNS if options.profile else COLUMNS)
    for area in options.area or areas:
        try:
            cases = matching(area)
        except Exception as error:
            cases = []
            table.add_error(f"bench_{area}.py", error)
        for case in cases:
            try:
                row = measure_apart(area, case, options)
                table.add({"Work": case.name, "Size": f"{case.size:,}", **row})
            except Exception as error:
                table.add_error(case.name, error)
    return int(table.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
