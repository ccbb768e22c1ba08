"""The progress bar."""

import threading

from tqdm import tqdm


class Bar(tqdm):
    """tqdm's own lock is a system-wide semaphore. Python starts a process to watch over that, which
    warns of a leak when a worker is stopped."""


Bar.set_lock(threading.RLock())
