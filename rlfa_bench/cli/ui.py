"""Open the MLflow UI on an output folder's store, for this machine only."""

import argparse
import contextlib
import os
import subprocess
import sys
from collections import deque
from pathlib import Path

OPEN_ON_CHARTS = "workflowType=machine_learning&compareRunsMode=CHART"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="rlfa-bench ui", description=__doc__)
    parser.add_argument("folder", nargs="?", default="outputs", metavar="DIR", help="(outputs)")
    parser.add_argument("--port", type=int, default=5000, help="(5000)")
    options = parser.parse_args(arguments)

    import psutil

    from rlfa_bench.core.checks import InputError
    from rlfa_bench.experiment.credentials import redacted
    from rlfa_bench.experiment.tracking import experiments, mlflow_store

    folder = Path(options.folder.removeprefix("output_dir=")).resolve()
    address = mlflow_store.chosen_address()
    if address and address.startswith(("http", "databricks")):
        print(f"MLFLOW_TRACKING_URI names a server, which has its own UI: {redacted(address)}")
        return 0
    page = "experiments"
    if not address:
        database = folder / mlflow_store.DATABASE
        if not database.exists():
            raise InputError(f"there is no {database}: run a sweep first, or name its output_dir")
        if not database.stat().st_size or mlflow_store.is_damaged(database):
            raise InputError(f"{database} is damaged: `report` on its folder makes a new one")
        mlflow_store.quieten()
        with mlflow_store.opened(folder) as client:
            experiments.follow_move(client, folder)
            for newest in client.search_experiments(max_results=1, order_by=["creation_time DESC"]):
                page += f"/{newest.experiment_id}/runs"
        address = mlflow_store.database_address(database)

    # Without these options the UI opens on traces, of which there are none.
    link = f"http://127.0.0.1:{options.port}/#/{page}?{OPEN_ON_CHARTS}"
    print("Starting MLflow…")
    # By default MLflow starts sixteen processes.
    lean = {"MLFLOW_BACKEND_STORE_URI": address, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = psutil.Popen(
        [
            *(sys.executable, "-m", "mlflow", "server", "--workers", "1", "--no-serve-artifacts"),
            *("--host", "127.0.0.1", "--port", str(options.port)),
            *("--default-artifact-root", mlflow_store.artifact_root(folder)),
        ],
        env={**os.environ, **mlflow_store.QUIET, **lean},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    try:
        last_lines: deque[str] = deque(maxlen=10)
        for line in server.stdout:
            last_lines.append(line)
            if "Uvicorn running" in line:
                print(f"Open {link}\nCtrl-C stops it.")
        if server.wait():
            raise OSError(
                f"MLflow stopped. If the port is taken, use --port.\n{''.join(last_lines)}"
            )
        return 0
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                process.terminate()
