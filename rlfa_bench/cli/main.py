"""Finds the command, and turns errors and signals into a message and an exit status."""

import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

from rlfa_bench.cli import windows
from rlfa_bench.core.garbage import collect_less
from rlfa_bench.core.spelling import spell_out_on_streams
from rlfa_bench.native.notice import notice_of_compiling

COMMANDS = {
    "verify": "run studies, and exit with 1 if a claim fails or a control passes",
    "report": "analyse stored results again",
    "ui": "open the MLflow UI",
    "list": "environments, algorithms and studies, and which fit together",
    "check": "test your algorithm or environment against its contract",
    "fit": "learn Q from logged transitions",
    "rate": "give the verdict on errors measured elsewhere",
}
SECONDS_TO_STOP = 15


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None and sys.platform == "win32":
        words = list(windows.expanded(words))
    command = words.pop(0) if words and words[0] in COMMANDS else "sweep"
    stopped_by: list[int] = []

    def stop(number: int, frame: FrameType | None) -> None:
        if stopped_by:
            _exit_stopped(number, command)
        stopped_by.append(number)
        # In case a library swallows the exception. Whatever is stored is whole at every moment.
        threading.Timer(SECONDS_TO_STOP, _exit_stopped, [number, command]).start()
        raise KeyboardInterrupt

    if arguments is None:
        collect_less()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        spell_out_on_streams()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True)
    try:
        with notice_of_compiling():
            return int(importlib.import_module(f"rlfa_bench.cli.{command}").main(words))
    except Exception as error:
        from rlfa_bench.core.checks import InputError
        from rlfa_bench.experiment.credentials import redacted

        if not isinstance(error, InputError | OSError):
            raise
        print(f"error: {redacted(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    finally:
        if stopped_by:
            _exit_stopped(stopped_by[0], command)


def _exit_stopped(number: int, command: str) -> NoReturn:
    kept = " Finished work is kept; the same command goes on." * (command in ("sweep", "verify"))
    os.write(2, f"\nStopped by {signal.Signals(number).name}.{kept}\n".encode())
    os._exit(128 + number)
