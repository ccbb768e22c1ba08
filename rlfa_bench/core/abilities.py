"""Examining a user's object, where it enters: which protocols does it meet?

`isinstance` would not do. It misses what a wrapper hands on by `__getattr__`, and
it cannot say which member is lacking.
"""

import inspect
from annotationlib import Format, get_annotations
from collections.abc import Callable
from functools import cache, partial
from typing import TypeGuard

from rlfa_bench.core.checks import InputError


class MisfitError(InputError):
    """The parts are each sound, but cannot run together."""


def offers[Ability](thing: object, protocol: type[Ability]) -> TypeGuard[Ability]:
    return not lacking(thing, protocol)


def lacking(thing: object, protocol: type) -> list[str]:
    return [name for name in _members(protocol) if not hasattr(thing, name)]


def required[Ability](thing: object, protocol: type[Ability], what: str) -> Ability:
    """The thing, known from here on to meet the protocol."""
    if offers(thing, protocol):
        return thing
    raise MisfitError(f"{what} has no {' and no '.join(lacking(thing, protocol))}")


def signature(function: Callable[..., object]) -> inspect.Signature:
    """Also where an annotation names a type that is imported only for a type checker."""
    try:
        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    except ValueError as error:
        if isinstance(function, partial) and isinstance(error.__cause__, TypeError):
            name = getattr(function.func, "__qualname__", function.func)
            raise InputError(f"{name}: {error.__cause__}") from None
        # Code in C may not tell what it takes.
        return inspect.signature(lambda *arguments, **keywords: None)


@cache
def _members(protocol: type) -> list[str]:
    names = [
        name
        for base in reversed(protocol.__mro__)
        for name in (*get_annotations(base, format=Format.FORWARDREF), *vars(base))
    ]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]
