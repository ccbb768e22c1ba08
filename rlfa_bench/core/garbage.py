"""Keeping Python's cycle collector from slowing a short process."""

import atexit
import gc


def collect_less() -> None:
    """Libraries make millions of lasting objects, and scanning them is a quarter of a command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
