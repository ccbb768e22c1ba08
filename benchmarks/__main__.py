"""Runs the benchmarks on one thread, each in a fresh process, and prints a Markdown table."""

import argparse
import ctypes
import importlib
import multiprocessing
import os
import pkgutil
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.case import Case, Work

THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
ENOUGH_SECONDS = 1.0


def all_cases() -> dict[str, Case]:
    modules = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)])]
    return {
        case.name: case
        for module in modules
        if module.startswith("bench_")
        for case in importlib.import_module(f"benchmarks.{module}").CASES
    }


def best_time(work: Work) -> tuple[float, Any]:
    """The fastest of up to five runs; work that takes over a second runs once."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def peak_megabytes(work: Work) -> float:
    """How far the work raises this process's resident memory. Linux only."""
    status = Path("/proc/self/status")
    if not status.exists():
        return float("nan")
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = int(re.findall(r"VmRSS:\s*(\d+)", status.read_text())[0])
    work()
    return (int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) - before) / 1000


def measure(name: str) -> str:
    import numpy as np

    case = all_cases()[name]
    contest = case.prepare(case.size)
    small = case.prepare(max(1, case.size // 10)) if case.grows else contest
    small.ours()
    megabytes = peak_megabytes(contest.ours)
    seconds, answer = best_time(contest.ours)
    growth = f"{seconds / best_time(small.ours)[0]:.0f}×" if case.grows else ""
    peers = {}
    for peer, work in contest.peers.items():
        if case.grows:
            small.peers[peer]()
        peers[peer], theirs = best_time(work)
        if contest.atol is not None:
            np.testing.assert_allclose(answer, theirs, rtol=0, atol=contest.atol, err_msg=peer)
    row = f"| {name} | {case.size:,} | {seconds:.3g} | {megabytes:.0f} | {growth} |"
    if not peers:
        return row + " | | | |"
    fastest = min(peers, key=peers.__getitem__)
    ratio = peers[fastest] / seconds
    goal = f"{case.target:g}×" + (" **missed**" if ratio < case.target else "")
    return row + f" {fastest} | {peers[fastest]:.3g} | {ratio:,.1f}× | {goal} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the cases whose name matches")
    parser.add_argument("--list", action="store_true", help="print their names and stop")
    options = parser.parse_args()
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in THREAD_SETTINGS})
    names = [name for name in all_cases() if re.search(options.pattern, name)]
    if options.list:
        print("\n".join(names))
        return
    print("| Work | Size | Ours (s) | Peak MB | Growth | Fastest peer | Peer (s) | Ratio | Goal |")
    print("|---|--:|--:|--:|--:|---|--:|--:|--:|")
    for name in names:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            print(
                process.submit(
                    importlib.import_module("benchmarks.__main__").measure, name
                ).result()
            )


if __name__ == "__main__":
    main()
