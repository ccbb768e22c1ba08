"""Run studies, and exit with 1 if a claim fails or a control passes."""

import argparse
from pathlib import Path
from typing import Any

from rlfa_bench.cli.options import add_run_options


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="rlfa-bench verify", description=__doc__)
    parser.add_argument(
        "words",
        nargs="*",
        metavar="STUDY | FILE | KEY=VALUE",
        help="all built-in studies if none is named; overrides such as seed=1 apply to every cell",
    )
    parser.add_argument("--quick", action="store_true", help="a small trial; fails only on errors")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the same as output_dir=DIR")
    add_run_options(parser)
    options = parser.parse_intermixed_args(arguments)

    from rlfa_bench.api import Caller, verify
    from rlfa_bench.cli.execute import dry_run, exit_status, tell
    from rlfa_bench.experiment.config.configs import Configs
    from rlfa_bench.experiment.config.overrides import parse_overrides
    from rlfa_bench.experiment.config.study_files import built_in_studies
    from rlfa_bench.experiment.execution import work_is_kept
    from rlfa_bench.experiment.plan import plan_studies
    from rlfa_bench.experiment.shell import typed_command
    from rlfa_bench.report.index import write_index
    from rlfa_bench.report.wording import sentence, stated, tally

    names = [w for w in options.words if Path(w).is_file() or not ("=" in w or w.startswith("~"))]
    configs = Configs(options.config_dir)
    overrides = parse_overrides([word for word in options.words if word not in names], configs)
    if options.out:
        overrides.set["output_dir"] = str(options.out).replace("${", r"\${")
    # A built-in study is taken even where a file of the user's has its name.
    studies: list[Any] = [*dict.fromkeys(names)] or [*built_in_studies().values()]
    if options.dry_run:
        return dry_run(*plan_studies(configs, studies, overrides, options.quick), options.fresh)

    def command(study: str) -> str:
        others = (word for word in arguments if word not in names)
        return typed_command(["verify", study if names else Path(study).stem, *others])

    caller = Caller({}, print, command, configs)
    results = verify(
        studies, quick=options.quick, fresh=options.fresh, caller=caller, **dict(overrides)
    )
    tell(results)
    if reports := {each.folder: each for each in results if each.folder}:
        folder = next(iter(reports)).parent
        with work_is_kept():
            write_index(folder, reports)
        print(f"Index:  {folder / 'index.html'}")
    if options.quick:
        return exit_status(results)
    findings = [finding for each in results for finding in each.findings]
    unmet = [finding for finding in findings if not finding.as_required]
    print(f"\n{tally(findings)}")
    for finding in unmet:
        print(
            f"- {stated(finding)}: {finding.role} came out {finding.verdict}. {sentence(finding)}"
        )
    return exit_status(results) or int(bool(unmet))
