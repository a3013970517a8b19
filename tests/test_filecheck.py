"""The filecheck tests, one at a time, so that pytest runs and counts them with the rest."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent / "filecheck"
FILES = sorted(
    path
    for path in ROOT.rglob("*")
    if path.suffix in (".mlir", ".fir", ".f90") and "Inputs" not in path.parts
)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_filecheck(path):
    done = subprocess.run(["lit", "-v", "-j1", path], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
