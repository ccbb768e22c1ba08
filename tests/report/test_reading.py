"""What a reader needs is on the page."""

import numpy as np
import pytest
from made_up import SIZES, cell, noisy

from rlfa_bench import Results
from rlfa_bench.analysis.study import Study
from rlfa_bench.report.pictures import drawings
from rlfa_bench.report.style import picture, styled
from rlfa_bench.report.terminal import aligned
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


def swept(key, values):
    cells = [
        cell(noisy(SIZES**-0.3, seed=seed), settings={key: value})
        for seed, value in enumerate(values)
    ]
    return Results(Study(claims=[{"metric": "error", "exponent": -0.3}]), cells)


def test_each_setting_has_its_own_label_which_the_command_line_takes():
    values = {"null": None, "0.99998": 0.99998, "0.99999": 0.99999, "0.3333": 1 / 3, "1e+04": 1e4}
    (legend,) = swept("algo.k", values.values()).figure().legends
    labels = [text.get_text() for text in legend.texts]
    assert labels[:5] == [f"algo, algo.k={text}" for text in values]


@pytest.mark.parametrize("lowest", [-0.5, -0.6, -0.7, -0.8])
def test_no_label_is_pushed_off_a_figure(lowest):
    errors = noisy(SIZES**-0.3)
    cells = [cell(errors, settings={"env.dim": d, "algo.k": k}) for d in (1, 2, 3) for k in (1, 2)]
    claim = {"metric": "error", "exponent": -0.3, "log_power": 1}
    with styled():
        figure = next(drawings(Results(Study(claims=[claim]), cells).findings, cells)).draw()
    figure.axes[3].set_ylim(lowest, 0.2)  # near where its ticks go from tenths to quarters
    with styled():
        picture(figure, "", "")
        drawn, page = figure.get_tightbbox(), figure.bbox_inches
    assert (drawn.min >= page.min).all() and (drawn.max <= page.max).all()


def test_chinese_names_take_two_columns_each():
    assert aligned([["最近邻", "x"], ["knn", "y"]]) == ["最近邻  x", "knn     y"]


@pytest.mark.parametrize(("name", "font"), [("knn", b"/CIDFontType2"), ("最近邻", b"/Type3")])
def test_a_pdf_embeds_its_fonts_in_a_form_that_suits_them(name, font):
    with styled():
        assert font in picture(swept("algo.name", [name]).figure(), "", "").pdf


def test_titles_keep_within_their_panels():
    widths = [f"0.062{digit}, env.gamma=0.666666666" for digit in range(3)]
    with styled():
        figure = swept("env.width", widths).figure()
        figure.draw_without_rendering()
        for axes in figure.axes[:3]:
            assert 0 < axes.title.get_window_extent().width < axes.bbox.width
