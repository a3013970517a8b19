"""`fir-stack-arrays`: keep small temporaries and private arrays off the heap.

Flang calls `malloc` for each of them. On the stack they cost nothing, and LLVM can turn the
smallest into registers. A temporary whose size is not known gets a buffer, and uses the heap only
when it does not fit.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from xomp.abi.layout import size_of
from xomp.analysis.call_graph import CallGraph
from xomp.analysis.places import is_temporary
from xomp.analysis.structure import Loop, ancestors, between, descendants, functions, users
from xomp.dialects import fir, omp
from xomp.transforms.optimize.rewriting import Cursor, move_before
from xomp.transforms.threads.allocators import is_special
from xomp.transforms.threads.constructs import erase

LARGEST_PRIVATE = 16384
LARGEST_TEMPORARY = 1024
"""In bytes. A function may have many temporaries, and each keeps its part of the frame."""

_RENAMING = fir.DeclareOp | fir.ConvertOp | fir.EmboxOp | fir.BoxAddrOp
_OWN_FRAME = omp.ParallelOp | omp.TeamsOp | omp.TargetOp | omp.WsloopOp | omp.SimdOp
"""Constructs that make their copies in the frame that uses them. A task's outlive that frame."""


def _size(op: fir.AllocMemOp) -> int | None:
    return None if op.operands or fir.has_dynamic_size(op.in_type) else size_of(op.in_type)


def _stack_storage(op: fir.AllocMemOp, type: Attribute) -> SSAValue:
    cursor = Cursor(op)
    alloca = fir.AllocaOp.build(
        operands=[[], []], result_types=[fir.ReferenceType(type)], properties={"in_type": type}
    )
    return cursor.convert(cursor.value(alloca), op.results[0].type)


def _move_to_stack(op: fir.AllocMemOp, free: Operation) -> None:
    op.results[0].replace_all_uses_with(_stack_storage(op, op.in_type))
    for old in (op, free):
        erase(old)


def _add_buffer(op: fir.AllocMemOp, free: Operation) -> None:
    array = op.in_type
    if not isinstance(array, fir.SequenceType) or fir.has_dynamic_size(array.element_type):
        return
    known = tuple(extent for extent in array.shape if extent is not None)
    unit = fir.SequenceType(known or (1,), array.element_type)
    if not 0 < size_of(unit) <= LARGEST_TEMPORARY:
        return
    capacity = LARGEST_TEMPORARY // size_of(unit)
    buffer = _stack_storage(op, fir.SequenceType((*known, capacity), array.element_type))
    cursor = Cursor(op)
    count, *others = map(cursor.index, op.shape)
    for extent in others:
        count = cursor.value(arith.MuliOp(count, extent))
    is_large = cursor.value(arith.CmpiOp(count, cursor.index(capacity), "sgt"))
    choice, large, small = cursor.branch(is_large, buffer.type)
    op.results[0].replace_all_uses_with(choice.results[0])
    move_before(op, large)
    large.operands, small.operands = op.results, [buffer]
    move_before(free, Cursor(free).branch(is_large)[1])


def _frees(value: SSAValue) -> Iterator[Operation]:
    for op in users(value):
        if isinstance(op, fir.FreeMemOp):
            yield op
        elif isinstance(op, _RENAMING) and op.operands[0] is value:
            yield from _frees(op.results[0])


def _place_temporary(op: fir.AllocMemOp) -> None:
    """It must be freed in its own block, and no construct may hand it to another thread."""
    frees = list(_frees(op.results[0]))
    if not is_temporary(op) or len(frees) != 1:
        return
    if (lifetime := between(op, frees[0])) is None:
        return
    if any(isinstance(inner, omp.RegionOp) for outer in lifetime for inner in outer.walk()):
        return
    size = _size(op)
    if size is not None and size <= LARGEST_TEMPORARY:
        _move_to_stack(op, frees[0])
    elif size is None and _is_repeated(op):
        _add_buffer(op, frees[0])


def _is_repeated(op: Operation) -> bool:
    return any(
        isinstance(outer, Loop | omp.TargetOp) or "omp.declare_target" in outer.attributes
        for outer in ancestors(op)
    )


def _place_copy(create: Region, destroy: Region, type: Attribute) -> None:
    """For the recipe of an array of fixed shape."""
    made = [op for op in create.walk() if isinstance(op, fir.AllocMemOp)]
    freed = [op for op in destroy.walk() if isinstance(op, fir.FreeMemOp)]
    if fir.is_allocatable(type) or fir.is_pointer(type) or len(made) != 1 or len(freed) != 1:
        return
    size = _size(made[0])
    if made[0].in_type is fir.data_type(type) and size is not None and size <= LARGEST_PRIVATE:
        _move_to_stack(made[0], freed[0])


def _recipes(op: Operation) -> Iterator[str]:
    for name, value in op.properties.items():
        if name.endswith("_syms"):
            symbols: list[SymbolRefAttr] = list(getattr(value, "data", ()))
            yield from (symbol.root_reference.data for symbol in symbols)


def _keeps_copies_to_itself(op: Operation) -> bool:
    """A GPU thread cannot reach another's stack, and tasks share reductions through the runtime."""
    modifier = getattr(op, "reduction_mod", None)
    if not isinstance(op, _OWN_FRAME) or (modifier and modifier.data is omp.ReductionModifier.TASK):
        return False
    if any(is_special(handle, op) for handle in getattr(op, "allocator_vars", ())):
        return False
    return not any(isinstance(inner, omp.ParallelOp) for inner in descendants(op))


@dataclass(frozen=True)
class StackArraysPass(ModulePass):
    """Allocates small array temporaries, private arrays and reduction copies on the stack."""

    name = "fir-stack-arrays"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        on_heap: set[str] = set()
        bodies = {function.sym_name.data: descendants(function) for function in functions(op)}
        # A recursion would multiply the larger frame.
        recursive = CallGraph(op).recursive
        for name, body in bodies.items():
            for inner in body:
                if isinstance(inner, omp.RegionOp) and (recipes := set(_recipes(inner))):
                    on_heap |= set() if _keeps_copies_to_itself(inner) else recipes
                elif isinstance(inner, fir.AllocMemOp) and name not in recursive:
                    _place_temporary(inner)
        for recipe in op.ops:
            match recipe:
                case omp.PrivateClauseOp() if recipe.sym_name.data not in on_heap:
                    _place_copy(recipe.init_region, recipe.dealloc_region, recipe.type)
                case omp.DeclareReductionOp() if recipe.sym_name.data not in on_heap:
                    _place_copy(recipe.initializerRegion, recipe.cleanupRegion, recipe.type)
                case _:
                    pass
