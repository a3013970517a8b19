"""When two array accesses in loops touch the same element.

Each pair of subscripts gives a linear equation in the indices of two iterations. It has no
solution if the constant is no multiple of the coefficients' common divisor, or lies outside what
the loops' bounds allow. Where each index has one coefficient on both sides, as in `a(i + 1, i + j)`
and `a(i, i + j)`, the equations give distances. Subscripts are taken to be within their bounds.
"""

from collections.abc import Iterator, Sequence
from math import gcd
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from xomp.analysis.addresses import Link, trace
from xomp.analysis.loops import Index, indices_of
from xomp.analysis.structure import ancestors
from xomp.analysis.values import Linear, Term, Values
from xomp.dialects import fir

Distances = tuple[int | None, ...]
"""For each index, the trips from one access to the other. None is any number."""

_Unknown = tuple[Term, int | None]
"""A term, and whose iteration it is of: 0, 1, or None if it is the same in both."""
_Equation = Linear[_Unknown]


class Reference(NamedTuple):
    """A load or a store, in the loops that are asked about."""

    op: fir.LoadOp | fir.StoreOp
    loops: Sequence[Operation]
    """Outermost first."""


class Subscripts:
    def __init__(self, values: Values, first: Reference, second: Reference) -> None:
        self._values, self._sides = values, (first, second)
        indices = ([i for loop in side.loops for i in indices_of(loop)] for side in self._sides)
        self._pairs: list[tuple[Index, Index]] = list(zip(*indices, strict=True))

    def distances(self) -> Distances | None:
        """None if the two never touch the same element."""
        equations = list(self._equations())
        if not all(map(self._may_be_zero, equations)):
            return None
        found = self._solve(equations)
        if found is None:
            return None
        trips: list[int | None] = []
        for level, (first, second) in enumerate(self._pairs):
            apart, step = found.get(level), self._linear(first.step, 0)
            start = self._linear(first.lower, 0).plus(self._linear(second.lower, 1), -1)
            if apart is None or step != self._linear(second.step, 1):
                trips.append(None)
            elif not step.value:
                trips.append(None if apart else 0)
            elif apart % step.value and start.value == 0:
                return None
            else:
                trips.append(None if apart % step.value else apart // step.value)
        return tuple(trips)

    def _unknown(self, term: Term, side: int) -> _Unknown:
        return term, side if term.varies_in(self._sides[side].loops[0]) else None

    def _linear(self, value: SSAValue | int, side: int) -> _Equation:
        linear = Linear[Term](value) if isinstance(value, int) else self._values.linear(value)
        terms = {self._unknown(term, side): factor for term, factor in linear.terms.items()}
        return Linear(linear.constant, terms)

    def _are_same(self, first: SSAValue | None, second: SSAValue | None) -> bool:
        if first is None or second is None:
            return first is second
        terms = self._values.term(first), self._values.term(second)
        return self._unknown(terms[0], 0) == self._unknown(terms[1], 1)

    def _equations(self) -> Iterator[_Equation]:
        """Differences that are all zero if the addresses meet. Goes in from the whole variable."""
        paths = [list(trace(side.op.memref, Link.PART | Link.ELEMENT)) for side in self._sides]
        if not self._are_same(paths[0].pop(), paths[1].pop()):
            return
        for first, second in zip(reversed(paths[0]), reversed(paths[1]), strict=False):
            match first.owner, second.owner:
                case fir.ArrayCoorOp() as a, fir.ArrayCoorOp() as b:
                    if not (self._are_same(a.shape, b.shape) and self._are_same(a.slice, b.slice)):
                        return
                case fir.CoordinateOp() as a, fir.CoordinateOp() as b:
                    pass
                case _:
                    return
            if a.operands[0].type != b.operands[0].type or len(a.indices) != len(b.indices):
                return
            for mine, theirs in zip(a.indices, b.indices, strict=True):
                yield self._linear(mine, 0).plus(self._linear(theirs, 1), -1)

    def _may_be_zero(self, difference: _Equation) -> bool:
        divisor = gcd(*difference.terms.values())
        if difference.constant % divisor if divisor else difference.constant:
            return False
        least, greatest = (self._extreme(difference, sign).value for sign in (-1, 1))
        return (least is None or least <= 0) and (greatest is None or greatest >= 0)

    def _extreme(self, difference: _Equation, sign: int) -> _Equation:
        """Puts each index at the bound that makes the difference greatest, or with -1 least."""
        for side, (op, loops) in enumerate(self._sides):
            around = (loop for loop in ancestors(op) if loops[0].is_ancestor(loop))
            for index in (index for loop in around for index in indices_of(loop)):
                unknown = self._values.term(index.value), side
                factor, step = difference.terms.get(unknown), self._values.linear(index.step).value
                if factor and step:
                    bound = self._linear(
                        index.upper if factor * step * sign > 0 else index.lower, side
                    )
                    difference = difference.plus(bound.plus(Linear(0, {unknown: 1}), -1), factor)
        return difference

    def _solve(self, equations: list[_Equation]) -> dict[int, int] | None:
        """How much greater the second's index is, at the levels where that is fixed."""
        term = self._values.term
        levels = [((term(a.value), 0), (term(b.value), 1)) for a, b in self._pairs]
        uniform: list[tuple[int, dict[int, int]]] = []
        for equation in equations:
            terms = equation.terms
            factors = {
                level: terms[mine]
                for level, (mine, theirs) in enumerate(levels)
                if mine in terms and terms.get(theirs) == -terms[mine]
            }
            if len(terms) == 2 * len(factors):
                uniform.append((equation.constant, factors))
        found: dict[int, int] = {}
        # Each round fixes one more level, if any can be.
        for constant, factors in uniform * (len(levels) + 1):
            rest = constant - sum(factors[level] * found[level] for level in factors.keys() & found)
            match list(factors.keys() - found.keys()):
                case [] if rest:
                    return None
                case [level]:
                    found[level] = rest // factors[level]
                case _:
                    pass
        return found
