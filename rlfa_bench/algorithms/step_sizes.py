"""The step sizes of stochastic approximation."""

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.native.compiled import compiled, inlined

# scale, offset, rate and power, as compiled code takes them
Schedule = tuple[float, float, float, float]
# From the step EXACT_FROM on, five terms of a binomial series give a BLOCK of steps to rounding.
BLOCK, EXACT_FROM = 64, 2**16


class StepSize:
    """α_n = scale / (offset + rate·n)^power, for n = 1, 2, …"""

    def __init__(
        self, scale: float = 1.0, offset: float = 0.0, rate: float = 1.0, power: float = 1.0
    ) -> None:
        self.schedule: Schedule = (
            checks.positive("the step size's scale", scale),
            checks.number("the step size's offset", offset, least=0),
            checks.positive("the step size's rate", rate),
            checks.number("the step size's power", power, 0, 1),
        )


def schedule_of(step_size: StepSize | float) -> Schedule:
    """A number is a constant step."""
    if isinstance(step_size, StepSize):
        return step_size.schedule
    return StepSize(checks.positive("a step size", step_size), power=0).schedule


@inlined
def step_at(schedule: Schedule, n: float) -> float:
    scale, offset, rate, power = schedule
    if power == 0:
        return scale
    return scale / (offset + rate * n) if power == 1 else scale * (offset + rate * n) ** -power


@compiled()
def steps_after(schedule: Schedule, done: int, count: int) -> Floats:
    """α_n for the next `count` steps. A power for each would be half of TD's time."""
    _, offset, rate, power = schedule
    skipped = (done + 1) % BLOCK
    blocks = np.empty(((skipped + count) // BLOCK + 1, BLOCK))
    for row in range(len(blocks)):
        first = done + 1 - skipped + row * BLOCK
        if first < EXACT_FROM:
            for ahead in range(BLOCK):
                blocks[row, ahead] = step_at(schedule, first + ahead)
            continue
        step, growth = step_at(schedule, first), rate / (offset + rate * first)
        for ahead in range(BLOCK):
            share = 1.0  # of the first step: (1 + ahead·growth)^(−power)
            for term in range(5, 0, -1):
                share = 1 - (power + term - 1) / term * (ahead * growth) * share
            blocks[row, ahead] = step * share
    return blocks.ravel()[skipped : skipped + count]
