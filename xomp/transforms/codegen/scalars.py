"""Integer and real arithmetic, and conversions between types."""

import operator
from collections.abc import Callable, Sequence
from functools import cache

from xdsl.dialects import arith
from xdsl.dialects.builtin import (
    AnyFloat,
    IntegerAttr,
    IntegerType,
    UnrealizedConversionCastOp,
    VectorType,
    f32,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.utils.hints import isa

from xomp.abi.calls import is_unsigned
from xomp.abi.layout import is_complex, is_integer, is_memref, llvm_type
from xomp.analysis.structure import constant_of
from xomp.dialects import fir, llvm
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import ptr
from xomp.transforms.codegen.converter import Converter, Results, rule, rule_for, wrap
from xomp.transforms.codegen.values import Constant, Value, Zero, compose, emit, member
from xomp.transforms.codegen.views import data_address, view_of_address

_INSTRUCTIONS = {
    **{"addi": "add", "subi": "sub", "muli": "mul", "andi": "and", "ori": "or", "xori": "xor"},
    **{"divsi": "sdiv", "divui": "udiv", "remsi": "srem", "remui": "urem"},
    **{"shli": "shl", "shrsi": "ashr", "shrui": "lshr", "cmpi": "icmp", "cmpf": "fcmp"},
    **{"addf": "fadd", "subf": "fsub", "mulf": "fmul", "divf": "fdiv", "remf": "frem"},
    **{"negf": "fneg", "select": "select", "bitcast": "bitcast"},
    **{"extsi": "sext", "extui": "zext", "trunci": "trunc", "extf": "fpext", "truncf": "fptrunc"},
    **{name: name for name in ("sitofp", "uitofp", "fptosi", "fptoui")},
}
"""The `arith` ops that are one `llvm` op. The predicates of both have the same numbers."""

_INTRINSICS = {
    **{"minsi": "smin", "maxsi": "smax", "minui": "umin", "maxui": "umax"},
    **{"minnumf": "minnum", "maxnumf": "maxnum", "minimumf": "minimum", "maximumf": "maximum"},
}
_FOLDS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
}
_OVERFLOW_BITS = {arith.IntegerOverflowFlag.NSW: 1, arith.IntegerOverflowFlag.NUW: 2}
_NO_SIGNED_WRAP = IntegerAttr(_OVERFLOW_BITS[arith.IntegerOverflowFlag.NSW], i32)


@cache
def _llvm_flags(flags: Attribute) -> dict[str, Attribute]:
    if isinstance(flags, arith.IntegerOverflowAttr) and flags.data:
        return {"overflowFlags": IntegerAttr(sum(_OVERFLOW_BITS[flag] for flag in flags.data), i32)}
    if isinstance(flags, arith.FastMathFlagsAttr) and flags.data:
        return {"fastmathFlags": llvm.FastMathAttr(flags.data)}
    return {}


def fast_math(op: Operation) -> dict[str, Attribute]:
    """The op's fast-math flags, as a property of an `llvm` op."""
    flags = op.properties.get("fastmath")
    return {} if flags is None else _llvm_flags(flags)


def call_intrinsic(c: Converter, op: Operation, name: str, *operands: SSAValue) -> SSAValue:
    """An intrinsic whose result has the type of its first operand."""
    call = c.intrinsic(f"llvm.{name}", operands, operands[0].type)
    call.properties |= fast_math(op)
    return call.results[0]


@rule
def _constant(c: Converter, op: arith.ConstantOp) -> Results:
    if isinstance(op.value, IntegerAttr):
        return wrap(op.value.value.data, op.result.type)
    if not isinstance(op.result.type, AnyFloat) and not isa(op.result.type, VectorType):
        raise unsupported(f"a constant of type {op.result.type}", op)
    return Constant(op.value, llvm_type(op.result.type))


@rule_for(*(f"arith.{name}" for name in _INSTRUCTIONS))
def _instruction(c: Converter, op: Operation) -> Results:
    opcode, type = _INSTRUCTIONS[op.name.removeprefix("arith.")], op.results[0].type
    if opcode in _FOLDS:
        lhs, rhs = (c[operand] for operand in op.operands)
        if isinstance(lhs, int) and isinstance(rhs, int):
            return wrap(_FOLDS[opcode](lhs, rhs), type)
    if "roundingmode" in op.properties:
        raise unsupported("a rounding mode", op)
    properties = {} if opcode in ("fpext", "fptrunc") else dict(fast_math(op))
    if "overflowFlags" in op.properties and opcode != "trunc":
        properties |= _llvm_flags(op.properties["overflowFlags"])
    properties |= {name: op.properties[name] for name in op.properties.keys() & {"predicate"}}
    return c.value(f"llvm.{opcode}", c.get_all(op.operands), llvm_type(type), **properties)


@rule_for(*(f"arith.{name}" for name in _INTRINSICS))
def _extremum(c: Converter, op: Operation) -> Results:
    name = _INTRINSICS[op.name.removeprefix("arith.")]
    return call_intrinsic(c, op, name, *c.get_all(op.operands))


@rule
def _rounded_division(
    c: Converter, op: arith.FloorDivSIOp | arith.CeilDivSIOp | arith.CeilDivUIOp
) -> Results:
    """Division truncates, so an inexact quotient may be one off."""
    lhs, rhs = c.get_all(op.operands)
    sign = "u" if isinstance(op, arith.CeilDivUIOp) else "s"
    is_off = c.icmp("ne", c.binary(f"{sign}rem", lhs, rhs), 0)
    is_floor = isinstance(op, arith.FloorDivSIOp)
    if sign == "s":
        signs = c.icmp("slt" if is_floor else "sge", c.binary("xor", lhs, rhs), 0)
        is_off = c.binary("and", is_off, signs)
    quotient = c.binary(f"{sign}div", lhs, rhs)
    return c.binary("sub" if is_floor else "add", quotient, c.resize(is_off, lhs.type))


@rule
def _add_with_carry(c: Converter, op: arith.AddUIExtendedOp) -> Results:
    lhs, rhs = c.get_all(op.operands)
    return (total := c.add(lhs, rhs)), c.icmp("ult", total, lhs)


@rule
def _long_multiply(c: Converter, op: arith.MulSIExtendedOp | arith.MulUIExtendedOp) -> Results:
    if not is_integer(type := llvm_type(op.results[0].type)):
        raise unsupported(f"'{op.name}' of vectors", op)
    wide, signed = IntegerType(2 * type.bitwidth), isinstance(op, arith.MulSIExtendedOp)
    lhs, rhs = (c.resize(value, wide, signed) for value in c.get_all(op.operands))
    product = c.mul(lhs, rhs)
    return c.resize(product, type), c.resize(c.binary("lshr", product, type.bitwidth), type)


@rule_for("arith.index_cast", "arith.index_castui")
def _index_cast(c: Converter, op: Operation) -> Results:
    type = llvm_type(op.results[0].type)
    return c.resize(c.get(op.operands[0]), type, signed=not op.name.endswith("ui"))


@rule
def _no_reassoc(c: Converter, op: fir.NoReassocOp) -> Results:
    return c[op.val]


@rule_for("ub.poison")
def _poison(c: Converter, op: Operation) -> Results:
    return Zero(llvm_type(op.results[0].type))


@rule_for("ub.unreachable", "fir.unreachable")
def _unreachable(c: Converter, op: Operation) -> None:
    c.op("llvm.unreachable")


# Conversions


def convert_real(c: Converter, value: SSAValue, type: Attribute) -> SSAValue:
    assert isinstance(value.type, AnyFloat)
    assert isinstance(type, AnyFloat)
    if value.type != type and value.type.bitwidth == type.bitwidth:
        return c.convert("fptrunc", c.convert("fpext", value, f32), type)
    return c.convert("fpext" if value.type.bitwidth < type.bitwidth else "fptrunc", value, type)


def _convert_integer(c: Converter, value: Value, source: Attribute, target: Attribute) -> Value:
    """Any LOGICAL but zero is true, and a conversion makes it one."""
    is_test = isinstance(source, fir.LogicalType) or isinstance(target, fir.LogicalType)
    if isinstance(value, int):
        return int(value != 0) if is_test else wrap(value, target)
    number = emit(c, value, llvm_type(source))
    if is_test and number.type != i1:
        number = c.icmp("ne", number, 0)
    if llvm_type(target) == i64 and number.type == i32 and not is_unsigned(source):
        return _widen_subscript(c, number)
    return c.resize(number, llvm_type(target), not is_unsigned(source))


def _widen_subscript(c: Converter, number: SSAValue) -> SSAValue:
    """Widens before it adds, or LLVM cannot see that `a(i - 1:i + 1)` has three elements."""
    op = number.owner
    if isinstance(op, Operation) and op.name in ("llvm.add", "llvm.sub"):
        flags = op.properties.get("overflowFlags")
        if flags == _NO_SIGNED_WRAP and (offset := constant_of(op.operands[1])) is not None:
            opcode, base = op.name.removeprefix("llvm."), _widen_subscript(c, op.operands[0])
            return c.binary(opcode, base, offset, nsw=True)
    return c.resize(number, i64)


def _convert(c: Converter, value: Value, source: Attribute, target: Attribute) -> Value:
    old, new = llvm_type(source), llvm_type(target)
    if source == target or (old == new and not is_integer(new)):
        return value
    if is_complex(source) and is_complex(target):
        parts = (emit(c, member(c, value, index), source.element_type) for index in (0, 1))
        return compose(c, new, *(convert_real(c, part, target.element_type) for part in parts))
    match is_integer(old), is_integer(new):
        case True, True:
            return _convert_integer(c, value, source, target)
        case True, False if isinstance(new, AnyFloat):
            return c.convert(
                "uitofp" if is_unsigned(source) else "sitofp", emit(c, value, old), new
            )
        case False, True if isinstance(old, AnyFloat):
            # As in Flang, a number that is out of range gives the nearest integer.
            name = "llvm.fptoui.sat" if is_unsigned(target) else "llvm.fptosi.sat"
            return c.intrinsic(name, (emit(c, value, old),), new).results[0]
        case True, False if new == ptr:
            return c.convert("inttoptr", c.resize(emit(c, value, old), i64), ptr)
        case False, True if old == ptr:
            return 0 if isinstance(value, Zero) else c.convert("ptrtoint", emit(c, value, old), new)
        case _ if isinstance(old, AnyFloat) and isinstance(new, AnyFloat):
            return convert_real(c, emit(c, value, old), new)
        case _:
            raise unsupported(f"converting {source} to {target}", c.location)


@rule
def _fir_convert(c: Converter, op: fir.ConvertOp) -> Results:
    if is_memref(op.value.type) or is_memref(op.res.type):
        return _reinterpret(c, op.value, op.res.type)
    return _convert(c, c[op.value], op.value.type, op.res.type)


def _reinterpret(c: Converter, old: SSAValue, type: Attribute) -> Value:
    if is_memref(old.type) and llvm_type(type) == ptr:
        return data_address(c, old)
    if is_memref(type) and llvm_type(old.type) == ptr:
        return view_of_address(c.get(old), type)
    if llvm_type(old.type) != llvm_type(type):
        raise unsupported(f"a cast from {old.type} to {type}", c.location)
    return wrap(value, type) if isinstance(value := c[old], int) else value


@rule
def _cast(c: Converter, op: UnrealizedConversionCastOp) -> Sequence[Value]:
    if len(op.inputs) != len(op.outputs):
        raise unsupported("a cast that changes the number of values", op)
    pairs = zip(op.inputs, op.result_types, strict=True)
    return [_reinterpret(c, old, type) for old, type in pairs]
