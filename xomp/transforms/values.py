"""The lower half of `Builder`: a cursor, and the ops that compute one value or touch memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial, reduce

from xdsl.dialects.builtin import (
    DenseArrayBase,
    IntegerAttr,
    IntegerType,
    LocationAttr,
    SymbolRefAttr,
    UnrealizedConversionCastOp,
    i1,
    i8,
    i32,
    i64,
)
from xdsl.dialects.llvm import (
    GEP_USE_SSA_VAL,
    LLVMArrayType,
    LLVMPointerType,
    LLVMStructType,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.utils.exceptions import VerifyException

from xomp.dialects import llvm
from xomp.dialects.symbols import Symbols, symbol_name

ptr = LLVMPointerType()
Operand = SSAValue | int

_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_GEP_INBOUNDS = 3
_NSW: Mapping[str, Attribute] = {"overflowFlags": IntegerAttr(1, i32)}


def struct(*fields: Attribute) -> LLVMStructType:
    return LLVMStructType.from_type_list(fields)


@cache
def _integer(value: int, width: int) -> Attribute:
    return IntegerAttr(value, width, truncate_bits=True)


@cache
def dense(width: int, *values: int) -> Attribute:
    return DenseArrayBase.from_list(IntegerType(width), values)


@cache
def _defaults(name: str) -> tuple[type[Operation], dict[str, Attribute]]:
    """An op's class, and the properties that it requires but has a default for."""
    op_class = llvm.OPS[name]
    assert issubclass(op_class, IRDLOperation)
    definitions = op_class.get_irdl_definition().properties.items()
    return op_class, {k: d.default_value for k, d in definitions if d.default_value is not None}


class ValueBuilder:
    def __init__(
        self,
        symbols: Symbols,
        block: Block,
        location: LocationAttr,
        next_op: Operation | None = None,
    ) -> None:
        self.symbols = symbols
        self.block = block
        self.next_op: Operation | None = next_op
        """Ops go before this one, or at the end of the block."""
        self.location = location

    def move_to(self, block: Block, next_op: Operation | None = None) -> None:
        self.block, self.next_op = block, next_op

    def insert(self, op: Operation) -> None:
        """Inserts an op as it is, with the location that it has."""
        if self.next_op is None:
            self.block.add_op(op)
        else:
            self.block.insert_op_before(op, self.next_op)

    def op(
        self,
        name: str,
        operands: Sequence[SSAValue] = (),
        results: Sequence[Attribute] = (),
        successors: Sequence[Block] = (),
        /,
        **properties: Attribute,
    ) -> Operation:
        """Any `llvm` op, by name."""
        op_class, defaults = _defaults(name)
        op = op_class.create(
            operands=operands,
            result_types=results,
            properties=defaults | properties,
            successors=successors,
            location=self.location,
        )
        self.insert(op)
        return op

    def value(
        self, name: str, operands: Sequence[SSAValue], type: Attribute, /, **properties: Attribute
    ) -> SSAValue:
        return self.op(name, operands, (type,), **properties).results[0]

    # Constants

    def const(self, value: Operand, type: Attribute = i64) -> SSAValue:
        """An integer constant or, for 0, the zero of any type. An SSA value passes through."""
        if not isinstance(value, int):
            return value
        if type.name == IntegerType.name:
            return self.value("llvm.mlir.constant", (), type, value=_integer(value, _width(type)))
        assert value == 0
        return self.zero(type)

    def zero(self, type: Attribute = ptr) -> SSAValue:
        return self.value("llvm.mlir.zero", (), type)

    def undef(self, type: Attribute) -> SSAValue:
        return self.value("llvm.mlir.undef", (), type)

    def address_of(self, symbol: str | Operation, type: Attribute = ptr) -> SSAValue:
        name = symbol if isinstance(symbol, str) else symbol_name(symbol) or ""
        return self.value("llvm.mlir.addressof", (), type, global_name=SymbolRefAttr(name))

    def string(self, text: str) -> SSAValue:
        return self.address_of(self.symbols.string(text, self.location))

    # Arithmetic

    def _pair(self, lhs: Operand, rhs: Operand) -> tuple[SSAValue, SSAValue]:
        type = next((v.type for v in (lhs, rhs) if not isinstance(v, int)), i64)
        return self.const(lhs, type), self.const(rhs, type)

    def binary(self, opcode: str, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        """`opcode` is LLVM's: "sdiv", "and", "fadd"..."""
        operands = self._pair(lhs, rhs)
        return self.value(f"llvm.{opcode}", operands, operands[0].type, **(_NSW if nsw else {}))

    def add(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("add", lhs, rhs, nsw)

    def sub(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("sub", lhs, rhs, nsw)

    def mul(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("mul", lhs, rhs, nsw)

    def icmp(self, predicate: str, lhs: Operand, rhs: Operand) -> SSAValue:
        number = _integer(_PREDICATES.index(predicate), 64)
        return self.value("llvm.icmp", self._pair(lhs, rhs), i1, predicate=number)

    def all(self, *conditions: SSAValue) -> SSAValue:
        return reduce(partial(self.binary, "and"), conditions) if conditions else self.const(1, i1)

    def negated(self, condition: SSAValue) -> SSAValue:
        return self.binary("xor", condition, 1)

    def select(self, condition: SSAValue, then: Operand, otherwise: Operand) -> SSAValue:
        choices = self._pair(then, otherwise)
        return self.value("llvm.select", (condition, *choices), choices[0].type)

    def min(self, lhs: Operand, rhs: Operand, predicate: str = "slt") -> SSAValue:
        lhs, rhs = self._pair(lhs, rhs)
        return self.select(self.icmp(predicate, lhs, rhs), lhs, rhs)

    def max(self, lhs: Operand, rhs: Operand, predicate: str = "sgt") -> SSAValue:
        return self.min(lhs, rhs, predicate)

    def convert(self, opcode: str, value: SSAValue, type: Attribute) -> SSAValue:
        """`opcode` is LLVM's: "ptrtoint", "bitcast", "sitofp"..."""
        return value if value.type == type else self.value(f"llvm.{opcode}", (value,), type)

    def resize(self, value: Operand, type: Attribute, signed: bool = True) -> SSAValue:
        """An integer at another width."""
        if isinstance(value, int):
            return self.const(value, type)
        old, new = _width(value.type), _width(type)
        widen = "sext" if signed and old > 1 else "zext"
        return self.convert("trunc" if new < old else widen, value, type)

    def cast(self, value: SSAValue, type: Attribute) -> SSAValue:
        """The same value as another dialect types it, for a pass that runs before `fir-to-llvm`."""
        if value.type == type:
            return value
        op = UnrealizedConversionCastOp.create(
            operands=(value,), result_types=(type,), location=self.location
        )
        self.insert(op)
        return op.results[0]

    # Aggregates and memory

    def extract(self, container: SSAValue, *position: int) -> SSAValue:
        type = container.type
        for index in position:
            type = _element_type(type, index)
        return self.value("llvm.extractvalue", (container,), type, position=dense(64, *position))

    def with_field(self, container: SSAValue, value: SSAValue, *position: int) -> SSAValue:
        where = dense(64, *position)
        return self.value("llvm.insertvalue", (container, value), container.type, position=where)

    def aggregate(self, type: Attribute, fields: Sequence[Operand]) -> SSAValue:
        """A struct or array value. Fields that are not given are zero."""
        result = self.zero(type)
        for index, field in enumerate(fields):
            if field != 0:
                value = self.const(field, _element_type(type, index))
                result = self.with_field(result, value, index)
        return result

    def load(self, type: Attribute, address: SSAValue) -> SSAValue:
        return self.value("llvm.load", (address,), type)

    def store(self, value: SSAValue, address: SSAValue) -> None:
        self.op("llvm.store", (value, address))

    def gep(
        self, type: Attribute, base: SSAValue, *indices: Operand, inbounds: bool = True
    ) -> SSAValue:
        """`&base[i].j[k]`, where `base` points to `type`."""
        if all(index == 0 for index in indices):
            return base
        # MLIR keeps constant indices in 29 bits.
        indices = tuple(
            self.const(i) if isinstance(i, int) and abs(i) >> 28 else i for i in indices
        )
        raw = (i if isinstance(i, int) else GEP_USE_SSA_VAL for i in indices)
        return self.value(
            "llvm.getelementptr",
            (base, *(index for index in indices if not isinstance(index, int))),
            base.type,
            elem_type=type,
            rawConstantIndices=dense(32, *raw),
            noWrapFlags=_integer(_GEP_INBOUNDS if inbounds else 0, 32),
        )

    def offset(self, base: SSAValue, size: Operand, inbounds: bool = False) -> SSAValue:
        """The address `size` bytes further on."""
        return self.gep(i8, base, size, inbounds=inbounds)


def _width(type: Attribute) -> int:
    if not isinstance(type, IntegerType):
        raise VerifyException(f"expected an integer, not {type}")
    return type.bitwidth


def _element_type(type: Attribute, index: int) -> Attribute:
    if isinstance(type, LLVMArrayType):
        return type.type
    if not isinstance(type, LLVMStructType):
        raise VerifyException(f"expected a struct or an array, not {type}")
    return type.types.data[index]
