"""One cell of a grid: its parts chosen, built once to check that they fit, and described."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from omegaconf import OmegaConf
from pydantic import BaseModel, field_serializer

from rlfa_bench.analysis.looks import FIRST_ROUND
from rlfa_bench.core import checks
from rlfa_bench.core.abilities import MisfitError
from rlfa_bench.core.checks import InputError
from rlfa_bench.envs.contract import assumptions_of
from rlfa_bench.experiment.config.configs import Configs, Overrides, resolved
from rlfa_bench.experiment.config.live_parts import facts_of, with_live_parts
from rlfa_bench.experiment.config.parts import (
    PARTS,
    build,
    build_algorithm,
    build_sampling,
    without_about,
)
from rlfa_bench.experiment.functions import function_parts
from rlfa_bench.experiment.store.fingerprints import identify
from rlfa_bench.experiment.store.live import readable
from rlfa_bench.experiment.task import Task
from rlfa_bench.sampling.contract import admitted

MOST_TASKS = 1_000_000
RUN_SETTINGS = ("engine", "n_jobs", "time_limit", "output_dir", "tracking")
USUAL_ENV = "control"
USUAL_SAMPLING = {
    "transitions": "trajectory",
    "stream": "trajectory",
    "generative": "generative_horizon",
    "episodic": "episodes",
    "rewards": "reward_queries",
    "model": "exact",
    "evaluation": "evaluation",
    "planning": "iterations",
}


class Cell(BaseModel):
    env: str
    algo: str
    arm: str = ""
    name: str = ""
    settings: dict[str, Any] = {}
    command: str = ""  # that runs it alone
    config: dict[str, Any]
    claims: list[Any]
    key: str
    code: str
    truth_scope: str
    made_of: dict[str, str] = {}
    live_modules: list[str] = []
    seeds: int
    max_seeds: int | None = None  # under seeds=auto, where `seeds` stops growing
    sizes: list[int]
    size_label: str
    metrics: list[str]
    levels: list[str] = []  # the metrics that have no rate
    totals: list[str] = []  # the metrics that are running totals
    assumptions: list[str]
    memory: float
    # What the built environment says of itself, for claims that its config cannot answer
    env_facts: dict[str, int | float] = {}

    @property
    def parts(self) -> dict[str, Any]:
        if "function" in self.config:
            return function_parts(self.config["function"], self.sizes)
        return {group: self.config[group] for group in PARTS}

    def task(self, number: int) -> Task:
        known = self.made_of, self.live_modules, self.truth_scope
        return Task(self.key, number, self.config["seed"], self.parts, *known)

    @field_serializer("config", "settings")
    def _stored(self, value: dict[str, Any]) -> Any:
        return readable(value)


def make_cell(configs: Configs, overrides: Overrides) -> tuple[Cell, dict[str, Any]]:
    """The cell, and the settings of the run that it belongs to."""
    misfits = []
    for config in completed(configs, with_live_parts(overrides)):
        try:
            return _described(config), {key: without_about(config[key]) for key in RUN_SETTINGS}
        except MisfitError as misfit:
            misfits.append(misfit)
    raise misfits[0]


def completed(configs: Configs, overrides: Overrides) -> Iterator[dict[str, Any]]:
    """The config, with each sampling worth trying where none was chosen."""

    def outside(*groups: str) -> dict[str, Any]:
        inside = tuple(f"{group}{mark}" for group in groups for mark in "./")
        return {k: v for k, v in overrides.items() if not k.lstrip("+~").startswith(inside)}

    first = configs.compose(outside("env", "sampling"))
    usual = {}
    if first.choices.env is None:
        usual["env"] = OmegaConf.select(first, "algo.about.env", default=USUAL_ENV)
    if first.choices.sampling is not None:
        yield resolved(configs.compose({**usual, **overrides}))
        return
    second = configs.compose(usual | outside("sampling"))
    for group in ("algo", "env"):
        names = OmegaConf.select(second, f"{group}.about.sampling", default=[])
        for name in [names] if isinstance(names, str) else names:
            yield resolved(configs.compose({**usual, "sampling": name, **overrides}))
    access = build_algorithm(without_about(resolved(second.algo))).access
    yield resolved(configs.compose({**usual, "sampling": USUAL_SAMPLING[access], **overrides}))


def seed_counts(seeds: Any, max_seeds: Any) -> tuple[int, int | None]:
    """How many seeds to start with, and under `auto` how many there may be."""
    if str(seeds) != "auto":
        return checks.count("seeds", seeds, most=MOST_TASKS), None
    return FIRST_ROUND, checks.count("max_seeds", max_seeds, least=FIRST_ROUND, most=MOST_TASKS)


def _check_shapes(full: dict[str, Any]) -> None:
    for group in (*PARTS, "engine"):
        if not isinstance(full.get(group), dict):
            raise InputError(f"{group} must name one config")
        about = full[group].get("about", {})
        if not isinstance(about, dict) or not isinstance(about.get("claims", []), list):
            raise InputError(f"{group}.about must be a mapping, and its claims a list")


def _described(full: dict[str, Any]) -> Cell:
    _check_shapes(full)
    config = without_about({k: v for k, v in full.items() if k not in (*RUN_SETTINGS, "choices")})
    for lent in full["env"].get("about", {}).get("lent", []):
        del config["env"][lent]
    seeds, max_seeds = seed_counts(config["seeds"], config.pop("max_seeds"))
    config["seed"] = checks.count("seed", config["seed"], least=0)
    identity = identify({group: config[group] for group in PARTS}, config["seed"])
    env, sampling = build("env", config["env"]), build_sampling(config["sampling"])
    algorithm = build_algorithm(config["algo"])
    try:
        setup = admitted(sampling, env, algorithm)
    except MisfitError as reason:
        named = " ".join(f"{group}={full['choices'][group]}" for group in PARTS)
        raise MisfitError(f"{named} do not fit together: {reason}") from None
    largest = max(sampling.sizes)
    # A login node allows far less than the workers have.
    is_remote = full["engine"].get("cluster") or full["engine"].get("address")
    with checks.memory_unchecked() if is_remote else nullcontext():
        memory = setup.memory + algorithm.memory(env, largest)
        checks.fits_in_memory(f"A task of size {largest:,}", memory, "use smaller sampling.sizes")
    return Cell(
        env=full["choices"]["env"],
        algo=full["choices"]["algo"],
        config=config,
        claims=full["algo"].get("about", {}).get("claims", []),
        **vars(identity),
        seeds=seeds,
        max_seeds=max_seeds,
        sizes=list(sampling.sizes),
        size_label=setup.size_label,
        metrics=[metric.name for metric in setup.metrics],
        levels=[metric.name for metric in setup.metrics if metric.kind.level],
        totals=[metric.name for metric in setup.metrics if metric.kind.total],
        assumptions=assumptions_of(env),
        memory=memory,
        env_facts=facts_of(env),
    )
