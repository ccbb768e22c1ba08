"""Arithmetic in study files and configs, such as `-1 / (env.dim + 2)`. It cannot run code."""

import ast
from collections.abc import Iterator, Mapping
from functools import cache, partial, reduce
from typing import Any

import numpy as np
import simpleeval

from rlfa_bench.core.checks import InputError

FUNCTIONS: dict[str, Any] = {
    # Wrapped, since NumPy would write its result into a further argument
    **{
        name: partial(lambda function, x: function(x), getattr(np, name))
        for name in ("sqrt", "log", "log2", "exp", "ceil", "floor", "abs")
    },
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}
# NumPy's, since metrics are arrays; they also overflow to inf where Python's would run on.
OPERATORS: dict[Any, Any] = simpleeval.DEFAULT_OPERATORS | {
    ast.Add: np.add,
    ast.Mult: np.multiply,
    ast.Pow: np.float_power,
    ast.Div: np.divide,
}
_EVALUATOR = simpleeval.SimpleEval(OPERATORS, FUNCTIONS)


def evaluate(expression: str | float, names: Mapping[str, Any]) -> Any:
    """`names` may be nested: `env.dim` is names["env"]["dim"]."""
    text = str(expression)
    _EVALUATOR.names = {"pi": np.pi, "inf": np.inf, "true": True, "false": False, **names}
    tree = _parsed(text)
    try:
        with np.errstate(all="ignore"):
            return _EVALUATOR.eval(text, tree)
    except simpleeval.NameNotDefined as error:
        known = ", ".join(names) or "none"
        raise InputError(f"{text!r} uses the unknown name {error.name!r}; known: {known}") from None
    except simpleeval.AttributeDoesNotExist as error:
        raise InputError(f"{text!r} uses the unknown setting {error.attr!r}") from None
    except (simpleeval.InvalidExpression, ArithmeticError, TypeError, LookupError) as error:
        raise InputError(f"cannot work out {text!r}: {error}") from None


def numbers(expression: str | float, names: Mapping[str, Any]) -> Any:
    value = np.asarray(evaluate(expression, names))
    if value.dtype.kind not in "biuf":
        raise InputError(f"{str(expression)!r} is {value}, not a number")
    return value.astype(np.float64)


@cache
def names_in(expression: str) -> frozenset[str]:
    """The dotted names that an expression reads."""
    return frozenset(_names(_parsed(expression)))


def _names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name | ast.Attribute):
        yield ast.unparse(node)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _names(child)


@cache
def _parsed(text: str) -> ast.AST:
    try:
        return ast.parse(text.replace("^", "**").replace("−", "-").strip(), mode="eval").body
    except SyntaxError, RecursionError, ValueError:
        raise InputError(f"{text!r} is not an expression such as -1 / (env.dim + 2)") from None
