"""Δ for the first hard family: one step, whose actions are the unit sphere of R^dim.

Π holds every point mass. The uniform ν is optimal: any ν gives one of the rotated copies of a
function no more L² norm than the uniform one does. So the spectrum gives Δ exactly, in any dim.
"""

from dataclasses import dataclass

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError
from rlfa_bench.theory import gram
from rlfa_bench.theory.bracket import Bracket
from rlfa_bench.theory.gram import KernelFunction
from rlfa_bench.theory.response import balanced, scale
from rlfa_bench.theory.spectra import Spectrum, sphere_spectrum


@dataclass(frozen=True)
class HiddenPeak:
    """A function of norm at most 1 and L² norm at most ε, as high as it can be at one point.

    It is w·k(peak, ·), less part of its harmonics of the lowest degrees.
    """

    kernel: KernelFunction
    dim: int
    weight: float
    spectrum: Spectrum
    removed: Floats  # by the spectrum's degrees

    def __call__(self, peak: Floats, points: Floats) -> Floats:
        from scipy.special import eval_jacobi

        order, degrees = (self.dim - 3) / 2, self.spectrum.degrees
        cosines = np.clip(points @ peak, -1, 1)[:, None]
        harmonics = eval_jacobi(degrees, order, order, cosines)
        low = harmonics @ (self.removed / eval_jacobi(degrees, order, order, 1.0))
        return self.weight * gram.cross(self.kernel, peak[None], points)[0] - low


def sphere_complexity(kernel: KernelFunction, dim: int, epsilon: float) -> Bracket:
    """Δ(ε). The bracket's width comes from the eigenvalues that are too small to list."""
    return _solve(kernel, dim, scale(epsilon), 2000)[0]


def hidden_peak(kernel: KernelFunction, dim: int, epsilon: float) -> HiddenPeak:
    """The reward that attains Δ(ε) to within a few per cent. Its maximum is at the peak."""
    return _solve(kernel, dim, scale(epsilon), 20)[1]


def _solve(
    kernel: KernelFunction, dim: int, epsilon: float, margin: float
) -> tuple[Bracket, HiddenPeak]:
    # Unlisted eigenvalues are under tail/n, and matter little once that is far under ε².
    spectrum = sphere_spectrum(kernel, dim, n := 64)
    while spectrum.tail(n) > n * epsilon**2 / margin and spectrum.tail(n) > spectrum.tail_error(n):
        try:
            spectrum = sphere_spectrum(kernel, dim, 4 * n)
        except InputError:  # no more degrees can be had, and the bracket will show it
            break
        n *= 4
    if not spectrum.values.size:
        raise InputError("the kernel is zero on the sphere")
    listed = spectrum.values * spectrum.multiplicities
    masses = np.append(listed, max(spectrum.trace - listed.sum(), 0))
    stiffness = np.append(spectrum.values, 0) / epsilon**2
    high = np.sqrt((masses / balanced(masses[None], stiffness)).sum())
    # A function that would be feasible even if every unlisted eigenvalue were as large as can be.
    stiffness[-1] = min(spectrum.values[-1], masses[-1]) / epsilon**2
    inverse = 1 / balanced(masses[None], stiffness)[0]
    weights = inverse / np.sqrt(max(masses @ inverse**2, masses @ (stiffness * inverse**2)))
    # A kernel of finite rank has nothing unlisted. Its weight is then vast, and would cancel badly.
    rest = weights[-1] if masses[-1] > 1e-14 * spectrum.trace else 0.0
    peak = HiddenPeak(kernel, dim, rest, spectrum, (rest - weights[:-1]) * listed)
    return Bracket.between(masses @ weights, high), peak
