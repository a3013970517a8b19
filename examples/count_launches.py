"""Makes a program count its launches, and print the number when it ends."""

from xdsl.dialects import func, printf
from xdsl.dialects.builtin import i64
from xdsl.passes import ModulePass

from xomp import Builder, apply_patterns, fir, omp, pattern


def counter(b: Builder):
    if "launches" not in b.symbols:
        b.define("launches", i64)
    return b.cast(b.address_of("launches"), fir.ReferenceType(i64))


@pattern
def count(target: omp.TargetOp, b: Builder) -> None:
    address = counter(b)
    b.store(b.add(b.load(address), 1), address)


@pattern
def report(end: func.ReturnOp, b: Builder) -> None:
    if end.parent_op().sym_name.data == "_QQmain":
        b.insert(printf.PrintFormatOp("{} launches\n", b.load(counter(b))))


class CountLaunches(ModulePass):
    name = "count-launches"

    def apply(self, ctx, op) -> None:
        apply_patterns(op, [count, report])
