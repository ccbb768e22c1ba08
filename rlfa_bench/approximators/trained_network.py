"""Regression by training both layers of a network."""

from dataclasses import dataclass

import numpy as np

from rlfa_bench.approximators.contract import Penalty, Regression, checked_inputs, checked_targets
from rlfa_bench.approximators.network import MOST_PARTS, Network
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats

HISTORY = 10


class TrainedNetwork:
    """At most `steps` steps of L-BFGS on the whole sample.

    ntk: the mean squared error plus λ‖θ − θ₀‖², which as the width grows becomes (75) with the
    kernel (82). mean_field: (90), with (a² + ‖ω‖²)/2 in place of |a|‖ω‖. That is smooth and has
    the same minimisers, since a neuron can be rescaled until the two are equal.
    """

    def __init__(
        self,
        width: int = 64,
        scaling: str = "mean_field",
        steps: int = 200,
        penalty: float = 0.01,
        penalty_exponent: float = 0.5,
    ) -> None:
        self.network = Network(width, scaling)
        self.steps = checks.count("steps", steps)
        self.penalty = Penalty(penalty, penalty_exponent)

    def on(self, inputs: Floats, rng: np.random.Generator) -> Training:
        inputs = checked_inputs(inputs)
        self.memory(*inputs.shape)
        start = self.network.initial(inputs.shape[1], rng)
        return Training(self.network, inputs, start, self.penalty(len(inputs)), self.steps)

    def memory(self, n: int, dim: int, held: int = 0) -> float:
        width = self.network.width
        needed = 8.0 * ((n + held) * dim + (4 * HISTORY + 16 + MOST_PARTS) * (dim + 9) * width)
        checks.fits_in_memory(
            f"training {width:,} neurons on {n:,} samples", needed, "take fewer of either"
        )
        return needed


@dataclass(frozen=True)
class FittedNetwork:
    network: Network
    theta: Floats

    def __call__(self, points: Floats) -> Floats:
        return self.network.values(self.theta, points)


@dataclass(frozen=True)
class Training(Regression):
    network: Network
    inputs: Floats
    start: Floats
    penalty: float
    steps: int

    def objective(self, theta: Floats, targets: Floats, cap: float) -> tuple[float, Floats]:
        loss, gradient = self.network.squared_loss(theta, self.inputs, targets, cap)
        if self.network.scaling == "ntk":
            weight, moved = self.penalty, theta - self.start
        else:
            weight, moved = self.penalty * self.network.scale / 2, theta
        return loss + weight * float(np.vdot(moved, moved)), gradient + 2 * weight * moved

    def loss_cap(self, targets: Floats) -> float:
        """The (ln n)² of (90), which is meant for targets of size 1: larger ones scale it."""
        if self.network.scaling == "ntk":
            return np.inf
        size = max(1.0, float(np.median(np.abs(targets))))
        return float((max(2.0, np.log(len(targets))) * size) ** 2)

    def fit(self, targets: Floats) -> FittedNetwork:
        from scipy.optimize import minimize

        targets = checked_targets(targets, len(self.inputs))
        shape, cap = self.start.shape, self.loss_cap(targets)

        def flat_objective(theta: Floats) -> tuple[float, Floats]:
            value, gradient = self.objective(theta.reshape(shape), targets, cap)
            return value, gradient.ravel()

        # Zero tolerances: they are absolute, and gradients shrink with the width.
        options = {"maxiter": self.steps, "maxfun": np.inf, "maxcor": HISTORY, "ftol": 0, "gtol": 0}
        found = minimize(
            flat_objective, self.start.ravel(), jac=True, method="L-BFGS-B", options=options
        )
        return FittedNetwork(self.network, found.x.reshape(shape))
