"""One use of the `Builder` computes the same on FIR and in `llvm`, and what it folds is right."""

import itertools

import pytest
from xdsl.dialects.builtin import UNKNOWN_LOC, i8, i32
from xdsl.ir import Block
from xdsl.pattern_rewriter import PatternRewriteWalker

import xomp
from xomp import Builder, fir, llvm
from xomp.analysis.structure import constant_of

SOURCE = "integer function f(n)\n integer, value :: n\n f = n * n\nend"


@pytest.mark.parametrize(
    ("until", "dialects"), [(None, {"fir", "arith"}), ("fir-to-llvm", {"llvm"})]
)
def test_writes_the_dialect_that_is_there(until, dialects):
    program = xomp.loads(SOURCE, level=0)
    module = (program.lower(until) if until else program).module
    (square,) = (op for op in module.walk() if op.name in ("arith.muli", "llvm.mul"))
    old, b, n = set(module.walk()), Builder.before(square), square.operands[0]

    total = b.spill(b.const(0, i32))

    def read():
        return b.load(total) if b.on_fir else b.load(i32, total)

    with b.loop(b.const(0, i32), n) as i:
        i = b.resize(i, i32)
        is_odd = b.icmp("eq", b.binary("and", i, 1), 1)
        (term,) = b.if_else(is_odd, lambda: [b.mul(i, 100)], lambda: [b.max(i, 1)])
        with b.if_(b.icmp("ne", i, 3)):
            b.store(b.add(read(), term), total)
    b.replace(square, b.call_library("abs", i32, b.sub(0, read())).results[0])

    new = [op for op in square_function(module).walk() if op not in old]
    assert {op.dialect_name() for op in new} == dialects
    assert {op.location for op in new} == {square.location}
    assert program.compile().f(6) == 1 + 100 + 2 + 4 + 500


def square_function(module):
    return next(op for op in module.ops if op.name.endswith(".func") and op.body.blocks)


@pytest.mark.parametrize("on_fir", [True, False])
def test_folds_as_the_machine_computes(on_fir):
    b = Builder(None, Block(arg_types=[i8]), UNKNOWN_LOC, on_fir=on_fir)

    def signed(number):
        return (number + 128) % 256 - 128

    for x, y in itertools.product((-128, -7, -1, 2, 127, 200), repeat=2):
        lhs, sx, sy = b.const(x, i8), signed(x), signed(y)
        assert signed(constant_of(b.mul(lhs, y))) == signed(x * y)
        assert signed(constant_of(b.binary("sdiv", lhs, y))) == signed(int(sx / sy))
        assert bool(constant_of(b.icmp("slt", lhs, y))) == (sx < sy)
        assert bool(constant_of(b.icmp("ult", lhs, y))) == (x % 256 < y % 256)
        assert constant_of(b.resize(lhs, i32)) == sx
        assert constant_of(b.resize(lhs, i32, signed=False)) == x % 256
    (unknown,) = b.block.args
    assert b.add(0, unknown) is b.mul(unknown, 1) is b.times(1, unknown) is unknown
    assert {op.name for op in b.block.ops} == {"arith.constant" if on_fir else "llvm.mlir.constant"}
    assert b.sub(0, unknown) is not unknown
    assert constant_of(b.binary("sdiv", b.const(1, i8), 0)) is None
    assert (b.trip_count(10, 1, -4), b.trip_count(1, 0, 2)) == (3, 0)


def test_the_walker_hears_of_what_a_builder_does():
    @xomp.pattern
    def load_again(op: fir.LoadOp, b: Builder, done: set) -> None:
        if len(done) < 3:
            done.add(op)
            b.replace(op, b.load(op.memref))

    module, done = xomp.loads("subroutine s(m, n)\n m = n\nend").module, set()
    assert PatternRewriteWalker(load_again.given(done)).rewrite_module(module)
    assert len(done) == 3
    assert sum(isinstance(op, fir.LoadOp | llvm.LoadOp) for op in module.walk()) == 1
