"""`fir-unroll-and-jam`: sweep an array once for every four trips of the loop around the sweep.

    do k = 1, n                                do k = 1, ..., 4
      do i = 1, m                                do i = 1, m
        c(i) = c(i) + a(i, k) * b(k)               c(i) = c(i) + a(i, k) * b(k)
                                                   c(i) = c(i) + a(i, k + 1) * b(k + 1) ...

`c(i)` then stays in a register for four updates. Each element still gets its updates in the same
order, so the results are the same to the bit. The original loop stays and does the last one to
four trips, which leaves every scalar with the value that it would have had.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Block, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.places import Content, Places
from xomp.analysis.structure import (
    children,
    constant_of,
    defined_in,
    descendants,
    functions,
    is_pure,
    same_value,
    unconverted,
)
from xomp.dialects import fir
from xomp.transforms.optimize.rewriting import NO_OVERFLOW, Cursor

FACTOR = 4
"""A power of two."""
_JAMMED = "xomp.jammed"
_LARGEST_BODY = 100


def _variable_of(loop: fir.DoLoopOp) -> SSAValue | None:
    """A DO statement carries its variable's value, stores it first, and yields it plus the step."""
    first, last = children(loop)[0], children(loop)[-1]
    arguments = loop.region.block.args
    if len(arguments) != 2 or not isinstance(first, fir.StoreOp) or first.value is not arguments[1]:
        return None
    following = last.operands[-1].owner
    if not isinstance(following, arith.AddiOp) or not isinstance(following.lhs.owner, fir.LoadOp):
        return None
    is_stepped = constant_of(unconverted(following.rhs)) == 1
    return first.memref if is_stepped and following.lhs.owner.memref is first.memref else None


class _Nest:
    """An outer loop: a prelude, one inner loop, and the stepping of its variable."""

    def __init__(self, outer: fir.DoLoopOp, inner: fir.DoLoopOp, places: Places) -> None:
        self.outer, self.inner, self.places = outer, inner, places
        ops = children(outer)
        self.prelude, self.ending = ops[: ops.index(inner)], ops[ops.index(inner) + 1 :]
        self.body = children(inner)
        self.index = _variable_of(inner)
        everything = [*self.prelude, *self.body, *self.ending]
        self.loads = [op for op in everything if isinstance(op, fir.LoadOp)]
        self.stores = [op for op in everything if isinstance(op, fir.StoreOp)]
        self.updates = [op for op in self.stores if defined_in(op.memref, outer)]
        plain = fir.LoadOp | fir.StoreOp | fir.ResultOp
        self.is_plain = all(isinstance(op, plain) or is_pure(op) for op in everything)
        self._varying: dict[SSAValue, bool] = {}

    def _overlapping(self, address: SSAValue, ops: list[fir.StoreOp]) -> list[fir.StoreOp]:
        access = self.places.access(address)
        return [op for op in ops if self.places.access(op.memref).may_overlap(access)]

    def varies(self, value: SSAValue) -> bool:
        """Whether, at one inner index, it may differ between trips of the outer loop."""
        if value not in self._varying:
            op = value.owner
            if not defined_in(value, self.outer) or op is self.inner.region.block:
                self._varying[value] = False
            elif isinstance(op, Block) or op is self.inner:
                self._varying[value] = True
            elif isinstance(op, fir.LoadOp) and self._overlapping(op.memref, self.stores):
                self._varying[value] = op.memref is not self.index or op not in self.body
            else:
                self._varying[value] = any(map(self.varies, op.operands))
        return self._varying[value]

    def _is_inner_index(self, value: SSAValue) -> bool:
        value = unconverted(value)
        load = value.owner
        is_variable = (
            isinstance(load, fir.LoadOp) and load.memref is self.index and load in self.body
        )
        return is_variable or value is self.inner.region.block.args[0]

    def _is_sweep(self, store: fir.StoreOp) -> bool:
        """Whether each inner trip has an element to itself, and the same one in each outer trip."""
        element = store.memref.owner
        if not isinstance(element, fir.ArrayCoorOp) or store not in self.body or element.slice:
            return False
        if self.varies(store.memref) or not any(map(self._is_inner_index, element.indices)):
            return False
        others = (op for op in (*self.loads, *self.stores) if self._overlapping(op.memref, [store]))
        return all(
            op in self.body and same_value(op.memref, store.memref, {}, self.loads) for op in others
        )

    def _is_scratch(self, store: fir.StoreOp) -> bool:
        """Whether this scalar carries nothing from one trip to another."""
        part = self.prelude if store in self.prelude else self.body
        touches = [
            op
            for op in (*self.prelude, *self.body, *self.ending)
            if isinstance(op, fir.LoadOp | fir.StoreOp) and self._overlapping(op.memref, [store])
        ]
        if any(op.memref is not store.memref for op in touches):
            return False
        if store in self.ending:
            return store.memref is self.index
        return isinstance(touches[0], fir.StoreOp) and touches[0] in part

    def can_jam(self) -> bool:
        inner = self.inner
        if not (self.is_plain and self.updates) or (inner.initArgs and self.index is None):
            return False
        numbers = (self.places.access(op.memref).content is Content.NUMBER for op in self.stores)
        if not all(numbers) or any(map(self.varies, inner.operands)):
            return False
        return all(
            self._is_sweep(op) if op in self.updates else self._is_scratch(op) for op in self.stores
        )

    def _copy_prelude(self, at: Cursor, trip: SSAValue) -> dict[SSAValue, SSAValue]:
        """`trip` counts from 0."""
        outer = self.outer
        counter, variable = outer.region.block.args
        copies: dict[SSAValue, SSAValue] = {
            counter: at.value(arith.AddiOp(outer.lowerBound, trip)),
            variable: _advanced(at, outer.initArgs[0], trip),
        }
        at.add_copies(self.prelude, copies)
        return copies

    def jam(self) -> None:
        outer, at = self.outer, Cursor(self.outer)
        span = at.value(arith.SubiOp(outer.upperBound, outer.lowerBound))
        span = at.value(arith.MaxSIOp(span, at.index(0)))
        done = at.value(arith.AndIOp(span, at.index(-FACTOR)))
        bounds = (at.index(0), at.value(arith.SubiOp(done, at.index(1))), at.index(FACTOR))
        main, in_main = at.loop(bounds)
        first = main.region.block.args[0]

        copies = self._copy_prelude(in_main, first)
        operands = [copies.get(value, value) for value in self.inner.operands]
        sweep, in_sweep = in_main.loop(operands[:3], operands[3:])
        for offset in range(FACTOR):
            trip = in_sweep.value(arith.AddiOp(first, in_sweep.index(offset)))
            copies = self._copy_prelude(in_sweep, trip)
            copies.update(zip(self.inner.region.block.args, sweep.region.block.args, strict=True))
            in_sweep.add_copies(self.body[:-1], copies)
        in_sweep.anchor.operands = [copies[value] for value in self.body[-1].operands]

        outer.operands[3] = _advanced(at, outer.initArgs[0], done)
        outer.operands[0] = at.value(arith.AddiOp(outer.lowerBound, done))
        outer.attributes[_JAMMED] = UnitAttr()


def _advanced(at: Cursor, start: SSAValue, trips: SSAValue) -> SSAValue:
    return at.value(arith.AddiOp(start, at.convert(trips, start.type), overflow=NO_OVERFLOW))


def _is_plain_loop(loop: fir.DoLoopOp) -> bool:
    is_special = loop.finalValue is not None or loop.loopAnnotation or loop.reduceOperands
    if is_special or _JAMMED in loop.attributes:
        return False
    return constant_of(loop.step) == 1 and len(children(loop)) <= _LARGEST_BODY


def _inner_loop(outer: fir.DoLoopOp) -> fir.DoLoopOp | None:
    """The one loop inside a DO loop, if both are of the plainest kind."""
    match [op for op in children(outer) if op.regions]:
        case [fir.DoLoopOp() as inner] if _is_plain_loop(outer) and _is_plain_loop(inner):
            return inner if _variable_of(outer) else None
        case _:
            return None


@dataclass(frozen=True)
class UnrollAndJamPass(ModulePass):
    """Merges four trips of a loop that updates the same array elements in each trip."""

    name = "fir-unroll-and-jam"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        places = Places(op)
        for function in functions(op):
            for outer in descendants(function):
                if isinstance(outer, fir.DoLoopOp) and (inner := _inner_loop(outer)):
                    nest = _Nest(outer, inner, places)
                    if nest.can_jam():
                        nest.jam()
