"""Commands that we show, quoted for this system's shell."""

import re
import shlex
import sys
from collections.abc import Sequence

from rlfa_bench.experiment.credentials import redacted


def typed_command(arguments: Sequence[str]) -> str:
    quoted = quoted_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(map(quoted, ["python", "-m", "rlfa_bench", *map(redacted, arguments)]))


def quoted_for_windows(word: str) -> str:
    """cmd and PowerShell both take double quotes, and a doubled one inside them."""
    if re.fullmatch(r"[\w+=:./-]+", word):
        return word
    # Backslashes are doubled only where they stand before a quote.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
