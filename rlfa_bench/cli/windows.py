"""What a POSIX shell does to a command's words, and the shells of Windows leave to the program."""

import glob
import os
from collections.abc import Iterable, Iterator


def expanded(words: Iterable[str]) -> Iterator[str]:
    """So that the manual's commands work as they are written."""
    for word in words:
        if len(word) > 1 and word[0] == word[-1] == "'":
            yield word[1:-1]
            continue
        # A bare ~KEY is Hydra's, and no user's name.
        is_at_home = word.startswith(("~/", "~\\"))
        path = os.path.expanduser(word) if is_at_home else word  # noqa: PTH111
        is_pattern = "*" in path or "?" in path
        yield from (is_pattern and sorted(glob.glob(path))) or [path]  # noqa: PTH207
