"""The `tgt` dialect from outside: a plugin that changes mappers, and IR that has none of it."""

import re
from functools import reduce
from operator import or_
from pathlib import Path

import pytest

from xomp.dialects.tgt import MapType

ROOT = Path(__file__).parents[2]
RELEASED = sorted(Path(__file__).with_name("released").glob("*.mlir"))


def test_a_plugin_changes_what_mappers_push(xomp):
    plugin = ROOT / "examples/mappers/spare_scratch.py"
    done = xomp("run", "--plugin", plugin, plugin.with_suffix(".f90"))
    # What the kernel wrote to `scratch` has not come back.
    assert done.stdout == " 1001.0 1000.0\n", done.stderr
    code = plugin.read_text().partition("MOTION")
    assert f"{code[1]}{code[2]}" in (ROOT / "docs/tgt-dialect.md").read_text()


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_ir_that_a_release_printed_runs(xomp, path):
    device = path.suffixes[0].removeprefix(".")
    engine = "interp" if device == "cuda" else "native"
    done = xomp("run", "--engine", engine, "--device", device, path)
    assert (done.returncode, done.stderr) == (42, "")


def test_the_launcher_spells_map_types_as_the_dialect_does():
    text = (ROOT / "xomp/runtime/launch.mlir").read_text()
    constants = re.findall(r"%([A-Z_.]+) = llvm.mlir.constant\((\w+)", text)
    assert constants
    for names, value in constants:
        assert reduce(or_, (MapType[name] for name in names.split("."))) == int(value, 0)
