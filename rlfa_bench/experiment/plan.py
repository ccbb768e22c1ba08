"""A study's grid, expanded into cells and checked as a whole before any work starts."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from rlfa_bench.analysis.analyse import analyse
from rlfa_bench.analysis.results import describe
from rlfa_bench.analysis.study import Arm, Arms, Study
from rlfa_bench.analysis.validation import validated_study
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.progress import Bar
from rlfa_bench.experiment.cells import MOST_TASKS, RUN_SETTINGS, Cell, make_cell
from rlfa_bench.experiment.collect import cell_results
from rlfa_bench.experiment.commands import command_for
from rlfa_bench.experiment.config.configs import Configs, bundled
from rlfa_bench.experiment.config.overrides import MOST_CELLS
from rlfa_bench.experiment.config.study_files import find_study, read_study
from rlfa_bench.experiment.function_cells import FunctionCells
from rlfa_bench.experiment.screening import screen_cells
from rlfa_bench.experiment.settings import RunSettings
from rlfa_bench.experiment.store.fingerprints import digest
from rlfa_bench.experiment.store.live import readable


class Plan(BaseModel):
    name: str
    study: Study
    cells: list[Cell]
    command: str = ""
    provenance: str = ""
    experiment: str | None = None

    @property
    def folder_name(self) -> str:
        """The same work and the same checks have the same folder, and nothing else does."""
        work = [(c.key, c.config["seeds"], c.max_seeds, c.arm, c.settings) for c in self.cells]
        stem = re.sub(r"[^\w.-]+", "_", self.name)[:60]
        return f"{stem}-{digest(work, self.study.model_dump())[:8]}"


def plan_sweep(configs: Configs, overrides: Arm, title: str = "") -> tuple[Plan, RunSettings]:
    """Each algorithm is held to the claims in its config, and its other metrics are observed."""
    cells, settings = _cells(configs, {"": overrides})
    claims: list[Any] = []
    observations: list[Any] = []
    arms: dict[str, str] = {}
    for cell in cells:
        kind = digest(cell.algo, cell.claims, cell.metrics)
        is_new = kind not in arms
        cell.arm = arms.setdefault(kind, str(len(arms)))
        if not is_new:
            continue
        unclaimed = dict.fromkeys(cell.metrics)
        for claim in validated_study({"claims": cell.claims}, f"algo={cell.algo} about").claims:
            if set(claim.metric) <= set(cell.metrics):
                claims.append(claim.model_copy(update=_shared(cell, claim.metric[0])))
                unclaimed = {name: None for name in unclaimed if name not in claim.metric}
        observations += [
            {"metric": name, "fit": name not in cell.levels, **_shared(cell, name)}
            for name in unclaimed
        ]
    study = Study(title=title or _title(cells), claims=claims, observations=observations)
    return _checked(Plan(name="sweep", study=study, cells=cells)), settings


def plan_studies(
    configs: Configs,
    sources: Sequence[str | PathLike[str] | Mapping[str, Any]],
    overrides: Arm,
    quick: bool,
) -> tuple[list[Plan], RunSettings]:
    """Each source is a name, a file, or a mapping with a file's keys."""
    if not sources:
        raise InputError("no study is given")
    plans = []
    for source in sources:
        path = Path("study") if isinstance(source, Mapping) else find_study(fspath(source))
        study = (
            validated_study(source, "study") if isinstance(source, Mapping) else read_study(path)
        )
        try:
            for arm in (study, *study.arms.values(), study.quick, *study.quick.arms.values()):
                _refuse_run_settings([*arm.set], "belongs on the command line, not in a study")
            plan, settings = plan_study(configs, study, path.stem, overrides, quick)
            if path.is_relative_to(bundled("pipelines")):
                _refuse_replaced(configs, plan)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error.__cause__
        plans.append(plan)
    return plans, settings


def _refuse_replaced(configs: Configs, plan: Plan) -> None:
    """A built-in study speaks of the built-in parts."""
    used = {name for cell in plan.cells for name in (f"env/{cell.env}", f"algo/{cell.algo}")}
    if names := used & configs.replaced:
        own = configs.files[min(names)]
        raise InputError(f"{own} takes the place of a config that it needs: run it elsewhere")


def plan_study(
    configs: Configs, study: Study, name: str, overrides: Arm | None = None, quick: bool = False
) -> tuple[Plan, RunSettings]:
    if not study.claims and not study.observations:
        raise InputError("has neither claims nor observations")
    if stray := study.quick.arms.keys() - study.arms.keys():
        raise InputError(f"quick.arms.{min(stray)}: there is no such arm")
    arms = {}
    for arm_name, arm in (study.arms or {"": Arm()}).items():
        _refuse_run_settings([*arm.set], "is the same for a whole run")
        trial = [study.quick, study.quick.arms.get(arm_name, Arm())] if quick else []
        arms[arm_name] = _merged(study, arm, *trial, overrides or Arm())
    cells, settings = _cells(configs, arms, shrink=quick and "quick" not in study.model_fields_set)
    # The cells now say all that the grid did.
    checks = {key: value for key, value in study if key not in (*Arms.model_fields, "quick")}
    study = Study.model_validate(
        checks | {"title": study.title or (name if name != "run" else _title(cells))}
    )
    study = study.model_copy(update={"trial": quick or study.trial})
    return _checked(Plan(name=name + "_quick" * quick, study=study, cells=cells)), settings


def _title(cells: Sequence[Cell]) -> str:
    algos, envs = ({getattr(cell, group): None for cell in cells} for group in ("algo", "env"))
    return " on ".join(filter(None, [", ".join(algos), ", ".join(envs)]))


def _shared(cell: Cell, metric: str) -> dict[str, Any]:
    return {"arms": [cell.arm], "figure": metric}


def _merged(*layers: Arm) -> Arm:
    fixed: dict[str, Any] = {}
    grid: dict[str, list[Any]] = {}
    for layer in layers:
        fixed = {key: value for key, value in fixed.items() if key not in layer.grid} | layer.set
        grid = {key: values for key, values in grid.items() if key not in layer.set} | layer.grid
    return Arm(set=fixed, grid=grid)


def _refuse_run_settings(keys: list[str], reason: str) -> None:
    for key in keys:
        if re.split(r"[./]", key.lstrip("+~"))[0] in RUN_SETTINGS:
            raise InputError(f"{key} {reason}")


def _refuse_reserved(keys: list[str]) -> None:
    needed = {*RUN_SETTINGS, "tracking.enabled", "tracking.experiment"}
    needed |= {"algo", "sampling", "seed", "seeds", "max_seeds"}
    for key in keys:
        if key.startswith("~") and key[1:] in needed:
            raise InputError(f"{key}: every run needs {key[1:]}, so it cannot be deleted")
        if key.lstrip("+~").partition(".")[0] == "choices":
            raise InputError(f"{key}: choices only records which configs were chosen")


def _cells(
    configs: Configs, arms: dict[str, Arm], shrink: bool = False
) -> tuple[list[Cell], RunSettings]:
    counts = {name: math.prod(map(len, arm.grid.values())) for name, arm in arms.items()}
    total = sum(counts.values())
    if total > MOST_CELLS:
        raise InputError(f"the grid has {total:,} cells, and at most {MOST_CELLS:,} are allowed")
    cells: list[Cell] = []
    tasks = 0
    with Bar(total=total, desc="checking", unit="cell", delay=3, leave=False) as progress:
        for name, arm in arms.items():
            _refuse_run_settings([*arm.grid], "is the same for a whole run and cannot be swept")
            _refuse_reserved([*arm.set, *arm.grid])
            is_function = "function" in arm.set or "function" in arm.grid
            make = FunctionCells(configs).make if is_function else partial(make_cell, configs)
            for swept, shown in _combinations(arm):
                overrides = {key: _plain(value) for key, value in (arm.set | swept).items()}
                try:
                    cell, run = make(overrides)
                    if shrink:
                        sizes = {"sizes" if is_function else "sampling.sizes": cell.sizes[:3]}
                        cell, run = make(overrides | sizes | {"seeds": 2})
                except InputError as error:
                    where = ", ".join(filter(None, [name and f"arms.{name}", describe(shown)]))
                    message = f"{error} (in {where})" if where else str(error)
                    raise InputError(message) from error.__cause__
                cell.arm = cell.name = name
                cell.settings = {key.lstrip("+"): value for key, value in shown.items()}
                cell.algo = str(shown.get("algo", shown.get("function", cell.algo)))
                cell.env = str(shown.get("env", cell.env))
                cell.command = "" if is_function else command_for(configs, overrides, cell.config)
                cells.append(cell)
                tasks += cell.seeds
                ahead = 0 if "seeds" in arm.grid else cell.seeds * (counts[name] - 1)
                counts[name] -= 1
                if tasks + ahead > MOST_TASKS:
                    raise InputError(f"the grid has more than the {MOST_TASKS:,} tasks allowed")
                progress.update()
    return cells, RunSettings.from_config(run)


def _combinations(arm: Arm) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """The values of each cell, and how they are shown."""
    for chosen in itertools.product(*map(_shown, arm.grid.values())):
        values, shown = (
            {key: pair[at] for key, pair in zip(arm.grid, chosen, strict=True)} for at in (0, 1)
        )
        yield values, shown


def _shown(values: list[Any]) -> list[tuple[Any, Any]]:
    """Each distinct value. Live objects get a tag if their names do not tell them apart."""
    distinct = list({repr(readable(value)): value for value in values}.values())
    alike = len({repr(readable(value, tagged=False)) for value in distinct}) < len(distinct)
    return [(value, readable(value, tagged=alike)) for value in distinct]


def _plain(value: Any) -> Any:
    if type(value) is list:
        return [*map(_plain, value)]
    return value.item() if isinstance(value, np.generic) else value


def _with_statistic(study: Study, cells: list[Cell]) -> Study:
    """The settings `average` and `quantile` apply to each rate that names no statistic, and
    `worst_over` to each that names no family."""
    keys = {key: cells[0].config.get(key) for key in ("average", "quantile", "worst_over")}
    if any(cell.config.get(key) != value for cell in cells for key, value in keys.items()):
        raise InputError(f"{', '.join(keys)} are the same for a whole run and cannot be swept")
    family = keys.pop("worst_over")
    content = study.model_dump()
    for check in (*content["claims"], *content["observations"]):
        if "fit" in check and not any(check[key] for key in (*keys, "delta")):
            check |= keys
        if "fit" in check and family and not check["worst_over"]:
            check["worst_over"] = family
    return validated_study(content, "average, quantile or worst_over")


def _checked(plan: Plan) -> Plan:
    """Analysing results that are all missing finds every fault in the checks themselves."""
    screen_cells(plan.cells)
    plan.study = _with_statistic(plan.study, plan.cells)
    analyse(plan.study, [cell_results(cell, [None]) for cell in plan.cells])
    return plan
