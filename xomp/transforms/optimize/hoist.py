"""`fir-hoist-loads`: read a descriptor or a scalar once, before the code that cannot change it.

Flang reads an allocatable's descriptor again for each element, and a shared scalar for each use.
LLVM can seldom move those loads: it knows neither that they are safe to do early, nor what other
threads do. A load that leaves an `omp.parallel` becomes a value that the region captures.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import takewhile

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.addresses import Link, trace
from xomp.analysis.effects import Effects, Reach
from xomp.analysis.places import Access, Content, Places, Trait
from xomp.analysis.structure import Loop, ancestors
from xomp.dialects import fir, omp
from xomp.rewrite import Builder, apply_patterns, pattern


def _components(address: SSAValue) -> tuple[SSAValue, list[fir.CoordinateOp]]:
    """Splits `variable%a%b` into the variable and the ops that select the components."""
    steps = (step.owner for step in trace(address, Link.PART))
    ops = (op for op in steps if isinstance(op, fir.CoordinateOp))
    selectors = list(takewhile(lambda op: not op.coor, ops))[::-1]
    return (selectors[0].ref if selectors else address), selectors


def _exists(variable: SSAValue) -> bool:
    """Whether this is a whole variable, and not an element or a pointee that might be missing."""
    *views, op = (step.owner for step in trace(variable, Link.NAME | Link.SECTION))
    if any(isinstance(view, fir.DeclareOp) and view.storage for view in views):
        return True
    if isinstance(op, fir.LoadOp):
        # Only a host-associated variable is loaded and then declared.
        return isinstance(op.memref.type, fir.LLVMPointerType)
    return not isinstance(op, Operation) or isinstance(
        op, fir.AllocaOp | fir.AddrOfOp | omp.ThreadprivateOp
    )


def _may_be_read_early(load: fir.LoadOp, access: Access) -> bool:
    """Whether it is safe to do even where the program would not have reached it."""
    variable, _ = _components(load.memref)
    traits = access.place.traits
    if access.content is Content.OTHER or fir.is_assumed_rank(load.memref.type):
        return False
    if Trait.NAMED not in traits or Trait.OPTIONAL in traits:
        return False
    if Trait.PARTIAL in traits and access.place.path:
        return False
    return _exists(variable)


def _is_destination(op: Operation, reach: Reach) -> bool:
    """Whether a load that `op` does not write can go just before it."""
    parent = op.parent_op()
    if isinstance(parent, omp.LoopWrapper | fir.DoConcurrentOp):
        return False
    if isinstance(op, omp.ParallelOp):
        # In a kernel, the constructs around it must stay directly nested.
        return op.enclosing_construct() is None
    # The barrier of a worksharing loop follows its last iteration.
    is_loop = isinstance(op, Loop | fir.DoConcurrentOp)
    return isinstance(op, omp.LoopWrapper) or (is_loop and reach is Reach.THREAD)


class Hoisting:
    """Where loads can go, and those that are there already."""

    def __init__(self, effects: Effects) -> None:
        self.places, self.effects = effects.places, effects
        self.hoisted: dict[Hashable, SSAValue] = {}
        self._destinations: dict[Hashable, dict[Operation, Operation | None]] = {}
        """For each variable, the answer from inside each op. Deep nests then take linear time."""

    def destination(self, load: fir.LoadOp) -> Operation | None:
        """The outermost loop or parallel region that the load can leave."""
        variable, _ = _components(load.memref)
        access = self.places.access(load.memref)
        if not _may_be_read_early(load, access):
            return None
        home = (
            variable.owner if isinstance(variable.owner, Operation) else variable.owner.parent_op()
        )
        known = self._destinations.setdefault((variable, access), {})
        if not known and home is not None:
            known.update(dict.fromkeys((home, *ancestors(home))))

        def leaving(op: Operation | None) -> Operation | None:
            if op is None or op in known:
                return op and known[op]
            effect, known[op] = self.effects.of(op), None
            if not effect.may_write(access):
                own = op if _is_destination(op, effect.reach) else None
                known[op] = leaving(op.parent_op()) or own
            return known[op]

        return leaving(load.parent_op())


@pattern
def hoist_load(load: fir.LoadOp, b: Builder, hoisting: Hoisting) -> None:
    if isinstance(load.parent_op(), func.FuncOp) or not (anchor := hoisting.destination(load)):
        return
    variable, selectors = _components(load.memref)
    key = (anchor, variable, *(tuple(op.indices) for op in selectors))
    if key not in hoisting.hoisted:
        copies: dict[SSAValue, SSAValue] = {}
        b.ahead_of(anchor).clone([*selectors, load], copies)
        hoisting.hoisted[key] = copies[load.res]
    b.replace(load, hoisting.hoisted[key])
    for op in reversed(selectors):
        if op.res.first_use is None:
            b.erase(op)


@dataclass(frozen=True)
class HoistLoadsPass(ModulePass):
    """Moves loads of unchanging descriptors and scalars out of loops and parallel regions."""

    name = "fir-hoist-loads"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [hoist_load.given(Hoisting(Effects(Places(op))))])
