"""The patterns of a pass give the same IR under xDSL's walker as under `apply_patterns`."""

import sys
from pathlib import Path

import pytest
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriteWalker

import xomp
from xomp.dialects.context import make_context
from xomp.dialects.reader import print_module
from xomp.driver.pipeline import PASSES

INPUTS = Path(__file__).parents[1] / "filecheck/transforms"
CASES = {
    "kernels/resident-bounds.f90": "omp-read-resident-bounds",
    "kernels/host-eval.mlir": "omp-classify-kernels",
    "optimize/inline-copies.f90": "fir-inline-copies",
    "optimize/fuse-temporaries.f90": "fir-fuse-temporaries",
    "optimize/hoist-loads.f90": "fir-prune fir-hoist-loads",
    "optimize/reassociate-reductions.f90": "omp-skip-nans omp-reassociate-reductions",
    "optimize/unroll-and-jam.f90": "fir-prune fir-unroll-and-jam",
    "optimize/version-loops.f90": "fir-prune fir-version-loops",
    "optimize/tag-aliasing.f90": "fir-prune fir-tag-aliasing",
    "optimize/annotate-simd.f90": "omp-annotate-simd",
    "optimize/stack-arrays.f90": "fir-stack-arrays",
    "optimize/inline-dispatch.mlir": "omp-inline-dispatch",
    "optimize/align-arrays.mlir": "llvm-align-arrays",
}


def walk(module, patterns):
    applier = GreedyRewritePatternApplier(list(patterns), dce_enabled=False)
    PatternRewriteWalker(applier).rewrite_module(module)


@pytest.mark.parametrize("name", CASES)
def test_both_drivers_agree(name, monkeypatch):
    ours = xomp.load(INPUTS / name).module
    theirs, original, context = ours.clone(), print_module(ours), make_context()
    for kind in (PASSES[each]() for each in CASES[name].split()):
        kind().apply(context, ours)
        with monkeypatch.context() as patch:
            if kind.name != "fir-prune":
                patch.setattr(sys.modules[kind.__module__], "apply_patterns", walk)
            kind().apply(context, theirs)
    assert print_module(theirs) == print_module(ours) != original
