"""What MLflow holds after any history of reports, read back through its client."""

import contextlib
import csv
import io
import itertools
import lzma
import math
import os
import shutil
import sqlite3
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from rlfa_bench.analysis.analyse import analyse
from rlfa_bench.experiment.collect import cell_results
from rlfa_bench.experiment.store.records import Store, read_plan
from rlfa_bench.experiment.task import Outcome
from rlfa_bench.experiment.tracking import content, mlflow_store
from rlfa_bench.experiment.tracking.writer import Writer

pytestmark = pytest.mark.slow

FORMATS = Path(__file__).parents[1] / "formats"
SIZES = [16, 64, 256, 1024]
PARENT = "mlflow.parentRunId"


def result(number, attempt=0, slope=-0.5):
    noise = np.random.default_rng([number, attempt]).lognormal(0, 0.01, len(SIZES))
    errors = (np.array(SIZES) ** slope * noise).tolist()
    return Outcome(values={"error": errors}, started=1000 * attempt + number + 1, seconds=1)


def results(count, **options):
    return [result(number, **options) for number in range(count)]


def failures(count):
    return [Outcome(failure="Error: no\ntrace", started=5000 + n) for n in range(count)]


def report(folder, outcomes, *, name="sweep", role="claim", finished=True, wrap=lambda c: c):
    """Log a report of the toy cell with these outcomes, and give its entry of rates.json."""
    plan = read_plan(FORMATS / "store_1" / "sweep-d6a30d71")
    plan.name, plan.cells[0].seeds = name, len(outcomes)
    (finding,) = analyse(plan.study, [cell_results(plan.cells[0], outcomes)])
    finding.role = role
    store = mock.Mock(outcomes=lambda cell: outcomes)
    cells = list(content.cell_runs(plan, store, [finding] if finished else None))
    page = folder / f"sweep-{len(outcomes)}" / "report.html"
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(repr(finding.record()), encoding="utf-8")
    with mlflow_store.opened(folder) as client:
        writer = Writer(wrap(client), folder, "rlfa_bench")
        parents = writer.log_cells(cells)
        if finished:
            writer.log_report(page, list(parents.values()))
    return finding.record()


def client_of(folder):
    with mlflow_store.opened(folder) as client:
        return client


def active(folder):
    client = client_of(folder)
    runs = client.search_runs([client.get_experiment_by_name("rlfa_bench").experiment_id])
    return {run.info.run_id: run for run in runs}


def parent_of(folder):
    (parent,) = [run for run in active(folder).values() if PARENT not in run.data.tags]
    return parent


def artifact(run, path):
    from mlflow.artifacts import load_text

    return load_text(f"{run.info.artifact_uri}/{path}")


def curve(folder, run, key):
    history = client_of(folder).get_metric_history(run.info.run_id, key)
    return sorted((point.step, point.value) for point in history)


def assert_agrees(folder, outcomes, record):
    parent = parent_of(folder)
    assert parent.data.tags["verdict"] == record["verdict"]
    assert parent.data.tags["seeds"] == str(len(outcomes))
    for key in ("slope", "ci_low", "ci_high", "expected"):
        wanted = [] if record[key] is None else [(0, pytest.approx(record[key], nan_ok=True))]
        assert curve(folder, parent, key) == wanted
    errors = [outcome.values["error"] for outcome in outcomes if outcome.values]
    means = zip(SIZES, np.mean(errors, 0), strict=True) if len(errors) == len(outcomes) else []
    assert curve(folder, parent, "error/mean") == list(means)
    _, holder, path = parent.data.tags["report"].split("/", 2)
    assert holder == parent.info.run_id
    assert artifact(parent, path) == repr(record)

    children = [run for run in active(folder).values() if PARENT in run.data.tags]
    children.sort(key=lambda run: int(run.data.params["seed"]))
    for child, outcome in zip(children, outcomes, strict=True):
        assert child.data.tags[PARENT] == parent.info.run_id
        assert child.info.status == ("FAILED" if outcome.failure else "FINISHED")
        wanted = list(zip(SIZES, outcome.values.get("error", []), strict=False))
        assert curve(folder, child, "error") == wanted


@pytest.fixture(scope="module")
def empty_database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    with mock.patch.dict(os.environ, mlflow_store.QUIET):
        os.environ.pop("MLFLOW_TRACKING_URI", None)
        client_of(folder)
        yield folder / "mlflow.db"


@pytest.fixture
def folder(tmp_path, empty_database):
    folder = tmp_path / "où est 100%20 ça? #1"
    folder.mkdir()
    shutil.copy(empty_database, folder)
    return folder


@pytest.fixture
def shared(tmp_path, empty_database, monkeypatch):
    database = shutil.copy(empty_database, tmp_path / "shared.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{database}")
    monkeypatch.chdir(tmp_path)


def test_mlflow_agrees_with_the_last_report_whatever_came_before(folder):
    history = [
        results(6),
        results(2),
        results(6),
        results(6, attempt=1, slope=-0.2),  # redone under the same key
        failures(3),
        [result(0), *failures(2)[1:], result(2)],
        results(3),
    ]
    verdicts = []
    for outcomes in history:
        record = report(folder, outcomes)
        assert_agrees(folder, outcomes, record)
        verdicts.append(record["verdict"])
    assert verdicts[:4] == ["matches", "inconclusive", "matches", "slower"]
    assert [path.name for path in folder.parent.iterdir()] == [folder.name]


def test_the_same_report_again_writes_nothing(folder):
    report(folder, results(3))
    before = (folder / "mlflow.db").read_bytes()
    report(folder, results(3))
    assert (folder / "mlflow.db").read_bytes() == before


def test_progress_shows_seeds_and_leaves_the_last_verdict(folder):
    report(folder, [result(0), None, None], finished=False)
    assert len(active(folder)) == 2
    assert "verdict" not in parent_of(folder).data.tags
    record = report(folder, results(4))
    report(folder, results(2), finished=False)
    assert_agrees(folder, results(4), record)


class Killed(BaseException):
    pass


class Mortal:
    """A client whose process ends after so many writes."""

    def __init__(self, client, writes):
        self._client, self._writes = client, writes

    def __getattr__(self, name):
        if not name.startswith(("get_", "search_")):
            self._writes -= 1
            if self._writes < 0:
                raise Killed
        return getattr(self._client, name)


def test_a_kill_between_any_two_writes_is_mended(folder):
    for writes in itertools.count():
        outcomes = [result(0), result(1, attempt=writes)]
        with contextlib.suppress(Killed):
            report(folder, outcomes, wrap=lambda client, left=writes: Mortal(client, left))
            break
        assert_agrees(folder, outcomes, report(folder, outcomes))
    assert writes > 8


def test_what_a_user_wrote_outlives_the_run_that_is_replaced(folder):
    report(folder, results(2))
    client, old = client_of(folder), parent_of(folder).info.run_id
    client.update_run(old, name="figure 3")
    client.set_tag(old, "mlflow.note.content", "for the paper")
    client.set_tag(old, "reviewed", "yes")
    own = client.create_run(parent_of(folder).info.experiment_id, tags={PARENT: old}).info.run_id
    report(folder, results(3))
    parent = parent_of(folder)
    assert parent.info.run_id != old
    assert parent.info.run_name == "figure 3"
    assert parent.data.tags["mlflow.note.content"] == "for the paper"
    assert parent.data.tags["reviewed"] == "yes"
    assert active(folder)[own].info.status == "RUNNING"


def test_a_control_says_so_and_parameters_are_as_typed(folder):
    report(folder, results(6, slope=-0.1), role="control")
    parent = parent_of(folder)
    assert parent.info.run_name.startswith("[control] ")
    tags = [parent.data.tags[key] for key in ("role", "verdict", "as_required")]
    assert tags == ["control", "slower", "true"]
    assert parent.data.params["algo.fault"] == "null"
    assert parent.data.params["sampling.sizes"] == "[16,64,256,1024]"


def test_infinity_is_logged_as_a_gap(folder):
    report(folder, [Outcome(values={"error": [1.0, math.inf, 0.0, 2.0]})])
    values = [value for _, value in curve(folder, parent_of(folder), "error/mean")]
    np.testing.assert_array_equal(values, [1, math.nan, 0, 2])


def test_a_large_study_logs_a_table_and_keeps_only_the_children_that_are_right(folder):
    report(folder, results(2), name="study")
    outcomes = [result(0), *results(content.MOST_SEED_RUNS, attempt=1)[1:], *failures(1)]
    report(folder, outcomes, name="study")
    assert [run.data.params.get("seed") for run in active(folder).values()] == [None, "0"]
    assert parent_of(folder).data.tags["failure"] == "1 of 201 seeds, first with Error: no"
    rows = list(csv.reader(io.StringIO(artifact(parent_of(folder), "seeds.csv"))))
    assert rows == [["seed", "size", "error"]] + [
        [str(number), str(size), str(value)]
        for number, outcome in enumerate(outcomes)
        for size, value in zip(SIZES, outcome.values.get("error", [""] * 4), strict=True)
    ]


def snapshot(folder):
    return {run_id: run.to_dictionary() for run_id, run in active(folder).items()}


def test_restoring_the_experiment_from_before_a_move_costs_no_later_run(folder, tmp_path):
    report(folder, results(2))
    old = parent_of(folder).info.experiment_id
    moved = folder.rename(tmp_path / "moved")
    report(moved, results(3))
    client_of(moved).set_tag(parent_of(moved).info.run_id, "mine", "for the paper")
    before = snapshot(moved)
    client_of(moved).restore_experiment(old)
    report(moved, results(3))
    assert snapshot(moved) == before


@pytest.mark.parametrize("is_copy", [False, True])
def test_another_folder_leaves_our_runs_on_a_shared_store_alone(shared, tmp_path, is_copy):
    ours, other = tmp_path / "ours", tmp_path / "other"
    report(ours, results(3))
    before = snapshot(ours)
    if is_copy:
        shutil.copytree(ours, other)
    report(other, failures(2))
    after = snapshot(ours)
    assert {run_id: after[run_id] for run_id in before} == before
    assert len(after) == 4 + 3
    report(ours, results(3))
    assert snapshot(ours) == after


def test_a_folder_keeps_its_runs_on_a_shared_store_when_moved_or_restored(shared, tmp_path):
    first, moved, backup = (tmp_path / name for name in ("first", "moved", "backup"))
    report(first, results(2))
    first.rename(moved)
    assert_agrees(moved, results(3), report(moved, results(3)))
    shutil.copytree(moved, backup)
    shutil.rmtree(moved)
    backup.rename(moved)
    assert_agrees(moved, results(2), report(moved, results(2)))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("writes", [2, 6, 12, 1000])
def test_a_copy_takes_its_runs_along_and_never_writes_to_the_original(folder, writes):
    record = report(folder, results(2))
    client_of(folder).log_text(parent_of(folder).info.run_id, "mine", "notes.txt")
    before, copy = files(folder), shutil.copytree(folder, folder.with_name("copy"))
    with contextlib.suppress(Killed):
        Writer(Mortal(client_of(copy), writes), copy, "rlfa_bench")
    Writer(client_of(copy), copy, "rlfa_bench")
    assert_agrees(copy, results(2), record)
    assert parent_of(copy).info.artifact_uri.startswith(copy.as_uri())
    assert artifact(parent_of(copy), "notes.txt") == "mine"
    assert_agrees(copy, results(3), report(copy, results(3)))
    assert {found.name for found in client_of(copy).search_experiments()} == {
        *("Default", "rlfa_bench")
    }
    assert files(folder) == before


def test_a_database_of_version_0_1_is_brought_up_to_date(tmp_path, empty_database):
    """It is what `report` made of store_1 with MLflow 3.10, whose schema is older too."""
    folder = shutil.copytree(FORMATS / "mlflow_1", tmp_path / "outputs")
    (folder / "mlflow.db").write_bytes(lzma.decompress((folder / "mlflow.db.xz").read_bytes()))
    shutil.copytree(FORMATS / "store_1", folder, dirs_exist_ok=True)
    outcomes = Store(folder).outcomes(read_plan(folder / "sweep-d6a30d71").cells[0])
    assert_agrees(folder, outcomes, report(folder, outcomes))
    # The seeds' runs are those of that time, under new names.
    kept = [run for run in active(folder).values() if run.data.params["algo.fault"] == "None"]
    assert sorted(run.info.run_name[:7] for run in kept) == ["seed 0,", "seed 1,", "seed 2,"]


@pytest.mark.parametrize("has_more_tables", [False, True])
def test_after_a_downgrade_the_remedy_is_named(folder, has_more_tables):
    database = folder / "mlflow.db"
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = 'ffffffffffff'")
        if not has_more_tables:
            connection.execute("DROP TABLE input_tags")
    with pytest.raises(mlflow_store.TrackingError, match=r"newer MLflow.*upgrade MLflow, or move"):
        report(folder, results(2))
    assert database.exists()
