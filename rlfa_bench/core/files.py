"""Writing a file so that a reader sees all of it or none, and telling whether one has changed."""

import hashlib
import os
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

PARTIAL_SUFFIX = ".partial"
# Some file systems keep times this coarsely, so a newer file may change and keep its times.
SETTLED_SECONDS = 2
PAUSES = (0.01, 0.03, 0.1, 0.3, 1)


def patiently[**Given, Result](
    action: Callable[Given, Result], *arguments: Given.args, **options: Given.kwargs
) -> Result:
    """Windows refuses to move a file while anyone has it open, as a virus scanner briefly does."""
    for pause in PAUSES:
        with suppress(PermissionError):
            return action(*arguments, **options)
        time.sleep(pause)
    return action(*arguments, **options)


def write_atomically(path: Path, content: bytes | str) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.{uuid.uuid4().hex[:8]}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        patiently(partial.replace, path)
    except OSError as error:
        # A write that fails names no file, and a rename names the partial one.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def file_digest(path: str | Path) -> str:
    """Of its bytes, which are read again only if the file was touched."""
    status = Path(path).stat()
    settled = time.time() - max(status.st_ctime, status.st_mtime) > SETTLED_SECONDS
    stamp = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (_digest if settled else _digest.__wrapped__)(Path(path), stamp)


@lru_cache(2**16)
def _digest(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]
