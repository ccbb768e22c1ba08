"""Whatever goes wrong, finished work is kept, the user is told, and nothing is left running."""

import os
import re
import resource
import signal

import pytest
from project import TOY, UNTRACKED, finish, living, wait_until

SLOW = ("algo.pause=0.1", "seeds=12")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise", "RuntimeError: a <b>bold</b> failure"),
        ("undefined", "error came out NaN"),
        ("die", "its worker was killed"),
        ("hang", "time limit of 20 s"),
    ],
)
def test_one_bad_task_spares_the_others_and_withholds_the_verdict(project, fault, message):
    command = (*(TOY if fault == "raise" else UNTRACKED), f"algo.fault={fault}", "time_limit=20")
    process = project.start(*command)
    output = finish(process, status=1)
    assert message in output
    assert "1 of the tasks failed" in output
    (rate,) = project.rates()
    assert rate["verdict"] == "inconclusive"
    assert "1 of 4 seeds" in rate["flags"]["failed_seeds"]
    finished = {row["seed"] for row in project.results() if row["value"] not in ("", "nan")}
    assert finished == {"0", "2", "3"}
    page = project.latest("report.html").read_text()
    assert message.replace("<", "&lt;").replace(">", "&gt;") in page
    assert "<b>bold" not in page
    wait_until(lambda: not living(process), 10)

    if fault == "raise":
        assert project.run_statuses() == {"FINISHED": 4, "FAILED": 1}
        (project.folder / "mended").touch()
        assert "3 reused from the store, 1 to run" in project.run(*command)
        assert project.rates()[0]["verdict"] == "matches"
        assert project.run_statuses() == {"FINISHED": 5}


def test_a_replay_that_runs_out_of_time_costs_no_stored_result(project):
    (project.folder / "factor.txt").write_text("1")
    project.edit("toy.py", "factor = SCALE", "factor = float(Path('factor.txt').read_text())")
    project.run(*UNTRACKED)
    assert "could not be checked" in project.run(*UNTRACKED, "time_limit=0.001", status=2)
    assert "4 reused from the store, 0 to run" in project.run(*UNTRACKED)
    (project.folder / "factor.txt").write_text("2")
    assert "factor.txt changed" in project.run(*UNTRACKED, "time_limit=0.001", status=1)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_midway_keeps_finished_tasks_and_leaves_no_worker(project, name):
    number = signal.Signals[name]
    process = project.start(*UNTRACKED, *SLOW, "algo.fault=hang")
    wait_until(lambda: len(project.task_files()) >= 3)
    # Ctrl-C goes to the whole group, and the others to the parent alone.
    (os.killpg if name == "SIGINT" else os.kill)(process.pid, number)
    output = finish(process, -number if name == "SIGKILL" else 128 + number)
    assert "Traceback" not in output
    assert name == "SIGKILL" or f"Stopped by {name}" in output
    wait_until(lambda: not living(process), 10)
    done = len(project.task_files())
    plan = project.run(*UNTRACKED, *SLOW, "algo.fault=hang", "--dry-run")
    assert f"{done} reused from the store, {12 - done} to run" in plan


def test_kills_while_mlflow_is_created_and_filled_leave_a_whole_store(project):
    command = (*TOY, "env.dim=range(1,13)")
    unfinished, database = project.outputs / "store/new-mlflow.db", project.outputs / "mlflow.db"
    for moment in (
        lambda: unfinished.exists() and unfinished.stat().st_size,
        lambda: database.exists() and project.run_statuses().total() >= 3,
    ):
        process = project.start(*command)
        wait_until(moment)
        process.kill()
        finish(process, -signal.SIGKILL)
    assert project.run_statuses().total() < 60
    assert "48 reused" in project.run(*command)
    assert project.run_statuses() == {"FINISHED": 60}
    active = "metrics JOIN runs USING (run_uuid) WHERE lifecycle_stage = 'active'"
    assert project.query(f"SELECT COUNT(*) FROM {active} AND key = 'error'") == [(48 * 4,)]

    os.truncate(database, database.stat().st_size // 2)
    assert "is damaged: `report`" in project.run("ui", status=2)
    assert "database was damaged" in project.run("report")
    assert project.run_statuses() == {"FINISHED": 60}


def test_a_disk_that_takes_no_more_loses_nothing(project):
    project.run(*UNTRACKED)
    kept = {path: path.read_bytes() for path in project.task_files()}
    largest = max(map(len, kept.values()))

    # Writes past this limit fail as on a full disk: at the plan, and then at the report.
    for limit in (largest // 2, 10 * largest):

        def fill(limit=limit):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        output = project.run(*UNTRACKED, "seeds=6", status=1, preexec_fn=fill)
        assert re.search(r"outputs/\S+: File too large. Finished work is kept", output), output
        assert "Traceback" not in output
        assert all(path.read_bytes() == content for path, content in kept.items())
    assert "Finished work is kept" in project.run("report", status=1, preexec_fn=fill)
    assert not list(project.outputs.rglob("*.partial"))
    assert "6 reused" in project.run(*UNTRACKED, "seeds=6")
    assert project.rates()[0]["verdict"] == "matches"


def test_two_sweeps_may_start_at_once_in_one_folder(project):
    both = [project.start(*TOY, *SLOW, f"env.dim=1,{dim}") for dim in (2, 3)]
    for process in both:
        finish(process)
    assert len(project.task_files()) == 36
    assert project.run_statuses() == {"FINISHED": 39}
