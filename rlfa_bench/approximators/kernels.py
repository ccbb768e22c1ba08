"""The kernels of Long and Han, section 6. Points are rows of a float array."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.compiled import compiled


class Kernel(Protocol):
    def __call__(self, x: Floats, y: Floats) -> Floats:
        """The matrix k(x_i, y_j), newly allocated."""

    def diagonal(self, x: Floats) -> Floats:
        """k(x_i, x_i)."""


@dataclass(frozen=True)
class Linear:
    """x·x′"""

    def __call__(self, x: Floats, y: Floats) -> Floats:
        x, y = _rows(x, y)
        return x @ y.T

    def diagonal(self, x: Floats) -> Floats:
        return np.einsum("ij,ij->i", x, x)


@dataclass(frozen=True)
class _Radial:
    alpha: float = 1.0

    def __post_init__(self) -> None:
        checks.positive("the kernel's alpha", self.alpha)

    def diagonal(self, x: Floats) -> Floats:
        return np.ones(len(x))


class Gaussian(_Radial):
    """exp(−α‖x − x′‖²)"""

    def __call__(self, x: Floats, y: Floats) -> Floats:
        exponents = _distances(x, y, -self.alpha, squared=True)
        return np.exp(exponents, out=exponents)


class Laplacian(_Radial):
    """exp(−α‖x − x′‖), with the Euclidean norm (scikit-learn's "laplacian" takes the 1-norm)."""

    def __call__(self, x: Floats, y: Floats) -> Floats:
        exponents = _distances(x, y, -self.alpha, squared=False)
        return np.exp(exponents, out=exponents)


@dataclass(frozen=True)
class _ReLU:
    """‖x‖‖x′‖ times a function of the angle θ between x and x′."""

    def of_angle(self, angle: Floats, cos: Floats, sin: Floats, dim: int) -> Floats:
        raise NotImplementedError

    def __call__(self, x: Floats, y: Floats) -> Floats:
        x, y = _rows(x, y)
        (u, x_norms), (v, y_norms) = _directions(x), _directions(y)
        # From half-angles, since arccos(u·v) loses half its digits near 0 and π.
        half_sin, half_cos = _distances(u, v, 0.5, False), _distances(u, -v, 0.5, False)
        angle = 2 * np.arctan2(half_sin, half_cos)
        values = self.of_angle(angle, 1 - 2 * half_sin**2, 2 * half_sin * half_cos, x.shape[1])
        values *= x_norms[:, None]
        values *= y_norms
        return values

    def diagonal(self, x: Floats) -> Floats:
        return Linear().diagonal(x) * self.of_angle(np.zeros(1), np.ones(1), np.zeros(1), len(x.T))


class RandomFeature(_ReLU):
    """k_π of (114): E σ(ω·x)σ(ω·x′), with ω uniform on the unit sphere or N(0, I/d)."""

    def of_angle(self, angle: Floats, cos: Floats, sin: Floats, dim: int) -> Floats:
        return (sin + (np.pi - angle) * cos) / (2 * np.pi * dim)


class FirstTermNTK(_ReLU):
    """k_NTK of (114): E (x·x′)σ′(ω·x)σ′(ω·x′), the kernel of the inner weights alone."""

    def of_angle(self, angle: Floats, cos: Floats, sin: Floats, dim: int) -> Floats:
        return cos * (np.pi - angle) / (2 * np.pi)


class NTK(_ReLU):
    """The tangent kernel (82) of the network (80), in which both layers are trained."""

    def of_angle(self, angle: Floats, cos: Floats, sin: Floats, dim: int) -> Floats:
        inner, outer = FirstTermNTK(), RandomFeature()
        return inner.of_angle(angle, cos, sin, dim) + outer.of_angle(angle, cos, sin, dim)


def checked_kernel(kernel: Kernel) -> Kernel:
    if isinstance(kernel, type) or not (callable(kernel) and hasattr(kernel, "diagonal")):
        raise InputError(f"kernel must be a kernel such as Gaussian(), got {kernel!r}")
    return kernel


def on_sphere(kernel: Kernel, angles: Floats, dim: int) -> Floats:
    """A rotation-invariant kernel between unit vectors of R^dim that lie these angles apart."""
    points = np.zeros((len(angles), checks.count("the sphere's dim", dim, least=2)))
    points[:, 0], points[:, 1] = np.cos(angles), np.sin(angles)
    return kernel(np.eye(1, dim), points)[0]


def _rows(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    if x.ndim != 2 or y.ndim != 2 or x.shape[1] != y.shape[1]:
        raise InputError(f"a kernel takes shapes (n, d) and (m, d), got {x.shape} and {y.shape}")
    return x, y


def _directions(x: Floats) -> tuple[Floats, Floats]:
    norms = np.sqrt(Linear().diagonal(x))
    return x / np.where(norms > 0, norms, 1)[:, None], norms


def _distances(x: Floats, y: Floats, factor: float, squared: bool) -> Floats:
    x, y = _rows(x, y)
    out = np.empty((len(x), len(y)))
    _fill_distances(np.ascontiguousarray(x), np.ascontiguousarray(y.T), float(factor), squared, out)
    return out


@compiled(fastmath={"contract"})
def _fill_distances(x: Floats, columns: Floats, factor: float, squared: bool, out: Floats) -> None:
    # Differences, not ‖x‖² + ‖y‖² − 2x·y, whose rounding a square root raises to 1e-8.
    dim, m = columns.shape
    for i in range(len(x)):
        row = out[i]
        row[:] = 0.0
        for k in range(0, dim - 3, 4):
            a, b, c, d = x[i, k], x[i, k + 1], x[i, k + 2], x[i, k + 3]
            ya, yb, yc, yd = columns[k], columns[k + 1], columns[k + 2], columns[k + 3]
            for j in range(m):
                row[j] += (a - ya[j]) ** 2 + (b - yb[j]) ** 2 + (c - yc[j]) ** 2 + (d - yd[j]) ** 2
        for k in range(dim - dim % 4, dim):
            a, ya = x[i, k], columns[k]
            for j in range(m):
                row[j] += (a - ya[j]) ** 2
        if squared:
            for j in range(m):
                row[j] *= factor
        else:
            for j in range(m):
                row[j] = factor * np.sqrt(row[j])
