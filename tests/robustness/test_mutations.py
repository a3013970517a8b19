"""Damaged IR gives a located error or object code: never a traceback, a hang or an abort.

`XOMP_MUTANTS=10000` tries that many inputs, and `XOMP_SEED` chooses the first.
"""

import os

import pytest

from .seeds import load_seeds
from .trial import attempt, input_number, try_inputs

FIRST = int(os.environ.get("XOMP_SEED", "0"))
COUNT = int(os.environ.get("XOMP_MUTANTS", "400"))


MAP = "omp.map.info var_ptr(%p : !llvm.ptr, !llvm.void) map_clauses(to) capture(ByRef)"
ENTER = "omp.target_enter_data map_entries(%m : !llvm.ptr)"
REFUSED = {
    "nested symbol": ("func.func @f() { func.func private @g() return }", "verifier"),
    "construct in a module": ("omp.target { omp.terminator }", "verifier"),
    "alignment": ("llvm.mlir.global @a(1 : i8) {alignment = 2147483648} : i8", "verifier"),
    "bare exception": (
        'func.func @f(%m: memref<4xi8>) { %0 = "memref.load"(%m) : (memref<4xi8>) -> i8 return }',
        "verifier",
    ),
    "wide index": (f"#a = {2**64} : index", "parser"),
    "array of nothing": ("func.func private @f(memref<?x!llvm.void>)", "parser"),
    "vector of indices": ("func.func @f(%v: vector<4xindex>) { return }", "lowering"),
    "tensor argument": ("func.func @f(%t: tensor<2xi8>) { return }", "lowering"),
    "vector of boxes": ("func.func @f(%v: vector<4x!fir.box<i32>>) { return }", "lowering"),
    "short string": ('llvm.mlir.global @a("a") : !llvm.array<2000000000 x i8>', "verifier"),
    "array beyond memory": (
        f"llvm.mlir.global @a(dense<1> : tensor<{2**62}xi64>) : !llvm.array<{2**62} x i64>",
        "lowering",
    ),
    "branch without results": (
        'func.func @f(%c: i1) { "scf.if"(%c) ({ scf.yield %c : i1 }, {}) : (i1) -> i1 return }',
        "verifier",
    ),
    "map without a size": (
        f"llvm.func @f(%p: !llvm.ptr) {{ %m = {MAP} -> !llvm.ptr {ENTER} llvm.return }}",
        "lowering",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_located_refusal(case):
    text, stage = REFUSED[case]
    assert attempt(0, text) == (0, stage, "")


def test_damaged_ir():
    seeds = load_seeds()
    outcomes = list(try_inputs(range(FIRST, FIRST + COUNT), seeds))
    faults = [
        "input {}: {}\n// made by {}\n{}".format(number, fault, *input_number(number, seeds))
        for number, _, fault in outcomes
        if fault
    ]
    assert not faults, "\n".join(faults)
    # Inputs that all stopped in the parser would prove little.
    assert {"parser", "verifier", "lowering", "compiled"} <= {each.stage for each in outcomes}
