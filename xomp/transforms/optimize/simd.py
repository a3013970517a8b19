"""`omp-annotate-simd`: pass on the promise of `simd`, that iterations may run side by side.

The loop names an *access group*, and LLVM assumes no dependence between iterations if every load
and store in the loop belongs to it. Private storage stays outside the group, because all lanes
still share one copy: the loop is vectorised once that storage has become registers.

That says more than OpenMP does, which keeps a *lexically forward* dependence: a statement may read
what an earlier statement wrote in an earlier iteration. A loop that could have one gets no group.

`safelen` promises less, and LLVM has no way to say how much, so it has to prove those loops safe.
`simdlen` is only a preference, and LLVM chooses the width for the processor at hand.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from xdsl.context import Context
from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter

from xomp.analysis.addresses import flags_of
from xomp.analysis.call_graph import reachable
from xomp.analysis.dependences import Dependences
from xomp.analysis.effects import Effects
from xomp.analysis.places import ANYWHERE, Places, Trait
from xomp.analysis.structure import Loop, ancestors, descendants, is_pure, users
from xomp.analysis.subscripts import MemoryOp
from xomp.analysis.values import Values
from xomp.dialects import fir, llvm, omp
from xomp.rewrite import apply_patterns, pattern

_HINTS = "llvm.loop_annotation"


def _is_shared(op: fir.LoadOp | fir.StoreOp, simd: omp.SimdOp, places: Places) -> bool:
    """Whether it is an element of one of the user's arrays, or a load of something else shared."""
    place = places.of(op.memref)
    if place == ANYWHERE or Trait.PRIVATE in place.traits:
        return False
    if isinstance(place.variable, SSAValue) and any(map(simd.is_ancestor, users(place.variable))):
        return False  # It is declared in a BLOCK in the loop.
    if place.variable is not None and Trait.NAMED not in place.traits:
        return False
    return isinstance(op, fir.LoadOp) or not isinstance(op.memref.owner, fir.DeclareOp)


def _ties_iterations(op: Operation) -> bool:
    if isinstance(op, fir.DeclareOp):
        # A pointer could lead to this private variable.
        return fir.FortranVariableFlags.TARGET in flags_of(op)
    return isinstance(op, omp.OrderedRegionOp | omp.ScanOp)


def _reduces_through_pointer(simd: omp.SimdOp) -> bool:
    """The lanes would share the one copy, which looks like any other target of a pointer."""
    variables = (v for op in (simd, *ancestors(simd)) for v in getattr(op, "reduction_vars", ()))
    return any(fir.is_pointer(variable.type) for variable in variables)


def _inputs(store: fir.StoreOp, nest: Operation, values: Values) -> set[Operation]:
    """The ops whose results go into the stored value, and so must run first."""

    def sources(operands: Iterable[SSAValue]) -> Iterator[Operation]:
        owners = (values.source(value).owner for value in operands)
        return (op for op in owners if isinstance(op, Operation) and nest.is_ancestor(op))

    first = sources([store.value])
    return set(reachable(first, lambda op: sources(op.operands if is_pure(op) else ())))


def _may_go_forward(nest: omp.LoopNestOp, accesses: list[MemoryOp], effects: Effects) -> bool:
    """Whether one access could rely on another's having run in an earlier iteration."""
    dependences = Dependences(effects)
    # LLVM may unroll an inner loop, which puts any of its accesses before any other.
    repeats = len(nest.region.blocks) > 1 or any(isinstance(op, Loop) for op in descendants(nest))
    for store in (op for op in accesses if isinstance(op, fir.StoreOp)):
        inputs = _inputs(store, nest, dependences.values)
        for other in accesses:
            found = dependences.between(store, other, [nest])
            if found and found.is_carried:
                keeps_order = other in inputs or dependences.values.same(store.memref, other.memref)
                if repeats or not keeps_order:
                    return True
    return False


@pattern
def annotate_simd(
    simd: omp.SimdOp, rewriter: PatternRewriter, effects: Effects, identities: Iterator[int]
) -> None:
    nest = simd.loop_nest
    body = descendants(nest)
    if simd.if_expr or simd.safelen is not None or _HINTS in nest.attributes:
        return
    if any(map(_ties_iterations, body)) or _reduces_through_pointer(simd):
        return
    accesses = [op for op in body if isinstance(op, fir.LoadOp | fir.StoreOp)]
    shared = [op for op in accesses if _is_shared(op, simd, effects.places)]
    if _may_go_forward(nest, shared, effects):
        return
    group = llvm.AccessGroupAttr.of(id=llvm.DistinctAttr(next(identities)))
    nest.attributes[_HINTS] = llvm.LoopAnnotationAttr.of(parallelAccesses=ArrayAttr([group]))
    for op in shared:
        _join_group(op, group)
    rewriter.notify_op_modified(nest)


def _join_group(op: Operation, group: Attribute) -> None:
    stated = op.properties.get("accessGroups")
    op.properties["accessGroups"] = ArrayAttr([*getattr(stated, "data", ()), group])


@dataclass(frozen=True)
class AnnotateSimdPass(ModulePass):
    """Marks the accesses of `simd` loops as independent."""

    name = "omp-annotate-simd"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        ops = descendants(op)
        if any(isinstance(inner, omp.SimdOp) for inner in ops):
            # Flang numbers its own groups from 0, and has fewer than there are ops.
            apply_patterns(op, [annotate_simd.given(Effects(Places(op)), count(len(ops)))])
