"""A quantity that is known only to lie between two numbers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bracket:
    """Both ends are proved, up to rounding. They are equal where the quantity is exact."""

    low: float
    high: float

    @classmethod
    def between(cls, low: float, high: float) -> Bracket:
        """Closes a gap, or a crossing, that is only rounding."""
        closed = low == high or abs(high - low) <= 1e-9 * abs(low)
        return cls(float(low), float(low if closed else high))

    @property
    def exact(self) -> bool:
        return self.low == self.high
