"""`fir-fuse-temporaries`: assign an array expression straight to its variable.

Where Flang cannot rule out that the two sides of `a = b + c` overlap, as with any private array,
it computes into a heap temporary and then copies that. The two loops can be one if each element
that is read lies in another variable, or is the very element that is about to be written.
"""

from dataclasses import dataclass
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.dependences import Dependences
from xomp.analysis.effects import Effects
from xomp.analysis.places import Content, Places, is_temporary
from xomp.analysis.structure import (
    between,
    children,
    constant_of,
    descendants,
    is_pure,
    users,
)
from xomp.dialects import fir
from xomp.rewrite import Builder, apply_patterns, pattern


class _Sweep(NamedTuple):
    """A perfect loop nest whose body loads or stores each element of the temporary."""

    loops: list[fir.DoLoopOp]
    """Innermost first."""
    element: fir.ArrayCoorOp
    access: Operation

    @property
    def body(self) -> list[Operation]:
        return children(self.loops[0])[:-1]


def _counts_from_one(shape: SSAValue | None) -> bool:
    return shape is None or isinstance(shape.owner, fir.ShapeOp)


def _sweep(element: fir.ArrayCoorOp) -> _Sweep | None:
    loops: list[fir.DoLoopOp] = []
    inner: Operation = element
    for index in element.indices:
        loop = inner.parent_op()
        if not isinstance(loop, fir.DoLoopOp) or loop.results or loop.unordered is None:
            return None
        counts = constant_of(loop.lowerBound) == constant_of(loop.step) == 1
        if not counts or index.owner is not inner.parent or (loops and len(children(loop)) > 2):
            return None
        loops.append(inner := loop)
    is_plain = not element.slice and _counts_from_one(element.shape)
    match users(element.results[0]):
        case [access] if is_plain and access.parent is element.parent:
            return _Sweep(loops, element, access)
        case _:
            return None


def _family(temporary: Operation) -> list[Operation]:
    """The temporary, the ops that give it another name or type, and their users, in that order."""
    family = [temporary]
    for op in family:
        if op is temporary or _renames(op):
            family += users(op.results[0])
    return family


def _renames(op: Operation) -> bool:
    if isinstance(op, fir.EmboxOp):
        return not op.slice and _counts_from_one(op.shape)
    return isinstance(op, fir.DeclareOp | fir.BoxAddrOp)


def _sweeps(family: list[Operation]) -> tuple[_Sweep, _Sweep] | None:
    """The nest that fills the temporary and the one that reads it, if it has no other use."""
    others = [op for op in family[1:] if not (_renames(op) or isinstance(op, fir.FreeMemOp))]
    sweeps = [_sweep(op) if isinstance(op, fir.ArrayCoorOp) else None for op in others]
    by_access = {sweep.access.name: sweep for sweep in sweeps if sweep}
    if len(sweeps) != 2 or by_access.keys() != {"fir.store", "fir.load"}:
        return None
    return by_access["fir.store"], by_access["fir.load"]


def _indices(sweep: _Sweep) -> list[SSAValue]:
    return list(sweep.element.indices)


def _can_fuse(fill: _Sweep, copy: _Sweep, effects: Effects) -> bool:
    gap = between(fill.loops[-1], copy.loops[-1])
    stores = [op for op in copy.body if not is_pure(op) and op is not copy.access]
    if gap is None or len(stores) != 1 or not isinstance(store := stores[0], fir.StoreOp):
        return False
    computation = [op for op in descendants(fill.loops[0]) if op is not fill.access]
    if not all(effects.of(op).only_reads for op in (*gap, *computation)):
        return False
    target = effects.places.access(store.memref)
    dependences = Dependences(effects)

    def may_read_target(op: Operation) -> bool:
        found = dependences.between(op, store, fill.loops[::-1], copy.loops[::-1])
        return found is not None and found.is_carried

    is_copy = users(copy.access.results[0]) == [store] and target.content is Content.NUMBER
    return is_copy and not any(map(may_read_target, computation))


@pattern
def fuse_temporary(temporary: fir.AllocMemOp, b: Builder, effects: Effects) -> None:
    family = _family(temporary) if is_temporary(temporary) else []
    if (sweeps := _sweeps(family)) is None or not _can_fuse(*sweeps, effects):
        return
    fill, copy = sweeps
    for old, new in zip(_indices(fill), _indices(copy), strict=True):
        old.replace_all_uses_with(new)
    b.ahead_of(copy.access).take(fill.body)
    b.replace(copy.access, fill.access.operands[0])
    for op in (fill.access, fill.loops[-1], *reversed(family)):
        b.erase(op)


@dataclass(frozen=True)
class FuseTemporariesPass(ModulePass):
    """Removes the temporary of an array assignment whose sides cannot interfere."""

    name = "fir-fuse-temporaries"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [fuse_temporary.given(Effects(Places(op)))])
