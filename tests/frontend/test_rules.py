"""Each respelling rule has a sample, named after it, that shows the fault of Flang that it avoids.

A sample must compile with the rule. Without it, Flang must stop, or the audit must, or the IR must
fail one of the sample's `! has: REGEX` and `! lacks: REGEX` lines. If it no longer does, the rule
can go.
"""

import re
from pathlib import Path

import pytest

from xomp.backend.tools import ToolError
from xomp.dialects.context import make_context
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.reader import print_module
from xomp.driver.options import Options
from xomp.frontend.emit import respell_and_compile
from xomp.frontend.flang import Flang
from xomp.frontend.load import load
from xomp.frontend.respell import RULES
from xomp.frontend.source import Source

SAMPLES = Path(__file__).parent / "faults"
NAMED = {rule.rewrite.__name__: rule for rule in RULES}


def unmet_checks(sample, folder, rules):
    text = sample.read_text()
    version = re.search(r"! version: (\d+)", text)
    options = Options(level=0, openmp_version=int(version[1]) if version else 52)
    emitted = respell_and_compile(Source(Flang(sample, options, folder)), rules)
    ir = print_module(load(emitted, sample.name, make_context()), locations=" loc\\(" in text)
    checks = re.findall(r"! (has|lacks): (.*)", text)
    return [check for kind, check in checks if bool(re.search(check, ir)) != (kind == "has")]


def test_each_sample_has_a_rule():
    assert {sample.stem for sample in SAMPLES.iterdir()} == set(NAMED)


@pytest.mark.parametrize("name", NAMED)
def test_rule_avoids_a_fault_of_flang(name, tmp_path):
    sample = SAMPLES / f"{name}.f90"
    assert unmet_checks(sample, tmp_path, RULES) == []
    try:
        faults = unmet_checks(sample, tmp_path, [r for r in RULES if r is not NAMED[name]])
    except (ToolError, CompileError) as error:
        faults = [error]
    assert faults
