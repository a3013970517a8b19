"""The reasons that kernel classification gives, and its table of patterns."""

import pytest

from xomp.dialects import omp
from xomp.dialects.reader import read_module
from xomp.transforms.kernels.classify import classify
from xomp.transforms.kernels.patterns import PATTERNS, KernelPattern

LOOP = "{ omp.loop_nest (%i) : i32 = (%m) to (%m) step (%m) { omp.yield } }"


def kernel(*lines):
    text = "\n".join(
        [
            "func.func @f(%n: i32) { omp.target host_eval(%n -> %m : i32) {",
            *lines,
            "omp.terminator } return }",
        ]
    )
    return next(op for op in read_module(text, "k.mlir").walk() if isinstance(op, omp.TargetOp))


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (
            ["omp.teams {", "omp.flush", f"omp.loop {LOOP}", "omp.terminator }"],
            "'omp.flush' at k.mlir:3:1 is a statement",
        ),
        (
            ["omp.parallel {", f"omp.wsloop {LOOP}", "omp.single {}", "omp.terminator }"],
            "'omp.single' at k.mlir:4:1 is a second construct",
        ),
        (
            ["omp.teams {", f"omp.distribute {LOOP}", "omp.terminator }"],
            "'omp.distribute' at k.mlir:3:1 does not share",
        ),
        ([f"omp.simd {LOOP}"], "'omp.simd' at k.mlir:2:1 continues no kernel pattern"),
    ],
)
def test_generic_kernel_names_what_prevents_spmd(lines, reason):
    result = classify(kernel(*lines))
    assert result.kernel_type is omp.KernelType.GENERIC
    assert reason in result.reason


def test_spmd_kernel_names_what_needs_its_loop():
    target = kernel("omp.teams num_teams(to %m : i32) {", f"omp.loop {LOOP}", "omp.terminator }")
    assert classify(target).obstacle is None
    assert "fixes the number of teams" in classify(target, oversubscribed=True).reason


def test_a_new_pattern_is_a_new_row():
    PATTERNS.insert(0, KernelPattern((omp.SimdOp, omp.LoopNestOp), omp.KernelType.SPMD, "lanes"))
    try:
        assert classify(kernel(f"omp.simd {LOOP}"))[:2] == (omp.KernelType.SPMD, "lanes")
    finally:
        del PATTERNS[0]
