"""Whether samples have the mean that a model states."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rlfa_bench.conformance.findings import expect
from rlfa_bench.core.arrays import Floats

DRAWS = 4000
# Bernstein's inequality, at a level that thousands of comparisons do not reach by chance
STANDARD_ERRORS, RANGES = 6, 12


@dataclass(frozen=True)
class Sample:
    where: str
    values: Floats
    stated: float
    slack: float = 0.0  # the model's own error


def expect_agreement(samples: Sequence[Sample], quantity: str, advice: str) -> None:
    # One sample may miss a rare outcome, so the range is taken over them all.
    spread = np.ptp(np.concatenate([sample.values for sample in samples]))
    for sample in samples:
        n, mean = len(sample.values), sample.values.mean()
        margin = STANDARD_ERRORS * sample.values.std() / np.sqrt(n) + RANGES * spread / n
        expect(
            abs(mean - sample.stated) <= margin + sample.slack + 1e-6 * (abs(mean) + 1e-3),
            f"{sample.where}, {quantity} averages {mean:.4g} over {n} draws and should be "
            f"{sample.stated:.4g}: {advice}",
        )


def place(state: Floats, action: int) -> str:
    return f"at state {np.array2string(state, precision=3, threshold=6)} and action {action}"
