import doctest
from pathlib import Path

import pytest

PAGES = Path(__file__).parents[1] / "docs" / "algorithms"


@pytest.mark.parametrize("name", ["knn_offline", "knn_online", "nnql"])
def test_the_examples_give_what_they_show(name):
    page = str(PAGES / f"{name}.md")
    failed, attempted = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert attempted > 0
    assert failed == 0
