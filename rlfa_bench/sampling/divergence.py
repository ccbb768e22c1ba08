"""Telling a learner that has diverged from one that has a fault."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.overflow import exploded
from rlfa_bench.metrics.checkpoint import NaNError

# No sound estimate is this large. One that goes on to overflow is, some sizes before it does.
UNSOUND = 1e30
BREAKDOWNS = (NaNError, OverflowError, FloatingPointError)


class Divergence:
    def __init__(self) -> None:
        self._growing = self._exploded = False
        self._first: Floats | None = None

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Divergence ends the block quietly."""
        try:
            with np.errstate(over="call", call=self._overflowed):
                yield
        except NaNError as error:
            # Compiled code and Python's floats overflow unseen, but grow first.
            infinite = np.isposinf(error.values).any()
            if not (self._exploded or self._growing or infinite or is_huge(error.values)):
                raise
        except BREAKDOWNS:
            pass

    def check(self, estimates: Iterable[Floats], values: Iterable[float]) -> None:
        """At each size. Without growth, an infinity may only mark an action that lacks data."""
        numbers = np.array(list(values))
        broken = np.isnan(numbers).any()
        self._growing |= is_huge(numbers)
        for estimate in estimates:
            if not -UNSOUND < estimate.min(initial=0) <= estimate.max(initial=0) < UNSOUND:
                self._growing |= is_huge(estimate)
                broken |= np.isinf(estimate.max())
        if broken and self._growing:
            raise OverflowError
        self._first = numbers if self._first is None else self._first
        self._exploded = bool(exploded(self._first, numbers).any())

    def _overflowed(self, *_: object) -> None:
        self._growing = True


def is_huge(values: Floats) -> bool:
    return bool((np.abs(values[np.isfinite(values)]) > UNSOUND).any())
