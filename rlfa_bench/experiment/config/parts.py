"""Building a cell's environment, learner and sampling from their configs."""

import signal
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from rlfa_bench.core.abilities import required, signature
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.streams import Streams
from rlfa_bench.sampling.contract import Algorithm, Sampling

PARTS = ("env", "algo", "sampling")
HYDRAS_KEYS = ("_target_", "_partial_", "_args_", "_recursive_", "_convert_")


def build(group: str, config: Mapping[str, Any], **arguments: Any) -> Any:
    """A `_target_` may be a live callable, and a value a live object, handed on as it is."""
    if "_target_" not in config:
        raise InputError(f"the {group} config needs a _target_, such as my_module.MyClass")
    try:
        return _built({**config, **arguments})
    except Exception as error:
        wrapped = isinstance(error, InstantiationException)
        cause = (wrapped and error.__cause__) or error
        if isinstance(cause, InputError):
            raise InputError(f"{group}: {cause}") from None
        cause, target = (wrapped and cause.__cause__) or cause, config["_target_"]
        name = getattr(target, "__qualname__", target)
        raise InputError(
            f"{group}: cannot build {name}: {type(cause).__name__}: {cause}"
        ) from error


def _built(node: Any) -> Any:
    """Hydra copies what it is given and finds targets by name, so it gets only plain configs."""
    if not _has_target(node):
        return node
    if type(node) is list:
        return [_built(item) for item in node]
    if "_target_" not in node:
        return {key: _built(value) for key, value in node.items()}
    if _is_plain(node):
        return instantiate(node, _convert_="all")
    target = node["_target_"]
    nested = _built if node.get("_recursive_", True) else lambda value: value
    make = partial(
        instantiate({"_target_": target}, _partial_=True) if isinstance(target, str) else target,
        *nested(node.get("_args_", [])),
        **{key: nested(value) for key, value in node.items() if key not in HYDRAS_KEYS},
    )
    return make if node.get("_partial_") else make()


def _has_target(node: Any) -> bool:
    if type(node) is dict:
        return "_target_" in node or any(map(_has_target, node.values()))
    return type(node) is list and any(map(_has_target, node))


def _is_plain(node: Any) -> bool:
    if type(node) is dict:
        return all(map(_is_plain, [*node, *node.values()]))
    if type(node) is list:
        return all(map(_is_plain, node))
    return node is None or type(node) in (str, int, float, bool)


def build_learner(config: Mapping[str, Any], streams: Streams) -> object:
    """A constructor that takes `seed` gets this repetition's, unless it was given one."""
    make = build("algo", config, _partial_=True)
    takes_seed = "seed" in signature(make).parameters and make.keywords.get("seed") is None
    seed = {"seed": int(streams.rng("learner").integers(2**31))} if takes_seed else {}
    try:
        return make(**seed)
    except (TypeError, ValueError) as error:
        raise InputError(f"algo: {error}") from error


def build_algorithm(config: Mapping[str, Any]) -> Algorithm:
    return Algorithm(partial(build_learner, config, Streams()))


def build_sampling(config: Mapping[str, Any]) -> Sampling:
    return required(build("sampling", config), Sampling, "the sampling")


def build_engine(config: Mapping[str, Any]) -> Any:
    """On import, dask-jobqueue turns Ctrl-C into a silent exit with status 0. That is undone."""
    handler = signal.getsignal(signal.SIGINT)
    engine = build("engine", config)
    if signal.getsignal(signal.SIGINT) is not handler:
        signal.signal(signal.SIGINT, handler)
    return engine


def without_about(config: Any) -> Any:
    if type(config) is dict:
        return {key: without_about(value) for key, value in config.items() if key != "about"}
    return config


def leaves(config: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values. A list is one value, unless it holds configs."""
    if isinstance(config, list) and any(isinstance(item, dict) for item in config):
        config = dict(enumerate(config))
    if isinstance(config, dict):
        for name, value in config.items():
            yield from leaves(value, f"{key}.{name}" if key else name)
    else:
        yield key, config
