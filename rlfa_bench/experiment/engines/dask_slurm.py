"""A Dask scheduler here, and its workers in SLURM jobs.

dask-jobqueue makes the scheduler and the job script. It does not submit the jobs, since it would
neither report a refusal nor notice a job's end.
"""

import logging
import math
import sys
import warnings
from contextlib import ExitStack
from functools import partial
from typing import Any

from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.engines import dask_worker
from rlfa_bench.experiment.engines.slurm_commands import Slurm, SlurmError
from rlfa_bench.experiment.engines.slurm_jobs import Jobs
from rlfa_bench.experiment.engines.slurm_placement import Placement, Worker

# Tasks get processes of their own, so one worker will do. They then share memory and ground truth.
DEFAULTS = {"processes": 1, "job_name": "rlfa-bench", "silence_logs": logging.CRITICAL}


def open_cluster(make: partial[Any]) -> Any:
    # The manual says where the keys for TLS go.
    warnings.filterwarnings("ignore", "Using a temporary security object")
    try:
        return make(**DEFAULTS | make.keywords)
    except (RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"engine.cluster: {error}") from None


def open_placement(
    client: Any, host: str, task_memory: float, most_jobs: int, opened: ExitStack
) -> Placement:
    """For the client of such a cluster. Closing `opened` cancels the jobs."""
    cluster = client.cluster
    options = cluster.new_spec["options"]
    # A Python that lacks this package then fails at its start, where the cause is plain.
    arguments = [*options.get("worker_extra_args", []), "--preload", dask_worker.__name__]
    template = cluster.job_cls(
        cluster.scheduler.contact_address or cluster.scheduler.address,
        name="job-${SLURM_JOB_ID}",
        **options | {"worker_extra_args": arguments},
    )
    if task_memory > template.worker_memory:
        raise InputError(
            f"a task needs about {task_memory / 1e9:,.1f} GB of memory and a job has "
            f"{template.worker_memory / 1e9:,.1f} GB: raise engine.cluster.memory"
        )
    # Placement alone judges a lost task.
    cluster.scheduler.allowed_failures = math.inf
    slurm = Slurm(template.job_script(), template.job_name, template.log_directory)
    opened.callback(_cancel, slurm)

    def workers() -> list[Worker]:
        return [
            Worker(
                job=each.name.split("-")[1],
                name=each.name,
                address=each.address,
                slots=dask_worker.slots(each.nthreads, each.memory_limit, task_memory),
                identity=each.server_id,
            )
            for each in list(cluster.scheduler.workers.values())
            if str(each.name).startswith("job-")
        ]

    def send(task: Any, address: str) -> Any:
        return client.submit(dask_worker.run_hosted, host, task, pure=False, workers=[address])

    return Placement(Jobs(slurm, most_jobs), template.worker_cores, workers, send)


def _cancel(slurm: Slurm) -> None:
    try:
        slurm.cancel_all()
    except SlurmError as error:
        print(f"Jobs may be left: run scancel --name={slurm.name}. {error}", file=sys.stderr)
