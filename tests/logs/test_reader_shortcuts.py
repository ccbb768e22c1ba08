"""The readers' quick ways give what the plain ones would."""

import numpy as np
import pandas as pd
import pytest

from rlfa_bench.logs.errors import read_errors
from rlfa_bench.logs.text_tables import _coded


def test_equal_labels_are_one_whatever_their_addresses():
    cells = [f"run {n % 3}" for n in range(9)] + [float("nan"), "run 0", np.nan, "07", "7"]
    coded = _coded(np.array(cells, object))
    assert coded.codes.tolist() == [0, 1, 2] * 3 + [-1, 0, -1, 3, 4]
    assert coded.categories.tolist() == ["run 0", "run 1", "run 2", "07", "7"]


@pytest.mark.parametrize("order", [["seed", "size"], ["size"], ["error"], ["chance"]])
@pytest.mark.parametrize("staggered", [0, 1])
def test_the_order_of_rows_makes_no_difference(order, staggered):
    seeds = np.repeat(np.arange(3), 12)
    sizes = np.tile(2.0 ** np.arange(4, 16), 3) + staggered * seeds
    chance = np.random.default_rng(0).random(36)
    columns = {"seed": seeds, "size": sizes, "error": (1 + seeds) / sizes, "chance": chance}
    (cell,), _ = read_errors(pd.DataFrame(columns).sort_values(order))
    assert len(cell.sizes) == 12 - staggered
    np.testing.assert_allclose(cell.values["error"], np.outer([1, 2, 3], 1 / np.array(cell.sizes)))
