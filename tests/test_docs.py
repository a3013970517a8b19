"""The manual says what the code does."""

import re
import shlex
from pathlib import Path

import pytest

from xomp.driver.pipeline import STAGES

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def links(page):
    return [page.parent / to for to in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]


def test_the_readme_shows_what_the_checker_prints(xomp):
    command, printed = re.search(r"\$ xomp (.*)\n([^`]*)```", README.read_text()).groups()
    done = xomp(*shlex.split(command), cwd=ROOT)
    assert (done.returncode, done.stderr) == (1, printed)


def test_every_stage_is_listed_in_order():
    rows = re.findall(r"^\| `([a-z]+(?:-[a-z]+)+)` \|", (ROOT / "docs/passes.md").read_text(), re.M)
    assert rows == [stage.name for stage in STAGES]


def test_the_readme_leads_to_every_page():
    assert set(PAGES) <= set(links(README))


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if not link.exists()] == []
