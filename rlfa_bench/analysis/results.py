"""The measurements of one cell of a grid, over all its seeds."""

from dataclasses import dataclass, field
from typing import Any

from rlfa_bench.core.arrays import Floats, Ints


@dataclass(frozen=True)
class CellResults:
    env: str
    algo: str
    sizes: list[float]
    seeds: list[Any]
    # By metric, with shape (seeds, sizes). NaN stands where a measurement is missing.
    values: dict[str, Floats]
    size_label: str = "size"
    arm: str = ""  # what checks call it
    name: str = ""  # what readers see, if not the algorithm's name
    key: str = ""
    settings: dict[str, Any] = field(default_factory=dict)  # the swept keys
    config: dict[str, Any] = field(default_factory=dict)
    assumptions: frozenset[str] = frozenset()
    failures: dict[Any, str] = field(default_factory=dict)  # by seed
    truth: str = ""
    truth_errors: dict[str, Floats] = field(default_factory=dict)  # by metric, one a seed
    profile: dict[str, Any] | None = None
    totals: frozenset[str] = frozenset()  # the metrics that are running totals
    max_seeds: int | None = None  # under seeds=auto
    size_name: str = "size"  # what expressions call an entry of `sizes`
    source: CellResults | None = None  # the cell that this one is derived from
    command: str = ""  # that runs this cell alone
    family: Family | None = None  # the cells of which this one is the envelope

    @property
    def measured(self) -> CellResults:
        return self.source or self

    def label(self, settings: dict[str, Any] | None = None) -> str:
        shown = self.settings if settings is None else settings
        worst = f"worst {' and '.join(map(_place, self.family.keys))}" if self.family else ""
        is_swept = self.name and not shown.keys().isdisjoint(("algo", "function"))
        names = [self.name, self.algo] if is_swept else [self.name or self.algo]
        return ", ".join(filter(None, [*names, describe(shown), worst]))


@dataclass(frozen=True)
class Family:
    """The cells that differ only in `keys`, and how hard each is by one metric."""

    keys: list[str]
    members: list[CellResults]
    values: list[Floats]  # each member's, with shape (its seeds, sizes)
    levels: Floats  # their statistic, with shape (members, sizes)
    worst: Ints  # the member at each size
    contenders: list[CellResults]  # the members that need seeds if the envelope does
    in_sample: dict[str, Floats]  # the values of `worst`, which the same seeds chose

    def settings_of(self, member: CellResults) -> dict[str, Any]:
        return {key: member.settings[key] for key in self.keys}


def describe(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{_place(key)}={_shown(value)}"
        for key, value in settings.items()
        if key not in ("algo", "function")
    )


def _shown(value: Any) -> str:
    """A number that was typed keeps its digits, lest two curves share a label. 1/3 gets four."""
    if isinstance(value, float):
        typed = f"{value:.10g}" == f"{value:.14g}"
        return format(value, ".10g" if typed and float(f"{value:.4g}") != value else ".4g")
    return "null" if value is None else str(value)


def _place(key: str) -> str:
    """Hydra's `group@place` is shown as the place."""
    return key.rpartition("@")[2]
