"""Lanczos' method. One Krylov space serves (A + μI)⁻¹b for every μ, so a search for μ is free."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from rlfa_bench.core.arrays import Floats

FIRST_CHECK = 12


@dataclass(frozen=True)
class Projection:
    """A symmetric A within a Krylov space of b, in the basis of its eigenvectors there."""

    values: Floats  # rising
    start: Floats  # the coordinates of b/‖b‖
    leak: Floats  # of Ax, the part outside the space has length |leak·x|
    _rotation: Floats
    _basis: Floats

    def vector(self, coordinates: Floats) -> Floats:
        return (self._rotation @ coordinates) @ self._basis


def projections(apply: Callable[[Floats], Floats], start: Floats) -> Iterator[Projection]:
    """Ever larger spaces, up to one from which nothing leaks. `start` must not be zero."""
    from scipy.linalg import eigh_tridiagonal

    n, check, scale = len(start), FIRST_CHECK, 0.0
    basis, diagonal, beside = np.empty((n + 1, n)), np.empty(n), np.empty(n)
    basis[0] = start / np.linalg.norm(start)
    for steps in range(1, n + 1):
        known = basis[:steps]
        image = apply(known[-1])
        diagonal[steps - 1] = entry = image @ known[-1]
        for _ in range(2):  # once is not enough to stay orthogonal
            image -= (known @ image) @ known
        beside[steps - 1] = length = (image @ image) ** 0.5
        scale = max(scale, abs(entry))
        exhausted = steps == n or length <= 1e-14 * scale
        if exhausted or steps == check:
            values, rotation = eigh_tridiagonal(diagonal[:steps], beside[: steps - 1])
            leak = rotation[-1] * (0 if exhausted else length)
            yield Projection(values, rotation[0], leak, rotation, known)
            check += max(8, steps // 3)
        if exhausted:
            return
        basis[steps] = image / length
