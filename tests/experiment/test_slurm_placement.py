"""The SLURM engine's decisions, on a simulated cluster with a clock of its own."""

import math
import random
from concurrent.futures import Future
from dataclasses import dataclass

import pytest

from rlfa_bench.experiment.engines.slurm_commands import SlurmError, Status
from rlfa_bench.experiment.engines.slurm_jobs import Jobs
from rlfa_bench.experiment.engines.slurm_placement import Placement, Worker

WALL, START_UP = 100, 3


@dataclass(eq=False)
class Work:
    seconds: float
    kills: bool = False  # its whole job, when its seconds are up
    tries: int = 0


class Cluster:
    """Stands for both SLURM and Dask. A job is COMPLETING for two seconds after its workers go."""

    name = "ours"

    def __init__(self, most=1, slots=1, delays=(0,)):
        self.now, self.slots, self.delays = 0, slots, delays
        self.starts, self.ends, self.running, self.said = {}, {}, [], []
        self.broken = lambda job: False
        self.limit, self.reason, self.partitions = math.inf, "Priority", "main"
        self.is_down, self.polls, self.most_live = False, 0, 0
        self.jobs = Jobs(self, most, lambda: self.now, self.said.append)
        self.placement = Placement(self.jobs, slots, self.workers, self.send)

    def submit(self):
        live = len(self.starts) - len(self.ends)
        if live >= self.limit:
            raise SlurmError("sbatch: error: QOSMaxSubmitJobPerUserLimit")
        self.most_live = max(self.most_live, live + 1)
        number = len(self.starts)
        self.starts[str(number)] = self.now + self.delays[number % len(self.delays)]
        return str(number)

    def statuses(self):
        self.polls += 1
        if self.is_down:
            raise SlurmError("Unable to contact slurm controller")
        return {job: self.status(job) for job in self.starts}

    def status(self, job):
        if job in self.ends:
            moment, state = self.ends[job]
            return Status(state if self.now > moment + 2 else "COMPLETING")
        if self.now < self.starts[job]:
            return Status("PENDING", self.reason, self.partitions)
        return Status("RUNNING")

    def log(self, job):
        return f"slurm-{job}.out"

    def last_words(self, job):
        return f"the log of {job}"

    def workers(self):
        up = [job for job, start in self.starts.items() if self.now >= start + START_UP]
        return [Worker(job, job, job, self.slots) for job in up if job not in self.ends]

    def send(self, work, job):
        work.tries += 1
        self.running.append((work, job, self.now + work.seconds, remote := Future()))
        assert sum(job == other for _, other, _, _ in self.running) <= self.slots
        return remote

    def end(self, job, state):
        self.ends.setdefault(job, (self.now, state))
        self.running = [each for each in self.running if each[1] != job]

    def tick(self):
        self.now += 1
        for job, start in self.starts.items():
            if job not in self.ends and self.now >= start + (1 if self.broken(job) else WALL):
                self.end(job, "FAILED" if self.broken(job) else "TIMEOUT")
        for each in list(self.running):
            work, job, due, remote = each
            if due <= self.now and work.kills:
                self.end(job, "OUT_OF_MEMORY")
            elif due <= self.now and each in self.running:
                self.running.remove(each)
                remote.set_result(work)

    def run(self, works, events=None):
        """As the runner does. By work, what it gave or why it failed."""
        ahead, outcomes = list(works), {}
        while ahead or not all(each.done() for each in outcomes.values()):
            assert self.now < 20_000, "waits for ever"
            room = self.placement.room()
            while ahead and sum(not each.done() for each in outcomes.values()) < room:
                work = ahead.pop(0)
                outcomes[work] = self.placement.submit(work)
            self.tick()
            (events or {}).get(self.now, lambda: None)()
        return [str(each.exception() or "") or each.result() for each in outcomes.values()]


@pytest.mark.parametrize("seed", range(20))
def test_exactly_the_tasks_that_cannot_finish_are_blamed(seed):
    rng = random.Random(seed)
    cluster = Cluster(rng.randint(1, 4), rng.randint(1, 4), [rng.randint(0, 80) for _ in range(7)])
    works = [Work(rng.choice([1, 20, 60, 94])) for _ in range(16)]
    works += [too_long := Work(WALL), killer := Work(rng.randint(1, 50), kills=True)]
    rng.shuffle(works)
    found = dict(zip(works, cluster.run(works), strict=True))
    assert "does not fit in the wall time" in found.pop(too_long)
    assert "kept killing" in found.pop(killer)
    assert all(work is result for work, result in found.items())
    assert cluster.most_live <= cluster.jobs.most


def test_a_long_task_is_not_passed_among_jobs_that_are_half_over():
    cluster = Cluster(most=2, delays=[0, 50, *[10] * 50])
    works = [Work(40), long := Work(90), *(Work(2) for _ in range(300))]
    assert cluster.run(works) == works
    assert long.tries == 3


def test_only_the_jobs_that_tasks_wait_for_are_submitted():
    cluster = Cluster(most=8, slots=4)
    cluster.run([Work(1) for _ in range(5)])
    assert len(cluster.starts) == 2


@pytest.mark.parametrize("state", ["PREEMPTED", "NODE_FAIL"])
def test_no_task_is_blamed_for_the_clusters_faults(state):
    cluster, work = Cluster(), Work(90)
    events = {30 * (n + 1): lambda n=n: cluster.end(str(n), state) for n in range(6)}
    assert cluster.run([work], events) == [work]
    assert len(cluster.starts) == 7


def test_a_cancelled_job_is_not_replaced_and_the_last_ends_the_run():
    cluster, works = Cluster(most=2), [Work(30), Work(30)]
    assert cluster.run(works, {10: lambda: cluster.end("0", "CANCELLED")}) == works
    assert len(cluster.starts) == 2
    with pytest.raises(SlurmError, match="all SLURM jobs were cancelled"):
        cluster.run(works, {cluster.now + 5: lambda: cluster.end("1", "CANCELLED")})


@pytest.mark.parametrize("most", [1, 4])
def test_jobs_that_die_at_their_start_end_the_run_with_a_log(most):
    cluster = Cluster(most, delays=[0, 7, 70])
    cluster.broken = lambda job: True
    with pytest.raises(SlurmError, match=r"the last as FAILED\. the log of"):
        cluster.run([Work(1) for _ in range(4)])
    assert len(cluster.starts) <= most + 2


def test_a_bad_node_neither_ends_the_run_nor_floods_the_queue():
    cluster, works = Cluster(most=5), [Work(10) for _ in range(8)]
    cluster.broken = lambda job: job != "4"
    assert cluster.run(works) == works
    assert len(cluster.starts) <= 5 + 2 * 4


def test_a_refusal_ends_the_run_only_if_no_job_is_left():
    cluster, works = Cluster(most=4), [Work(60) for _ in range(4)]
    cluster.limit = 1
    assert cluster.run(works) == works
    assert sum("QOSMaxSubmitJobPerUserLimit" in line for line in cluster.said) == 1
    cluster.limit = 0
    with pytest.raises(SlurmError, match="sbatch: error: QOSMaxSubmitJobPerUserLimit"):
        cluster.run(works)


def test_a_long_wait_is_told_a_few_times_and_asks_little_of_slurm():
    cluster = Cluster(delays=[3000])
    cluster.run([Work(1)])
    waits = [line for line in cluster.said if line.startswith("Waiting")]
    assert 3 <= len(waits) <= 5
    assert all("1 pending (Priority)" in line for line in waits)
    assert cluster.polls < 3000 / 20


@pytest.mark.parametrize("reason", ["PartitionTimeLimit", "QOSMaxWallDurationPerJobLimit"])
def test_a_job_that_can_never_start_ends_the_run(reason):
    cluster, work = Cluster(delays=[50]), Work(1)
    cluster.reason = reason
    with pytest.raises(SlurmError, match=reason):
        cluster.run([work])
    cluster = Cluster(delays=[50])
    cluster.reason, cluster.partitions = reason, "short,long"
    assert cluster.run([work]) == [work]


def test_a_job_that_squeue_does_not_list_is_taken_for_ended_but_not_at_once():
    cluster, works = Cluster(), [Work(60), Work(60)]
    cluster.statuses = dict
    assert cluster.run(works) == works
    assert len(cluster.starts) == 2


def test_an_absent_controller_is_borne_for_a_while():
    cluster, works = Cluster(), [Work(60), Work(60)]
    cluster.is_down = True
    assert cluster.run(works, {400: lambda: setattr(cluster, "is_down", False)}) == works
    cluster.is_down = True
    with pytest.raises(SlurmError, match="Unable to contact"):
        cluster.run(works)
