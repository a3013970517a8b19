"""`omp-place-allocators`: say which storage each `allocate` clause or directive is about.

Flang names the user's variable. Afterwards a clause names an operand of `private`. A directive
names one thing: a global, a descriptor, or an alloca that has no use before the directive.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr, i64
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.addresses import Link, declaration_of, origin
from xomp.analysis.allocators import OF_DATA, is_special, least_alignment
from xomp.analysis.structure import descendants, users
from xomp.dialects import fir, llvm, omp
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.rewrite import Builder, apply_patterns, pattern

_ALLOCAS = fir.AllocaOp | llvm.AllocaOp


def _declaration(value: SSAValue) -> fir.DeclareOp | None:
    """Of the variable that a value stands for, also through a descriptor made for a clause."""
    return declaration_of(value, Link.WHOLE | Link.BOX | Link.DATA | Link.HOLDER)


def _earlier(op: Operation) -> Iterator[Operation]:
    while op.prev_op is not None:
        yield (op := op.prev_op)


def _copy_by_hand(op: omp.OpenMPOp, original: fir.DeclareOp) -> fir.DeclareOp | None:
    """Flang makes some constructs' copies without a recipe; those of `sections` come before it."""
    for other in _earlier(op) if isinstance(op, omp.SectionsOp) else descendants(op):
        if other is original:
            break
        if isinstance(other, fir.DeclareOp) and other.uniq_name == original.uniq_name:
            return other
    return None


@pattern
def place_clause(op: omp.AllocateClause, b: Builder) -> None:
    if not op.allocate_vars:
        return
    molds = op.private_vars if isinstance(op, omp.PrivateClause) else ()
    variables: list[SSAValue] = []
    handles: list[SSAValue] = []
    for variable, handle in zip(op.allocate_vars, op.allocator_vars, strict=True):
        if is_special(handle, op) and (original := _declaration(variable)):
            mold = next((mold for mold in molds if _declaration(mold) is original), None)
            if mold and fir.is_polymorphic(mold.type) and not fir.is_pointer(mold.type):
                raise unsupported("a user-defined allocator for a polymorphic variable", op)
            if mold is None and (copy := _copy_by_hand(op, original)) and copy.next_op:
                after = b.at_op(copy.next_op)
                allocator, align = after.cast(handle, i64), max(least_alignment(op), 1)
                directive = omp.AllocateDirOp.of(
                    varList=copy.results, allocator=allocator, align=align
                )
                after.insert(directive)
                continue
            variable = mold or variable
        variables.append(variable)
        handles.append(handle)
    op.set_clause("allocate_vars", variables)
    op.set_clause("allocator_vars", handles)


def _delay(b: Builder, alloca: Operation, op: omp.AllocateDirOp) -> None:
    """Moves a variable down to its directive, whose allocator may only be known there."""
    values, delayed = set[SSAValue](alloca.results), list[Operation]()
    for other in reversed([*_earlier(op)]):
        if any(operand in values for inner in other.walk() for operand in inner.operands):
            values.update(other.results)
            delayed.append(other)
    block = b.block
    is_elsewhere = not all(map(block.find_ancestor_op_in_block, users(alloca.results[0])))
    if op.allocator in values or (is_elsewhere and alloca.parent is not block):
        raise CompileError("an allocate directive must be with its variable's declaration", op)
    b.ahead_of(op).take([alloca])
    b.behind(op).take(delayed)


@pattern
def place_directive(op: omp.AllocateDirOp, b: Builder) -> None:
    variables = tuple(op.varList)
    op.set_clause("varList", ())
    for variable in variables:
        b.insert(single := op.clone())
        if fir.is_allocatable(variable.type) or fir.is_pointer(variable.type):
            single.attributes[OF_DATA] = UnitAttr()
        storage = variable if OF_DATA in single.attributes else origin(variable)
        single.set_clause("varList", [storage])
        if OF_DATA not in single.attributes and isinstance(storage.owner, _ALLOCAS):
            _delay(b, storage.owner, single)
    b.erase(op)


@dataclass(frozen=True)
class PlaceAllocatorsPass(ModulePass):
    """Makes `allocate` clauses and directives name the storage that they are about."""

    name = "omp-place-allocators"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [place_clause])
        # The clauses may have become directives.
        apply_patterns(op, [place_directive])
