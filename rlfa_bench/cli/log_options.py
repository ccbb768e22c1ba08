"""The options that say how `fit` reads its log."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rlfa_bench.logs.steps import Log

LISTS = {
    "state": "(every x that has a next_x)",
    "next_state": "(next_x, or else the episode's next row)",
    "ignore": "columns that look like endings and are not",
}
COLUMNS = {
    "action": "a number or a label (action)",
    "reward": "(reward)",
    "terminated": "true where no reward can follow (terminated, if there is one)",
    "truncated": "true where the episode was cut short (truncated, if there is one)",
    "first": "true on an episode's first step (episode_starts, if there is one)",
    "episode": "(episode, if there is one)",
    "env": "tells apart environments that ran side by side (env, if there is one)",
}


def add_log_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns").add_argument
    several: dict[str, Any] = {"type": lambda text: text.split(","), "default": []}
    for part, text in LISTS.items():
        add(f"--{part.replace('_', '-')}", metavar="X,Y", help=text, **several)
    for part, text in COLUMNS.items():
        add(f"--{part}", metavar="NAME", help=text)
    modes = ["next-step", "same-step", "disabled"]
    add("--autoreset", choices=modes, help="the mode of a vector environment (found from the log)")


def log_of(options: argparse.Namespace) -> Log:
    from rlfa_bench.logs.columns import LogColumns
    from rlfa_bench.logs.steps import read_log

    columns = LogColumns(**{part: getattr(options, part) for part in (*LISTS, *COLUMNS)})
    return read_log(options.log, columns, options.autoreset, bandit=options.gamma == 0)
