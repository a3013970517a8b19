"""The tutorial lists the examples, its commands print what it shows, and each example runs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL, re.M | re.S)
LISTINGS = [text for language, text in BLOCKS if language != "console"]
COMMANDS = [
    step.partition("\n")[::2]
    for language, text in BLOCKS
    if language == "console"
    for step in re.split(r"^\$ ", text, flags=re.M)[1:]
]
FILES = sorted(path for path in EXAMPLES.iterdir() if path.is_file())


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda text: text.split("\n")[0].strip())
def test_a_listing_is_from_an_example(listing):
    assert any(listing in path.read_text() for path in FILES)


@pytest.mark.parametrize(("command", "shown"), COMMANDS, ids=[command for command, _ in COMMANDS])
def test_a_command_prints_what_is_shown(command, shown, tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    # "..." stands for any text.
    assert re.fullmatch(re.escape(shown).replace(re.escape("..."), ".*"), done.stdout, re.S), (
        done.stdout
    )


@pytest.mark.parametrize(
    "program",
    [path for path in FILES if path.suffix != ".out" and path.with_suffix(".out").exists()],
    ids=lambda path: path.name,
)
def test_an_example_prints_its_output(xomp, program):
    if program.suffix == ".py":
        done = subprocess.run([sys.executable, program], capture_output=True, text=True)
    else:
        done = xomp("run", program)
    assert (done.returncode, done.stdout) == (0, program.with_suffix(".out").read_text())


def test_no_example_goes_untested():
    commands = " ".join(command for command, _ in COMMANDS)
    assert [
        p.name for p in FILES if not p.with_suffix(".out").exists() and p.name not in commands
    ] == []
