"""A user's folder in miniature: a probe with a known slope, which can be told to misbehave."""

import os
import signal
import time
from pathlib import Path

from toy_constants import SCALE


class Nowhere:
    assumptions = frozenset({"toy"})

    def __init__(self, dim, table):
        self.dim, self.table = dim, table


class PowerLaw:
    access = "model"
    metrics = ("error",)
    size_label = "samples"

    def __init__(self, slope, noise, pause, fault, fault_seed):
        self.slope, self.noise, self.pause = slope, noise, pause
        self.fault, self.fault_seed = fault, fault_seed

    def measure(self, env, size, streams):
        time.sleep(self.pause)
        # The fault ends when this file appears, which changes no key.
        if streams.number == self.fault_seed and not Path("mended").exists():
            if self.fault == "raise":
                raise RuntimeError("a <b>bold</b> failure")
            if self.fault == "undefined":
                return {"error": float("nan")}
            if self.fault == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            if self.fault == "hang":
                time.sleep(600)
        factor = SCALE * (float(Path(env.table).read_text()) if env.table else 1)
        wobble = streams.rng("toy", size).lognormal(0, self.noise)
        return {"error": factor * size ** (self.slope / env.dim) * wobble}
