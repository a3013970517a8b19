"""Code from xomp calls, and is called by, code from a C compiler."""

from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "inputs"


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_c_agrees_on_arguments_and_results(xomp, level, tmp_path):
    done = xomp("run", level, INPUTS / "c_abi.f90", INPUTS / "c_abi.c", cwd=tmp_path)
    assert done.stdout.splitlines() == [
        "321. 54. -92.",
        "10 56 692",
        "187531. 90642.",
        "1065531.5",
        "2 2 16 4",
        "3 8 3",
    ], done.stderr
