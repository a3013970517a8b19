"""Integer values of the IR as formulas over the program's variables, such as `4*size(a, 1)`.

`xomp explain` prints them, and the Python API evaluates them to check an array against its
declared shape. A formula is a polynomial, so Flang's `(n - 1) - 0 + 1` reads as `n`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from math import prod
from operator import add, mul, sub

from xdsl.dialects import arith
from xdsl.dialects.builtin import IndexType, IntegerType
from xdsl.ir import Operation, SSAValue

from xomp.analysis.designators import designator
from xomp.analysis.structure import constant_of, quotient
from xomp.dialects import fir

_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "max": max,
    "min": min,
    "div": quotient,
}
_LONGEST = 200
"""Characters. A longer formula explains nothing, and formulas can grow exponentially."""


@dataclass(frozen=True)
class Factor:
    """A variable, an inquiry such as `len(s)`, or one of `_FUNCTIONS` with its arguments."""

    name: str
    arguments: tuple[Formula, ...] = ()

    def evaluate(self, known: Mapping[str, int]) -> int:
        if not self.arguments:
            return known[self.name]
        return _FUNCTIONS[self.name](*(argument.evaluate(known) for argument in self.arguments))

    def __str__(self) -> str:
        if self.name == "div":
            return "/".join(map(_as_operand, self.arguments))
        return (
            f"{self.name}({', '.join(map(str, self.arguments))})" if self.arguments else self.name
        )


Term = tuple[tuple[Factor, ...], int]
"""A product, and its coefficient."""


@dataclass(frozen=True)
class Formula:
    terms: tuple[Term, ...]

    @staticmethod
    def of(value: int | str) -> Formula:
        return _sum([((), value) if isinstance(value, int) else ((Factor(value),), 1)])

    @staticmethod
    def call(function: str, lhs: Formula, rhs: Formula) -> Formula:
        if function == "div" and rhs.constant == 1:
            return lhs
        result = Formula((((Factor(function, (lhs, rhs)),), 1),))
        folded = result.value({})
        return result if folded is None else Formula.of(folded)

    @property
    def constant(self) -> int | None:
        return self.value({})

    def evaluate(self, known: Mapping[str, int]) -> int:
        return sum(
            coefficient * prod(factor.evaluate(known) for factor in factors)
            for factors, coefficient in self.terms
        )

    def value(self, known: Mapping[str, int]) -> int | None:
        """The number, if `known` has all that it takes."""
        try:
            return self.evaluate(known)
        except (KeyError, ZeroDivisionError):
            return None

    def __add__(self, other: Formula) -> Formula:
        return _sum(self.terms + other.terms)

    def __sub__(self, other: Formula) -> Formula:
        return self + other * Formula.of(-1)

    def __mul__(self, other: Formula) -> Formula:
        return _sum((f + g, c * d) for f, c in self.terms for g, d in other.terms)

    def __str__(self) -> str:
        text = ""
        for factors, coefficient in self.terms:
            number = [abs(coefficient)] if abs(coefficient) != 1 or not factors else []
            parts = [*number, *factors]
            # Division rounds, so it does not commute with the rest of a product.
            words = (f"({p})" if len(parts) > 1 and "/" in str(p) else str(p) for p in parts)
            text += (" - " if coefficient < 0 else " + ") + "*".join(words)
        return re.sub("^ - ", "-", text.removeprefix(" + ")) or "0"


def _sum(terms: Iterable[Term]) -> Formula:
    collected = Counter[tuple[Factor, ...]]()
    for factors, coefficient in terms:
        collected[tuple(sorted(factors, key=str))] += coefficient
    kept = [term for term in collected.items() if term[1]]
    return Formula(tuple(sorted(kept, key=lambda term: (not term[0], term[1] < 0))))


def _as_operand(formula: Formula) -> str:
    return f"({formula})" if re.search("[-+*/]", str(formula)) else str(formula)


def size_name(array: str, dimension: int) -> str:
    return f"size({array}, {dimension + 1})"


_BINARY: dict[str, Callable[[Formula, Formula], Formula]] = {
    **dict.fromkeys(("arith.addi", "llvm.add"), add),
    **dict.fromkeys(("arith.subi", "llvm.sub"), sub),
    **dict.fromkeys(("arith.muli", "llvm.mul"), mul),
    **dict.fromkeys(("arith.divsi", "llvm.sdiv"), partial(Formula.call, "div")),
    "arith.maxsi": partial(Formula.call, "max"),
    "arith.minsi": partial(Formula.call, "min"),
}
_SAME_NUMBER = ("fir.convert", "fir.no_reassoc", "arith.index_cast", "arith.extsi", "llvm.sext")
_SELECTIONS = {"sgt": "max", "sge": "max", "slt": "min", "sle": "min"}


def formula_of(value: SSAValue) -> Formula | None:
    """None for a value that is more than arithmetic on variables. Overflow is left out."""

    @cache
    def read(value: SSAValue) -> Formula | None:
        if not isinstance(value.type, IntegerType | IndexType):
            return None
        if (number := constant_of(value)) is not None:
            return Formula.of(number)
        op = value.owner
        if isinstance(op, Operation) and op.name in _SAME_NUMBER:
            return read(op.operands[0])
        if isinstance(op, Operation) and (combine := _combination(op)):
            lhs, rhs = map(read, op.operands[-2:])
            result = lhs and rhs and combine(lhs, rhs)
            return result if len(str(result)) <= _LONGEST else None
        name = _inquiry(value)
        return Formula.of(name) if name else None

    return read(value)


def _combination(op: Operation) -> Callable[[Formula, Formula], Formula] | None:
    """What an op makes of its last two operands."""
    if isinstance(op, arith.SelectOp) and isinstance(test := op.cond.owner, arith.CmpiOp):
        function = _SELECTIONS.get(arith.CMPI_COMPARISON_OPERATIONS[test.predicate.value.data])
        if function and list(test.operands) == [op.lhs, op.rhs]:
            return partial(Formula.call, function)
    return _BINARY.get(op.name)


def _inquiry(value: SSAValue) -> str | None:
    """The Fortran that reads this value from a variable."""
    op = value.owner
    name = (
        designator(op.operands[0], whole=True) if isinstance(op, Operation) and op.operands else ""
    )
    match op:
        case fir.LoadOp():
            return name
        case fir.UnboxCharOp() if name:
            return f"len({name})"
        case fir.BoxDimsOp() if name and (dimension := constant_of(op.operands[1])) is not None:
            lower_bound = f"lbound({name}, {dimension + 1})" if value is op.lower_bound else None
            return size_name(name, dimension) if value is op.extent else lower_bound
        case _:
            return None
