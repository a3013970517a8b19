"""One view of FIR's and OpenMP's counted loops: their indices, with bounds and steps."""

from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from xomp.analysis.structure import children
from xomp.dialects import fir, omp


class Index(NamedTuple):
    value: SSAValue
    lower: SSAValue
    upper: SSAValue
    step: SSAValue


def indices_of(loop: Operation) -> list[Index]:
    """Outermost first. Empty for an op that is no counted loop."""
    match loop:
        case omp.LoopNestOp():
            bounds = loop.loop_lower_bounds, loop.loop_upper_bounds, loop.loop_steps
        case fir.DoConcurrentLoopOp():
            bounds = loop.lowerBound, loop.upperBound, loop.step
        case fir.DoLoopOp():
            bounds = [loop.lowerBound], [loop.upperBound], [loop.step]
        case _:
            return []
    return list(map(Index, loop.regions[0].blocks[0].args, *bounds))


class DoVariable(NamedTuple):
    address: SSAValue
    step: SSAValue


def do_variable(loop: fir.DoLoopOp) -> DoVariable | None:
    """A DO statement carries its variable's value, stores it first, and yields it plus the step."""
    first, last = children(loop)[0], children(loop)[-1]
    arguments = loop.region.block.args
    if len(arguments) != 2 or not isinstance(first, fir.StoreOp) or first.value is not arguments[1]:
        return None
    following = last.operands[-1].owner
    if not isinstance(following, arith.AddiOp) or not isinstance(following.lhs.owner, fir.LoadOp):
        return None
    is_stepped = following.lhs.owner.memref is first.memref
    return DoVariable(first.memref, following.rhs) if is_stepped else None
