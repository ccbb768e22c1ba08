"""The tutorial's blocks, pasted one after another, print what it shows."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
SLOPE = re.compile(r"[−+]\d\.\d+")


def slopes_in(text):
    return [float(slope.replace("−", "-")) for slope in SLOPE.findall(text)]


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    session = {"__name__": "__main__"}
    for block in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(block, session)
    printed = capsys.readouterr().out
    shown = "".join(re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL))
    assert SLOPE.sub("", printed).split() == SLOPE.sub("", shown).split()
    assert slopes_in(printed) == pytest.approx(slopes_in(shown), abs=0.01)
    assert Path("smooth_q/report.html").exists()
    assert Path("rate.pdf").exists()
