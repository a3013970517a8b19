"""Small tools for reading and rewriting FIR, which the optimisations share."""

from collections.abc import Sequence

from xdsl.dialects import arith
from xdsl.dialects.builtin import IndexType, IntegerAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from xomp.dialects import fir

INDEX = IndexType()
NO_OVERFLOW = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])


def move_before(op: Operation, anchor: Operation) -> None:
    assert anchor.parent is not None
    op.detach()
    anchor.parent.insert_op_before(op, anchor)


class Cursor:
    """Inserts ops before an anchor, at the anchor's source location."""

    def __init__(self, anchor: Operation) -> None:
        self.anchor = anchor

    def add(self, op: Operation) -> Sequence[SSAValue]:
        assert self.anchor.parent is not None
        op.location = self.anchor.location
        self.anchor.parent.insert_op_before(op, self.anchor)
        return op.results

    def add_copies(self, ops: Sequence[Operation], copies: dict[SSAValue, SSAValue]) -> None:
        """Clones ops, which keep their locations. `copies` maps old values to new, and grows."""
        assert self.anchor.parent is not None
        for op in ops:
            self.anchor.parent.insert_op_before(op.clone(copies), self.anchor)

    def value(self, op: Operation) -> SSAValue:
        return self.add(op)[0]

    def index(self, value: int | SSAValue) -> SSAValue:
        if isinstance(value, int):
            return self.value(arith.ConstantOp(IntegerAttr(value, INDEX)))
        return self.convert(value, INDEX)

    def convert(self, value: SSAValue, type: Attribute) -> SSAValue:
        if value.type == type:
            return value
        return self.value(fir.ConvertOp.create(operands=[value], result_types=[type]))

    def dimension(self, box: SSAValue, number: int) -> Sequence[SSAValue]:
        """Lower bound, extent and stride in bytes."""
        operands = [box, self.index(number)]
        return self.add(fir.BoxDimsOp.create(operands=operands, result_types=[INDEX] * 3))

    def loop(
        self, bounds: Sequence[SSAValue], carried: Sequence[SSAValue] = ()
    ) -> tuple[fir.DoLoopOp, "Cursor"]:
        """An empty `fir.do_loop`, and a cursor at its terminator."""
        types = [value.type for value in carried]
        end = fir.ResultOp.create(location=self.anchor.location)
        body = Region(Block([end], arg_types=[INDEX, *types]))
        operands = [*bounds, (), carried]
        self.add(op := fir.DoLoopOp.build(operands=operands, result_types=[types], regions=[body]))
        return op, Cursor(end)

    def branch(
        self, condition: SSAValue, *types: Attribute
    ) -> tuple[fir.IfOp, fir.ResultOp, fir.ResultOp]:
        """An empty `fir.if`, and the terminators of its two regions."""
        ends = [fir.ResultOp.create(location=self.anchor.location) for _ in range(2)]
        regions = [Region(Block([end])) for end in ends]
        self.add(op := fir.IfOp.create(operands=[condition], result_types=types, regions=regions))
        return op, ends[0], ends[1]
