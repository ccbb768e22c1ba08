"""Opening MLflow: the server that MLFLOW_TRACKING_URI names, or SQLite in the output folder."""

import logging
import os
import sqlite3
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from rlfa_bench.core.files import patiently

QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
# MLflow's own patience with a dead server runs to minutes.
IMPATIENT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1", "MLFLOW_HTTP_REQUEST_TIMEOUT": "30"}
POOL = "MLFLOW_SQLALCHEMYSTORE_POOLCLASS"
DATABASE = "mlflow.db"
ARTIFACTS = "mlartifacts"


class TrackingError(OSError):
    """Its message names the cause and the remedy."""


def chosen_address() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def database_address(path: Path) -> str:
    from sqlalchemy import URL

    return str(URL.create("sqlite", database=str(path.absolute()), query={"timeout": "120"}))


def artifact_root(output_dir: Path) -> str:
    return (output_dir / ARTIFACTS).resolve().as_uri()


def quieten() -> None:
    """For good, so only in a process of our own, and before MLflow is imported."""
    os.environ.update({**IMPATIENT, **os.environ, **QUIET})
    # Its messages quote addresses whole. Failures reach the user as exceptions.
    logging.disable()
    warnings.simplefilter("ignore")


@contextmanager
def opened(output_dir: Path) -> Iterator[Any]:
    """A client, while no other process writes for this folder."""
    with FileLock(output_dir / "store" / "mlflow.lock"):
        address = chosen_address()
        yield _chosen_client(address) if address else _own_client(output_dir)


def is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database, timeout=120)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise
        return True
    return False


def _own_client(output_dir: Path) -> Any:
    database = output_dir / DATABASE
    if database.exists() and is_damaged(database):
        _set_aside(database)
    _create_if_missing(database, output_dir / "store")
    address = database_address(database)
    try:
        return _client(address, f"move {database} away")
    except Exception as error:
        # MLflow migrates an older database by itself only if tables are missing.
        if "out-of-date database schema" not in str(error):
            raise
    upgrade = subprocess.run(
        [sys.executable, "-m", "mlflow", "db", "upgrade", address], capture_output=True, text=True
    )
    _refuse_if_newer(upgrade.stderr, f"move {database} away")
    return _client(address, f"move {database} away")


def _chosen_client(address: str) -> Any:
    if address.startswith("sqlite:///"):
        from sqlalchemy import make_url

        url = make_url(address)
        if url.database and "uri" not in url.query:
            database = Path(url.database)
            # Two processes that create it at once break it.
            with FileLock(f"{database}.lock"):
                _create_if_missing(database, database.parent)
    return _client(address, "name another store in MLFLOW_TRACKING_URI")


def _client(address: str, other_remedy: str) -> Any:
    from mlflow import MlflowClient

    try:
        return MlflowClient(address)
    except Exception as error:
        _refuse_if_newer(str(error), other_remedy)
        raise


def _refuse_if_newer(message: str, other_remedy: str) -> None:
    if "Can't locate revision" in message:
        raise TrackingError(
            f"a newer MLflow than your {version('mlflow')} wrote its database: "
            f"upgrade MLflow, or {other_remedy}"
        ) from None


def _set_aside(database: Path) -> None:
    aside = patiently(database.rename, database.with_name(f"damaged-{int(time.time())}-{DATABASE}"))
    print(
        f"MLflow's database was damaged and is now {aside}. "
        "`report` logs earlier runs to the new one.",
        file=sys.stderr,
    )


def _create_if_missing(database: Path, scratch: Path) -> None:
    """Under another name, since a store whose creation is cut short never opens again."""
    from mlflow import MlflowClient
    from sqlalchemy import Engine, event

    if database.exists() and database.stat().st_size:
        return
    unfinished = scratch / f"new-{database.name}"
    for leftover in (unfinished, Path(f"{unfinished}-journal"), Path(f"{database}-journal")):
        leftover.unlink(missing_ok=True)
    # Without a pool no connection stays open, and Windows lets the file be renamed.
    os.environ[POOL] = "NullPool"
    event.listen(Engine, "connect", _never_wait_for_disk)
    try:
        MlflowClient(database_address(unfinished))
    finally:
        event.remove(Engine, "connect", _never_wait_for_disk)
        del os.environ[POOL]
    with unfinished.open("r+b") as file:
        os.fsync(file)
    patiently(unfinished.replace, database)


def _never_wait_for_disk(connection: sqlite3.Connection, record: object) -> None:
    """MLflow makes its tables in hundreds of steps, and one wait at their end is enough."""
    connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
