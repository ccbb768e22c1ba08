"""Q fitted to a log, in the log's own units and labels."""

# Or inspect.signature would raise on the types that only the checker imports
from __future__ import annotations

import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.logs import model_file
from rlfa_bench.logs.learners import Learnt, Method, learn
from rlfa_bench.logs.scaling import Scaling
from rlfa_bench.logs.spelling import label_key

if TYPE_CHECKING:
    from rlfa_bench.logs.steps import Log

MODEL_FILE = "model.npz"
NO_ACTION = -1
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Estimates:
    """Each by state and action."""

    q: Floats
    distances: Floats  # to the farthest of the samples averaged, in scaled coordinates
    supported: Bools
    resolution: float

    @cached_property
    def tied(self) -> Bools:
        """By state: whether several actions are supported, and all of them have one value."""
        best = self.q.max(axis=1, where=self.supported, initial=-np.inf)
        worst = self.q.min(axis=1, where=self.supported, initial=np.inf)
        alike = best - worst <= self.resolution + _ROUNDING * np.abs(best)
        return alike & (self.supported.sum(axis=1) > 1)

    @cached_property
    def greedy(self) -> Ints:
        """By state, the best of the supported actions; NO_ACTION if there is none or all tie."""
        best = np.where(self.supported, self.q, -np.inf).argmax(axis=1)
        return np.where(self.supported.any(axis=1) & ~self.tied, best, NO_ACTION)


@dataclass(frozen=True, repr=False)
class FittedModel:
    coordinates: list[str]
    labels: list[list[str] | None]  # by coordinate: its labels, or None for a number
    actions: list[str]
    scaling: Scaling
    learnt: Learnt

    def __repr__(self) -> str:
        names = f"coordinates={self.coordinates}, actions={self.actions}"
        return f"FittedModel({names}, method={self.method!r}, k={self.k})"

    @property
    def method(self) -> Method:
        return self.learnt.method

    @property
    def k(self) -> int:
        return self.learnt.learner.k

    @property
    def gamma(self) -> float:
        return self.learnt.learner.gamma

    def q(self, states: Any) -> Floats:
        """Of shape (n, number of actions), whether or not there is data nearby."""
        return self.learnt.learner.q_and_radii(self.scaling(self._coded(states)))[0]

    def greedy(self, states: Any) -> list[str | None]:
        """The best action that has data near each state; None if there is none or all tie."""
        return [None if a == NO_ACTION else self.actions[a] for a in self.estimate(states).greedy]

    def estimate(self, states: Any) -> Estimates:
        return self.estimate_coded(self._coded(states))

    def estimate_coded(self, states: Floats) -> Estimates:
        """For states as the readers give them, with each label's place in `labels`."""
        points, offsets = self.scaling(states), self.scaling.offsets(states)
        q, radii = self.learnt.learner.q_and_radii(points)
        if offsets.any():
            radii = np.hypot(radii, offsets[:, None])
        supported = self.learnt.support(points, radii, offsets)
        return Estimates(q, radii, supported, self.learnt.resolution)

    def save(self, path: Path | str) -> None:
        parts = self.coordinates, self.labels, self.actions, self.scaling, self.learnt
        with Path(path).open("xb") as file:
            np.savez(file, **model_file.arrays_of(*parts))

    def _coded(self, states: Any) -> Floats:
        """A data frame's columns are taken by name."""
        if hasattr(states, "columns"):
            if missing := [name for name in self.coordinates if name not in states.columns]:
                raise InputError(f"states has no column {missing[0]!r}")
            states = states[self.coordinates]
        dim = len(self.coordinates)
        if any(self.labels):
            states = np.array(states, object, ndmin=1)
            if states.shape[-1] == dim or (states.ndim == 1 and dim == 1):
                states = states.reshape(-1, dim)
                for column, name, known in zip(
                    states.T, self.coordinates, self.labels, strict=True
                ):
                    column[:] = _codes(name, column, known) if known else column
            else:
                raise InputError(f"states must have shape (n, {dim}), got {states.shape}")
        return checks.points("states", states, dim)


def _codes(name: str, cells: Any, known: list[str]) -> list[int]:
    places = {label_key(label): at for at, label in enumerate(known)}
    codes = {cell: places.get(label_key(str(cell)), -1) for cell in set(cells)}
    if unknown := [cell for cell, code in codes.items() if code < 0]:
        raise InputError(f"{unknown[0]!r} is not one of the log's labels for {name}")
    return [codes[cell] for cell in cells]


def fit_model(
    log: Log,
    gamma: float,
    k: int | str = "auto",
    rescale: bool = True,
    progress: Callable[[float], None] | None = None,
) -> FittedModel:
    """With a number for `k`, each estimate is the mean over that many steps."""
    gamma = checks.discount("gamma", gamma)
    scaling = Scaling.of(log.data.states, np.array([len(own or ()) for own in log.labels]), rescale)
    learnt = learn(scaled(log.data, scaling), scaling.coded, gamma, k, progress)
    return FittedModel(log.coordinates, log.labels, log.actions, scaling, learnt)


def scaled(data: Transitions, scaling: Scaling) -> Transitions:
    states, following = scaling(data.states), scaling(data.next_states)
    return Transitions(
        states, data.actions, data.rewards, following, data.terminated, data.n_actions
    )


def load_model(path: Path | str) -> FittedModel:
    """From the folder that `fit` wrote, or the model file in it. No code in the file can run."""
    path = Path(path) / MODEL_FILE if Path(path).is_dir() else Path(path)
    damage = (OSError, EOFError, ValueError, TypeError, LookupError, zipfile.BadZipFile, zlib.error)
    try:
        with path.open("rb") as file:
            stored = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        if (version := stored["format"].item()) in range(1, model_file.FORMAT + 1):
            return FittedModel(*model_file.parts_of(stored))
    except damage as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a model that `fit` wrote: {cause}") from None
    raise InputError(
        f"{path} has model format {version}, and this version reads up to {model_file.FORMAT}: "
        "upgrade rlfa-bench"
    )
