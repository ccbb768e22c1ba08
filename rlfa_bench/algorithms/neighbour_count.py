"""How many neighbours Zhao and Lai's methods average."""

import math
from dataclasses import dataclass
from typing import Any

from rlfa_bench.core import checks

# Keeps an exact power, such as (2^20)^0.4, from being rounded up past itself.
ROUNDING_GUARD = 1 - 1e-13


@dataclass(frozen=True)
class NeighbourCount:
    """k = ⌈scale · n^exponent⌉ for n samples. The paper's choice is n^(2/(d+2)), (25)."""

    scale: float
    exponent: float | None
    from_data: bool = False  # if so, the formula gives only a first k

    @classmethod
    def from_settings(cls, k: Any, k_exponent: Any, k_scale: Any) -> NeighbourCount:
        scale = checks.positive("k_scale", k_scale)
        if k is None:
            exponent = None if k_exponent is None else checks.number("k_exponent", k_exponent, 0, 1)
            return cls(scale, exponent)
        if k_exponent is not None or scale != 1:
            raise checks.InputError("give either k, or k_exponent and k_scale, not both")
        if isinstance(k, str):
            if k != "auto":
                raise checks.InputError(f"k must be a whole number or auto, got {k!r}")
            return cls(1.0, None, from_data=True)
        return cls(checks.count("k", k, most=2**40), 0.0)

    def power(self, dim: int) -> float:
        return 2 / (dim + 2) if self.exponent is None else self.exponent

    def __call__(self, n_samples: float, dim: int) -> int:
        return math.ceil(self.scale * n_samples ** self.power(dim) * ROUNDING_GUARD)
