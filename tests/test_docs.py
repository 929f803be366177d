"""Every example in the README, the manual and the vignettes runs and prints what it shows."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import softcmp as sc
from softcmp.cli.main import main
from softcmp.measures.registry import MEASURES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("vignettes/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_python(block, names, page):
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed == 0
    names.update(test.globs)


def run_commands(block):
    for command, shown in re.findall(r"^\$ softcmp (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == (2 if "Error:" in shown else 0), result.output
        matches = (
            doctest.OutputChecker().check_output(shown, got, FLAGS)
            for got in (result.stdout, result.output)
        )
        assert not shown.strip() or any(matches), result.output


@each_page
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    (tmp_path / "vignettes/pictures").mkdir(parents=True)
    is_vignette = page.parent.name == "vignettes"
    monkeypatch.chdir(tmp_path / "vignettes" if is_vignette else tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for kind, block in re.findall(r"^```(pycon|console)\n(.*?)^```", text, re.M | re.S):
        run_python(block, names, page) if kind == "pycon" else run_commands(block)
    if is_vignette:
        drawn = {path.as_posix() for path in Path("pictures").iterdir()}
        assert drawn == set(re.findall(r"\]\((pictures/.*?)\)", text))


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("m", MEASURES.values(), ids=MEASURES)
def test_the_measures_page_follows_the_records(m):
    key = f"`{m.key}`" + " †" * (not m.default)
    facts = f"{m.range}, {m.direction} is better" + ", one-sided" * (not m.symmetric)
    row = f"| {key} | **{m.title}.** {m.meaning} | {facts} | {m.soft} | {m.source} |"
    assert row in (ROOT / "docs/measures.md").read_text(encoding="utf-8").splitlines()


def test_the_api_page_and_docstrings_cover_every_public_name():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in sc.__all__ if not re.search(rf"`{name}\b", page)] == []
    assert [n for n in sc.__all__ if n != "plot" and ">>>" not in getattr(sc, n).__doc__] == []
