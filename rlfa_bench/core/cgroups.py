"""The memory limits that Linux's control groups put on this process."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

# By file system, for versions 1 and 2. Above memory.high a process is all but stopped.
LIMIT_FILES = {"cgroup": ["memory.limit_in_bytes"], "cgroup2": ["memory.max", "memory.high"]}


def memory_limits(root: Path = Path("/")) -> Iterator[int]:
    """In bytes, of its own group and of each above it: SLURM limits a job, and not its tasks."""
    try:
        groups, mounts = (
            (root / "proc/self" / name).read_text("utf-8", errors="replace").splitlines()
            for name in ("cgroup", "mountinfo")
        )
    except OSError:
        return
    own = {}
    for line in groups:
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    for line in mounts:
        # A container's mount shows only the part of the tree from `top` down.
        top, place = line.split()[3:5]
        kind = line.partition(" - ")[2].partition(" ")[0]
        if kind in own and own[kind].is_relative_to(top):
            group = own[kind].relative_to(top)
            for folder in (group, *group.parents):
                for name in LIMIT_FILES[kind]:
                    with suppress(OSError, ValueError):  # no such limit, or "max"
                        yield int((root / place.lstrip("/") / folder / name).read_bytes())
