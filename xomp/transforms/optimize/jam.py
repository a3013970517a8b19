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
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Block, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.effects import Effects
from xomp.analysis.loops import do_variable
from xomp.analysis.places import Content, Places
from xomp.analysis.structure import (
    children,
    constant_of,
    defined_in,
    is_pure,
    unconverted,
)
from xomp.analysis.values import Values
from xomp.dialects import fir
from xomp.rewrite import Builder, apply_patterns, pattern

FACTOR = 4
"""A power of two."""
_JAMMED = "xomp.jammed"
_LARGEST_BODY = 100


def _variable_of(loop: fir.DoLoopOp) -> SSAValue | None:
    variable = do_variable(loop)
    return variable.address if variable and constant_of(unconverted(variable.step)) == 1 else None


class _Nest:
    """An outer loop: a prelude, one inner loop, and the stepping of its variable."""

    def __init__(self, outer: fir.DoLoopOp, inner: fir.DoLoopOp, effects: Effects) -> None:
        self.outer, self.inner = outer, inner
        self.places, self.values = effects.places, Values(effects)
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
        return all(op in self.body and self.values.same(op.memref, store.memref) for op in others)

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

    def _copy_prelude(self, b: Builder, trip: SSAValue) -> dict[SSAValue, SSAValue]:
        """`trip` counts from 0."""
        outer = self.outer
        counter, variable = outer.region.block.args
        copies: dict[SSAValue, SSAValue] = {
            counter: b.add(outer.lowerBound, trip),
            variable: _advanced(b, outer.initArgs[0], trip),
        }
        b.clone(self.prelude, copies)
        return copies

    def jam(self, b: Builder) -> None:
        outer = self.outer
        done = b.binary("and", b.max(b.sub(outer.upperBound, outer.lowerBound), 0), -FACTOR)
        with b.counting(0, b.sub(done, 1), FACTOR) as first:
            copies = self._copy_prelude(b, first)
            lower, upper, step, *carried = (copies.get(v, v) for v in self.inner.operands)
            sweep, end = b.do_loop(lower, upper, step, carried)
        in_sweep = b.ahead_of(end)
        for offset in range(FACTOR):
            copies = self._copy_prelude(in_sweep, in_sweep.add(first, offset))
            copies.update(zip(self.inner.region.block.args, sweep.region.block.args, strict=True))
            in_sweep.clone(self.body[:-1], copies)
        end.operands = [copies[value] for value in self.body[-1].operands]

        outer.operands[3] = _advanced(b, outer.initArgs[0], done)
        outer.operands[0] = b.add(outer.lowerBound, done)
        outer.attributes[_JAMMED] = UnitAttr()


def _advanced(b: Builder, start: SSAValue, trips: SSAValue) -> SSAValue:
    return b.add(start, b.cast(trips, start.type), nsw=True)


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


@pattern
def unroll_and_jam(outer: fir.DoLoopOp, b: Builder, effects: Effects) -> None:
    if (inner := _inner_loop(outer)) and (nest := _Nest(outer, inner, effects)).can_jam():
        nest.jam(b)


@dataclass(frozen=True)
class UnrollAndJamPass(ModulePass):
    """Merges four trips of a loop that updates the same array elements in each trip."""

    name = "fir-unroll-and-jam"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [unroll_and_jam.given(Effects(Places(op)))])
