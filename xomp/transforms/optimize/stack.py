"""`fir-stack-arrays`: keep small temporaries and private arrays off the heap.

Flang calls `malloc` for each of them. On the stack they cost nothing, and LLVM can turn the
smallest into registers. A temporary whose size is not known gets a buffer, and uses the heap only
when it does not fit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.abi.layout import size_of
from xomp.analysis.allocators import is_special
from xomp.analysis.call_graph import CallGraph
from xomp.analysis.places import is_temporary
from xomp.analysis.structure import (
    Loop,
    ancestors,
    between,
    descendants,
    function_of,
    users,
)
from xomp.dialects import fir, omp
from xomp.rewrite import Builder, apply_patterns, pattern

LARGEST_PRIVATE = 16384
LARGEST_TEMPORARY = 1024
"""In bytes. A function may have many temporaries, and each keeps its part of the frame."""

_RENAMING = fir.DeclareOp | fir.ConvertOp | fir.EmboxOp | fir.BoxAddrOp
_OWN_FRAME = omp.ParallelOp | omp.TeamsOp | omp.TargetOp | omp.WsloopOp | omp.SimdOp
"""Constructs that make their copies in the frame that uses them. A task's outlive that frame."""


def _size(op: fir.AllocMemOp) -> int | None:
    return None if op.operands or fir.has_dynamic_size(op.in_type) else size_of(op.in_type)


def _move_to_stack(b: Builder, op: fir.AllocMemOp, free: Operation) -> None:
    b = Builder.before(op, rewriter=b.rewriter)
    b.replace(op, b.cast(b.alloca(op.in_type), op.results[0].type))
    b.erase(free)


def _add_buffer(b: Builder, op: fir.AllocMemOp, free: Operation) -> None:
    array = op.in_type
    if not isinstance(array, fir.SequenceType) or fir.has_dynamic_size(array.element_type):
        return
    known = tuple(extent for extent in array.shape if extent is not None)
    unit = fir.SequenceType(known or (1,), array.element_type)
    if not 0 < size_of(unit) <= LARGEST_TEMPORARY:
        return
    capacity = LARGEST_TEMPORARY // size_of(unit)
    storage = b.alloca(fir.SequenceType((*known, capacity), array.element_type))
    buffer = b.cast(storage, op.results[0].type)
    is_large = b.icmp("sgt", reduce(b.mul, map(b.index, op.shape)), capacity)
    choice, large, small = b.branch(is_large, buffer.type)
    op.results[0].replace_all_uses_with(choice.results[0])
    b.ahead_of(large).take([op])
    large.operands, small.operands = op.results, [buffer]
    b.ahead_of(b.ahead_of(free).branch(is_large)[1]).take([free])


def _frees(value: SSAValue) -> Iterator[Operation]:
    for op in users(value):
        if isinstance(op, fir.FreeMemOp):
            yield op
        elif isinstance(op, _RENAMING) and op.operands[0] is value:
            yield from _frees(op.results[0])


@pattern
def stack_temporary(op: fir.AllocMemOp, b: Builder, graph: CallGraph) -> None:
    """It must be freed in its own block, and no construct may hand it to another thread."""
    frees, function = list(_frees(op.results[0])), function_of(op)
    if not is_temporary(op) or len(frees) != 1 or function is None:
        return
    if function.sym_name.data in graph.recursive:
        return  # That would multiply the larger frame.
    if (lifetime := between(op, frees[0])) is None:
        return
    if any(isinstance(inner, omp.RegionOp) for outer in lifetime for inner in outer.walk()):
        return
    size = _size(op)
    if size is not None and size <= LARGEST_TEMPORARY:
        _move_to_stack(b, op, frees[0])
    elif size is None and _is_repeated(op):
        _add_buffer(b, op, frees[0])


def _is_repeated(op: Operation) -> bool:
    return any(
        isinstance(outer, Loop | omp.TargetOp) or "omp.declare_target" in outer.attributes
        for outer in ancestors(op)
    )


@pattern
def stack_copy(
    recipe: omp.PrivateClauseOp | omp.DeclareReductionOp, b: Builder, on_heap: set[str]
) -> None:
    """For the recipe of an array of fixed shape."""
    if recipe.sym_name.data in on_heap:
        return
    if isinstance(recipe, omp.PrivateClauseOp):
        create, destroy, type = recipe.init_region, recipe.dealloc_region, recipe.type
    else:
        create, destroy, type = recipe.initializerRegion, recipe.cleanupRegion, recipe.type
    made = [op for op in create.walk() if isinstance(op, fir.AllocMemOp)]
    freed = [op for op in destroy.walk() if isinstance(op, fir.FreeMemOp)]
    if fir.is_allocatable(type) or fir.is_pointer(type) or len(made) != 1 or len(freed) != 1:
        return
    size = _size(made[0])
    if made[0].in_type is fir.data_type(type) and size is not None and size <= LARGEST_PRIVATE:
        _move_to_stack(b, made[0], freed[0])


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


def shared_recipes(module: ModuleOp) -> set[str]:
    """Those whose copies some construct needs on the heap."""
    named = ((op, set(_recipes(op))) for op in descendants(module) if isinstance(op, omp.RegionOp))
    return {
        name for op, names in named if names and not _keeps_copies_to_itself(op) for name in names
    }


@dataclass(frozen=True)
class StackArraysPass(ModulePass):
    """Allocates small array temporaries, private arrays and reduction copies on the stack."""

    name = "fir-stack-arrays"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        patterns = [stack_temporary.given(CallGraph(op)), stack_copy.given(shared_recipes(op))]
        apply_patterns(op, patterns)
