"""From stored results to reports and MLflow runs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from rlfa_bench.core.garbage import collect_less
from rlfa_bench.experiment.collect import cell_results
from rlfa_bench.experiment.engines.pool import Pool, awaited
from rlfa_bench.experiment.plan import Plan
from rlfa_bench.experiment.store.records import Store
from rlfa_bench.experiment.tracking.tracker import Tracker
from rlfa_bench.experiment.tracking.writer import one_line
from rlfa_bench.report.results import Results


@contextmanager
def tracking(
    store: Store, experiment: str | None, plans: Sequence[Plan]
) -> Iterator[Tracker | None]:
    """Around the running of `plans` and their publishing. No experiment, no tracker."""
    if not experiment:
        yield None
        return
    with closing(Tracker(store, experiment)) as tracker:
        tracker.keep_up(plans)
        yield tracker


def results_of(plan: Plan, store: Store, folder: Path | None = None) -> Results:
    cells = [cell_results(cell, store.outcomes(cell)) for cell in plan.cells]
    return Results(plan.study, cells, plan.command, plan.provenance, folder)


def publish(
    plans: Mapping[Path, Plan], store: Store, tracker: Tracker | None, cores: int
) -> dict[Path, Results]:
    """The reports are drawn while the tracker writes to MLflow."""
    results = {folder: results_of(plan, store, folder) for folder, plan in plans.items()}
    attach_reports = None
    if tracker:
        for each in results.values():
            each.tracked = True
        with _tracking_may_fail(results.values()):
            findings = {folder: each.findings for folder, each in results.items()}
            attach_reports = tracker.log(plans, findings)
    if (workers := min(cores, len(plans))) == 1:
        for folder, each in results.items():
            each.save(folder)
    else:
        with closing(Pool(workers)) as pool:
            for report in [pool.submit(_write_report, each, at) for at, each in results.items()]:
                awaited(report)
    if attach_reports:
        with _tracking_may_fail(results.values()):
            attach_reports()
    return results


@contextmanager
def _tracking_may_fail(results: Collection[Results]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        for each in results:
            each.tracking_failure = one_line(error)


def _write_report(results: Results, folder: Path) -> None:
    collect_less()
    results.save(folder)
