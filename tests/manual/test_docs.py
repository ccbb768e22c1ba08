"""The manual's examples give what they show, and all that it names exists."""

import doctest
import pkgutil
import re
import shlex
from pathlib import Path

import pytest
from user_files import command

from rlfa_bench import Results

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = {
    page: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
}
LINK = re.compile(r"\[`(\w+)`\]\((.+?)\)")
ROWS = [
    line.strip("| ").split(" | ")
    for line in (DOCS / "papers.md").read_text(encoding="utf-8").splitlines()
    if line.startswith("| ") and not line.startswith("| Paper |")
]


@pytest.mark.parametrize("page", [p for p in PAGES if ">>>" in PAGES[p]], ids=lambda p: p.stem)
def test_examples_give_what_they_show(page):
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)
    for path, anchor in re.findall(r"(?<!\\)\]\(([\w./-]*)#?([\w-]*)\)", prose):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        assert not anchor or anchor in anchors, anchor


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_a_row_names_code_a_test_and_studies_that_exist(row):
    _, _, code, test, studies = row
    assert callable(pkgutil.resolve_name(f"rlfa_bench.{code.strip('`')}"))
    name, file = LINK.fullmatch(test).groups()
    assert f"\ndef {name}(" in (DOCS / file).read_text(encoding="utf-8")
    for study in studies.split(", "):
        name, file = LINK.fullmatch(study).groups()
        assert (DOCS / file).samefile(ROOT / "pipelines" / f"{name}.yaml")


def test_every_algorithm_theorem_and_study_has_a_row():
    places = [row[0].split(", ") for row in ROWS]
    named = {f"{first[:2]} {part}" for first, *rest in places for part in (first[3:], *rest)}
    counts = {"ZL Algorithm": 2, "ZL Theorem": 4, "LH Algorithm": 4, "LH Theorem": 4}
    assert named >= {f"{kind} {i + 1}" for kind, count in counts.items() for i in range(count)}
    studies = {name for row in ROWS for name, _ in LINK.findall(row[-1])}
    assert studies == {path.stem for path in (ROOT / "pipelines").glob("*.yaml")}


def names_in(cell):
    return set(re.findall(r"`([\w.]+)`", cell))


def reference(heading):
    """The rows of one table of the reference."""
    section = PAGES[DOCS / "reference.md"].split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [line.split(" | ") for line in section.splitlines() if line.startswith("| `")]


@pytest.mark.parametrize("module", ["rlfa_bench", "rlfa_bench.theory"])
def test_the_reference_has_all_that_a_package_exports(module):
    listed = {name for row in reference(f"`{module}`") for name in names_in(row[0])}
    package = pkgutil.resolve_name(module)
    assert listed == set(package.__all__)
    assert listed <= set(dir(package)), "or a notebook would not complete them"


def test_the_reference_has_all_that_results_offer():
    listed = {name for row in reference("`Results`") for name in names_in(row[0])}
    offered = {name for name in vars(Results) if not name.startswith("_")}
    assert listed == offered - {"command", "provenance", "tracked"}


def test_the_reference_has_all_that_the_manual_and_examples_import():
    listed = {
        f"rlfa_bench.{module}:{name}"
        for row in reference("Other modules")
        for module in names_in(row[0])
        for name in names_in(row[1])
    }
    assert all(map(pkgutil.resolve_name, listed))
    examples = [path.read_text("utf-8") for path in (ROOT / "examples").rglob("*.py")]
    imports = re.findall(
        r"from (rlfa_bench\.[\w.]+) import (\w+(?:, \w+)*)", "".join([*PAGES.values(), *examples])
    )
    assert imports
    assert {f"{module}:{name}" for module, names in imports for name in names.split(", ")} <= listed


@pytest.mark.parametrize("page", ["ground-truth", "gymnasium", "verdicts"])
def test_short_programs_run(page):
    blocks = re.findall(r"```python\n(.*?)```", PAGES[DOCS / f"{page}.md"], re.DOTALL)
    assert blocks
    for block in blocks:
        exec(block, {})


# The others need a user's own files, or a cluster.
SWEEPS = {
    line: None
    for page, text in PAGES.items()
    if page.stem not in ("python", "your-code", "clusters")
    for line in re.findall(r"^    python -m rlfa_bench ((?:-m |[\w.]+=).*)", text, re.MULTILINE)
}


@pytest.mark.slow
@pytest.mark.parametrize("line", SWEEPS)
def test_sweeps_can_be_planned(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command(*shlex.split(line, comments=True), "--dry-run") == 0
