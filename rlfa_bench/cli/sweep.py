"""The main job: sweep a grid, track it, analyse it and write a report."""

import argparse

from rlfa_bench.cli.main import COMMANDS
from rlfa_bench.cli.options import add_run_options

EPILOG = """\
examples:
  rlfa-bench -m algo=knn_offline,knn_online
  rlfa-bench env=cone env.dim=1,2 algo.k=50 'sampling.sizes=[1024,4096,16384]' seeds=20

common settings (--cfg job prints all):
  env, algo, sampling, engine    which config to use
  env.dim, env.gamma, algo.k, sampling.sizes
  seeds, seed                    how many repetitions, and their base
  n_jobs, time_limit, output_dir, tracking.enabled

other commands, each with its own --help:
""" + "".join(f"  {name:8}{text}\n" for name, text in COMMANDS.items())
UNSUPPORTED = {
    ("--config-name", "-cn"): "save it as conf/experiment/NAME.yaml, and add +experiment=NAME",
    ("--info", "-i"): "`list` shows the configs, and --cfg job what they give",
    ("--shell-completion", "-sc"): "`list` shows the configs, and --cfg job their settings",
}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="rlfa-bench",
        description="Does a reinforcement-learning algorithm converge as fast as its theorem says?",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="commas make a grid")
    parser.add_argument("-m", "--multirun", action="store_true", help="as in Hydra; optional")
    parser.add_argument("-c", "--cfg", choices=["job"], help="print each cell's config and stop")
    parser.add_argument("--resolve", action="store_true", help="as in Hydra; --cfg always does")
    parser.add_argument("--version", action="store_true", help="print the version and stop")
    add_run_options(parser)
    for flag in (argument.partition("=")[0] for argument in arguments):
        for flags, instead in UNSUPPORTED.items():
            if flag in flags:
                parser.error(f"Hydra's {flags[0]} is not supported: {instead}")
    options = parser.parse_intermixed_args(arguments)
    if options.version:
        from importlib.metadata import version

        print(f"rlfa-bench {version('rlfa-bench')}")
        return 0

    from rlfa_bench.experiment.config.configs import Configs, unknown
    from rlfa_bench.experiment.config.overrides import parse_overrides
    from rlfa_bench.experiment.plan import plan_sweep

    if options.overrides and options.overrides[0].isidentifier():
        raise unknown("command", options.overrides[0], COMMANDS)
    configs = Configs(options.config_dir)
    overrides = parse_overrides(options.overrides, configs)
    if options.cfg:
        import yaml

        cells = plan_sweep(configs, overrides)[0].cells
        print(yaml.safe_dump_all([cell.config for cell in cells], sort_keys=False), end="")
        return 0

    from rlfa_bench.api import Caller, run
    from rlfa_bench.cli.execute import dry_run, exit_status, tell
    from rlfa_bench.experiment.shell import typed_command

    if options.dry_run:
        plan, settings = plan_sweep(configs, overrides)
        return dry_run([plan], settings, options.fresh)
    caller = Caller({}, print, lambda _: typed_command(arguments), configs)
    results = run(set=overrides.set, grid=overrides.grid, fresh=options.fresh, caller=caller)
    tell([results])
    return exit_status([results])
