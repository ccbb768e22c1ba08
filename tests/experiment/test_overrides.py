"""Overrides mean what they mean to Hydra."""

from importlib.metadata import version
from pathlib import Path

import hydra
import pytest
from hydra.errors import HydraException
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf
from project import UNTRACKED
from user_files import command

from rlfa_bench import InputError
from rlfa_bench.experiment.config.configs import Configs, bundled
from rlfa_bench.experiment.config.overrides import parse_overrides
from rlfa_bench.experiment.plan import plan_sweep

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

FILES = ["env=cone", "sampling=trajectory", "sampling.sizes=[4,8,16]"]
KEYS = [
    "env.dim",
    "algo.k",
    "seeds",
    "env.new",
    "extra.deep",
    "sampling.sizes.1",
    "tracking.enabled",
]
VALUES = ["2", "8", "0.5", "null", "true", "text", "'1,2'", "[1,2]", "'${seed}'"]
SINGLE = st.one_of(
    st.builds(
        "{}{}={}".format,
        st.sampled_from(["", "", "+", "++", "~"]),
        st.sampled_from(KEYS),
        st.sampled_from(VALUES),
    ),
    st.sampled_from([f"~{key}" for key in KEYS]),
    st.sampled_from(
        [
            "env={dim:3}",
            "algo={k:5,norm:1}",
            "env={new:1}",
            "+env={new:1}",
            "tracking={enabled:false}",
        ]
    ),
)


@pytest.fixture(scope="module")
def configs():
    return Configs()


@pytest.mark.slow
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(SINGLE, min_size=1, max_size=2, unique_by=lambda text: text.lstrip("+~")[:5]))
def test_against_hydras_own_compose(configs, arguments):
    try:
        with hydra.initialize_config_dir(str(bundled("conf")), version_base="1.3"):
            theirs = OmegaConf.to_container(hydra.compose("config", FILES + arguments))
    except HydraException, TypeError:
        theirs = None
    try:
        ours = OmegaConf.to_container(
            configs.compose(parse_overrides(FILES + arguments, configs).set)
        )
        del ours["choices"]
    except InputError:
        ours = None
    # Hydra refuses to add what is there and to delete a null, and its deletion from a list fails.
    assert ours == theirs or (theirs is None and any(text[0] in "+~" for text in arguments))


def cells(*arguments):
    configs = Configs()
    return plan_sweep(configs, parse_overrides(arguments, configs))[0].cells


def saved(name, text):
    path = Path("conf", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# @package _global_\n{text}")


def test_a_project_keeps_its_own_primary_config_and_its_experiments_sweep():
    saved("config.yaml", "learning_rate: 3")
    saved("experiment/a.yaml", "seeds: 5\nhydra: {sweeper: {params: {env.dim: '1,2', algo.k: 7}}}")
    saved("experiment/b.yaml", "seed: 9")
    found = [
        (c.seeds, c.config["seed"], c.config["env"]["dim"], c.config["algo"]["k"])
        for c in cells("+experiment=[a,b]")
    ]
    assert found == [(5, 9, 1, 7), (5, 9, 2, 7)]
    assert [cell.config["env"]["dim"] for cell in cells("+experiment=a", "env={dim:3}")] == [3]
    with pytest.raises(InputError, match=r"hydra\.sweeper\.params is supported only"):
        cells("+experiment=a,b")


def test_an_experiments_grid_is_run(project):
    file = project.folder / "conf" / "experiment" / "a.yaml"
    file.parent.mkdir()
    file.write_text("# @package _global_\nhydra: {sweeper: {params: {env.dim: '1,2'}}}")
    project.run(*UNTRACKED, "n_jobs=1", "+experiment=a")
    assert {row["env.dim"] for row in project.results()} == {"1", "2"}


def test_deleting_and_the_working_folder():
    (cell,) = cells(
        "sampling.sizes=[4,8,16]", "~sampling.sizes.1", "~algo.norm=2", "+here=${hydra:runtime.cwd}"
    )
    assert (cell.sizes, cell.config["here"]) == ([4, 16], str(Path.cwd()))
    assert "norm" not in cell.config["algo"]
    with pytest.raises(InputError, match="its value is 2"):
        cells("~algo.norm=1")


def test_hydras_flags_work_or_are_refused_by_name(capsys):
    assert command("--version") == 0
    assert version("rlfa-bench") in capsys.readouterr().out
    assert command("--cfg", "job", "--resolve", "hydra/launcher=basic", "--config-path", ".") == 0
    for flag in ("--config-name", "--info", "--shell-completion"):
        with pytest.raises(SystemExit):
            command(flag, "x")
        assert f"{flag} is not supported" in capsys.readouterr().err


def test_a_computed_list_can_be_edited_like_any_other():
    assert cells("~sampling.sizes.0")[0].sizes == [2**power for power in range(11, 21)]
    assert cells("sampling.sizes.0=7")[0].sizes[:2] == [7, 2048]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("+algo.typo=1", "OfflineKNN: got an unexpected keyword argument 'typo'"),
        ("~algo.norm.x", "algo.norm is 2"),
        ("~sampling.sizes.99", "sampling.sizes.99"),
        ("~seeds", "cannot be deleted"),
        ("~algo", "cannot be deleted"),
        ("~tracking.enabled", "cannot be deleted"),
        ("choices.env=null", "only records"),
        ("engine=[]", "engine must name one config"),
        ("algo.about=text", "algo.about must be a mapping"),
        ("algo.about.claims=2", "its claims a list"),
        ("algo=2", "access"),
    ],
)
def test_an_override_that_makes_no_sense_is_refused_with_the_cause(argument, message):
    with pytest.raises(InputError, match=message):
        cells(argument)
