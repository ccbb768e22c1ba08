"""Times one case, and gives the cells of its row in the table."""

import contextlib
import cProfile
import ctypes
import math
import pstats
import re
import resource
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.case import Case, Contest, Work

Clock = Callable[[], float]

ENOUGH_SECONDS, FEWEST_RUNS, MOST_RUNS = 1.0, 3, 25
PROFILED_FUNCTIONS = 4
_STATUS = Path("/proc/self/status")


def measure(case: Case, clock: Clock) -> dict[str, str]:
    contest = case.prepare(case.size)
    small = case.prepare(max(1, case.size // 10)) if case.grows else contest
    small.ours()
    while True:  # the full size may need code that the small one did not
        with _compilations(case.is_command) as compilations, resident_megabytes() as resident:
            first = _timed(contest.ours, clock)
        if not compilations:
            break
    seconds, answer = best_time(contest.ours, clock, first)
    largest_child = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    megabytes = largest_child if case.is_command else resident[1] - resident[0]
    row = {"Ours (s)": f"{seconds:.3g}", "Peak MB": f"{megabytes:.0f}"}
    if case.grows:
        row["Growth"] = f"{seconds / best_time(small.ours, clock)[0]:.0f}×"
    peers, missing = _time_peers(contest, small, answer, clock)
    goals = []
    if peers:
        fastest = min(peers, key=peers.__getitem__)
        ratio = peers[fastest] / seconds
        row |= {"Fastest peer": fastest, "Peer (s)": f"{peers[fastest]:.3g}"}
        row["Ratio"] = f"{ratio:,.{1 if ratio > 1 else 2}f}×"
        goals.append(f"{case.target:g}×" + " **missed**" * (ratio < case.target))
    if case.most_gigabytes:
        used = resident[1] / 1000
        missed = used > case.most_gigabytes
        goals.append(f"{used:.1f} of {case.most_gigabytes:g} GB in all" + " **missed**" * missed)
    return row | {"Goal": "; ".join(goals + missing)}


def profile(case: Case) -> dict[str, str]:
    """Where our time goes. A function is charged with the NumPy operators and BLAS calls in it."""
    work, profiler, seconds = case.prepare(case.size).ours, cProfile.Profile(), 0.0
    work()
    while seconds < ENOUGH_SECONDS:
        seconds += _timed(lambda: profiler.runcall(work), time.perf_counter)[0]
    stats = pstats.Stats(profiler)
    own = Counter({place: times[2] for place, times in stats.stats.items()})
    shares = [
        f"{spent / stats.total_tt:.0%} `{name}` in {Path(file).stem.strip('~') or 'C'}"
        for (file, _, name), spent in own.most_common(PROFILED_FUNCTIONS)
    ]
    return {"Most time in": ", ".join(shares)}


def best_time(
    work: Work, clock: Clock, first: tuple[float, Any] | None = None
) -> tuple[float, Any]:
    """The fastest of 3 to 25 runs, and the answer; work of over two seconds runs once."""
    seconds, answer = first or _timed(work, clock)
    times = [seconds]
    # The first runs pay for memory that a virtual machine has not touched yet.
    fewest = FEWEST_RUNS if seconds < 2 * ENOUGH_SECONDS else 1
    while len(times) < fewest or (len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS):
        times.append(_timed(work, clock)[0])
    return min(times), answer


@contextlib.contextmanager
def resident_megabytes() -> Iterator[list[float]]:
    """This process's resident memory before the block, and its peak within it. Linux only."""
    resident = [math.nan, math.nan]
    if not _STATUS.exists():
        yield resident
        return
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    resident[0] = _status_megabytes("VmRSS")
    yield resident
    resident[1] = _status_megabytes("VmHWM")


@contextlib.contextmanager
def _compilations(skipped: bool = False) -> Iterator[list[Any]]:
    if skipped:  # for a command, whose memory would then include this process's
        yield []
        return
    from numba.core.event import install_recorder

    with install_recorder("numba:compile") as recorder:
        yield recorder.buffer


def _time_peers(
    contest: Contest, small: Contest, answer: Any, clock: Clock
) -> tuple[dict[str, float], list[str]]:
    times, missing = {}, []
    for peer, work in contest.peers.items():
        try:
            if small is not contest and peer in small.peers:
                small.peers[peer]()
            with _compilations() as compilations:
                first = _timed(work, clock)
            times[peer], theirs = best_time(work, clock, None if compilations else first)
        except ModuleNotFoundError as error:
            missing.append(f"{peer} skipped: {error.name} is not installed")
            continue
        if contest.atol is not None:
            atol = contest.atol_by_peer.get(peer, contest.atol)
            np.testing.assert_allclose(answer, theirs, rtol=0, atol=atol, err_msg=peer)
    return times, missing


def _timed(work: Work, clock: Clock) -> tuple[float, Any]:
    start = clock()
    answer = work()
    return clock() - start, answer


def _status_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", _STATUS.read_text())[0]) * 1024 / 1e6
