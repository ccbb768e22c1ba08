"""The two-layer ReLU network f(x; θ) = c·Σ a_i σ(ω_i·x) and its derivatives.

c is m^(−1/2) in the NTK scaling (80) and 1/m in the mean-field scaling (83). θ has shape
(d + 1, m): a column for each neuron, holding ω_i and then a_i. There is no bias, so inputs off
the sphere need a constant coordinate.
"""

from dataclasses import dataclass

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.compiled import compiled

# Activations held at a time: they stay in the cache between the forward and the backward pass.
BLOCK_ENTRIES = 2**13
FEWEST_ROWS = 16
SCALINGS = ("ntk", "mean_field")


@dataclass(frozen=True)
class Network:
    width: int = 64
    scaling: str = "ntk"

    def __post_init__(self) -> None:
        object.__setattr__(self, "width", checks.count("width", self.width, most=10**7))
        checks.one_of("scaling", self.scaling, SCALINGS)

    @property
    def scale(self) -> float:
        return float(self.width ** (-0.5 if self.scaling == "ntk" else -1.0))

    def size(self, dim: int) -> int:
        return (dim + 1) * self.width

    def initial(self, dim: int, rng: np.random.Generator) -> Floats:
        """(81). In the NTK scaling neurons come in pairs that cancel, so that f starts at 0.

        Otherwise the signs of a alternate: neurons that all pull the wrong way die in training.
        """
        theta = rng.standard_normal((dim + 1, self.width))
        theta[:-1] /= np.sqrt(dim)
        if self.scaling == "ntk":
            half = self.width // 2
            theta[:, half : 2 * half] = theta[:, :half]
            theta[-1, half : 2 * half] *= -1
            theta[-1, 2 * half :] = 0
        else:
            theta[-1] = np.copysign(theta[-1], (-1.0) ** np.arange(self.width))
        return theta

    def values(self, theta: Floats, inputs: Floats) -> Floats:
        return _forward(theta, checks.points("inputs", inputs, len(theta) - 1), self.scale)

    def pullback(self, theta: Floats, inputs: Floats, weights: Floats) -> Floats:
        """Σ_j weights_j·∇f(x_j; θ), in the shape of θ."""
        return self._backward(theta, inputs, weights, np.nan)[1]

    def squared_loss(
        self, theta: Floats, inputs: Floats, targets: Floats, cap: float = np.inf
    ) -> tuple[float, Floats]:
        """The mean of min(cap, (y − f)²), and its gradient."""
        total, gradient = self._backward(theta, inputs, targets, cap)
        return total / len(inputs), gradient / len(inputs)

    def jacobian(self, theta: Floats, inputs: Floats) -> Floats:
        """∇f(x_j; θ) as rows, flattened."""
        before = inputs @ theta[:-1]
        rows = np.empty((len(inputs), *theta.shape))
        slopes = (before > 0) * (self.scale * theta[-1])
        np.multiply(inputs[:, :, None], slopes[:, None], out=rows[:, :-1])
        rows[:, -1] = self.scale * np.maximum(before, 0)
        return rows.reshape(len(inputs), -1)

    def path_norm(self, theta: Floats) -> float:
        """c·Σ|a_i|‖ω_i‖: the penalty of (90), and a bound on the Barron norm."""
        return float(self.scale * np.abs(theta[-1]) @ np.linalg.norm(theta[:-1], axis=0))

    def _backward(
        self, theta: Floats, inputs: Floats, column: Floats, cap: float
    ) -> tuple[float, Floats]:
        if inputs.shape != (len(column), len(theta) - 1):
            raise checks.InputError(
                f"inputs must have shape {len(column), len(theta) - 1}, got {inputs.shape}"
            )
        arrays = (np.ascontiguousarray(array, np.float64) for array in (theta, inputs, column))
        return _backward(*arrays, self.scale, float(cap))  # type: ignore[call-arg]


@compiled(fastmath={"reassoc", "contract"})
def _output(before: Floats, outer: Floats) -> float:
    total = 0.0
    for i in range(len(outer)):
        total += outer[i] * (before[i] if before[i] > 0 else 0.0)
    return total


@compiled()
def _forward(theta: Floats, inputs: Floats, scale: float) -> Floats:
    values, rows = np.empty(len(inputs)), max(FEWEST_ROWS, BLOCK_ENTRIES // theta.shape[1])
    for start in range(0, len(inputs), rows):
        before = inputs[start : start + rows] @ theta[:-1]
        for j in range(len(before)):
            values[start + j] = scale * _output(before[j], theta[-1])
    return values


@compiled()
def _backward(
    theta: Floats, inputs: Floats, column: Floats, scale: float, cap: float
) -> tuple[float, Floats]:
    """`column` holds the targets of a squared loss or, if `cap` is NaN, the weights themselves."""
    inner, outer = theta[:-1], theta[-1]
    loss, sums = 0.0, np.zeros_like(inner)  # Σ_j weight_j·σ′(ω_i·x_j)·x_j
    rows = max(FEWEST_ROWS, BLOCK_ENTRIES // len(outer))
    for start in range(0, len(inputs), rows):
        block = inputs[start : start + rows]
        before = block @ inner
        for j in range(len(block)):
            row, weight = before[j], column[start + j]
            if not np.isnan(cap):
                residual = scale * _output(row, outer) - weight
                loss += min(residual**2, cap)
                weight = 2 * residual if residual**2 < cap else 0.0
            for i in range(len(row)):
                row[i] = weight if row[i] > 0 else 0.0
        sums += block.T @ before
    gradient = np.zeros_like(theta)
    for k in range(len(inner)):
        for i in range(len(outer)):
            gradient[k, i] = scale * outer[i] * sums[k, i]
            gradient[-1, i] += scale * inner[k, i] * sums[k, i]  # σ(t) = t·σ′(t)
    return loss, gradient
