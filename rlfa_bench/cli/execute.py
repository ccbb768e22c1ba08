"""Telling the user what a run will do, and what it found."""

import sys
from collections.abc import Sequence
from pathlib import Path

from rlfa_bench.analysis.results import describe
from rlfa_bench.experiment.config.parts import build_engine
from rlfa_bench.experiment.credentials import redacted
from rlfa_bench.experiment.execution import work_ahead
from rlfa_bench.experiment.plan import Plan
from rlfa_bench.experiment.runner import Runner, distinct, missing_seeds
from rlfa_bench.experiment.settings import RunSettings
from rlfa_bench.experiment.shell import typed_command
from rlfa_bench.experiment.store.records import Store
from rlfa_bench.experiment.tracking.mlflow_store import chosen_address
from rlfa_bench.report.results import Results
from rlfa_bench.report.terminal import aligned


def dry_run(plans: Sequence[Plan], settings: RunSettings, fresh: bool) -> int:
    store = Store(settings.output_dir or Path())
    cells = distinct([cell for plan in plans for cell in plan.cells])
    runner = Runner(cells, build_engine(settings.engine), store, settings)
    outdated = runner.review(fresh or not settings.output_dir, dry_run=True)
    waiting = [(c, range(c.seeds) if c.key in outdated else missing_seeds(c, store)) for c in cells]
    rows = [["env", "algo", "settings", "sizes", "done"]]
    for cell, missing in waiting:
        sizes = f"{len(cell.sizes)} up to {cell.sizes[-1]:,}"
        done = f"{cell.seeds - len(missing)} of {cell.seeds}"
        rows.append([cell.env, cell.algo, describe(cell.settings), sizes, done])
    print("\n".join([*aligned(rows), work_ahead(waiting)]))
    return 0


def tell(results: Sequence[Results]) -> None:
    for each in results:
        print(f"\n{each!r}")
        if each.folder:
            print(f"\nFolder: {each.folder}\nReport: {each.folder / 'report.html'}")
    if not ((last := results[-1]).folder and last.tracked):
        return
    output_dir = last.folder.parent
    elsewhere = [] if output_dir == Path("outputs").absolute() else [str(output_dir)]
    if last.tracking_failure:
        print(
            f"\nMLflow could not be updated: {last.tracking_failure}\nNothing is lost. "
            f"Once that is put right, `{typed_command(['report', *elsewhere])}` fills it in.",
            file=sys.stderr,
        )
    else:
        print(f"MLflow: {redacted(chosen_address() or typed_command(['ui', *elsewhere]))}")


def exit_status(results: Sequence[Results]) -> int:
    cells = (cell for each in results for cell in each.cells)
    if failed := len({(cell.key, seed) for cell in cells for seed in cell.failures}):
        print(f"\n{failed:,} of the tasks failed or have not run: see the report.", file=sys.stderr)
    return int(bool(failed or any(each.tracking_failure for each in results)))
