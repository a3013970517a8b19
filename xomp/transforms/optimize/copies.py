"""`fir-inline-copies`: in a loop, copy one array to another with a loop.

For `row = a(:, j)`, Flang calls its runtime unless it can tell that the sides are apart, and for
a private array it never can. The call takes the addresses of both, which keeps a small array out
of registers and hides from the other optimisations what the loop writes.
"""

import re
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.call_graph import callee_of
from xomp.analysis.places import Content, Places
from xomp.analysis.structure import Loop, ancestors, is_pure, users
from xomp.dialects import fir
from xomp.rewrite import Builder, apply_patterns, pattern

_ASSIGN = re.compile(r"(_FortranA|xomp\.rt\.)Assign(\.\d+)?")
"""The runtime's routine, or what `fir-inline-runtime-calls` has put in its place."""


def _target_store(call: fir.CallOp) -> fir.StoreOp | None:
    """The routine takes the address of a descriptor, so the box has just been put in memory."""
    argument, op = call.arguments[0].owner, call.prev_op
    while op is not None and is_pure(op):
        op = op.prev_op
    if not isinstance(op, fir.StoreOp) or not isinstance(argument, fir.ConvertOp):
        return None
    is_scratch = isinstance(op.memref.owner, fir.AllocaOp) and op.memref is argument.value
    return op if is_scratch and not fir.is_allocatable(op.value.type) else None


def _are_alike(target: SSAValue, source: SSAValue) -> bool:
    kinds = [(type(v.type), fir.scalar_type(v.type), fir.rank_of(v.type)) for v in (target, source)]
    box, element, rank = kinds[0]
    is_plain = box is fir.BoxType and Content.of(element) is Content.NUMBER
    return is_plain and rank > 0 and kinds[0] == kinds[1]


def _extent(b: Builder, dimension: int, *boxes: SSAValue) -> SSAValue:
    """The sides conform, so either type may give it."""
    for box in boxes:
        array = fir.data_type(box.type)
        if isinstance(array, fir.SequenceType) and (known := array.shape[dimension]) is not None:
            return b.index(known)
    return b.dimension(boxes[0], dimension)[1]


def _copy(b: Builder, target: SSAValue, source: SSAValue) -> None:
    extents = [_extent(b, d, target, source) for d in range(fir.rank_of(target.type))]
    type = fir.ReferenceType(fir.scalar_type(target.type))
    with b.each_element(extents) as indices:

        def address(box: SSAValue) -> SSAValue:
            operands = [box, None, None, indices, []]
            return b.insert(fir.ArrayCoorOp.build(operands=operands, result_types=[type]))[0]

        b.store(b.load(address(source)), address(target))
    for index in indices:
        loop = index.owner.parent_op()
        assert isinstance(loop, fir.DoLoopOp)
        loop.unordered = UnitAttr()


@pattern
def inline_copy(call: fir.CallOp, b: Builder, places: Places) -> None:
    if not _ASSIGN.fullmatch(callee_of(call)):
        return
    store, source = _target_store(call), call.arguments[1].owner
    if store is None or not isinstance(source, fir.ConvertOp):
        return
    is_repeated = any(isinstance(outer, Loop) for outer in ancestors(call))
    if not is_repeated or not _are_alike(store.value, source.value):
        return
    if places.of(store.value).may_overlap(places.of(source.value)):
        return
    _copy(b, store.value, source.value)
    conversions = [call.arguments[0].owner, source]
    b.erase(call)
    for op in conversions:
        if isinstance(op, Operation) and not users(op.results[0]):
            b.erase(op)
    if users(store.memref) == [store]:
        b.erase(store)


@dataclass(frozen=True)
class InlineCopiesPass(ModulePass):
    """Replaces the runtime's assignment between distinct arrays, inside loops, by a loop."""

    name = "fir-inline-copies"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [inline_copy.given(Places(op))])
