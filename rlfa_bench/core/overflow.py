"""Values that have left the range of floating point."""

import numpy as np

from rlfa_bench.core.arrays import Bools, Floats

# Its square would overflow.
HUGE = 1e150
# A rise over the first value that no working learner shows
EXPLODED = 1e6


def with_overflow_as_infinity(values: Floats) -> Floats:
    """Overflow soon turns to NaN. So NaN to the end of a row that had exploded means infinity."""
    gaps = np.isnan(values)
    if not gaps[..., -1].any():
        return values
    to_the_end = np.logical_and.accumulate(gaps[..., ::-1], axis=-1)[..., ::-1]
    last = np.take_along_axis(values, (~to_the_end).sum(axis=-1, keepdims=True) - 1, axis=-1)
    return np.where(to_the_end & exploded(values[..., :1], last), np.inf, values)


def exploded(first: Floats, last: Floats) -> Bools:
    """Whether values have grown so far that a NaN after them comes from overflow."""
    return (last >= HUGE) | ((last > EXPLODED * np.abs(first)) & (first != 0))
