"""Carrying out plans, from their tasks to their results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from rlfa_bench.experiment.config.parts import build_engine
from rlfa_bench.experiment.engines.inline_engine import InlineEngine
from rlfa_bench.experiment.plan import Plan
from rlfa_bench.experiment.publish import publish, results_of, tracking
from rlfa_bench.experiment.rounds import later_rounds
from rlfa_bench.experiment.runner import Runner, Waiting, distinct, missing_seeds
from rlfa_bench.experiment.settings import RunSettings
from rlfa_bench.experiment.store.memory import MemoryStore
from rlfa_bench.experiment.store.records import Store
from rlfa_bench.report.provenance import provenance
from rlfa_bench.report.results import Results


def execute(
    plans: Sequence[Plan], settings: RunSettings, fresh: bool, say: Callable[[str], None]
) -> list[Results]:
    """Without an output folder, nothing is stored, reported or tracked."""
    folder = settings.output_dir
    engine = InlineEngine(bool(folder)) if settings.inline else build_engine(settings.engine)
    cells = distinct([cell for plan in plans for cell in plan.cells])

    def run_rounds(runner: Runner, store: Store) -> None:
        waiting = [(cell, missing_seeds(cell, store)) for cell in cells]
        say(work_ahead(waiting))
        for seeds in chain([waiting], later_rounds(plans, store, say)):
            runner.run(seeds)

    if folder is None:
        with TemporaryDirectory() as scratch:
            store: Store = MemoryStore(Path(scratch))
            with closing(Runner(cells, engine, store, settings, say)) as runner:
                run_rounds(runner, store)
            return [results_of(plan, store) for plan in plans]

    store = Store(folder)
    with work_is_kept():
        for plan in plans:
            plan.provenance, plan.experiment = provenance(), settings.experiment
            store.save_plan(plan)
        with tracking(store, settings.experiment, plans) as tracker:
            with closing(Runner(cells, engine, store, settings, say)) as runner:
                runner.review(fresh)
                run_rounds(runner, store)
                runner.confirm()
            say(f"Writing the report{' and logging to MLflow' if tracker else ''}…")
            reports = [(folder / plan.folder_name, plan) for plan in plans]
            published = publish(dict(reports), store, tracker, settings.cores)
    return [published[place] for place, _ in reports]


@contextmanager
def work_is_kept() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        raise OSError(f"{cause}. Finished work is kept; the same command goes on.") from error


def work_ahead(waiting: Waiting) -> str:
    total, to_run = sum(cell.seeds for cell, _ in waiting), sum(len(seeds) for _, seeds in waiting)
    reused = f"{total - to_run:,} reused from the store, " if to_run < total else ""
    return f"Cells: {len(waiting):,}. Tasks: {total:,}, {reused}{to_run:,} to run."
