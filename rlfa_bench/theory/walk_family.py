"""Δ for the second hard family, M_{d,H,δ}, at the best δ and with any law of the first state.

In H steps each of the d − 1 angles is turned (H − 1)/(d − 1) times. If those turns add up to π, the
policy that turns towards a point brings every first state to within 2δ of it in each angle. For
any ν, some rotated copy of a peak has no more L² norm than under the uniform law. So Δ is at least
the peak's lowest value that near its top, and at most the Δ of all point masses.
"""

import math

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.theory.bracket import Bracket
from rlfa_bench.theory.gram import KernelFunction
from rlfa_bench.theory.sphere_family import hidden_peak, sphere_complexity

ANGLES = 17  # at which a peak's lowest value is looked for


def gathering_radius(dim: int, horizon: int) -> float:
    """The angle around any point into which a policy can bring all first states."""
    turns = (horizon - 1) // (dim - 1)
    return min(math.pi, 2 * math.pi / turns * math.sqrt(dim - 1)) if turns > 1 else math.pi


def walk_complexity(kernel: KernelFunction, dim: int, horizon: int, epsilon: float) -> Bracket:
    """The largest Δ(ε) over δ, for a rotation-invariant kernel on the states."""
    high = sphere_complexity(kernel, dim, epsilon).high
    angles = np.linspace(0, gathering_radius(dim, checks.count("horizon", horizon)), ANGLES)
    arc = np.zeros((ANGLES, dim))
    arc[:, 0], arc[:, 1] = np.cos(angles), np.sin(angles)
    # A short walk does better with a wider peak, scaled down to the L² norm ε.
    low, shrink = 0.0, 1.0
    while shrink > low and shrink >= min(epsilon, 1):
        values = hidden_peak(kernel, dim, epsilon / shrink)(arc[0], arc)
        low, shrink = max(low, shrink * float(values.min())), shrink / 2**0.25
    return Bracket.between(low, high)
