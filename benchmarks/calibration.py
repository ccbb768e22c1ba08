"""How often the interval and the verdict are right, on simulated studies with a known slope.

Run with `python -m benchmarks.calibration [BASE_SEED]`.
"""

import sys
from collections.abc import Callable

import numpy as np

from rlfa_bench.analysis.rates import fit_rate
from rlfa_bench.analysis.verdicts import Band
from rlfa_bench.core.arrays import Floats

SIZES = 2.0 ** np.arange(10, 21)
EXPONENT = -1 / 3
BAND = Band.around(EXPONENT, SIZES)
SEEDS = (5, 10, 30)
STUDIES = 20_000

Draw = Callable[[tuple[int, ...]], Floats]


def correlated(draw: Draw, shape: tuple[int, ...], correlation: float = 0.7) -> Floats:
    """Unit variance, each size correlated with the one before, as on one growing trajectory."""
    noise = draw(shape)
    for at in range(1, shape[-1]):
        fresh = (1 - correlation**2) ** 0.5 * noise[..., at]
        noise[..., at] = correlation * noise[..., at - 1] + fresh
    return noise


def log_noises(rng: np.random.Generator, shape: tuple[int, ...]) -> dict[str, Floats]:
    """Each has mean 0 at every size, and is added to the log of the error."""
    unequal = np.linspace(0.4, 0.1, shape[-1])
    centred = np.log(SIZES) - np.log(SIZES).mean()

    def skewed(shape: tuple[int, ...]) -> Floats:  # Gumbel's law, that of a maximum
        return (rng.gumbel(size=shape) - np.euler_gamma) / (np.pi / 6**0.5)

    def log_absolute(shape: tuple[int, ...]) -> Floats:  # that of log |one normal error|
        return (np.log(np.abs(rng.normal(size=shape))) + (np.euler_gamma + np.log(2)) / 2) / 1.1107

    normal = rng.standard_normal
    return {
        "independent": 0.25 * normal(shape),
        "correlated": 0.25 * correlated(normal, shape),
        "correlated, unequal": unequal * correlated(normal, shape),
        "correlated, unequal, skewed right": unequal * correlated(skewed, shape),
        "correlated, unequal, skewed left": unequal * correlated(log_absolute, shape),
        "heavy tails (t, 5 degrees)": 0.2 * correlated(lambda s: rng.standard_t(5, s), shape),
        "a slope for each seed": 0.1 * normal(shape) + 0.03 * normal((*shape[:-1], 1)) * centred,
    }


def shares(noise: Floats) -> dict[str, float]:
    """A fit moves with the true slope, so one fit of the noise serves every true slope."""
    rates = [fit_rate(SIZES, np.exp(study)) for study in noise]
    low, high = np.array([(rate.ci_low, rate.ci_high) for rate in rates]).T
    return {
        "covers": np.mean((low <= 0) & (high >= 0)),
        "slower at the exponent": np.mean(EXPONENT + low > BAND.high),
        "slower at the band's top": np.mean(low > 0),
        "kept at the band's top": np.mean(high < 0),
        "slower at 0.05 above": np.mean(0.05 + low > 0),
    }


def main(base_seed: int) -> None:
    rng = np.random.default_rng(base_seed)
    table: dict[str, list[dict[str, float]]] = {}
    for seeds in SEEDS:
        for name, noise in log_noises(rng, (STUDIES, seeds, len(SIZES))).items():
            table.setdefault(name, []).append(shares(noise))
    columns = list(table["independent"][0])
    print(f"| Noise | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, rows in table.items():
        cells = (" / ".join(f"{100 * row[column]:.1f}" for row in rows) for column in columns)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
