"""What a report says about how it was made."""

import os
import platform
import shlex
from collections.abc import Sequence
from importlib.metadata import version

from rlfa_bench.experiment.credentials import redacted


def typed_command(arguments: Sequence[str]) -> str:
    return shlex.join(["python", "-m", "rlfa_bench", *map(redacted, arguments)])


def provenance() -> str:
    libraries = ", ".join(f"{n} {version(n)}" for n in ("rlfa-bench", "numpy", "scipy", "numba"))
    return (
        f"Run with Python {platform.python_version()}, {libraries}, on {platform.system()} "
        f"{platform.machine()} with {os.cpu_count()} cores."
    )
