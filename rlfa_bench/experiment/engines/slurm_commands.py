"""SLURM's own programs, for the jobs of one run."""

import os
import shutil
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from rlfa_bench.core.checks import InputError

SECONDS_TO_ANSWER = 120
LOG_LINES = 12


class SlurmError(OSError):
    pass


@dataclass(frozen=True)
class Status:
    state: str
    reason: str = "None"
    partitions: str = ""


class Slurm:
    """The jobs share a name that no others have. So one call cancels them all, even a job whose
    number never came back because Ctrl-C stopped `sbatch`."""

    def __init__(self, script: str, name: str, log_folder: str | None = None) -> None:
        for program in ("sbatch", "squeue", "scancel"):
            if not shutil.which(program):
                raise InputError(
                    f"engine=slurm needs {program}, which is not on PATH: "
                    "run this on a login node of the cluster"
                )
        self.name = f"{name}-{uuid.uuid4().hex[:8]}"
        self._script, self._log_folder = script, log_folder

    def submit(self) -> str:
        """The new job's number."""
        options = ["--parsable", "--no-requeue", f"--job-name={self.name}"]
        if self._log_folder:
            options += [f"--output={self.log('%j')}", f"--error={self.log('%j')}"]
        # A site's wrapper may print lines of its own first.
        answer = _call("sbatch", *options, stdin=self._script).strip()
        number = answer.rpartition("\n")[2].partition(";")[0]
        if not number.isdecimal():
            raise SlurmError(f"sbatch gave no job number, but {answer!r}")
        return number

    def statuses(self) -> dict[str, Status]:
        """By number. SLURM forgets a job some minutes after its end."""
        options = "--all", "--states=all", "--noheader", "--format=%i|%T|%r|%P"
        lines = _call("squeue", "--me", f"--name={self.name}", *options).splitlines()
        rows = (line.strip().split("|") for line in lines)
        return {number: Status(*fields) for number, *fields in rows if len(fields) == 3}

    def cancel_all(self) -> None:
        _call("scancel", f"--user={os.getuid()}", f"--name={self.name}")

    def log(self, job: str) -> Path:
        return Path(self._log_folder or "", f"slurm-{job}.out")

    def last_words(self, job: str) -> str:
        path = self.log(job)
        try:
            lines = path.read_text("utf-8", errors="replace").splitlines()[-LOG_LINES:]
        except OSError:
            return f"It left no {path}: can its node write to that folder?"
        return "\n    ".join([f"{path} ends with:", *lines]) if lines else f"{path} is empty."


def _call(*command: str, stdin: str = "") -> str:
    # These variables are filters, which could hide our jobs.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment,
            timeout=SECONDS_TO_ANSWER,
            start_new_session=True,  # a second Ctrl-C must not stop scancel
        )
    except subprocess.TimeoutExpired:
        raise SlurmError(f"{command[0]} did not answer in {SECONDS_TO_ANSWER} s") from None
    if done.returncode:
        words = (done.stderr or done.stdout).strip()
        raise SlurmError(words or f"{command[0]} failed with status {done.returncode}")
    return done.stdout
