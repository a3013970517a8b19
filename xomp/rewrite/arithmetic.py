"""`Builder`'s arithmetic, in `arith` or in `llvm`. What is known is folded and emits no op."""

import operator
from collections.abc import Callable, Mapping
from functools import cache, partial, reduce
from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.dialects.builtin import (
    IndexType,
    IntegerAttr,
    IntegerType,
    UnrealizedConversionCastOp,
    i1,
    i32,
    i64,
)
from xdsl.dialects.llvm import LLVMPointerType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from xomp.analysis.structure import constant_of, quotient
from xomp.dialects import fir
from xomp.rewrite.cursor import Cursor

ptr = LLVMPointerType()
INDEX = IndexType()
Operand = SSAValue | int


class _Opcode(NamedTuple):
    on_fir: type[Operation]
    fold: Callable[[int, int], int] | None = None
    neutral: int | None = None
    """The right operand that leaves the left one as it is."""
    commutes: bool = False


_OPCODES: Mapping[str, _Opcode] = {
    "add": _Opcode(arith.AddiOp, operator.add, 0, commutes=True),
    "sub": _Opcode(arith.SubiOp, operator.sub, 0),
    "mul": _Opcode(arith.MuliOp, operator.mul, 1, commutes=True),
    "sdiv": _Opcode(arith.DivSIOp, quotient, 1),
    "udiv": _Opcode(arith.DivUIOp, neutral=1),
    "srem": _Opcode(arith.RemSIOp),
    "urem": _Opcode(arith.RemUIOp),
    "and": _Opcode(arith.AndIOp, int.__and__, -1, commutes=True),
    "or": _Opcode(arith.OrIOp, int.__or__, 0, commutes=True),
    "xor": _Opcode(arith.XOrIOp, int.__xor__, 0, commutes=True),
    "shl": _Opcode(arith.ShLIOp, neutral=0),
    "lshr": _Opcode(arith.ShRUIOp, neutral=0),
    "ashr": _Opcode(arith.ShRSIOp, neutral=0),
    "fadd": _Opcode(arith.AddfOp),
    "fsub": _Opcode(arith.SubfOp),
    "fmul": _Opcode(arith.MulfOp),
    "fdiv": _Opcode(arith.DivfOp),
}
_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_NO_OVERFLOW: Mapping[bool, Attribute] = {
    True: arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW]),
    False: IntegerAttr(1, i32),
}
"""As FIR says it, and as `llvm` does."""


@cache
def integer(value: int, width: int) -> Attribute:
    return IntegerAttr(value, width, truncate_bits=True)


def _width(type: Attribute) -> int:
    if type.name == IndexType.name:
        return 64
    if not isinstance(type, IntegerType):
        raise VerifyException(f"expected an integer, not {type}")
    return type.bitwidth


def _known(value: Operand, type: Attribute, signed: bool = True) -> int | None:
    """The number that an operand is, as that type holds it."""
    if (number := constant_of(value)) is None:
        return None
    size = 1 << _width(type)
    return (number + size // 2) % size - size // 2 if signed else number % size


class Arithmetic(Cursor):
    # Constants

    def const(self, value: Operand, type: Attribute = i64) -> SSAValue:
        """An integer constant or, for 0, the zero of any type. An SSA value passes through."""
        if not isinstance(value, int):
            return value
        if type.name == IndexType.name:
            return self.value(arith.ConstantOp, (), type, value=IntegerAttr(value, INDEX))
        if type.name == IntegerType.name:
            kind = arith.ConstantOp if self.on_fir else "llvm.mlir.constant"
            return self.value(kind, (), type, value=integer(value, _width(type)))
        assert value == 0
        return self.zero(type)

    def zero(self, type: Attribute = ptr) -> SSAValue:
        return self.value(fir.ZeroOp if self.on_fir else "llvm.mlir.zero", (), type)

    def undef(self, type: Attribute) -> SSAValue:
        return self.value(fir.UndefOp if self.on_fir else "llvm.mlir.undef", (), type)

    def _type_of(self, lhs: Operand, rhs: Operand) -> Attribute:
        if not isinstance(lhs, int):
            return lhs.type
        return rhs.type if not isinstance(rhs, int) else INDEX if self.on_fir else i64

    def _pair(self, lhs: Operand, rhs: Operand) -> tuple[SSAValue, SSAValue]:
        type = self._type_of(lhs, rhs)
        return self.const(lhs, type), self.const(rhs, type)

    # Operations that give an SSA value

    def binary(self, opcode: str, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        """`opcode` is LLVM's: "sdiv", "and", "fadd"... `nsw` promises no signed overflow."""
        return self.const(self._fold(opcode, lhs, rhs, nsw), self._type_of(lhs, rhs))

    def add(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("add", lhs, rhs, nsw)

    def sub(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("sub", lhs, rhs, nsw)

    def mul(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("mul", lhs, rhs, nsw)

    def icmp(self, predicate: str, lhs: Operand, rhs: Operand) -> SSAValue:
        if (known := self._compare(predicate, lhs, rhs)) is not None:
            return self.const(int(known), i1)
        kind = arith.CmpiOp if self.on_fir else "llvm.icmp"
        number = integer(_PREDICATES.index(predicate), 64)
        return self.value(kind, self._pair(lhs, rhs), i1, predicate=number)

    def all(self, *conditions: SSAValue) -> SSAValue:
        return reduce(partial(self.binary, "and"), conditions) if conditions else self.const(1, i1)

    def negated(self, condition: SSAValue) -> SSAValue:
        return self.binary("xor", condition, 1)

    def select(self, condition: SSAValue, then: Operand, otherwise: Operand) -> SSAValue:
        if (known := constant_of(condition)) is not None:
            return self.const(then if known else otherwise, self._type_of(then, otherwise))
        choices = self._pair(then, otherwise)
        kind = arith.SelectOp if self.on_fir else "llvm.select"
        return self.value(kind, (condition, *choices), choices[0].type)

    def min(self, lhs: Operand, rhs: Operand, predicate: str = "slt") -> SSAValue:
        if (known := self._compare(predicate, lhs, rhs)) is not None:
            return self.const(lhs if known else rhs, self._type_of(lhs, rhs))
        lhs, rhs = self._pair(lhs, rhs)
        return self.select(self.icmp(predicate, lhs, rhs), lhs, rhs)

    def max(self, lhs: Operand, rhs: Operand, predicate: str = "sgt") -> SSAValue:
        return self.min(lhs, rhs, predicate)

    # Arithmetic on sizes and subscripts. It does not overflow, and Python's ints stay ints.

    def plus(self, lhs: Operand, rhs: Operand) -> Operand:
        return self._exact("add", lhs, rhs)

    def minus(self, lhs: Operand, rhs: Operand) -> Operand:
        return 0 if lhs is rhs else self._exact("sub", lhs, rhs)

    def times(self, *factors: Operand) -> Operand:
        known = reduce(operator.mul, (each for each in factors if isinstance(each, int)), 1)
        unknown = [each for each in factors if not isinstance(each, int)]
        return known and reduce(partial(self._exact, "mul"), (*unknown, known))

    def over(self, lhs: Operand, rhs: Operand) -> Operand:
        """The quotient, rounded towards zero."""
        return self._exact("sdiv", lhs, rhs)

    def at_least(self, value: Operand, least: int) -> Operand:
        return max(value, least) if isinstance(value, int) else self.max(value, least)

    def at_most(self, value: Operand, most: int) -> Operand:
        return min(value, most) if isinstance(value, int) else self.min(value, most)

    def trip_count(self, first: Operand, last: Operand, step: Operand) -> Operand:
        """The length of `first:last:step`; not positive if that is empty."""
        if step == 1 and isinstance(first, int):
            return self.minus(last, first - 1)
        count = self.over(self.plus(self.minus(last, first), step), step)
        return max(count, 0) if isinstance(count, int) else count

    # Folding

    def _exact(self, opcode: str, lhs: Operand, rhs: Operand) -> Operand:
        folded = self._fold(opcode, lhs, rhs, nsw=opcode != "sdiv")
        are_ints = isinstance(lhs, int) and isinstance(rhs, int)
        return folded if are_ints else self.const(folded, self._type_of(lhs, rhs))

    def _fold(self, opcode: str, lhs: Operand, rhs: Operand, nsw: bool) -> Operand:
        type, row = self._type_of(lhs, rhs), _OPCODES.get(opcode)
        if row is not None and row.neutral is not None:
            left, right = _known(lhs, type), _known(rhs, type)
            if row.fold and left is not None and right is not None and (right or opcode != "sdiv"):
                return row.fold(left, right)
            if right == row.neutral:
                return lhs
            if left == row.neutral and row.commutes:
                return rhs
        kind = _OPCODES[opcode].on_fir if self.on_fir else f"llvm.{opcode}"
        flags = {"overflowFlags": _NO_OVERFLOW[self.on_fir]} if nsw else {}
        return self.value(kind, self._pair(lhs, rhs), type, **flags)

    def _compare(self, predicate: str, lhs: Operand, rhs: Operand) -> bool | None:
        type = self._type_of(lhs, rhs)
        if constant_of(lhs) is None or constant_of(rhs) is None or type == ptr:
            return None
        left, right = (_known(each, type, signed=predicate[0] != "u") for each in (lhs, rhs))
        return getattr(operator, predicate[-2:])(left, right)

    # Conversions

    def resize(self, value: Operand, type: Attribute, signed: bool = True) -> SSAValue:
        """An integer at another width."""
        if isinstance(value, int):
            return self.const(value, type)
        if value.type == type:
            return value
        old, new = _width(value.type), _width(type)
        if (known := _known(value, value.type, signed and old > 1)) is not None:
            return self.const(known, type)
        if self.on_fir and (signed or new <= old):
            return self.cast(value, type)
        if self.on_fir:
            return self.cast(self.value(arith.ExtUIOp, (value,), IntegerType(new)), type)
        widen = "sext" if signed and old > 1 else "zext"
        return self.convert("trunc" if new < old else widen, value, type)

    def convert(self, opcode: str, value: SSAValue, type: Attribute) -> SSAValue:
        """One of `llvm`'s conversions: "ptrtoint", "bitcast", "sitofp"..."""
        return value if value.type == type else self.value(f"llvm.{opcode}", (value,), type)

    def cast(self, value: SSAValue, type: Attribute) -> SSAValue:
        """On FIR, a `fir.convert`. Else the same bits under FIR's type or under `llvm`'s."""
        kind = fir.ConvertOp if self.on_fir else UnrealizedConversionCastOp
        return value if value.type == type else self.value(kind, (value,), type)
