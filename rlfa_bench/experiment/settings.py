"""The settings that belong to a run as a whole, and change none of its numbers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError


@dataclass(frozen=True)
class RunSettings:
    output_dir: Path
    cores: int
    time_limit: float | None
    engine: dict[str, Any]
    experiment: str | None  # in MLflow; None if nothing is tracked

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "RunSettings":
        n_jobs = checks.count("n_jobs", config["n_jobs"], least=-1024, most=1024)
        if n_jobs == 0:
            raise InputError("n_jobs must not be 0: give a number of cores, or -1 for all")
        if config["output_dir"] in (None, ""):
            raise InputError("output_dir must name a folder")
        limit, tracking = config["time_limit"], config["tracking"]
        if not isinstance(tracking, dict) or not isinstance(tracking["enabled"], bool):
            raise InputError("tracking.enabled must be true or false")
        return cls(
            output_dir=Path(str(config["output_dir"])).expanduser().absolute(),
            cores=n_jobs if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + n_jobs),
            time_limit=None if limit is None else checks.positive("time_limit", limit),
            engine=config["engine"],
            experiment=str(tracking["experiment"]) if tracking["enabled"] else None,
        )
