"""Where √K begins, by calculation and by running: `python -m benchmarks.onset`.

With a bonus β/√n, the worse of two actions whose values differ by Δ is taken n times in K, where
β/√n − β/√(K − n) = Δ. The cost Δ·n is at most 0.226·β·√K. √K begins when that overtakes the cost
of the family's largest gap, which is higher for a reason of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from rlfa_bench.algorithms.regret.ucb_q_learning import UCBQLearning
from rlfa_bench.algorithms.regret.ucbvi import UCBVI
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.by_gap import Gamble, GappedArms
from rlfa_bench.sampling.episodes import Episodic
from rlfa_bench.sampling.loop import measure


def cost(difference: float, k: float) -> float:
    """Δ·n for β = 1. So here and below, episodes and costs are in units of β²."""
    return difference * brentq(lambda n: n**-0.5 - (k - n) ** -0.5 - difference, 1e-9, k / 2)


def hardest(k: float) -> tuple[float, float]:
    """The Δ that costs most, and its cost."""
    found = minimize_scalar(lambda difference: -cost(difference, k), bounds=(1e-3, 1))
    return found.x, -found.fun


@dataclass(frozen=True)
class Family:
    name: str
    member: Callable[..., Any]
    difference: float  # Δ at gap 1
    cost_of_largest: Callable[[float], float]

    @property
    def onset(self) -> float:
        return brentq(lambda k: hardest(k)[1] - self.cost_of_largest(k), 4, 1e4)


# UCBVI clips Q at 1, and a tie goes to the worse arm: so it is pulled until its bonus is under 1.
BANDIT = Family("`bernoulli_arms`", GappedArms, 1, lambda k: 1.0)
# At gap 1 each action alone reaches its end state, with chance 1/2. The two actions there share
# those visits, so that state's bonus is 2β/√n. Half of it comes back, and doubles the bonus.
GAMBLE = Family(
    "`gamble`", partial(Gamble, 2, 3, by_step=True), 0.5, lambda k: 4 * cost(0.5, k / 4)
)
AVERAGED = 3 / 2.5  # Q-learning averages its past bonuses: (H + 1)/(H + 1/2) times the last

# The learner, its family, the largest K, the seeds, and β for that K
RUNS = [
    ("`ucbvi`", UCBVI, BANDIT, 2**20, 8, lambda k: 7 * np.log(200 * k)),
    ("`ucbvi`", UCBVI, GAMBLE, 2**27, 1, lambda k: 14 * np.log(2400 * k)),
    (
        "`ucb_q_learning`",
        UCBQLearning,
        GAMBLE,
        2**19,
        24,
        lambda k: AVERAGED * np.sqrt(8 * np.log(480 * k)),
    ),
]


def overtaking(learner: Any, family: Family, largest: int, seeds: int) -> float:
    """log₂ of the K at which the gap that should then be hardest overtakes the largest gap."""
    powers = np.log2(largest) - np.arange(24, -1, -1) / 8
    sampling = Episodic([round(2**power) for power in powers], "regret")

    def regret(gap: float) -> Any:
        run = partial(measure, sampling, family.member(gap=gap), learner)
        return np.mean([run(Streams(0, seed)).values["regret"] for seed in range(seeds)], axis=0)

    lead = np.log(regret(hardest(family.onset)[0] / family.difference) / regret(1.0))
    return float(np.interp(0, lead, powers, left=np.nan, right=np.nan))


def main() -> None:
    print("| Learner | Family | β | Calculated | Run |\n|---|---|--:|--:|--:|")
    for name, learner, family, largest, seeds, bonus in RUNS:
        beta, found = bonus(largest), overtaking(learner, family, largest, seeds)
        calculated = f"{family.onset:.0f}·β² = 2^{np.log2(family.onset * beta**2):.2f}"
        print(f"| {name} | {family.name} | {beta:.0f} | {calculated} | 2^{found:.2f} |", flush=True)


if __name__ == "__main__":
    main()
