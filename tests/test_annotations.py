"""Annotations are evaluated only when asked for, so users' may name what is never imported."""

import inspect

import numpy as np
import pytest

import rlfa_bench as rb
from rlfa_bench.logs import model


def falling(sizes: OnlyForTheChecker, rng, scale: OnlyForTheChecker = 1):  # noqa: F821
    return scale / sizes


class Constant:
    access = "transitions"
    level: OnlyForTheChecker  # noqa: F821

    def __init__(self, level: OnlyForTheChecker = 0.0):  # noqa: F821
        self.level = level

    def fit(self, data):
        pass

    def q(self, states):
        return np.full((len(states), 2), self.level)


def test_a_function_may_name_an_unknown_type():
    table = rb.run(falling, sizes=[1, 2, 4], seeds=1, grid={"scale": [4]}).table
    assert table["value"].tolist() == [4, 2, 1]


def test_a_learner_may_name_an_unknown_type():
    def errors(level):
        given = {"env": "cone", "algo": Constant, "grid": {"algo.level": [level]}}
        return rb.run(**given, sizes=[8, 16], seeds=1, metrics=["sup_error"]).table["value"]

    assert np.allclose(errors(200.0) - errors(100.0), 100)


@pytest.mark.parametrize("thing", [getattr(rb, name) for name in rb.__all__] + [model])
def test_public_signatures_can_be_inspected(thing):
    methods = [each for _, each in inspect.getmembers(thing, inspect.isfunction)]
    for each in [thing] if inspect.isfunction(thing) else methods:
        assert isinstance(inspect.signature(each), inspect.Signature)
