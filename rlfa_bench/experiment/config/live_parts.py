"""Classes and objects that are handed over directly, as the configs that YAML would have given."""

import copy
import inspect
from functools import partial
from typing import Any

from omegaconf import MISSING

from rlfa_bench.core.abilities import signature
from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.config.configs import Overrides
from rlfa_bench.experiment.config.parts import PARTS, build

ENV_FACTS = ("dim", "gamma", "horizon", "n_actions")


def with_live_parts(overrides: Overrides) -> Overrides:
    live = {
        g: overrides[g] for g in PARTS if not isinstance(overrides.get(g, ""), str | dict | None)
    }
    return {**overrides, **{g: _config(g, thing, overrides) for g, thing in live.items()}}


def facts_of(env: object) -> dict[str, int | float]:
    """What other configs and claims may ask of an environment."""
    found = ((name, getattr(env, name, None)) for name in ENV_FACTS)
    return {name: fact for name, fact in found if fact is not None}


def _config(group: str, thing: Any, overrides: Overrides) -> dict[str, Any]:
    own = {
        key.partition(".")[2]: value
        for key, value in overrides.items()
        if key.lstrip("+").startswith(f"{group}.")
    }
    is_maker = isinstance(thing, partial) or inspect.isclass(thing) or inspect.isroutine(thing)
    config = _of_maker(thing) if is_maker else _of_instance(group, thing, own)
    maker = thing.func if isinstance(thing, partial) else thing
    about: dict[str, Any] = {"name": getattr(maker, "__name__", type(thing).__name__)}
    if group == "env" and "gamma" not in config:
        # Lent to the config for `${env.gamma}`, and taken out again before anything is built
        facts = facts_of(build(group, config | own) if is_maker else thing)
        about["lent"] = [name for name in facts if name not in config and name not in own]
        config |= {name: facts[name] for name in about["lent"]}
    if group == "algo" and "gamma" not in getattr(thing, "keywords", {}):
        # Q* has the environment's discount. A gamma that is no discount keeps its default.
        if isinstance(gamma := config.get("gamma"), float) and 0 < gamma < 1:
            config["gamma"] = f"${{oc.select:env.gamma,{gamma}}}"
        elif gamma is MISSING:
            config["gamma"] = "${env.gamma}"
    return config | {"about": about}


def _of_maker(maker: Any) -> dict[str, Any]:
    """Each parameter is a setting, with its default."""
    settings = {
        name: MISSING if each.default is each.empty else each.default
        for name, each in signature(maker).parameters.items()
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and name != "seed"
    }
    if not isinstance(maker, partial):
        return {"_target_": maker, **settings}
    return {"_target_": maker.func, "_args_": list(maker.args), **settings, **maker.keywords}


def _of_instance(group: str, instance: object, settings: dict[str, Any]) -> dict[str, Any]:
    name = type(instance).__name__
    way_out = f"pass the class, as in {group}=functools.partial({name}, …)"
    if settings:
        raise InputError(f"{group}.{min(settings)} cannot change an object once made: {way_out}")
    if group == "algo" and "seed" in signature(type(instance)).parameters:
        raise InputError(f"each repetition needs a {name} with a seed of its own: {way_out}")
    return {"_target_": copy.deepcopy, "_args_": [instance]}
