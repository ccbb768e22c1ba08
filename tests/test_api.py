"""`run`, `verify`, `judge` and `Results`, as a researcher calls them."""

import doctest
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from user_files import command

import rlfa_bench as rb
from rlfa_bench import api
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.cone import Cone
from rlfa_bench.report import results as results_module

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

SIZES = 2 ** np.arange(4, 11)
HALF = {"metric": "error", "exponent": -1 / 2}
KEEP = {"output_dir": "kept", "tracking.enabled": False}


def power_law(sizes, rng, scale=1, slope=-0.5):
    return scale * sizes**slope * rng.lognormal(0, 0.05, len(sizes))


class Mean:
    """Q is the mean reward over all states, plus `shift`."""

    access = "transitions"

    def __init__(self, gamma, shift=0.0):
        self.gamma, self.shift = gamma, shift

    def fit(self, data):
        self.shape, self.value = data.n_actions, data.rewards.mean() / (1 - self.gamma)

    def q(self, states):
        return np.full((len(states), self.shape), self.value + self.shift)


def at_centre(checkpoint, truth):
    centre = np.array([[0.5]])
    return (checkpoint.q(centre) - truth.q(centre)).max()


def test_a_function_gets_its_grid_its_seeds_and_a_verdict_and_nothing_is_written():
    results = rb.run(
        power_law, sizes=SIZES, grid={"scale": np.array([1, 10])}, seeds="auto", claims=[HALF]
    )
    assert results.verdicts[["verdict", "seeds"]].values.tolist() == [["matches", 24]] * 2
    third = results.table.query("seed == 3 and scale == 10")
    assert third.value.tolist() == power_law(SIZES, Streams(0, 3).rng("function"), 10).tolist()
    assert results.as_required and not [*Path().iterdir()]


def test_claims_use_parameters_and_controls_are_arms():
    results = rb.run(
        power_law,
        sizes=SIZES,
        arms={"right": {"grid": {"slope": [-0.5, -1.0]}}, "wrong": {"set": {"scale": 2}}},
        claims={"metric": "error", "exponent": "slope * scale", "controls": "wrong"},
    )
    assert results.verdicts.verdict.tolist() == ["matches", "matches", "slower"]
    assert results.verdicts.role.tolist() == ["claim", "claim", "control"]


@pytest.mark.slow
def test_the_tables_are_the_reports_and_the_figure_is_the_users():
    def two(sizes, rng, scale):
        return {"error": power_law(sizes, rng, scale), "regret": 900 + sizes ** (2 / 3)}

    claims = [
        HALF | {"x_label": "samples n", "y_label": "gap"},
        {"metric": "regret", "exponent": 0.5},
    ]
    results = rb.run(two, sizes=SIZES, grid={"scale": [1, 2]}, claims=claims, title="<b>mine")
    assert results.save("out").exists()
    pd.testing.assert_frame_equal(
        results.table, pd.read_csv("out/results.csv", keep_default_na=False), check_dtype=False
    )
    stored = pd.DataFrame(json.loads(Path("out/rates.json").read_text()))
    assert [*stored] == [*results.verdicts]
    assert stored.verdict.tolist() == ["matches", "matches", "slower", "slower"]
    top, bottom = results.figure().axes
    assert (top.get_ylabel(), bottom.get_xlabel()) == ("gap", "samples n")
    page = results._repr_html_()
    assert "&lt;b&gt;mine" in page and "matches" in page and "image/png" in page
    again = rb.judge(results.table, [HALF, {"metric": "regret", "exponent": "scale / 3"}])
    assert again.verdicts.slope.tolist() == pytest.approx(results.verdicts.slope.tolist())
    assert again.verdicts.verdict.tolist()[2:] == ["slower", "matches"]


def test_large_arrays_and_lambdas_in_a_grid_are_told_apart():
    first, second = np.zeros(5000), np.zeros(5000)
    second[2500] = 1
    grid = {"data": [first, second], "step": [lambda x: x + 1, lambda x: x + 5]}
    results = rb.run(
        lambda n, rng, data, step: step(data.sum()) + 0 * n, sizes=[1], seeds=1, grid=grid
    )
    assert results.table.value.tolist() == [1, 5, 2, 6]
    assert results.verdicts.label.nunique() == 4


def test_functions_swept_within_an_arm_keep_their_names():
    arms = {"both": {"grid": {"function": [power_law, lambda sizes, rng: 1 / sizes]}}}
    results = rb.run(sizes=SIZES, arms=arms, claims=HALF)
    assert results.verdicts.label.tolist() == ["both, power_law", "both, <lambda>"]


def test_a_task_that_changes_its_argument_changes_no_other():
    def greedy(sizes, rng, data):
        data += 1
        return data

    data = np.zeros(1)
    assert rb.run(greedy, sizes=[1], seeds=3, data=data).table.value.tolist() == [1, 1, 1]
    assert data == 0


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"n_jobs": 2}, {"engine": "dask", "n_jobs": 1}], ids=str)
def test_a_closure_is_resumed_and_a_redefined_one_is_not(settings):
    def make(scale):
        return lambda sizes, rng: scale * power_law(sizes, rng)

    def values(scale, seeds):
        results = rb.run(make(scale), sizes=SIZES, seeds=seeds, set=KEEP, **settings)
        assert (results.folder / "report.html").exists()
        return results.table.value.to_numpy()

    def files():
        return {path: path.stat().st_mtime_ns for path in Path("kept").glob("store/tasks/*/?.json")}

    first, before = values(1, 2), files()
    assert first.tolist() == rb.run(power_law, sizes=SIZES, seeds=2).table.value.tolist()
    assert values(1, 3)[: len(first)].tolist() == first.tolist()
    assert len(before) == 2 and before.items() < files().items()
    assert values(4, 2).tolist() == (4 * first).tolist()


@pytest.mark.slow
def test_a_function_from_a_study_file_and_in_mlflow(project):
    (project.folder / "mine.py").write_text(
        "def decay(sizes, rng, ratio):\n    return ratio**sizes\n"
    )
    (project.folder / "study.yaml").write_text(
        "set: {function: mine.decay, sizes: '${powers:1,6}', seeds: 2}\n"
        "arms: {right: {grid: {ratio: [0.8, 0.9]}}, wrong: {set: {ratio: 0.93}}}\n"
        "claims: [{metric: error, ratio: 'min(ratio, 0.9)', controls: wrong}]\n"
    )
    project.run("verify", "study.yaml", "n_jobs=1")
    assert [rate["verdict"] for rate in project.rates()] == ["matches", "matches", "slower"]
    assert project.run_statuses() == {"FINISHED": 9}
    project.run("report")


def test_own_objects_give_what_their_configs_give():
    small = {"sizes": [64, 256], "seeds": 2, "metrics": ["sup_error", at_centre]}
    mean = partial(Mean, gamma=0.5)
    named = rb.run(env="cone", algo=mean, set={"env.gamma": 0.5, "env.dim": 1}, **small)
    config = named.cells[0].config["env"]
    keys = {key: config[key] for key in Cone.__init__.__code__.co_varnames if key in config}
    for env in (Cone(**keys), partial(Cone, **keys)):
        swept = rb.run(env=env, algo=mean, grid={"algo.shift": [0, 7]}, **small).table
        level, shifted = (swept[swept["algo.shift"] == shift] for shift in (0, 7))
        assert level.value.tolist() == named.table.value.tolist()
        gain = shifted.value.to_numpy() - level.value.to_numpy()
        assert gain[level.metric == "at_centre"] == pytest.approx(7)
    assert set(swept.env + swept.algo) == {"ConeMean"}


@pytest.mark.slow
def test_python_and_the_command_line_agree_and_an_object_lends_its_discount():
    keys = {"sizes": [256, 1024, 4096], "seeds": 3, "algo": "knn_offline"}
    ours = rb.run(env="cone", **keys)
    words = "env=cone", "sampling.sizes=[256,1024,4096]", "seeds=3", "tracking.enabled=false"
    assert command(*words, "n_jobs=1") == 0
    theirs = pd.read_csv(next(Path("outputs").glob("*/results.csv")))
    errors = theirs.metric != "seconds"
    assert ours.table.value[errors].tolist() == theirs.value[errors].tolist()
    config = ours.cells[0].config["env"]
    cone = Cone(**{key: config[key] for key in Cone.__init__.__code__.co_varnames if key in config})
    assert rb.run(env=cone, **keys).table.value[errors].equals(ours.table.value[errors])


def test_an_exception_shows_the_users_own_lines(capsys):
    class Broken(Mean):
        def fit(self, data):
            return 1 / 0

    with pytest.raises(ZeroDivisionError):
        rb.run(lambda sizes, rng: 1 / 0, sizes=SIZES)
    with pytest.raises(rb.TaskError) as failure:
        rb.run(env="cone", algo=partial(Broken, 0.5), sizes=[16], seeds=2)
    assert "return 1 / 0" in str(failure.value)
    assert str(failure.value).count('File "') == 1

    results = rb.run(
        lambda n, rng: 1 / n + [0][int(len(n) > 2 and rng.random() < 0.5)], sizes=SIZES, claims=HALF
    )
    assert 0 < len(results.failures) < 12 and "IndexError" in results.failures[0]
    assert results.verdicts.verdict[0] == "inconclusive" and not results.as_required


def test_overflow_in_a_function_is_divergence_and_no_failure():
    def explodes(sizes, rng):
        with np.errstate(all="ignore"):
            return 4.0**sizes - 3.0**sizes

    results = rb.run(explodes, sizes=SIZES, claims=HALF)
    assert (results.verdicts.verdict[0], results.failures) == ("diverged", [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"function": power_law}, "needs sizes"),
        ({"function": power_law, "sizes": SIZES, "scael": 2}, "Did you mean scale"),
        ({"function": lambda sizes: 1, "sizes": SIZES}, "must take .sizes, rng.*takes .sizes.$"),
        ({"function": lambda n, rng, scale: n, "sizes": SIZES}, "scale needs a value"),
        ({"function": lambda n, rng, seed=0: n, "sizes": SIZES}, "seed has the name of a setting"),
        ({"function": lambda n, rng: 1, "sizes": SIZES}, "one number for each"),
        ({"function": lambda n, rng: None, "sizes": SIZES}, "it gave None"),
        ({"function": power_law, "sizes": SIZES, "claims": {"metric": "eror", "ratio": 2}}, "eror"),
        ({"function": power_law, "sizes": SIZES, "claims": HALF | {"slack": 0}}, "slack: unknown"),
        ({"function": power_law, "sizes": SIZES, "seeds": np.arange(3)}, "seeds must be a whole"),
        ({"env": "cone", "grid": ["env.dim"]}, "grid must be a dict"),
        ({"env": "cone", "set": ["env.dim=2"]}, "set must be a dict"),
        ({"env": "cone", "arms": {"a": "env.dim=2"}}, "arms.a must be a dict"),
        ({"env": "cone", "algo": partial(Mean, gama=0.5)}, "Mean: .* 'gama'"),
        ({"env": "cone", "algo": lambda rate: Mean(0.5)}, "algo.rate needs a value"),
        ({"env": "cone", "algo": Mean(0.5), "grid": {"algo.shift": [1]}}, "pass the class"),
    ],
)
def test_what_makes_no_sense_is_refused_before_any_work(arguments, message):
    with pytest.raises(rb.InputError, match=message):
        rb.run(**arguments)


def test_verify_takes_a_mapping_a_file_and_a_list():
    study = {"set": {"function": power_law, "sizes": SIZES}, "claims": [HALF]}
    assert rb.verify(study).as_required
    assert not rb.verify(study, slope=-0.4).as_required
    assert len(rb.verify(study, quick=True).table) == 2 * 3
    text = json.dumps(
        study | {"set": {"function": f"{__name__}.power_law", "sizes": SIZES.tolist()}}
    )
    Path("mine.yaml").write_text(text)
    assert __name__ in sys.modules
    live, named = rb.verify([study, Path("mine.yaml")])
    assert live.table.equals(named.table)


def test_judge_reads_the_columns_that_claims_name():
    frame = pd.DataFrame(
        {"n": SIZES, "train/loss": SIZES**-0.5, "gap": SIZES**-0.25, "method": "a"}
    )
    claims = [
        HALF | {"metric": "train/loss"},
        HALF | {"metric": "gap ** 2"},
        HALF | {"metric": "gap"},
    ]
    results = rb.judge(frame, claims, size="n", algo="method")
    assert results.verdicts.verdict.tolist() == ["matches", "matches", "slower"]


@pytest.mark.parametrize("module", [api, results_module, sys.modules[rb.fit_rate.__module__]])
def test_the_examples_in_docstrings(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"errors": {"size": [1, 2], "error": [2, 1]}}, "must be a DataFrame or a file's path"),
        ({"claims": "exponent=-1/2"}, "each of claims must be a dict"),
        ({"error": ["a", "b"]}, "error must be the name of one column"),
    ],
)
def test_judge_names_an_argument_of_the_wrong_kind(arguments, message):
    with pytest.raises(rb.InputError, match=message):
        rb.judge(**{"errors": pd.DataFrame({"size": [1, 2], "error": [2, 1]})} | arguments)


def test_a_learner_gets_the_environments_discount_and_any_other_is_flagged():
    def with_default(gamma=0.99):
        return Mean(gamma)

    def discounts_and_flags(algo, **fixed):
        grid = {"env.gamma": [0.3, 0.6]}
        results = rb.run(env="cone", algo=algo, grid=grid, set=fixed, sizes=[64], seeds=1)
        flagged = {f.curve.cell.key for f in results.findings if "other_gamma" in f.flags}
        return [(cell.config["algo"]["gamma"], cell.key in flagged) for cell in results.cells]

    for algo in (Mean, with_default, partial(Mean, shift=1)):
        assert discounts_and_flags(algo) == [(0.3, False), (0.6, False)]
    chosen = [(0.6, True), (0.6, False)]
    assert discounts_and_flags(partial(with_default, gamma=0.6)) == chosen
    assert discounts_and_flags(Mean, **{"algo.gamma": 0.6}) == chosen
