"""Finding or making the experiment, and carrying it along when the output folder has moved."""

import itertools
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from rlfa_bench.experiment.tracking.mlflow_store import ARTIFACTS, artifact_root
from rlfa_bench.experiment.tracking.runs import PARENT

# This makes the UI open on runs and charts rather than on traces.
KIND = {"mlflow.experimentKind": "custom_model_development"}
MOVED_NAME = "rlfa.name_before_move"
MOVED_TO = "rlfa.moved_to"


def open_experiment(client: Any, wanted: str, artifacts: str | None) -> str:
    """A deleted experiment keeps its name, so the next free one is taken."""
    for name in itertools.chain([wanted], (f"{wanted}-{n}" for n in itertools.count(2))):
        found = client.get_experiment_by_name(name)
        if found is None:
            break
        if found.lifecycle_stage == "active":
            return found.experiment_id
    try:
        return client.create_experiment(name, artifacts, KIND)
    except Exception:
        # On a shared store someone may have been quicker.
        if found := client.get_experiment_by_name(name):
            return found.experiment_id
        raise


def search(client: Any, experiment: str, condition: str = "") -> Iterator[Any]:
    return _pages(partial(client.search_runs, [experiment], condition, max_results=5000))


def follow_move(client: Any, output_dir: Path) -> None:
    """MLflow fixes an experiment's absolute artifact path for good, so a new one takes its runs.

    Otherwise a moved folder would show no reports, and a copy would write into its original.
    Wherever this is cut short, the next call goes on.
    """
    root = artifact_root(output_dir)
    for old in list(_pages(client.search_experiments)):
        place = old.artifact_location
        if place == root or not (place.startswith("file:") and place.endswith(f"/{ARTIFACTS}")):
            continue
        # Someone has restored it. To copy it again would replace all that was logged since.
        if MOVED_TO in old.tags:
            continue
        name = old.tags.get(MOVED_NAME, old.name)
        print(f"The folder has moved: updating the MLflow experiment {name}…", file=sys.stderr)
        client.set_experiment_tag(old.experiment_id, MOVED_NAME, name)
        client.rename_experiment(old.experiment_id, f"{name} before move {old.experiment_id}")
        new = open_experiment(client, name, root)
        for key in old.tags.keys() - {MOVED_NAME}:
            client.set_experiment_tag(new, key, old.tags[key])
        _copy_runs(client, old.experiment_id, new, output_dir / ARTIFACTS)
        client.set_experiment_tag(old.experiment_id, MOVED_TO, new)
        client.delete_experiment(old.experiment_id)


def _copy_runs(client: Any, old: str, new: str, artifacts: Path) -> None:
    from mlflow.entities import Param

    for copy in list(search(client, new)):
        client.delete_run(copy.info.run_id)
    runs = list(search(client, old))
    ids = {
        run.info.run_id: client.create_run(new, run.info.start_time, run.data.tags).info.run_id
        for run in runs
    }
    for run in runs:
        old_id, new_id = run.info.run_id, ids[run.info.run_id]
        for key in (PARENT, "report"):
            for named in ids.keys() & run.data.tags.get(key, "").split("/"):
                client.set_tag(new_id, key, run.data.tags[key].replace(named, ids[named]))
        metrics = [m for key in run.data.metrics for m in client.get_metric_history(old_id, key)]
        client.log_batch(new_id, metrics, [Param(*pair) for pair in run.data.params.items()])
        if (files := artifacts / old_id / "artifacts").is_dir():
            client.log_artifacts(new_id, str(files))
        client.set_terminated(new_id, run.info.status, run.info.end_time)


def _pages(ask: Callable[..., Any]) -> Iterator[Any]:
    token = None
    while True:
        page = ask(page_token=token)
        yield from page
        if not (token := page.token):
            return
