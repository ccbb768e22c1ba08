"""`worst_over` on families whose envelope is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import SIZES, cell, judge, noisy, total

from benchmarks import calibration_worst
from rlfa_bench.analysis.hardest import chosen, cross_fitted
from rlfa_bench.analysis.statistics import Statistic
from rlfa_bench.analysis.study import Study
from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.rounds import next_seeds
from rlfa_bench.report.rate_report import write_report

WIDTHS = 2.0 ** (-np.arange(25) / 3)
THIRD = {"exponent": -1 / 3, "worst_over": "width"}


def member(width, errors, **more):
    return cell(errors, settings={"width": width}, config={"width": width}, **more)


def waves(reach=1 / 3, widths=WIDTHS, seeds=24, **more):
    """A learner that smooths over T^(−reach) errs by that much on a wave of that width."""
    radius = SIZES**-reach
    return [
        member(w, noisy(np.minimum(w, radius**2 / w), seeds, seed=n), **more)
        for n, w in enumerate(widths)
    ]


def test_a_rate_that_is_kept_on_one_member_is_slower_on_the_worst():
    cells = waves(reach=1 / 4, widths=2.0 ** (-np.arange(25) / 4))
    assert judge(cells[0], exponent=-1 / 3)[0].verdict == "within_bound"
    (worst,) = judge(*cells, **THIRD)
    assert worst.verdict == "slower"
    assert worst.rate.slope == pytest.approx(-1 / 4, abs=0.02)
    assert worst.curve.label == "algo, worst width"


def test_the_worst_is_named_at_each_size():
    (finding,) = judge(*waves(), **THIRD)
    assert finding.verdict == "matches"
    named = [row["settings"]["width"] for row in finding.record()["worst"]]
    assert named == pytest.approx(SIZES ** (-1 / 3))


def test_a_constant_guess_does_not_learn():
    cells = [member(w, noisy(w + 0 * SIZES)) for w in WIDTHS]
    assert judge(*cells, **THIRD)[0].verdict == "slower"


def test_a_family_that_ends_too_soon_earns_no_good_verdict():
    cells = waves(reach=1 / 4, widths=WIDTHS[:7:3])
    (finding,) = judge(*cells, **THIRD)
    assert (finding.verdict, finding.wants_seeds) == ("inconclusive", False)
    assert "width=0.25 at size = 256 to 262,144" in finding.flags["family_edge"]
    assert judge(*cells, **THIRD, class_ends={"width": 0.25})[0].verdict == "within_bound"
    assert judge(*cells, **THIRD, class_ends={"width": 1})[0].verdict == "inconclusive"
    assert judge(cells[0], **THIRD)[0].verdict == "inconclusive"


def test_a_family_that_has_levelled_off_at_its_edge_is_enough():
    cells = [member(w, noisy((1 - w) * SIZES ** (-1 / 3))) for w in WIDTHS[1:]]
    (finding,) = judge(*cells, **THIRD)
    assert finding.details["worst"][-1]["settings"]["width"] == WIDTHS[-1]
    assert finding.verdict == "matches"


@pytest.mark.parametrize("statistic", [{}, {"average": "geometric"}, {"quantile": 0.5}])
def test_a_total_is_judged_by_the_increments_of_its_envelope(statistic):
    """On each gap regret stops growing. On the worst it is √K."""
    gaps = 2.0 ** -np.arange(1, 13, 0.5)
    cells = [member(g, total(np.minimum(g * SIZES, 1 / g), noise=0.02)) for g in gaps]
    (finding,) = judge(*cells, exponent=0.5, worst_over="width", **statistic)
    assert (finding.form.name, finding.verdict) == ("total", "matches")


def test_the_samples_needed_on_the_worst_member():
    claim = {"epsilon": [0.1, 0.05, 0.025], "exponent": 3, "worst_over": "width"}
    (finding,) = judge(*waves(widths=2.0 ** -np.arange(0, 9, 0.125)), **claim)
    assert finding.rate.slope == pytest.approx(3, abs=0.15)
    named = [row["settings"]["width"] for row in finding.details["worst"]]
    assert named == pytest.approx(claim["epsilon"], rel=0.3)


def test_along_another_key_and_over_two():
    cells = [
        cell(noisy(np.array([h**power * {"a": 1, "b": 2}[kind]])), [1], settings=keys, config=keys)
        for h in (2, 4, 8, 16)
        for power in (0.5, 1)
        for kind in "ab"
        for keys in [{"h": h, "power": power, "kind": kind}]
    ]
    claim = {"axis": "h", "exponent": 1, "worst_over": ["power", "kind"]}
    assert judge(*cells, **claim)[0].verdict == "inconclusive"
    (finding,) = judge(*cells, **claim, class_ends={"power": 1})
    assert finding.verdict == "matches"
    assert finding.details["worst"][0]["settings"] == {"power": 1, "kind": "b"}
    assert judge(*cells, **claim, only="power < 1")[0].rate.slope == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("value", "verdict"), [(np.nan, "inconclusive"), (np.inf, "diverged"), (3.0, "inconclusive")]
)
def test_what_one_seed_of_an_easy_member_met_is_not_lost(value, verdict):
    cells = waves()
    cells[1].values["error"][5, -3:] = value
    assert judge(*cells, **THIRD)[0].verdict == verdict


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"worst_over": "depth"}, "depth is not in the grid"),
        ({"exponent": "-width"}, "exponent uses width, which differs"),
        ({"only": "size * width > 1"}, "only uses width, which differs"),
    ],
)
def test_refusals(claim, message):
    with pytest.raises(InputError, match=message):
        judge(*waves(), **THIRD | claim)


def test_members_need_the_same_sizes_and_assumptions():
    first, *rest = waves(assumptions=frozenset({"A"}))
    with pytest.raises(InputError, match="same sizes"):
        judge(replace(first, sizes=list(2 * SIZES)), *rest, **THIRD)
    assert judge(first, *rest, **THIRD, assumes="A")[0].role == "claim"
    rest[-1] = replace(rest[-1], assumptions=frozenset())
    assert judge(first, *rest, **THIRD, assumes="A")[0].role == "observation"


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(3, 30), st.integers(0, 2**32))
def test_of_two_seeds_at_most_one_chooses_for_the_other(seeds, entropy):
    values = np.random.default_rng(entropy).random((seeds, 2, 1))
    sways = np.zeros((seeds, seeds), bool)
    for seed in range(seeds):
        ways = []
        for winner in (0, 1):
            changed = values.copy()
            changed[seed, winner] = 1000
            ways.append(cross_fitted(changed, Statistic())[:, 0])
        sways[seed] = ways[0] != ways[1]
    assert not (sways & sways.T).any()
    assert sways.any(axis=0).all()


def test_among_ties_the_envelope_is_unbiased_and_its_interval_covers():
    """Each of the 4,000 sizes is a study of its own. The greatest mean would be 0.2 too high."""
    values = np.random.default_rng(0).normal(size=(24, 4, 4000))
    mean = Statistic().of(chosen(values, cross_fitted(values, Statistic())))
    low, high = mean.interval()
    assert abs(mean.value.mean()) < 0.01
    assert 0.94 < np.mean((low < 0) & (high > 0)) < 0.97


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["the hardest moves", "all ten tie"])
def test_calibration(shape):
    row = calibration_worst.row(calibration_worst.Setting(shape), np.random.default_rng(0), 100)
    assert row["Covers"] >= 0.9 and row["Right: kept"] >= 0.9
    assert row["Right: slower"] == row["Near: kept"] == 0


@pytest.mark.slow
def test_the_interval_covers_under_heavy_noise_and_repeated_looks():
    """Stopping on a miss, or ignoring the chance in the choice of member, each costs 5%."""
    setting = calibration_worst.Setting(noise="that of one normal error", auto=True)
    rng = np.random.default_rng(0)
    findings = [setting.study(errors) for errors in setting.draws(rng, -1 / 3, 200)]
    assert calibration_worst.covered(findings, setting.true_slope(rng, -1 / 3)) >= 0.93


def test_later_rounds_skip_the_members_that_cannot_be_the_worst():
    def look(counts):
        cells = [
            member(c.settings["width"], c.values["error"][:count], max_seeds=192)
            for c, count in zip(waves(), counts, strict=True)
        ]
        return judge(*cells, **THIRD), cells

    counts = next_seeds(*look([12] * 25))
    assert counts == [12] * 8 + [24] * 11 + [12] * 6
    (skipping,), (full,) = look(counts)[0], look([24] * 25)[0]
    assert (skipping.verdict, skipping.rate) == (full.verdict, full.rate)
    assert skipping.record()["missable_share"] > full.record()["missable_share"]
    # A contender that lags holds the envelope back, as where another check added the seeds.
    counts[10] = 12
    assert next_seeds(*look(counts))[8:19] == [24] * 11


@pytest.mark.slow
def test_the_report_draws_and_names_the_members(tmp_path):
    cells = [replace(c, command=f"run width={c.settings['width']}") for c in waves()]
    findings = [*judge(*cells, **THIRD), *judge(*cells, **THIRD, epsilon=[0.1, 0.05])]
    write_report(tmp_path, Study(), cells, findings, "")
    assert (
        "| size = 4,096 | width=0.0625 | run width=0.0625 |" in (tmp_path / "report.md").read_text()
    )
    assert len(list(tmp_path.glob("figures/*family*.png"))) == 2
