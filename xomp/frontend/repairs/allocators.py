"""The allocators and alignments that `respell.allocators` wrote as marks and marker calls."""

import re
from itertools import takewhile

from xdsl.dialects import func
from xdsl.dialects.builtin import IntegerAttr, i64
from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from xomp.analysis.allocators import ALIGN
from xomp.analysis.structure import constant_of
from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import unsupported
from xomp.frontend.repairs.marks import is_marker, take_mark
from xomp.rewrite import pattern


def _take_handle(op: Operation, rewriter: PatternRewriter) -> SSAValue:
    """From the last marker call before an op."""
    procedure = op
    while not isinstance(procedure, func.FuncOp) and (parent := procedure.parent_op()):
        procedure = parent
    earlier = takewhile(lambda each: each is not op, procedure.walk())
    *_, marker = (each for each in earlier if is_marker(each, "allocator"))
    handle = marker.operands[0]
    rewriter.erase(marker)
    return handle


def _align(op: Operation, alignment: str) -> None:
    if int(alignment):
        op.attributes[ALIGN] = IntegerAttr(int(alignment), i64)


@pattern
def restore_allocate_directive(op: fir.CallOp, rewriter: PatternRewriter) -> None:
    """The marker gives the alignment and any allocator, and the next `flush` the variables."""
    if not (is_marker(op, "allocate0") or is_marker(op, "allocate1")):
        return
    flush = op.next_op
    while flush and not isinstance(flush, omp.FlushOp):
        flush = flush.next_op
    assert flush is not None
    alignment, *handle = op.arguments
    directive = omp.AllocateDirOp.of(varList=flush.operands, allocator=next(iter(handle), None))
    if least := constant_of(alignment):
        directive.align = IntegerAttr(least, i64)
    rewriter.replace(flush, directive)
    rewriter.erase(op)


@pattern
def restore_alignment(op: omp.AllocateClause, rewriter: PatternRewriter) -> None:
    if mark := take_mark(op, "align"):
        _align(op, mark[0])


@pattern
def restore_allocate_clause(op: omp.LoopNestOp, rewriter: PatternRewriter) -> None:
    if not (mark := take_mark(op, "allocate")):
        return
    alignment, *names = mark
    for name in reversed(names):
        handle = _take_handle(op, rewriter)
        owner, variable = _private_copy(op, name)
        owner.set_clause("allocate_vars", [*owner.allocate_vars, variable])
        owner.set_clause("allocator_vars", [*owner.allocator_vars, handle])
        _align(owner, alignment)


def _private_copy(nest: omp.LoopNestOp, name: str) -> tuple[omp.AllocateClause, SSAValue]:
    """The op of a loop's directive that makes a variable private, and its operand for it."""
    op = nest.parent_op()
    while isinstance(op, omp.PrivateClause):
        for recipe, variable in zip(op.private_syms or (), op.private_vars, strict=True):
            is_its = re.search(rf"E{re.escape(name)}_(first)?private_", recipe.string_value())
            if is_its and isinstance(op, omp.AllocateClause):
                return op, variable
        op = op.parent_op()
    raise unsupported(f"an allocator or alignment for '{name}' in this construct", nest)


PATTERNS = (restore_allocate_directive, restore_alignment, restore_allocate_clause)
