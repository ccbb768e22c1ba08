"""Learn Q and the best actions from logged transitions, by their nearest neighbours."""

import argparse
from pathlib import Path
from typing import Any

from rlfa_bench.cli.log_options import add_log_options, log_of
from rlfa_bench.cli.out_folder import REPORT_FILES, add_out_options, staged

BAR: dict[str, Any] = {"bar_format": "{l_bar}{bar}| {elapsed}<{remaining}", "delay": 1}


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)

    import pyarrow

    from rlfa_bench.core import checks
    from rlfa_bench.core.progress import Bar
    from rlfa_bench.experiment.shell import typed_command
    from rlfa_bench.logs.held_out import held_out_skill
    from rlfa_bench.logs.model import MODEL_FILE, fit_model
    from rlfa_bench.logs.states import read_states
    from rlfa_bench.report.fit_findings import cautions, held_out, summary
    from rlfa_bench.report.provenance import provenance
    from rlfa_bench.report.q_table import Q_FILE, q_columns, write_q_table

    gamma = checks.discount("--gamma", options.gamma)
    inputs = [path for path in (options.log, options.query) if path]
    files = (Q_FILE, MODEL_FILE, *REPORT_FILES)
    with staged(options.out, files, options.overwrite, inputs) as folder:
        log = log_of(options)
        states, notes = log.states, list(log.notes)
        if options.query:
            states, query_notes = read_states(options.query, log.coordinates, log.labels)
            notes += query_notes
        # Arrow would keep the memory of the file's text through the fit.
        pyarrow.default_memory_pool().release_unused()
        q_columns(log.coordinates, log.actions)  # refuses a clash of names before the work
        print("\n".join([f"Read {len(log.states):,} rows from {options.log}.", *notes]))

        with Bar(desc="Fitting", total=1.0, mininterval=0.5, **BAR) as bar:
            model = fit_model(
                log, gamma, options.k, options.rescale, lambda done: bar.update(done - bar.n)
            )
        with Bar(desc="Writing", total=len(states), **BAR) as bar:
            counts = write_q_table(folder / Q_FILE, model, states, bar.update)
        model.save(folder / MODEL_FILE)
        skill = held_out_skill(log.data, model, options.k)

        # The plotting libraries are slow to import, and bad input should not wait for them.
        from rlfa_bench.report.fit_report import write_fit_report

        warnings, command = cautions(log, model, counts), typed_command(["fit", *arguments])
        query, notes = states if options.query else None, [*warnings, *notes]
        write_fit_report(folder, log, model, query, skill, notes, command, provenance())
    print("\n".join([summary(log, model), " ".join(held_out(skill, model)[:2]), *warnings]))
    print(f"\nFolder: {options.out}\nReport: {options.out / 'report.html'}")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rlfa-bench fit", description=__doc__)
    add = parser.add_argument
    add("log", type=Path, metavar="LOG", help="CSV, Parquet, NPZ, HDF5 or a Minari dataset")
    add("--gamma", type=float, required=True, metavar="G", help="the discount: at least 0, below 1")
    add_out_options(parser)
    add("--k", type=_k, default="auto", metavar="N", help="neighbours (chosen from the data)")
    add("--query", type=Path, metavar="FILE", help="the states for q.csv (the logged ones)")
    add("--no-scale", dest="rescale", action="store_false", help="keep the coordinates' own units")
    add_log_options(parser)
    return parser


def _k(text: str) -> int | str:
    if text == "auto":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be auto or a whole number above 0, got {text!r}")
    return int(text)
