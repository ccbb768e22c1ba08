"""Live objects in a config, such as a notebook's classes: how they are shown, and sent."""

import functools
import io
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from rlfa_bench.core.checks import InputError
from rlfa_bench.core.sources import is_users
from rlfa_bench.experiment.store.content import (
    CACHED_FUNCTION,
    LAZY_IMPORT,
    LOCKS,
    SENTINEL,
    Content,
)

PLAIN = (type(None), bool, int, float, str)
# cloudpickle keeps one list for the whole process of the modules that it sends by value.
_REGISTRY = threading.Lock()


def live_objects(config: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """The values that YAML could not have given, by their dotted keys."""
    if type(config) is list and not all(type(item) in PLAIN for item in config):
        config = {str(at): item for at, item in enumerate(config)}
    if _is_mapping(config):
        for name, value in config.items():
            yield from live_objects(value, f"{key}.{name}" if key else name)
    elif type(config) not in (*PLAIN, list):
        yield key, config


def readable(config: Any, tagged: bool = True) -> Any:
    """As JSON can hold it. A tag, such as <lambda>#3fa9c1, tells objects of one name apart."""
    if _is_mapping(config):
        return {key: readable(value, tagged) for key, value in config.items()}
    if type(config) in (list, tuple):
        return [readable(item, tagged) for item in config]
    if isinstance(config, np.generic) and type(config.item()) in PLAIN:
        return config.item()
    if type(config) in PLAIN:
        return config
    if isinstance(config, PurePath):
        return str(config)
    return _name(config) + (f"#{Content().digest(config)[:6]}" if tagged else "")


def _name(thing: Any) -> str:
    if isinstance(thing, functools.partial):
        given = [*map(_name, thing.args), *(f"{k}={_name(v)}" for k, v in thing.keywords.items())]
        return f"{_name(thing.func)}({', '.join(given)})"
    if isinstance(thing, np.ndarray):
        return f"{thing.dtype.name}[{'×'.join(map(str, thing.shape))}]"
    if isinstance(thing, (*PLAIN, np.generic)):
        return str(thing)[:40]
    name = getattr(thing, "__name__", None)
    return name if isinstance(name, str) else type(thing).__name__


def _is_mapping(config: Any) -> bool:
    return type(config) is dict and all(type(key) is str for key in config)


def forget_results(thing: Any) -> None:
    """Empty the caches of the user's functions, as in a new worker, so that they read again."""
    content = Content()
    content.digest(thing)
    for function in content.caches:
        function.cache_clear()


@dataclass(frozen=True)
class Parcel:
    """A config on its way to a worker. Only the process that runs the task opens it."""

    content: bytes

    def opened(self) -> Any:
        return pickle.loads(self.content)


def packed(config: Any, modules: list[str]) -> Any:
    """The user's `modules` go as they are in memory, which the disk may no longer show."""
    if not (live := dict(live_objects(config))):
        return config
    try:
        with _by_value(modules):
            return Parcel(_pickled(config))
    except Exception:
        # A module may hold what cannot travel, such as a connection. Workers then import it.
        for key, value in live.items():
            try:
                _pickled(value)
            except Exception as error:
                raise InputError(
                    f"{key} cannot be sent to a worker ({error}): make what it names inside the "
                    "function or constructor"
                ) from error
        return Parcel(_pickled(config))


@contextmanager
def _by_value(names: list[str]) -> Iterator[None]:
    with _REGISTRY:
        others = set(names) & sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
        modules: list[ModuleType] = [sys.modules[name] for name in others if is_users(name)]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _pickled(thing: Any) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(thing)
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):
    """Adds what notebooks often hold, and cloudpickle refuses or sends by name."""

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is CACHED_FUNCTION and is_users(thing.__module__):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if type(thing) in LOCKS:
            return _lock, (type(thing) is LOCKS[1],)
        if type(thing) is LAZY_IMPORT:
            return _itself, (thing.resolve(),)
        if type(thing) is SENTINEL and _goes_by_value(thing.__module__):
            return _sentinel, (thing.__name__, repr(thing), thing.__module__)
        return super().reducer_override(thing)


def _goes_by_value(module: str) -> bool:
    return module in ("__main__", *cloudpickle.list_registry_pickle_by_value())


def _itself(thing: Any) -> Any:
    return thing


def _sentinel(name: str, shown: str, module: str) -> Any:
    made = SENTINEL(name, repr=shown)
    made.__module__ = module
    return made


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _lock(reentrant: bool) -> Any:
    return threading.RLock() if reentrant else threading.Lock()
