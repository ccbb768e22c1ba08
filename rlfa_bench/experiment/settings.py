"""The settings that belong to a run as a whole, and change none of its numbers."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib

from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError


@dataclass(frozen=True)
class RunSettings:
    output_dir: Path | None  # None if nothing is kept
    cores: int
    time_limit: float | None
    engine: dict[str, Any]
    experiment: str | None  # in MLflow; None if nothing is tracked
    inline: bool = False  # whether tasks run in the calling process

    def in_this_process(self) -> RunSettings:
        """Where nothing that was asked for needs a worker."""
        is_local = self.engine["_target_"].endswith(".LocalEngine")
        return replace(self, inline=is_local and self.cores == 1 and self.time_limit is None)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> RunSettings:
        n_jobs = checks.count("n_jobs", config["n_jobs"], least=-1024, most=1024)
        if n_jobs == 0:
            raise InputError("n_jobs must not be 0: give a number of cores, or -1 for all")
        if (folder := config["output_dir"]) == "":
            raise InputError("output_dir must name a folder")
        limit, tracking = config["time_limit"], config["tracking"]
        if not isinstance(tracking, dict) or not isinstance(tracking["enabled"], bool):
            raise InputError("tracking.enabled must be true or false")
        return cls(
            output_dir=None if folder is None else Path(str(folder)).expanduser().absolute(),
            cores=n_jobs if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + n_jobs),
            time_limit=None if limit is None else checks.positive("time_limit", limit),
            engine=config["engine"],
            experiment=str(tracking["experiment"]) if tracking["enabled"] and folder else None,
        )
