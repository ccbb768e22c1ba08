"""Memory limits, read from folder trees laid out as Linux lays them out."""

import psutil
import pytest

from rlfa_bench.core import checks
from rlfa_bench.core.cgroups import memory_limits

DISK = "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw"
V2 = "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"
V1 = "40 36 0:36 {} /sys/fs/cgroup/memory rw,relatime - cgroup cgroup rw,memory"
CPU = "37 36 0:33 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct"
UNIFIED = "46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw"
UNLIMITED = 9223372036854771712

SYSTEMS = {
    "a container on version 2": (["0::/"], [V2], {"memory.max": 500}, 500),
    "no limit": (["0::/a"], [V2], {"a/memory.max": "max", "a/memory.high": "max"}, None),
    "a SLURM job on version 2, beside a smaller one": (
        ["0::/slurm/job_7/step_batch/task_0"],
        [V2],
        {
            "slurm/memory.max": 900,
            "slurm/job_7/memory.max": 300,
            "slurm/job_7/step_batch/memory.max": 400,
            "slurm/job_7/step_batch/task_0/memory.max": "max",
            "slurm/job_8/memory.max": 100,
        },
        300,
    ),
    "a throttled login": (
        ["0::/user.slice/a:b.scope"],
        [V2],
        {"user.slice/memory.max": 800, "user.slice/a:b.scope/memory.high": 600},
        600,
    ),
    "a SLURM job on version 1, with version 2 mounted too": (
        ["4:memory:/slurm/job_7/step_0", "2:cpu,cpuacct:/other", "1:name=systemd:/other", "0::/"],
        [CPU, V1.format("/"), UNIFIED],
        {
            "memory/memory.limit_in_bytes": UNLIMITED,
            "memory/other/memory.limit_in_bytes": 100,
            "memory/slurm/job_7/memory.limit_in_bytes": 300,
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": UNLIMITED,
        },
        300,
    ),
    "a group within a container on version 1": (
        ["4:memory:/docker/abc/inner"],
        [V1.format("/docker/abc")],
        {"memory/memory.limit_in_bytes": 500, "memory/inner/memory.limit_in_bytes": 200},
        200,
    ),
    "a mount of another group": (
        ["4:memory:/mine"],
        [V1.format("/theirs")],
        {"memory/memory.limit_in_bytes": 500},
        None,
    ),
}


@pytest.mark.parametrize(("groups", "mounts", "limits", "least"), SYSTEMS.values(), ids=SYSTEMS)
def test_the_least_limit_on_the_way_up(tmp_path, groups, mounts, limits, least):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    files["proc/self/cgroup"] = "\n".join(groups)
    files["proc/self/mountinfo"] = "\n".join([DISK, *mounts])
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert min(memory_limits(tmp_path), default=None) == least


def test_a_system_without_control_groups(tmp_path):
    assert not list(memory_limits(tmp_path))


@pytest.mark.parametrize("limits", [[], [UNLIMITED], [UNLIMITED, 300]])
def test_total_memory_is_the_least_of_the_machine_and_its_limits(monkeypatch, limits):
    monkeypatch.setattr(checks, "memory_limits", lambda: limits)
    expected = 300 if 300 in limits else psutil.virtual_memory().total
    assert checks.total_memory.__wrapped__() == expected
