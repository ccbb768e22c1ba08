"""What the problems on spheres share: uniform points, and a kernel given as any callable."""

from collections.abc import Callable

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.checks import InputError

KernelFunction = Callable[[Floats, Floats], Floats]


def uniform_on_sphere(n: int, dim: int, rng: np.random.Generator) -> Floats:
    points = rng.standard_normal((n, dim))
    return points / np.sqrt(np.vecdot(points, points))[:, None]


def callable_kernel(kernel: KernelFunction) -> KernelFunction:
    if isinstance(kernel, type) or not callable(kernel):
        raise InputError(f"kernel must be a kernel such as Laplacian(), got {kernel!r}")
    return kernel
