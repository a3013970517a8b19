"""Small tools for reading and rewriting FIR, which the optimisations share."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from xdsl.dialects import arith, func
from xdsl.dialects.builtin import IndexType, IntegerAttr, ModuleOp, i32, i64
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue
from xdsl.traits import NoMemoryEffect

from xomp.dialects import fir, omp

INDEX = IndexType()
_WIDE = {i32, i64, INDEX}
NO_OVERFLOW = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])

Loop = fir.DoLoopOp | fir.IterWhileOp | fir.DoConcurrentLoopOp | omp.LoopNestOp


def functions(module: ModuleOp) -> list[func.FuncOp]:
    return [op for op in module.ops if isinstance(op, func.FuncOp) and op.body.blocks]


def children(op: Operation) -> list[Operation]:
    return [child for region in op.regions for block in region.blocks for child in block.ops]


def descendants(op: Operation) -> list[Operation]:
    """In textual order. A list, so the caller may rewrite as it goes."""
    found: list[Operation] = []

    def visit(parent: Operation) -> None:
        for child in children(parent):
            found.append(child)
            if child.regions:
                visit(child)

    visit(op)
    return found


def ancestors(op: Operation) -> Iterator[Operation]:
    """The ops around `op`, innermost first."""
    parent = op.parent_op()
    while parent is not None:
        yield parent
        parent = parent.parent_op()


def between(first: Operation, last: Operation) -> list[Operation] | None:
    """The ops that separate two ops, or None unless `last` follows `first` in its block."""
    if first.parent is not last.parent:
        return None
    found: list[Operation] = []
    op = first.next_op
    while op is not None and op is not last:
        found.append(op)
        op = op.next_op
    return None if op is None else found


def defined_in(value: SSAValue, op: Operation) -> bool:
    return op.is_ancestor(value.owner)


def users(value: SSAValue) -> list[Operation]:
    return [use.operation for use in value.uses]


@cache
def _has_no_effect(kind: type[Operation]) -> bool:
    return kind.has_trait(NoMemoryEffect)


def is_pure(op: Operation) -> bool:
    return not op.regions and _has_no_effect(type(op))


def unconverted(value: SSAValue) -> SSAValue:
    """Looks through conversions between integers of 32 bits or more."""
    while isinstance(op := value.owner, fir.ConvertOp) and {op.value.type, value.type} <= _WIDE:
        value = op.value
    return value


def same_value(
    first: SSAValue,
    second: SSAValue,
    equal: Mapping[SSAValue, SSAValue],
    loads: Collection[Operation] = (),
) -> bool:
    """Whether both are one expression, given values that are `equal` and `loads` of one state."""
    known = set(equal.items())

    def same(a: SSAValue, b: SSAValue) -> bool:
        if a is b or (a, b) in known:
            return True
        if not (isinstance(a, OpResult) and isinstance(b, OpResult)):
            return False
        if (a.op.name, a.index, len(a.op.operands)) != (b.op.name, b.index, len(b.op.operands)):
            return False
        if not (is_pure(a.op) or (a.op in loads and b.op in loads)):
            return False
        if a.type != b.type or a.op.properties != b.op.properties:
            return False
        if not all(map(same, a.op.operands, b.op.operands)):
            return False
        known.add((a, b))
        return True

    return same(first, second)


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
