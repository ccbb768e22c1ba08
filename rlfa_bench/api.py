"""Running experiments, verifying studies and judging errors from Python. See docs/python.md."""

# Or inspect.signature would raise on the types that only the checker imports
from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from rlfa_bench.analysis.study import Arm
from rlfa_bench.analysis.validation import validated_study
from rlfa_bench.core.checks import InputError, mapping
from rlfa_bench.report.results import Results

if TYPE_CHECKING:
    import pandas as pd

    from rlfa_bench.experiment.config.configs import Configs
    from rlfa_bench.experiment.plan import Plan
    from rlfa_bench.experiment.settings import RunSettings

__all__ = ["Results", "TaskError", "judge", "run", "verify"]

Keys = Mapping[str, Any]
Checks = Keys | Sequence[Keys] | None
StudySource = str | PathLike[str] | Keys


class TaskError(RuntimeError):
    """Not one task gave a result. The message holds the traceback of the first."""


@dataclass(frozen=True)
class Caller:
    """What differs between a call from Python and one from the command line."""

    defaults: Keys = field(default_factory=lambda: {"output_dir": None, "n_jobs": 1})
    say: Callable[[str], None] = lambda message: None
    command: Callable[[str], str] | None = None  # from a study's name to what runs it again
    configs: Configs | None = None


PYTHON = Caller()


def run(
    function: Callable[..., Any] | str | None = None,
    *,
    sizes: Iterable[int] | None = None,
    env: Any = None,
    algo: Any = None,
    sampling: Any = None,
    metrics: Sequence[str | Callable[..., Any]] | None = None,
    grid: Mapping[str, Iterable[Any]] | None = None,
    set: Keys | None = None,
    arms: Mapping[str, Keys] | None = None,
    claims: Checks = None,
    observations: Checks = None,
    title: str = "",
    fresh: bool = False,
    caller: Caller = PYTHON,
    **settings: Any,
) -> Results:
    """Run an experiment over sizes, seeds and a grid, and judge what is claimed of it.

    The experiment is either a `function`, or an `algo` on an `env`.

    Args:
        function: Called as `function(sizes, rng, **parameters)` for each seed, with an array of
            integers and a NumPy generator. It returns the metric `error` at each size, or a dict
            of such arrays by metric.
        sizes: The sample sizes. A sampling has its own by default.
        env: A built-in environment's name, or your own class, partial or object.
        algo: The same, for the learner.
        sampling: The same, for how the two meet. By default, the first that fits them.
        metrics: Built-in metrics' names, and functions of `(checkpoint, truth)`.
        grid: The values to sweep, by a function's parameter or a key such as `"env.dim"`.
        set: Fixed values, by the same keys.
        arms: Named variants, each with its own `set` and `grid`. A claim names its controls here.
        claims: Mappings with the keys of a study file's claims. Without any, an algorithm is held
            to those in its config.
        observations: The same, for what is only to be reported.
        title: For the report.
        fresh: Compute stored results again.
        caller: For the command line.
        **settings: `seeds` (12, or `"auto"`), `seed`, `n_jobs` (1, in this process), `output_dir`
            (none, so nothing is written or logged), `engine`, `time_limit`, any other setting of
            the command line, and a function's parameters.

    Raises:
        InputError: If the parts, settings or claims make no sense. Nothing has run by then.
        TaskError: If every task failed. Otherwise failures are in `Results.failures`.

    Example:
        >>> import numpy as np, rlfa_bench as rb
        >>> def sample_mean(sizes, rng):
        ...     return np.abs(rng.standard_normal(sizes[-1]).cumsum()[sizes - 1] / sizes)
        >>> claim = {"metric": "error", "exponent": -1 / 2}
        >>> results = rb.run(sample_mean, sizes=2 ** np.arange(4, 14), seeds=500, claims=[claim])
        >>> results.verdicts.verdict.tolist()
        ['matches']
    """
    from rlfa_bench.experiment.config.configs import Configs
    from rlfa_bench.experiment.plan import plan_study, plan_sweep

    fixed, swept = _overrides(set, settings), _swept(grid)
    layers: list[Keys] = [{"set": fixed, "grid": swept}]
    layers += [mapping(f"arms.{name}", arm) for name, arm in mapping("arms", arms).items()]
    is_function = function is not None or any(
        "function" in layer.get(kind, ()) for layer in layers for kind in ("set", "grid")
    )
    if is_function and metrics is not None:
        raise InputError("a function names its own metrics: return a dict of them")
    named = {
        **{"function": function, "env": env, "algo": algo, "sampling": sampling},
        "sizes" if is_function else "sampling.sizes": None if sizes is None else _listed(sizes),
        "sampling.metrics": None if metrics is None else _listed(metrics),
    }
    fixed = {**caller.defaults, **{k: v for k, v in named.items() if v is not None}, **fixed}
    checks = {"claims": _listed(claims or []), "observations": _listed(observations or [])}
    fixed = {key: value for key, value in fixed.items() if key not in swept}
    content = {"set": fixed, "grid": swept, "arms": arms or {}, "title": title, **checks}
    study = validated_study(content, "run")
    configs = caller.configs or Configs()
    if claims or observations or arms:
        plan, run_settings = plan_study(configs, study, "run")
    else:
        plan, run_settings = plan_sweep(configs, study, title)
    plan.command = caller.command("") if caller.command else ""
    return _executed([plan], run_settings, fresh, caller)[0]


@overload
def verify(study: StudySource, **keywords: Any) -> Results: ...
@overload
def verify(study: list[StudySource], **keywords: Any) -> list[Results]: ...
def verify(
    study: StudySource | list[StudySource],
    *,
    quick: bool = False,
    set: Keys | None = None,
    grid: Mapping[str, Iterable[Any]] | None = None,
    fresh: bool = False,
    caller: Caller = PYTHON,
    **settings: Any,
) -> Results | list[Results]:
    """Run a study: its claims, and the controls that must break them.

    Args:
        study: A built-in study's name, a study file, or a mapping with a file's keys, whose values
            may be your own objects. A list of these runs them together and gives a list.
        quick: A trial at small sizes, whose verdicts say nothing.
        set: Overrides for every cell, such as `{"env.gamma": 0.5}`.
        grid: Values to sweep in every arm.
        fresh: Compute stored results again.
        caller: For the command line.
        **settings: As for `run`.

    Example:
        >>> import rlfa_bench as rb
        >>> study = {
        ...     "set": {"function": lambda sizes, rng: 0.93**sizes, "sizes": [10, 20, 30, 40]},
        ...     "claims": [{"metric": "error", "ratio": 0.9}],
        ... }
        >>> rb.verify(study).as_required
        False
    """
    from rlfa_bench.experiment.config.configs import Configs
    from rlfa_bench.experiment.plan import plan_studies

    overrides = Arm(set={**caller.defaults, **_overrides(set, settings)}, grid=_swept(grid))
    sources = study if isinstance(study, list) else [study]
    plans, run_settings = plan_studies(caller.configs or Configs(), sources, overrides, quick)
    for source, plan in zip(sources, plans, strict=True):
        plan.command = caller.command(str(source)) if caller.command else ""
    results = _executed(plans, run_settings, fresh, caller)
    return results if isinstance(study, list) else results[0]


def judge(
    errors: pd.DataFrame | str | PathLike[str] | Sequence[Path],
    claims: Checks = None,
    observations: Checks = None,
    *,
    title: str = "",
    **columns: Any,
) -> Results:
    """Judge errors that were measured elsewhere.

    Args:
        errors: A DataFrame, a file, or a list of files with one run each. The usual columns are
            `size`, `error`, `seed` and `algo`. `Results.table` and trackers' exports are read too.
        claims: Mappings with the keys of a study file's claims. `metric` names a column, and is
            the errors by default. `arms` and `controls` name algorithms.
        observations: The same. Without claims or these, each curve's slope is observed.
        title: For the report.
        **columns: Other names for the columns `size`, `error`, `seed` and `algo`; and `runs` and
            `optimum`, as for the command `rate`.

    Example:
        >>> import pandas as pd, rlfa_bench as rb
        >>> frame = pd.DataFrame({"size": [10, 100, 1000, 10_000], "error": [8, 4, 2, 1]})
        >>> rb.judge(frame, claims=[{"exponent": -1 / 2}]).verdicts.verdict.tolist()
        ['slower']
    """
    from rlfa_bench.logs.error_claims import read_study_of_errors

    checks = {"claims": _listed(claims or []), "observations": _listed(observations or [])}
    source = Path(errors) if isinstance(errors, str | PathLike) else errors
    return Results(*read_study_of_errors(source, checks, title, **columns))


def _executed(
    plans: Sequence[Plan], settings: RunSettings, fresh: bool, caller: Caller
) -> list[Results]:
    from rlfa_bench.experiment.execution import execute

    if caller.command:
        return execute(plans, settings, fresh, caller.say)
    results = execute(plans, settings.in_this_process(), fresh, caller.say)
    cells = [cell for each in results for cell in each.cells]
    if all(np.isnan(values).all() for cell in cells for values in cell.values.values()):
        raise TaskError(f"every task failed. {results[0].failures[0]}")
    return results


def _swept(grid: Keys | None) -> dict[str, list[Any]]:
    return {key: _listed(values) for key, values in mapping("grid", grid).items()}


def _overrides(fixed: Keys | None, keywords: Keys) -> dict[str, Any]:
    settings = {**mapping("set", fixed), **keywords}
    if isinstance(folder := settings.get("output_dir"), PathLike):
        return {**settings, "output_dir": fspath(folder).replace("${", r"\${")}
    return settings


def _listed(values: Any) -> list[Any]:
    """One value stands for a list of one."""
    is_one = isinstance(values, str | Mapping) or not isinstance(values, Iterable)
    return [values] if is_one else list(values)
