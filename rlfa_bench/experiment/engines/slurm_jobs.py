"""Keeps jobs in SLURM's queue while tasks wait for them, and gives up when that cannot help."""

import math
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection

from rlfa_bench.core.progress import Bar
from rlfa_bench.experiment.engines.slurm_commands import Slurm, SlurmError, Status

FORGOTTEN = "no longer listed"
ENDED = {FORGOTTEN, "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"}
ENDED |= {"OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
# Many sites accept a job that is over a limit, and leave it pending for one of these reasons.
HOPELESS = re.compile(r"Partition(Time|Node)Limit|BadConstraints|Invalid(Account|QOS)|.*PerJob.*")
MOST_FALSE_STARTS = 3
# In seconds. All users share the controller, so it is asked less often the less that happens.
SHORTEST_POLL, LONGEST_POLL = 1, 30
RETRY_PAUSE = 60
LONGEST_LAG, LONGEST_OUTAGE = 120, 600
FIRST_NOTICE, LONGEST_SILENCE = 15, 3600


def _say(line: str) -> None:
    Bar.write(line, sys.stderr)


class Jobs:
    """At most `most` at a time. One that somebody cancels is not replaced."""

    def __init__(
        self,
        slurm: Slurm,
        most: int,
        clock: Callable[[], float] = time.monotonic,
        say: Callable[[str], None] = _say,
    ) -> None:
        self.most, self._slurm, self._clock, self._say = most, slurm, clock, say
        self.live: dict[str, Status] = {}
        self.ended: dict[str, str] = {}  # the state in which each did
        self._submitted: dict[str, float] = {}
        self._joined: set[str] = set()
        self._false_starts: list[str] = []  # since a job last joined
        self._told: set[str] = set()
        self._stirred = self._polled = self._busy = clock()
        self._retry_at, self._silent_since = -math.inf, math.inf
        self._next_notice: float = FIRST_NOTICE

    def join(self, job: str) -> None:
        """A worker of this job has reached the scheduler."""
        self._joined.add(job)
        self._false_starts.clear()

    def stir(self) -> None:
        """Something has happened, so news is likely."""
        self._stirred = self._clock()

    def poll(self) -> bool:
        """Whether `live` and `ended` have just been brought up to date."""
        now = self._clock()
        if now - self._polled < min(max((now - self._stirred) / 4, SHORTEST_POLL), LONGEST_POLL):
            return False
        self._polled = now
        try:
            statuses = self._slurm.statuses()
        except SlurmError as error:
            self._silent_since = min(self._silent_since, now)
            if now - max(self._silent_since, self._busy) > LONGEST_OUTAGE:
                raise
            self._say_once(f"squeue failed, and will be asked again: {error}")
            return False
        self._silent_since = math.inf
        for job in list(self.live):
            # Some sites answer squeue from a cache, which lacks the newest jobs.
            is_new = now - self._submitted[job] < LONGEST_LAG
            status = statuses.get(job, self.live[job] if is_new else Status(FORGOTTEN))
            self.live[job] = status
            if status.state in ENDED:
                self._end(job, status.state)
        return True

    def supply(self, lacking: int, working: Collection[str]) -> None:
        """Tasks wait for `lacking` jobs, beyond the `working` ones whose workers are connected."""
        is_failing = len(self._false_starts) >= MOST_FALSE_STARTS
        if not working:
            self._give_up_if_hopeless(is_failing)
        if (is_failing and not working) or (self.live and self._clock() < self._retry_at):
            return
        while len(self.live) < min(self.most, len(working) + lacking):
            try:
                job = self._slurm.submit()
            except SlurmError as error:
                if not self.live:
                    raise SlurmError(f"SLURM refused the job: {error}") from None
                self._say_once(f"SLURM refused a further job, and will be asked again: {error}")
                self._retry_at = self._clock() + RETRY_PAUSE
                return
            self.live[job], self._submitted[job] = Status("PENDING"), self._clock()
            self._say_once(f"Submitting SLURM jobs named {self._slurm.name}.")
            self.stir()

    def tell_of_wait(self, is_busy: bool) -> None:
        """While no task runs, say why, at growing intervals."""
        waited = self._clock() - self._busy
        if is_busy:
            self._busy, self._next_notice = self._clock(), FIRST_NOTICE
        elif waited >= self._next_notice:
            self._next_notice = min(4 * waited, waited + LONGEST_SILENCE)
            counts = Counter(map(self._described, self.live))
            jobs = ", ".join(f"{count} {words}" for words, count in counts.items())
            self._say(f"Waiting for SLURM for {Bar.format_interval(waited)}. Jobs: {jobs}.")

    def _described(self, job: str) -> str:
        status = self.live[job]
        if status.state == "RUNNING" and job not in self._joined:
            return "running but not yet connected"
        return status.state.lower() + f" ({status.reason})" * (status.reason != "None")

    def _end(self, job: str, state: str) -> None:
        del self.live[job]
        self.ended[job] = state
        if state == "CANCELLED":
            self.most -= 1
            self._say(f"SLURM job {job} was cancelled, and is not replaced.")
        elif job in self._joined or state == "PREEMPTED":
            how = "reached its wall time" if state == "TIMEOUT" else f"ended ({state})"
            self._say(f"SLURM job {job} {how}.")
        else:
            self._false_starts.append(job)
            self._say(f"SLURM job {job} ended ({state}) at its start: see {self._slurm.log(job)}.")
            if len(self._false_starts) >= MOST_FALSE_STARTS:
                self._retry_at = self._clock() + RETRY_PAUSE

    def _give_up_if_hopeless(self, is_failing: bool) -> None:
        statuses = self.live.values()
        if not self.most:
            raise SlurmError("all SLURM jobs were cancelled")
        if is_failing and not any(each.state == "RUNNING" for each in statuses):
            job = self._false_starts[-1]
            raise SlurmError(
                f"{len(self._false_starts)} SLURM jobs in a row ended before their workers reached "
                f"the scheduler, the last as {self.ended[job]}. {self._slurm.last_words(job)}\n"
                "Check the python, interface and walltime of engine.cluster"
            )
        # Of several partitions, SLURM gives the reason of only one.
        if statuses and all(
            each.state == "PENDING"
            and HOPELESS.fullmatch(each.reason)
            and "," not in each.partitions
            for each in statuses
        ):
            raise SlurmError(
                f"SLURM will never start the jobs ({next(iter(statuses)).reason}): check the "
                "walltime, cores, memory, queue and account of engine.cluster"
            )

    def _say_once(self, line: str) -> None:
        if line not in self._told:
            self._told.add(line)
            self._say(line)
