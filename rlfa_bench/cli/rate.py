"""Fit the rate at which errors measured elsewhere fall, and judge it against a claimed one."""

import argparse

from rlfa_bench.cli.error_options import add_table_options, table_keywords
from rlfa_bench.cli.out_folder import REPORT_FILES, add_out_options, staged

EXPRESSIONS = ("--expect", "--log-power")


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(_with_values_attached(arguments))
    if options.control and options.exponent is None and options.ratio is None:
        parser.error("--control needs --expect or --ratio")

    from rlfa_bench.api import judge
    from rlfa_bench.experiment.shell import typed_command
    from rlfa_bench.logs.error_claims import check_of_options
    from rlfa_bench.report import wording
    from rlfa_bench.report.terminal import verdict_table

    check = check_of_options(vars(options)) | {"controls": options.control}
    claims, observations = ([check], []) if check.keys() & {"exponent", "ratio"} else ([], [check])
    files = ("rates.json", "results.csv", *REPORT_FILES)
    with staged(options.out, files, options.overwrite, options.tables) as folder:
        results = judge(options.tables, claims, observations, **table_keywords(options))
        results.command = typed_command(["rate", *arguments])
        results.save(folder)
    findings = results.findings
    flags = dict.fromkeys(text for finding in findings for text in finding.flags.values())
    lines = [results.study.about, verdict_table(findings), *flags, wording.missable(findings)]
    print("\n".join(filter(None, lines)))
    print(f"\nFolder: {options.out}\nReport: {options.out / 'report.html'}")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rlfa-bench rate", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add(
        "--expect",
        dest="exponent",
        metavar="B",
        help="the claim is error ≤ C·size^B·(ln size)^P; such as -1/3",
    )
    add("--log-power", metavar="P", help="(0); with --expect 0, logarithmic growth")
    add("--ratio", metavar="R", help="in place of --expect: the claim is error ≤ C·R^size")
    add_out_options(parser)
    add("--bound", choices=["upper", "lower", "tight"], help="(upper)")
    add("--average", choices=["arithmetic", "geometric"], help="over seeds (arithmetic)")
    add("--quantile", type=float, metavar="Q", help="judge this quantile in place of the average")
    add(
        "--total",
        action=argparse.BooleanOptionalAction,
        help="judge the increments of a running total (if the claim is one of growth)",
    )
    add("--one-seed", action="store_const", const=True, help="judge one run by its local slopes")
    add("--epsilon", action="append", metavar="E", help="judge the size needed for each E, on 1/E")
    add("--delta", type=float, metavar="D", help="the size needed with chance 1 − D")
    add("--control", action="append", default=[], metavar="ALGO", help="must break the claim")
    add_table_options(parser)
    return parser


def _with_values_attached(arguments: list[str]) -> list[str]:
    """argparse would take the -1/3 of `--expect -1/3` for an option."""
    words: list[str] = []
    for word in arguments:
        if words and words[-1] in EXPRESSIONS and not word.startswith("--"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words
