"""The command that runs one cell of a grid on its own."""

import re
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
from hydra.core.override_parser.types import Quote, QuotedString

from rlfa_bench.experiment.cells import RUN_SETTINGS
from rlfa_bench.experiment.config.configs import Configs, Overrides
from rlfa_bench.experiment.shell import typed_command

_BARE = re.compile(r"(?!(null|true|false|inf|nan)$)[a-z_][\w./-]*", re.IGNORECASE | re.ASCII)


def command_for(configs: Configs, overrides: Overrides, config: dict[str, Any]) -> str:
    """Empty where a part is a Python object, which no command can name."""
    dropped = (*RUN_SETTINGS, "worst_over")
    own = {k: v for k, v in overrides.items() if re.split("[./]", k.lstrip("+~"))[0] not in dropped}
    for key, value in own.items():
        # What an interpolation came to reads better than it does.
        if isinstance(value, str) and "${" in value:
            with suppress(KeyError, TypeError):
                found: Any = reduce(getitem, key.lstrip("+").split("."), config)
                own[key] = value if isinstance(found, dict | str) else found
    try:
        words = [k if k[0] == "~" else f"{k}={_typed(value)}" for k, value in own.items()]
    except TypeError:
        return ""
    words += [f"--config-dir={folder}" for folder in configs.folders[1:]]
    return typed_command(words)


def _typed(value: Any) -> str:
    """In Hydra's grammar."""
    value = value.item() if isinstance(value, np.generic) else value
    if type(value) is dict:
        return "{" + ",".join(f"{key}:{_typed(item)}" for key, item in value.items()) + "}"
    if type(value) in (list, tuple):
        return "[" + ",".join(map(_typed, value)) + "]"
    if isinstance(value, str):
        return value if _BARE.fullmatch(value) else QuotedString(value, Quote.double).with_quotes()
    if value is None or type(value) in (bool, int, float):
        return repr(value).lower().replace("none", "null")
    raise TypeError(value)
