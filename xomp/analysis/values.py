"""Which values are equal, and integers as linear functions of others.

Flang keeps every variable in memory. So a load is identified by its address and by the last op
that may have written there, and is the stored value itself if that op is a store to the same
address. The search goes out through loops that do not write the variable, `firstprivate` clauses
and maps by value. It thus finds that the `n` of one kernel is the `n` of the next.

Fortran forbids overflow, so integers of 32 bits or more count as those of mathematics.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from xdsl.dialects import arith
from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.traits import IsolatedFromAbove

from xomp.analysis.addresses import Link, binding_of, held_in, origin
from xomp.analysis.effects import Effects, Reach
from xomp.analysis.loops import do_variable
from xomp.analysis.map_tree import MapNode
from xomp.analysis.places import Access, Content
from xomp.analysis.structure import constant_of, is_pure, unconverted
from xomp.dialects import fir, omp

_DEEPEST = 48
"""An expression that is nested further is taken as a whole."""
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Term:
    """Stands for all the values that are known to be equal."""

    homes: frozenset[Block]
    """It may get a new value each time one of these blocks runs."""

    def varies_in(self, op: Operation) -> bool:
        return any(map(op.is_ancestor, self.homes))


@dataclass(frozen=True)
class Linear(Generic[_Key]):
    """`constant + sum(coefficient * term)`."""

    constant: int = 0
    terms: Mapping[_Key, int] = field(default_factory=dict[_Key, int])

    def plus(self, other: Linear[_Key], times: int = 1) -> Linear[_Key]:
        terms = dict(self.terms)
        for term, coefficient in other.terms.items():
            terms[term] = terms.get(term, 0) + times * coefficient
        kept = {term: coefficient for term, coefficient in terms.items() if coefficient}
        return Linear(self.constant + times * other.constant, kept)

    @property
    def value(self) -> int | None:
        return None if self.terms else self.constant


State = tuple[Operation | Block, SSAValue]
"""Memory just after an op or on entry to a block, and the address to look at there."""


class Values:
    """Remembers its answers, so make a new one after changing the IR."""

    def __init__(self, effects: Effects) -> None:
        self.effects, self.places = effects, effects.places
        self._terms: dict[SSAValue, Term] = {}
        self._by_key: dict[Hashable, Term] = {}
        self._linear: dict[SSAValue, Linear[Term]] = {}
        self._states: dict[Operation, State] = {}
        self._depth = 0

    def same(self, first: SSAValue, second: SSAValue) -> bool:
        return first is second or self.term(first) is self.term(second)

    def term(self, value: SSAValue) -> Term:
        if value not in self._terms:
            home = value.owner if isinstance(value.owner, Block) else value.owner.parent
            self._terms[value] = Term(frozenset([home] if home else []))
            if self._depth < _DEEPEST:
                self._depth += 1
                self._terms[value] = self._identify(value) or self._terms[value]
                self._depth -= 1
        return self._terms[value]

    def linear(self, value: SSAValue, depth: int = 0) -> Linear[Term]:
        if value not in self._linear:
            self._linear[value] = self._expand(self.source(value), depth)
        return self._linear[value]

    def source(self, value: SSAValue) -> SSAValue:
        """Looks through conversions, declarations, variables and the arguments of a kernel."""
        for _ in range(_DEEPEST):
            value = unconverted(value)
            if (earlier := self._copied_from(value)) is None:
                break
            value = earlier
        return value

    def store_of(self, load: fir.LoadOp) -> fir.StoreOp | None:
        """The store whose value a load is sure to get."""
        store, address = self._state(load)
        if not isinstance(store, fir.StoreOp) or store.value.type != load.res.type:
            return None
        return store if self.same(store.memref, address) else None

    def _copied_from(self, value: SSAValue) -> SSAValue | None:
        op = value.owner
        if isinstance(op, fir.LoadOp):
            store = self.store_of(op)
            return store and store.value
        if isinstance(op, Operation):
            return op.operands[0] if isinstance(op, fir.DeclareOp | fir.NoReassocOp) else None
        if isinstance(loop := op.parent_op(), fir.DoLoopOp):
            return op.args[0] if value is not op.args[0] and self.carries_index(loop) else None
        if (binding := binding_of(value)) is None:
            return None
        if binding.clause == "host_eval_vars":
            return binding.operand
        entry = binding.operand.owner
        if binding.clause != "map_vars" or not isinstance(entry, omp.MapInfoOp):
            return None
        if isinstance(value.type, fir.BaseBoxType):
            box = held_in(entry.var_ptr)
            return None if box is None or isinstance(box.owner, fir.LoadOp) else box
        return None if entry.var_ptr_ptr or MapNode(entry).by_copy else entry.var_ptr

    def carries_index(self, loop: fir.DoLoopOp) -> bool:
        """Whether a loop passes only its DO variable from trip to trip, equal to its index."""
        if (variable := do_variable(loop)) is None:
            return False
        pairs = ((loop.initArgs[0], loop.lowerBound), (variable.step, loop.step))
        return all(self.same(*pair) for pair in pairs)

    def _identify(self, value: SSAValue) -> Term | None:
        if (source := self.source(value)) is not value:
            return self.term(source)
        if not isinstance(value, OpResult):
            return None
        op, homes = value.op, set[Block]()
        if (number := constant_of(value)) is not None:
            key, operands = number, []
        elif isinstance(op, fir.LoadOp):
            where, address = self._state(op)
            key, operands = (where, value.type), [self.term(address)]
            homes.update(filter(None, [where if isinstance(where, Block) else where.parent]))
        elif is_pure(op):
            key = (op.name, value.index, value.type, *sorted(op.properties.items()))
            operands = list(map(self.term, op.operands))
        else:
            return None
        term = Term(frozenset(homes.union(*(each.homes for each in operands))))
        return self._by_key.setdefault((key, *operands), term)

    def _expand(self, value: SSAValue, depth: int) -> Linear[Term]:
        if (number := constant_of(value)) is not None:
            return Linear(number)
        op = value.owner
        if isinstance(op, arith.AddiOp | arith.SubiOp | arith.MuliOp) and depth < _DEEPEST:
            lhs, rhs = (self.linear(operand, depth + 1) for operand in op.operands)
            if not isinstance(op, arith.MuliOp):
                return lhs.plus(rhs, 1 if isinstance(op, arith.AddiOp) else -1)
            for factor, other in ((lhs, rhs), (rhs, lhs)):
                if factor.value is not None:
                    return Linear[Term]().plus(other, factor.value)
        return Linear(0, {self.term(value): 1})

    def _state(self, load: fir.LoadOp) -> State:
        if load not in self._states:
            is_plain = self.effects.of(load).reach is Reach.THREAD
            self._states[load] = self._look_back(load) if is_plain else (load, load.memref)
        return self._states[load]

    def _look_back(self, load: fir.LoadOp) -> State:
        op, address = load, load.memref
        while True:
            access = self.places.access(address)
            while op.prev_op is not None:
                op = op.prev_op
                if op in self._states and op.operands[0] is address:
                    return self._states[op]
                if self.may_change(op, access):
                    return op, address
            block, parent = op.parent, op.parent_op()
            assert block is not None
            is_entry = block.prev_block is None and block.first_use is None
            outside = parent and is_entry and self._outside(parent, address, access)
            if not parent or not outside:
                return block, address
            op, address = parent, outside

    def may_change(self, op: Operation, access: Access) -> bool:
        """Whether memory may be different after an op, by its own doing or another thread's."""
        is_kernel = isinstance(op, omp.TargetOp)
        effect = self.effects.of_kernel(op) if is_kernel else self.effects.of(op)
        return effect.reach is not Reach.THREAD or effect.may_write(access)

    def _outside(self, op: Operation, address: SSAValue, access: Access) -> SSAValue | None:
        """The address that holds, just before `op`, what this one does on entry to its region."""
        if isinstance(op, fir.IfOp):
            return address
        if isinstance(op, omp.LoopWrapper):
            # The barrier of a worksharing loop follows its last iteration.
            if self.effects.of(op).may_write(access):
                return None
        elif not isinstance(op, omp.TargetOp) and (
            op.has_trait(IsolatedFromAbove) or self.may_change(op, access)
        ):
            return None
        binding = binding_of(origin(address, Link.NAME))
        if binding is None or binding.construct is not op:
            return None if isinstance(op, omp.TargetOp) else address
        is_number = access.content is Content.NUMBER
        if binding.clause == "map_vars" and isinstance(
            entry := binding.operand.owner, omp.MapInfoOp
        ):
            # Other data may be on the device already, with another value.
            is_sent = access.content is Content.DESCRIPTOR or (is_number and MapNode(entry).by_copy)
            return entry.var_ptr if is_sent and not entry.var_ptr_ptr else None
        return binding.operand if is_number and binding.is_firstprivate else None
