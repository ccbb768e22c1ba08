"""The built-in discounted problems, with the errors of a learner."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.streams import Streams
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.envs.cone import Cone
from rlfa_bench.envs.control import Control
from rlfa_bench.envs.manufactured import Manufactured
from rlfa_bench.envs.replacement import Replacement
from rlfa_bench.envs.unbounded import Unbounded
from rlfa_bench.metrics.points import sup_points
from rlfa_bench.sampling.trajectory import Trajectory
from rlfa_bench.truth.discounted import ground_truth

SIZES = (2**10, 2**13, 2**16)
_SAMPLING = Trajectory(SIZES)


@dataclass(frozen=True)
class Problem:
    env: Any
    setting: str = ""

    @property
    def name(self) -> str:
        return f"{type(self.env).__name__.lower()}, d = {self.env.dim}" + self.setting

    def data(self, size: int, streams: Streams) -> Transitions:
        return _SAMPLING.draw(self.env, size, streams)

    def errors(self, learner: Any) -> tuple[float, float]:
        """The sup error and the mean error."""
        wide, typical = (np.abs(learner.q(at) - q).max(axis=1) for at, q in self._truths)
        return wide.max(), typical.mean()

    @cached_property
    def _truths(self) -> list[tuple[Floats, Floats]]:
        places = sup_points(self.env, SIZES[-1]), _SAMPLING.stationary_states(self.env, Streams())
        return [(at, ground_truth(self.env, at, tolerance=1e-3)[0]) for at in places]


PROBLEMS = [
    *(Problem(kind(dim=dim)) for kind in (Control, Manufactured, Cone) for dim in (1, 2, 3)),
    Problem(Replacement()),
    Problem(Unbounded(dim=2)),
]
OTHER_SETTINGS = [
    *(
        Problem(kind(dim=dim, noise=noise), f", noise {noise:g}")
        for kind in (Control, Cone)
        for dim in (1, 2)
        for noise in (0.02, 3)
    ),
    Problem(Control(dim=2, gamma=0.99), ", γ = 0.99"),
    Problem(Control(dim=2, n_actions=5), ", 5 actions"),
]
