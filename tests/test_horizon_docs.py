"""The examples on the finite-horizon pages give what they show."""

import doctest
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["horizon", "algorithms/fqi", "algorithms/lsvi_ucb"])
def test_examples_give_what_they_show(page):
    path = Path(__file__).parents[1] / "docs" / f"{page}.md"
    failed, attempted = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert attempted and not failed
