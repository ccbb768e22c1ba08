"""Random streams keyed by what they are for, never by a position in the grid or by a worker."""

import zlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Streams:
    """The streams of one repetition: `base` is the `seed` setting, `number` counts repetitions."""

    base: int = 0
    number: int = 0

    def rng(self, purpose: str, *keys: int) -> np.random.Generator:
        spawn_key = (zlib.crc32(purpose.encode()), self.number, *keys)
        return np.random.default_rng(np.random.SeedSequence(self.base, spawn_key=spawn_key))
