"""One seed of one cell: what a worker is given, and what it gives back."""

import time
import traceback
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np

from rlfa_bench.core.array_cache import ArrayCache
from rlfa_bench.core.contracts import Measurements
from rlfa_bench.core.sources import PACKAGE
from rlfa_bench.core.streams import Streams
from rlfa_bench.experiment.config.parts import build, build_learner, build_sampling
from rlfa_bench.experiment.functions import is_function, measure_function
from rlfa_bench.experiment.store.fingerprints import OURS, data_files, modules_of, planned_code
from rlfa_bench.experiment.store.inputs import Inputs, changes
from rlfa_bench.experiment.store.live import Parcel, forget_results, packed
from rlfa_bench.experiment.store.observer import Seen, observer
from rlfa_bench.sampling.loop import NO_CACHE, measure


@dataclass(frozen=True)
class Task:
    cell: str
    number: int
    base_seed: int
    parts: Any  # the configs by group; a Parcel of them, if live objects are on their way
    made_of: dict[str, str]
    live_modules: list[str]
    truth_scope: str
    run: str = ""  # between runs anything may have changed
    recheck: Sequence[str] = ()  # inputs whose states to tell, whether or not it uses them

    def packed(self) -> Task:
        """Fit to be sent to another process."""
        return replace(self, parts=packed(self.parts, self.live_modules))

    def opened(self) -> Task:
        return replace(self, parts=self.parts.opened()) if isinstance(self.parts, Parcel) else self


@dataclass(frozen=True)
class Outcome:
    """Measurements as plain lists, or else a failure: one line, and then any traceback."""

    values: dict[str, list[float]] = field(default_factory=dict)
    truth_errors: dict[str, float] = field(default_factory=dict)
    truth: str = ""
    profile: dict[str, Any] | None = None
    failure: str = ""
    started: float = field(default_factory=time.time)
    seconds: float = 0.0
    inputs: Inputs = field(default_factory=dict)
    written: list[str] = field(default_factory=list)  # the files that it left behind

    @property
    def problem(self) -> str:
        undefined = [name for name, values in self.values.items() if any(map(isnan, values))]
        return self.failure or (f"{', '.join(undefined)} came out NaN" if undefined else "")


class Lost(Outcome):
    """The task's process was stopped, so it could tell nothing of its inputs."""


def run_task(task: Task, cache_folder: Path) -> Outcome:
    """Measure it, and tell what it depends on: for results that will be stored."""
    run, seen = _this_run(task.run or uuid.uuid4().hex), Seen()
    try:
        with run.observer.watching(seen):
            opened = task.opened()
    except Exception as error:
        return _failed(error, time.time())
    modules = run.modules(opened, in_place=opened is task)
    if changed := run.unplanned(opened, modules):
        return Outcome(failure=f"{changed} since the sweep was planned, or on a worker: run again")
    cache = ArrayCache(cache_folder, task.truth_scope)
    with run.observer.watching(seen, modules, data_files(opened.parts)):
        outcome = measure_task(opened, cache)
        seen.failed = bool(outcome.failure)
    inputs = run.observer.inputs(seen, task.cell, modules, task.live_modules)
    inputs |= {name: run.observer.state(name) for name in task.recheck}
    return replace(outcome, inputs=inputs, written=sorted(seen.written))


class _Run:
    """What a process need find out only once in a run."""

    def __init__(self, name: str) -> None:
        self.observer = observer()
        self.observer.start_run()
        self._modules: dict[str, frozenset[str]] = {}
        self._unplanned: dict[str, str] = {}
        self._code: dict[str, str] = {}

    def modules(self, task: Task, in_place: bool) -> frozenset[str]:
        if task.cell not in self._modules:
            self._modules[task.cell] = modules_of(task.parts)
            if in_place:
                forget_results(task.parts)
        return self._modules[task.cell]

    def unplanned(self, task: Task, modules: frozenset[str]) -> str:
        """A module counts as it was first met, since it is not loaded again."""
        if task.cell not in self._unplanned:
            code = {
                name: state if name == OURS else self._code.setdefault(name, state)
                for name, state in planned_code(modules).items()
            }
            names = [name for name in code if task.made_of.get(name, code[name]) != code[name]]
            self._unplanned[task.cell] = changes(task.made_of, code, names)
        return self._unplanned[task.cell]


_this_run = lru_cache(1)(_Run)


def measure_task(task: Task, cache: ArrayCache = NO_CACHE) -> Outcome:
    """The bare measuring, which looks at neither the disk nor the task's code."""
    started = time.time()
    try:
        measured = _measure(task.opened(), cache)
        profile = measured.profile if task.number == 0 else None
        return Outcome(
            values={name: [*map(float, values)] for name, values in measured.values.items()},
            truth_errors={name: float(error) for name, error in measured.truth_errors.items()},
            truth=measured.truth,
            profile=profile and {key: np.asarray(part).tolist() for key, part in profile.items()},
            started=started,
            seconds=time.time() - started,
        )
    except (Exception, SystemExit) as error:
        return _failed(error, started)


def _failed(error: BaseException, started: float) -> Outcome:
    headline = f"{type(error).__name__}: {error}".splitlines()[0]
    return Outcome(failure=f"{headline}\n{_users_traceback(error)}", started=started)


def _users_traceback(error: BaseException) -> str:
    """From the first frame that is not ours, if there is one."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(f"{PACKAGE}."):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames or error.__traceback__))


def _measure(task: Task, cache: ArrayCache) -> Measurements:
    streams = Streams(task.base_seed, task.number)
    if is_function(task.parts):
        return measure_function(task.parts, streams)
    env, sampling = build("env", task.parts["env"]), build_sampling(task.parts["sampling"])
    new_learner = partial(build_learner, task.parts["algo"], streams)
    return measure(sampling, env, new_learner, streams, cache)
