"""Puts conf/ and pipelines/ inside the wheel. An editable install reads them where they are."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleConfigs(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for folder in ("conf", "pipelines"):
                build_data["force_include"][folder] = f"rlfa_bench/{folder}"
