"""Rewards that are drawn around those of a table, independently of the next state."""

from typing import Any, NamedTuple

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.native.compiled import inlined


class RewardNoise(NamedTuple):
    bernoulli: bool = False  # 1 with the table's reward as its chance, and else 0
    deviation: float = 0.0  # of Gaussian noise

    @classmethod
    def of(cls, setting: Any) -> RewardNoise:
        """From the setting `reward_noise`."""
        if not isinstance(setting, str):
            return cls(deviation=checks.number("reward_noise", setting, 0, 1e100))
        if setting != "bernoulli":
            raise InputError(f"reward_noise must be bernoulli or a deviation, got {setting!r}")
        return cls(bernoulli=True)

    @property
    def assumptions(self) -> frozenset[str]:
        """Of rewards whose means lie in [0, 1]."""
        return frozenset(() if self.deviation else ["unit_rewards"])

    def widened(self, low: float = 0.0, high: float = 1.0) -> tuple[float, float]:
        """A range of the means, wide enough that Hoeffding's inequality for it covers the noise."""
        margin = max(self.deviation - (high - low) / 2, 0.0)
        return low - margin, high + margin

    def around(self, means: Floats, rng: np.random.Generator) -> Floats:
        if self.bernoulli:
            return (rng.random(means.shape) < means).astype(float)
        return rng.normal(means, self.deviation) if self.deviation else means


@inlined
def noisy(noise: RewardNoise, mean: float, rng: np.random.Generator) -> float:
    """`around`, for one reward in compiled code."""
    if noise.bernoulli:
        return np.float64(np.int32(rng.random() < mean))  # a branch would be mispredicted
    return mean + noise.deviation * rng.standard_normal() if noise.deviation else mean
