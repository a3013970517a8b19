"""Whether the accesses of a `simd` loop may be reordered across its iterations.

The program promises that no iteration depends on a *later* statement of an earlier one. What is
left to rule out is a dependence on an earlier statement, which only the order of the code keeps.
"""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from xomp.analysis.places import Places
from xomp.analysis.structure import Loop, descendants, is_pure, same_value, unconverted
from xomp.dialects import fir, omp

MemoryOp = fir.LoadOp | fir.StoreOp


class Dependences:
    def __init__(self, nest: omp.LoopNestOp, accesses: Sequence[MemoryOp], places: Places) -> None:
        """`accesses` are those that the iterations share, in the order of the code."""
        self._nest, self._accesses, self._places = nest, accesses, places
        body = descendants(nest)
        self._position = {op: number for number, op in enumerate(body)}
        # LLVM may unroll an inner loop, which puts any of its accesses before any other.
        self._repeats = len(nest.regions[0].blocks) > 1 or any(isinstance(op, Loop) for op in body)
        if accesses and not self._repeats:
            # What follows cannot matter, such as the store of the index's final value.
            body = body[: self._position[accesses[-1]] + 1]
        self._stores = [op for op in body if isinstance(op, fir.StoreOp)]
        self._steady: dict[Operation, SSAValue | None] = {}
        """The loads that give one value throughout an iteration, and what that stored, if any."""
        for load in body:
            if isinstance(load, fir.LoadOp):
                self._note(load)

    def _overlap(self, first: MemoryOp, second: MemoryOp) -> bool:
        return self._places.access(first.memref).may_overlap(self._places.access(second.memref))

    def _note(self, load: fir.LoadOp) -> None:
        match [store for store in self._stores if self._overlap(store, load)]:
            case []:
                self._steady[load] = None
            case [store] if store.memref is load.memref and self._always_precedes(store, load):
                self._steady[load] = store.value
            case _:
                pass

    def _always_precedes(self, store: fir.StoreOp, load: fir.LoadOp) -> bool:
        is_unconditional = store.parent is self._nest.regions[0].first_block
        return is_unconditional and self._position[store] < self._position[load]

    def _source(self, value: SSAValue) -> SSAValue:
        """Looks through conversions, and through variables that are assigned once."""
        value = unconverted(value)
        stored = self._steady.get(value.owner) if isinstance(value.owner, Operation) else None
        return value if stored is None else self._source(stored)

    def _stay_in_own_iteration(self, first: MemoryOp, second: MemoryOp) -> bool:
        """`a(i, 1)` and `a(i, k)`: each index of the loop is the same subscript of both."""
        a, b = first.memref.owner, second.memref.owner
        if not isinstance(a, fir.ArrayCoorOp) or not isinstance(b, fir.ArrayCoorOp):
            return False
        arrays = [[v for v in (op.memref, op.shape, op.slice) if v] for op in (a, b)]
        if len(arrays[0]) != len(arrays[1]) or not all(map(self._same, *arrays)):
            return False
        pairs = set(zip(map(self._source, a.indices), map(self._source, b.indices), strict=True))
        return all((index, index) in pairs for index in self._nest.regions[0].blocks[0].args)

    def _same(self, first: SSAValue, second: SSAValue) -> bool:
        return same_value(first, second, {}, self._steady)

    def _inputs(self, store: fir.StoreOp) -> set[Operation]:
        """The ops whose results go into the stored value, and so must run first."""
        found: set[Operation] = set()
        pending = [store.value]
        while pending:
            op = self._source(pending.pop()).owner
            if isinstance(op, Operation) and op in self._position and op not in found:
                found.add(op)
                pending += op.operands if is_pure(op) else ()
        return found

    def may_go_forward(self) -> bool:
        """Whether one access could rely on another's having run in an earlier iteration."""
        for store in (op for op in self._accesses if isinstance(op, fir.StoreOp)):
            inputs = self._inputs(store)
            for other in self._accesses:
                if not self._overlap(store, other) or self._stay_in_own_iteration(store, other):
                    continue
                if self._repeats or not (other in inputs or self._same(store.memref, other.memref)):
                    return True
        return False
