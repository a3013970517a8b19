"""`omp-adopt-xdsl-ops`: rebuilds xDSL's own `omp` ops as xomp's ops of the same name.

xDSL's `convert-scf-to-openmp` imports xDSL's classes, whichever dialect is registered as `omp`.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i64
from xdsl.ir import Attribute, Operation
from xdsl.parser import Parser
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter

from xomp.dialects import omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import apply_patterns, pattern


@dataclass(frozen=True)
class AdoptXdslOpsPass(ModulePass):
    """Makes the output of `convert-scf-to-openmp` fit for the other passes."""

    name = "omp-adopt-xdsl-ops"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if any(map(_is_foreign, op.walk())):
            own = Context()
            own.load_dialect(omp.OMP)
            apply_patterns(op, [adopt.given(own)])


def _is_foreign(op: Operation) -> bool:
    return op.name.startswith("omp.") and not isinstance(op, omp.OpenMPOp)


@pattern
def adopt(op: Operation, rewriter: PatternRewriter, own: Context) -> None:
    """`own` is a context with xomp's `omp`."""
    if _is_foreign(op):
        rewriter.replace(op, _rebuild(op, own))


def _rebuild(op: Operation, own: Context) -> Operation:
    kind = own.get_optional_op(op.name)
    if kind is None:
        raise unsupported(f"xDSL's '{op.name}'", op)
    adopted = kind.create(
        operands=op.operands,
        result_types=[_adopt(type, own) for type in op.result_types],
        properties={name: _adopt(value, own) for name, value in op.properties.items()},
        attributes=op.attributes,
        location=op.location,
        regions=[op.detach_region(region) for region in op.regions],
    )
    if isinstance(adopted, omp.LoopNestOp):
        # xDSL's loop nest predates this property, and means all of its loops.
        adopted.collapse_num_loops = IntegerAttr(len(adopted.loop_steps), i64)
    return adopted


def _adopt(value: Attribute, own: Context) -> Attribute:
    """Both dialects follow MLIR's text, so an attribute crosses over as text."""
    return Parser(own, str(value)).parse_attribute() if value.name.startswith("omp.") else value
