"""The kernels of Long and Han, section 6. Points are rows of a float array."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.abilities import offers
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.native.compiled import chunks, compiled
from rlfa_bench.native.lanes import WIDTH, load_from, splat, store

# Kernel values made at a time, so that they are used while still in the cache.
BLOCK_ENTRIES = 2**16
TILE_ROWS = 16
MANY_COORDINATES = 32
# Terms of this size leave an error of about 1e-14 in a Gaussian kernel's value.
LARGEST_CANCELLED = 8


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
        x, y = _rows(x, y)
        exponents = self._by_products(x, y) if x.shape[1] >= MANY_COORDINATES else None
        if exponents is None:
            exponents = _distances(x, y, -self.alpha, squared=True)
        return np.exp(exponents, out=exponents)

    def _by_products(self, x: Floats, y: Floats) -> Floats | None:
        """2α·x·y − α‖x‖² − α‖y‖² as one matrix product, if its terms are small enough."""
        own, theirs = (self.alpha * Linear().diagonal(points) for points in (x, y))
        if not max(own.max(initial=0), theirs.max(initial=0)) <= LARGEST_CANCELLED:
            return None
        left = np.column_stack([2 * self.alpha * x, -own, np.ones(len(x))])
        return left @ np.column_stack([y, np.ones(len(y)), -theirs]).T


class Laplacian(_Radial):
    """exp(−α‖x − x′‖), with the Euclidean norm (scikit-learn's "laplacian" takes the 1-norm)."""

    def __call__(self, x: Floats, y: Floats) -> Floats:
        exponents = _distances(x, y, -self.alpha, squared=False)
        return np.exp(exponents, out=exponents)


@dataclass(frozen=True)
class _ReLU:
    """‖x‖‖x′‖/(2π) times inner·(π − θ)cos θ + outer·(sin θ + (π − θ)cos θ)/d, at the angle θ."""

    inner: ClassVar[float]
    outer: ClassVar[float]

    def __call__(self, x: Floats, y: Floats) -> Floats:
        x, y = _rows(x, y)
        (u, x_norms), (v, y_norms) = _directions(x), _directions(np.asfortranarray(y))
        values, layers = np.empty((len(x), len(y))), (self.inner, self.outer / x.shape[1])
        for rows in row_blocks(*values.shape):
            # From half-angles, since arccos(u·v) loses half its digits near 0 and π.
            halves = _distances(u[rows], v, 0.5, False), _distances(-u[rows], v, 0.5, False)
            np.arctan2(halves[1], halves[0], out=values[rows])
            _relu_values(*halves, values[rows], x_norms[rows], y_norms, *layers)
        return values

    def diagonal(self, x: Floats) -> Floats:
        return Linear().diagonal(x) * (self.inner + self.outer / x.shape[1]) / 2


class RandomFeature(_ReLU):
    """k_π of (114): E σ(ω·x)σ(ω·x′), with ω uniform on the unit sphere or N(0, I/d)."""

    inner, outer = 0.0, 1.0


class FirstTermNTK(_ReLU):
    """k_NTK of (114): E (x·x′)σ′(ω·x)σ′(ω·x′), the kernel of the inner weights alone."""

    inner, outer = 1.0, 0.0


class NTK(_ReLU):
    """The tangent kernel (82) of the network (80), in which both layers are trained."""

    inner, outer = 1.0, 1.0


def row_blocks(n_rows: int, n_columns: int) -> list[slice]:
    return chunks(n_rows, max(8, BLOCK_ENTRIES // max(1, n_columns)))


def checked_kernel(kernel: Kernel) -> Kernel:
    if isinstance(kernel, type) or not (callable(kernel) and offers(kernel, Kernel)):
        raise InputError(f"kernel must be a kernel such as Gaussian(), got {kernel!r}")
    return kernel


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
    for top in range(0, len(x), TILE_ROWS):
        rows, tile = x[top : top + TILE_ROWS], out[top : top + TILE_ROWS]
        if columns.shape[1] >= WIDTH:
            _squares_by_lanes(rows, columns, tile)
        else:
            _squares(rows, columns, tile)
        flat = tile.reshape(-1)
        for j in range(len(flat)):
            flat[j] = factor * (flat[j] if squared else np.sqrt(flat[j]))


@compiled(fastmath={"contract"})
def _squares(x: Floats, columns: Floats, out: Floats) -> None:
    for i, j in np.ndindex(out.shape):
        total = 0.0
        for k in range(len(columns)):
            total += (x[i, k] - columns[k, j]) ** 2
        out[i, j] = total


@compiled(fastmath={"contract"}, _nrt=False)
def _squares_by_lanes(x: Floats, columns: Floats, out: Floats) -> None:
    """Two rows against 64 columns at a time. The last of either overlap those before them."""
    dim, m = columns.shape
    for start in range(0, m, WIDTH):
        j = min(start, m - WIDTH)
        for i in range(0, len(x), 2):
            other = min(i + 1, len(x) - 1)
            first = second = splat(0.0)
            for k in range(dim):
                y = load_from(columns, k * m + j)
                one, two = y - splat(x[i, k]), y - splat(x[other, k])
                first, second = first + one * one, second + two * two
            store(out[i, j:], 0, first)
            store(out[other, j:], 0, second)


@compiled(fastmath={"contract"})
def _relu_values(
    half_sin: Floats,
    half_cos: Floats,
    half_rest: Floats,
    x_norms: Floats,
    y_norms: Floats,
    inner: float,
    outer: float,
) -> None:
    """Overwrites `half_rest`, which holds (π − θ)/2."""
    for i in range(len(x_norms)):
        sines, cosines, row = half_sin[i], half_cos[i], half_rest[i]
        for j in range(len(y_norms)):
            sine, cosine = sines[j], cosines[j]
            shape = (inner + outer) * row[j] * (1 - 2 * sine**2) + outer * sine * cosine
            row[j] = shape * x_norms[i] * y_norms[j] * (1 / np.pi)
