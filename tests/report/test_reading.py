"""What a reader needs is on the page."""

import numpy as np
import pytest
from made_up import cell

from rlfa_bench import Results
from rlfa_bench.analysis.study import Study
from rlfa_bench.report.terms import terms


@pytest.fixture
def at_one_size():
    errors = np.array([[0.2], [0.3], [0.4]])
    claim = {"metric": "error", "at_most": "0.6", "average": "arithmetic"}
    return Results(Study(claims=[claim]), [cell(errors, [2048], config={"env": {"gamma": 0.9}})])


def test_a_figure_of_one_size_shows_that_size_its_interval_and_the_bound(at_one_size):
    (axes,) = at_one_size.figure().axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["2,048"]
    assert axes.get_ylabel() == "error"
    ((_, low), (_, high)) = axes.collections[-1].get_segments()[0]
    assert low < 0.2 and high > 0.4
    assert [0.6, 0.6] in [pytest.approx(list(line.get_ydata())) for line in axes.lines]


def test_the_symbols_that_a_verdict_uses_are_explained(at_one_size):
    _, bullets = terms(at_one_size.findings)
    assert {item.lead for item in bullets.items} & {"d.", "γ.", "H."} == {"γ."}
