"""Which ops of a loop, or of two loops, touch the same memory, and how many iterations apart.

A *scratch* scalar makes no dependence. Each iteration sets it before reading it, as with a DO
variable or a temporary. Whoever runs iterations side by side must make it `lastprivate`.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations_with_replacement, pairwise, product, takewhile
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from xomp.analysis.addresses import Link, binding_of, link_of, origin
from xomp.analysis.effects import NO_EFFECT, Effects
from xomp.analysis.loops import indices_of
from xomp.analysis.map_tree import MapNode
from xomp.analysis.places import Content, Places, Trait
from xomp.analysis.structure import ancestors, descendants
from xomp.analysis.subscripts import Distances, MemoryOp, Subscripts
from xomp.analysis.values import Term, Values
from xomp.dialects import fir, omp


class Dependence(NamedTuple):
    """Two ops whose order matters. `first` stands first in the text, but need not run first."""

    first: Operation
    second: Operation
    distances: Distances
    """For each index, outermost first, `second`'s trip minus `first`'s. None is any number."""

    @property
    def directions(self) -> str:
        """`<` where `first`'s trip is the earlier, `>` where it is the later, `=`, or `*`."""
        return "".join("*" if d is None else "=<>"[(d > 0) - (d < 0)] for d in self.distances)

    @property
    def is_carried(self) -> bool:
        """Whether it may link two different iterations."""
        return not self.distances or any(distance != 0 for distance in self.distances)


class Dependences:
    """Remembers its answers, so make a new one after changing the IR."""

    def __init__(self, context: Operation | Effects) -> None:
        """Takes any op of the module, or the analysis to build on."""
        if isinstance(context, Operation):
            module = next(op for op in (context, *ancestors(context)) if isinstance(op, ModuleOp))
            context = Effects(Places(module))
        self.effects, self.places, self.values = context, context.places, Values(context)
        self._own, self._owner = cache(context.own), cache(self._owner_of)
        self._subscripts = cache(partial(Subscripts, self.values))

    def between(
        self,
        first: Operation,
        second: Operation,
        loops: Sequence[Operation],
        others: Sequence[Operation] = (),
    ) -> Dependence | None:
        """For two ops in a nest of `loops`, or with `second` in the nest `others`."""
        if not self._own(first).conflicts_with(self._own(second)):
            return None
        if self.is_hidden(first, second) or self.is_hidden(second, first):
            return None
        if isinstance(first, MemoryOp) and isinstance(second, MemoryOp):
            subscripts = self._subscripts(tuple(loops), tuple(others or loops))
            distances = subscripts.distances(first, second)
        else:
            distances = _any_distance(loops)
        return None if distances is None else Dependence(first, second, distances)

    def within(self, *loops: Operation) -> Iterator[Dependence]:
        """Those in one run of a nest, whose loops are given outermost first."""
        scratch = self.scratch(loops[0])
        ops = [op for op in self.touching(loops[0]) if op not in scratch]
        for first, second in combinations_with_replacement(ops, 2):
            found = self.between(first, second, loops)
            if found and (first is not second or found.is_carried):
                yield found
        for loop in filter(self._carries_values, loops):
            yield Dependence(loop, loop, _any_distance(loops))

    def across(self, first: Operation, second: Operation) -> Iterator[Dependence]:
        """Those from one loop to a later one, which has as many indices."""
        mine, theirs = self.scratch(first), self.scratch(second)
        for a, b in product(self.touching(first), self.touching(second)):
            if not (a in mine and b in theirs) and (found := self.between(a, b, [first], [second])):
                yield found

    def is_parallel(self, loop: Operation) -> bool:
        """Whether the iterations may run in any order, or side by side."""
        return not any(dependence.is_carried for dependence in self.within(loop))

    def can_interchange(self, *loops: Operation) -> bool:
        """Whether a rectangular nest may run with its indices in any order, and so be tiled."""
        if any(inner.parent_op() is not outer for outer, inner in pairwise(loops)):
            return False
        return all(self._is_rectangular(loop, loops[0]) for loop in loops) and all(
            _survives_interchange(each, loops[-1]) for each in self.within(*loops)
        )

    def same_iterations(self, first: Operation, second: Operation) -> bool:
        """Whether two loops of one kind have equal bounds and steps."""
        bounds = [
            [self.values.linear(value) for index in indices_of(loop) for value in index[1:]]
            for loop in (first, second)
        ]
        kinds = {(loop.name, loop.properties.get("loop_inclusive")) for loop in (first, second)}
        return len(kinds) == 1 and bool(bounds[0]) and bounds[0] == bounds[1]

    def can_fuse(self, first: Operation, second: Operation) -> bool:
        """Whether one loop may run both bodies. It says nothing of the code between the two."""
        used = (value for op in second.walk() for value in op.operands)
        if not self.same_iterations(first, second) or any(v.owner is first for v in used):
            return False
        is_ordered = all(
            isinstance(op, fir.DoLoopOp) and not op.unordered for op in (first, second)
        )
        allowed = ("=", "<") if is_ordered else ("=" * len(indices_of(first)),)
        return all(dependence.directions in allowed for dependence in self.across(first, second))

    def touching(self, code: Operation) -> list[Operation]:
        """The ops inside that read, write or synchronise."""
        return [op for op in descendants(code) if self._own(op) != NO_EFFECT]

    def scratch(self, loop: Operation) -> set[Operation]:
        """The loads and stores of a loop's scratch scalars."""
        ops, found = self.touching(loop), set[Operation]()
        stores: dict[Term, list[fir.StoreOp]] = {}
        for op in ops:
            if isinstance(op, fir.StoreOp) and self._is_scalar(op.memref, loop):
                stores.setdefault(self.values.term(op.memref), []).append(op)
        for own in stores.values():
            others = [
                op
                for op in ops
                if op not in own and self._own(op).conflicts_with(self._own(own[0]))
            ]
            # The last iteration must also be the one that leaves the final value.
            sure = [store.parent for store in own if self._always_runs(store, loop)]
            if all(any(block and block.is_ancestor(op) for block in sure) for op in own) and all(
                isinstance(op, fir.LoadOp) and self.values.store_of(op) in own for op in others
            ):
                found.update(own, others)
        return found

    def _is_scalar(self, address: SSAValue, loop: Operation) -> bool:
        source, access = origin(address, Link.NAME).owner, self.places.access(address)
        is_part = isinstance(source, Operation) and link_of(source) & (Link.PART | Link.ELEMENT)
        is_variable = access.content is Content.NUMBER and access.place.variable is not None
        return is_variable and not is_part and not self.values.term(address).varies_in(loop)

    def _always_runs(self, op: Operation, loop: Operation) -> bool:
        around = [*takewhile(lambda outer: outer is not loop, ancestors(op))]
        is_straight = all(len(outer.regions[0].blocks) == 1 for outer in (*around, loop))
        return is_straight and all(self._is_rectangular(outer, loop) for outer in around)

    def _is_rectangular(self, loop: Operation, outermost: Operation) -> bool:
        bounds = [value for index in indices_of(loop) for value in index[1:]]
        return bool(bounds) and not any(self.values.term(v).varies_in(outermost) for v in bounds)

    def _carries_values(self, loop: Operation) -> bool:
        """Whether one trip leads to the next by more than its index and memory."""
        if isinstance(loop, fir.DoLoopOp):
            return bool(loop.initArgs) and not self.values.carries_index(loop)
        return not indices_of(loop)

    def is_hidden(self, op: Operation, other: Operation) -> bool:
        """Whether an op touches a construct's own storage, which the other is outside of."""
        owner = self._owner(op)
        return owner is not None and not owner.is_ancestor(other)

    def _owner_of(self, op: Operation) -> Operation | None:
        if not isinstance(op, MemoryOp):
            return None
        place, root = self.places.of(op.memref), origin(op.memref, Link.VIEW | Link.POINTER)
        if place.variable is None or Trait.TARGET in place.traits:
            return None
        if (binding := binding_of(root)) is None:
            return None
        entry = binding.operand.owner
        by_value = isinstance(entry, omp.MapInfoOp) and MapNode(entry).by_copy and not entry.members
        is_own = binding.clause == "private_vars" or (by_value and origin(op.memref) is root)
        return binding.construct if is_own else None


def _any_distance(loops: Sequence[Operation]) -> Distances:
    return tuple(None for loop in loops for _ in indices_of(loop))


def _survives_interchange(dependence: Dependence, innermost: Operation) -> bool:
    """Its ops keep their order unless two indices can lead between them in opposite ways."""
    moves = dependence.directions.replace("=", "")
    is_inside = all(op is not innermost and innermost.is_ancestor(op) for op in dependence[:2])
    return is_inside and (len(moves) < 2 or set(moves) in ({"<"}, {">"}))
