"""What Windows and macOS do differently, as far as it can be staged on any system."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from rlfa_bench.cli import windows
from rlfa_bench.core.files import PAUSES, write_atomically
from rlfa_bench.experiment.shell import typed_command
from rlfa_bench.experiment.tracking.mlflow_store import database_address


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("env.dim=2", "env.dim=2"),
        ("sampling.sizes=[1,2]", '"sampling.sizes=[1,2]"'),
        ("C:\\My runs\\", '"C:\\My runs\\\\"'),
        ('env.id="a b"', '"env.id=""a b"""'),
        ("a&b", '"a&b"'),
        ("", '""'),
    ],
)
def test_commands_are_quoted_for_windows(monkeypatch, word, typed):
    monkeypatch.setattr(sys, "platform", "win32")
    assert typed_command([word]) == f"python -m rlfa_bench {typed}"


def test_words_are_expanded_as_a_posix_shell_would(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, "home")
    for name in ("b.csv", "a.csv"):
        Path(name).touch()
    kept = ["*.npz", "algo=glob(*)", "~env.dim", "~root", "env.id='a'", "[ab].csv"]
    words = ["*.csv", "'*.csv'", "'seeds=[1,2]'", "~/log", *kept]
    assert [*windows.expanded(words)] == [
        "a.csv",
        "b.csv",
        "*.csv",
        "seeds=[1,2]",
        "home/log",
        *kept,
    ]


@pytest.mark.parametrize("refusals", [len(PAUSES), len(PAUSES) + 1])
def test_a_file_that_another_program_holds_is_waited_for(tmp_path, monkeypatch, refusals):
    (path := tmp_path / "results.csv").write_text("old")
    left, replace = iter(range(refusals)), os.replace

    def refuse(*paths):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    monkeypatch.setattr(os, "replace", refuse)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    if refusals > len(PAUSES):
        with pytest.raises(PermissionError, match=r"results\.csv'"):
            write_atomically(path, "new")
    else:
        write_atomically(path, "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == [
        "old" if refusals > len(PAUSES) else "new"
    ]


@pytest.mark.parametrize("name", ["C:\\My runs\\100%20 ça? #1", "\\\\server\\share\\a@b"])
def test_the_address_of_a_database_gives_back_its_path(name):
    from sqlalchemy import make_url

    assert make_url(database_address(Path(name))).database == str(Path(name).absolute())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_workers_start_however_few_open_files_are_allowed_at_first():
    script = """
import os, resource
from rlfa_bench.experiment.engines.pool import Pool
resource.setrlimit(resource.RLIMIT_NOFILE, (12, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
pool = Pool(1)
print(pool.submit(abs, -3).result())
pool.close()
"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"3"


@pytest.mark.slow
def test_a_progress_bar_leaves_no_semaphore_to_warn_of():
    script = "import os; from rlfa_bench.core.progress import Bar; Bar(disable=True); os._exit(0)"
    assert subprocess.check_output([sys.executable, "-c", script], stderr=subprocess.STDOUT) == b""
