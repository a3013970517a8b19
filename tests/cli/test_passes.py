"""A user's own pass: --plugin, -p, --print-after, --time-passes and `xomp compare`."""

import re

import pytest

PLUGIN = """
    from dataclasses import dataclass

    from xdsl.dialects.arith import ConstantOp
    from xdsl.dialects.builtin import IntegerAttr
    from xdsl.passes import ModulePass


    @dataclass(frozen=True)
    class Retune(ModulePass):
        name = "retune"
        to: int = 41

        def apply(self, ctx, module):
            for op in module.walk():
                if isinstance(op, ConstantOp) and op.value == IntegerAttr(41, 32):
                    op.value = IntegerAttr(self.to // (self.to != 0), 32)
"""


@pytest.fixture
def plugin(write):
    return "--plugin", write("retune.py", PLUGIN)


def test_a_pass_between_two_stages(xomp, kernel, plugin):
    pipeline = "omp-lower{until=omp-classify-kernels},retune{to=6},omp-lower"
    done = xomp("run", *plugin, "-p", pipeline, "--print-after", "retune", "--time-passes", kernel)
    assert done.stdout == "7\n", done.stderr
    assert "arith.constant 6 : i32" in done.stderr
    assert re.search(r"\d ms  retune\n", done.stderr)


def test_an_edited_plugin_takes_effect(xomp, write, kernel, plugin):
    assert xomp("run", *plugin, "-p", "retune", kernel).stdout == "42\n"
    write("retune.py", PLUGIN.replace("int = 41", "int = 9"))
    assert xomp("run", *plugin, "-p", "retune", kernel).stdout == "10\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-p", "retune{to=0}"], "retune.py:16:40: error: ZeroDivisionError"),
        (["-p", "retune{from=1}"], "xomp: error: -p: "),
        (["-p", "retune{"], "xomp: error: -p: "),
        (["-p", "absent"], "xomp: error: -p: there is no pass 'absent'"),
        (["--print-after", "absent"], "xomp: error: --print-after: 'absent' is not among"),
    ],
)
def test_mistakes(xomp, kernel, plugin, options, message):
    done = xomp("run", *plugin, *options, kernel)
    assert done.returncode == 1
    assert done.stderr.startswith(message)


def test_compare_counts_bytes_when_outputs_agree(xomp, kernel, plugin):
    done = xomp("compare", *plugin, "-p", "retune", kernel)
    assert done.returncode == 0, done.stderr
    assert re.search(r"bytes to device +4 +4\nbytes from device +4 +4\n", done.stdout)
    assert done.stdout.endswith("outputs agree\n")


def test_compare_shows_a_difference(xomp, kernel, plugin):
    done = xomp("compare", *plugin, "-p", "retune{to=1}", kernel)
    assert done.returncode == 1
    assert done.stdout.endswith("-42\n+2\n")
