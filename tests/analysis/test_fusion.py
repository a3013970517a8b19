"""The tutorial's fusion, and so `merge_obstacle` and `merge_kernels`."""

import runpy
from pathlib import Path

import pytest
from xdsl.pattern_rewriter import PatternRewriteWalker

import xomp
from xomp import analysis, omp

HERE = Path(__file__).parent
FUSE = runpy.run_path(str(HERE.parents[1] / "examples/fuse_kernels.py"))["fuse"]


def kernels(program):
    functions = analysis.CallGraph(program.module).functions.items()
    return {
        name.removeprefix("_QMmP"): [op for op in body.walk() if isinstance(op, omp.TargetOp)]
        for name, body in functions
        if name.startswith("_QMmP")
    }


def test_it_fuses_what_it_may_and_keeps_the_results():
    fused = xomp.load(HERE / "fusion.f90", level=0)
    first, second = kernels(fused)["apart_teams"]
    with pytest.raises(xomp.CompileError, match="cannot share its 'num_teams_upper'"):
        xomp.merge_kernels(first, second, xomp.Builder.before(second))
    PatternRewriteWalker(FUSE).rewrite_module(fused.module)
    fused.module.verify()
    counts = {name: len(found) for name, found in kernels(fused).items()}
    assert counts == {name: 1 if name.startswith("fused") else 2 for name in counts}
    done = fused.run()
    assert (done.returncode, done.stdout) == (0, (HERE / "fusion.out").read_text())
