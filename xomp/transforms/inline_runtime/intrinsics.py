"""Intrinsic procedures that Flang leaves to its runtime, for a GPU, which has none.

A CPU keeps flang-rt's versions, whose sums are compensated, except for `norm2`. Flang itself
inlines the other folds when it optimises, so they matter for FIR that was made without `-O`.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from functools import partial

from xdsl.dialects.builtin import (
    AnyFloat,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    f32,
    f64,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, SSAValue

from xomp.abi.layout import storage_type
from xomp.dialects import fir
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr
from xomp.transforms.inline_runtime.arrays import Array, elements
from xomp.transforms.inline_runtime.routine import Replacement, Routine, Site, has_known_rank

_MASK = 4
"""The position of the mask, after the array, the source file, the line and the dimension."""
_HUGE: dict[Attribute, float] = {f32: 3.4028234663852886e38, f64: 1.7976931348623157e308}
_FLOAT_PREDICATES = {"oeq": 1, "olt": 4}


def _number(b: Builder, value: float, type: Attribute) -> SSAValue:
    if isinstance(type, AnyFloat):
        return b.value("llvm.mlir.constant", (), type, value=FloatAttr(float(value), type))
    return b.const(int(value), type)


def _arithmetic(b: Builder, opcode: str, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
    return b.binary(f"f{opcode}" if isinstance(lhs.type, AnyFloat) else opcode, lhs, rhs)


def _fcmp(b: Builder, predicate: str, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
    number = IntegerAttr(_FLOAT_PREDICATES[predicate], 64)
    return b.value("llvm.fcmp", (lhs, rhs), i1, predicate=number)


def _math(b: Builder, name: str, *operands: SSAValue) -> SSAValue:
    return b.intrinsic(f"llvm.{name}", operands, operands[0].type).results[0]


def _element_type(r: Routine, position: int = 0) -> Attribute:
    return storage_type(fir.scalar_type(r.site.types[position]))


@contextmanager
def _values(r: Routine) -> Generator[SSAValue]:
    """Loops over the elements of the first argument that its mask, if any, selects."""
    b, array = r.b, r.array(0)
    if len(r.arguments) <= _MASK or r.site.types[_MASK] == ptr:
        with elements(b, array) as (address,):
            yield b.load(_element_type(r), address)
        return

    def given() -> list[SSAValue]:
        mask = r.array(_MASK)
        return [mask.base, *mask.strides]

    # An optional mask that is absent is one true value, whatever the subscripts.
    type, rank = _element_type(r, _MASK), fir.rank_of(r.site.types[_MASK])
    b.store(b.const(1, type), true := b.alloca(type))
    is_present = b.icmp("ne", r.arguments[_MASK], 0)
    base, *strides = b.if_else(is_present, given, lambda: [true, *[b.const(0)] * rank])
    mask = Array(base, array.element_size, array.extents, strides)
    with elements(b, array, mask) as (address, flag), b.if_(b.icmp("ne", b.load(type, flag), 0)):
        yield b.load(_element_type(r), address)


def _fold(r: Routine, start: SSAValue, step: Callable[[SSAValue, SSAValue], SSAValue]) -> SSAValue:
    b = r.b
    b.store(start, total := b.alloca(start.type))
    with _values(r) as value:
        b.store(step(b.load(start.type, total), value), total)
    return b.load(start.type, total)


def _accumulate(opcode: str, neutral: int, r: Routine) -> SSAValue:
    return _fold(r, _number(r.b, neutral, _element_type(r)), partial(_arithmetic, r.b, opcode))


def _extremum(sign: int, r: Routine) -> SSAValue:
    """MAXVAL or MINVAL. Of reals it is NaN only if all are, and the least or greatest if none."""
    b, type = r.b, _element_type(r)
    if isinstance(type, IntegerType):
        worst = -(1 << type.bitwidth - 1) if sign > 0 else (1 << type.bitwidth - 1) - 1
        return _fold(r, b.const(worst, _element_type(r)), b.max if sign > 0 else b.min)
    b.store(b.const(0, i32), seen := b.alloca(i32))

    def step(best: SSAValue, value: SSAValue) -> SSAValue:
        is_first = b.icmp("eq", b.load(i32, seen), 0)
        b.store(b.const(1, i32), seen)
        return b.select(is_first, value, _math(b, "maxnum" if sign > 0 else "minnum", best, value))

    return _fold(r, _number(b, -sign * _HUGE[type], type), step)


def _count(r: Routine) -> SSAValue:
    b = r.b
    return _fold(r, b.const(0), lambda n, flag: b.add(n, b.resize(b.icmp("ne", flag, 0), i64)))


def _size(r: Routine) -> SSAValue:
    return r.array(0).count(r.b)


def _any(r: Routine) -> SSAValue:
    return r.b.icmp("ne", _count(r), 0)


def _all(r: Routine) -> SSAValue:
    return r.b.icmp("eq", _count(r), _size(r))


def _is_contiguous(r: Routine) -> SSAValue:
    return r.array(0).is_contiguous(r.b)


def _norm(r: Routine) -> SSAValue:
    """Sums in double precision. Should a square not fit, it scales the elements by the largest."""
    b, type = r.b, _element_type(r)
    zero, one, huge = (_number(b, value, f64) for value in (0, 1, _HUGE[f64]))

    def add_square(total: SSAValue, value: SSAValue) -> SSAValue:
        return b.binary("fadd", total, b.binary("fmul", value, value))

    plain = _fold(r, zero, lambda total, x: add_square(total, b.convert("fpext", x, f64)))
    if type == f32:
        return b.convert("fptrunc", _math(b, "sqrt", plain), f32)
    least = _number(b, _HUGE[f64] ** -0.5, f64)
    with b.if_(b.all(_fcmp(b, "olt", least, plain), _fcmp(b, "olt", plain, huge))):
        b.ret(_math(b, "sqrt", plain))
    largest = _fold(r, zero, lambda best, x: _math(b, "maxnum", best, _math(b, "fabs", x)))
    scale = b.select(_fcmp(b, "oeq", largest, zero), one, _math(b, "minnum", largest, huge))
    scaled = _fold(r, zero, lambda total, x: add_square(total, b.binary("fdiv", x, scale)))
    return b.binary("fmul", scale, _math(b, "sqrt", scaled))


def _dot_product(r: Routine) -> SSAValue:
    b, type, x, y = r.b, _element_type(r), r.array(0), r.array(1)
    with b.if_(b.negated(x.conforms(b, y))):
        r.fail("DOT_PRODUCT of vectors of different sizes")
    b.store(_number(b, 0, type), total := b.alloca(type))
    with elements(b, x, y) as addresses:
        product = _arithmetic(b, "mul", *(b.load(type, address) for address in addresses))
        b.store(_arithmetic(b, "add", b.load(type, total), product), total)
    return b.load(type, total)


def _compare_text(r: Routine) -> SSAValue:
    """-1, 0 or 1. The shorter text is padded with blanks."""
    b, (x, y, x_length, y_length) = r.b, r.arguments
    unit = IntegerType(8 * int(r.site.name[-1]))

    def character(text: SSAValue, length: SSAValue, index: SSAValue) -> SSAValue:
        return b.if_else(
            b.icmp("slt", index, length),
            lambda: [b.load(unit, b.gep(unit, text, index))],
            lambda: [b.const(ord(" "), unit)],
        )[0]

    with b.loop(0, b.max(x_length, y_length)) as index:
        pair = character(x, x_length, index), character(y, y_length, index)
        with b.if_(b.icmp("ne", *pair)):
            b.ret(b.select(b.icmp("ult", *pair), b.const(-1, i32), 1))
    return b.const(0, i32)


def _remainder(r: Routine) -> SSAValue:
    """MOD has the sign of the dividend, and MODULO that of the divisor."""
    b, (dividend, divisor, *_) = r.b, r.arguments
    zero = _number(b, 0, divisor.type)
    with b.if_(_fcmp(b, "oeq", divisor, zero)):
        r.fail("MOD or MODULO with P==0")
    rest = b.binary("frem", dividend, divisor)
    if "Modulo" not in r.site.name:
        return rest
    signs_differ = b.binary("xor", _fcmp(b, "olt", rest, zero), _fcmp(b, "olt", divisor, zero))
    wraps = b.binary("and", signs_differ, b.negated(_fcmp(b, "oeq", rest, zero)))
    return b.select(wraps, b.binary("fadd", rest, divisor), rest)


def _is_associated(r: Routine) -> SSAValue:
    b = r.b
    with b.if_(b.icmp("eq", r.arguments[1], 0)):
        b.ret(b.icmp("ne", b.load(ptr, r.arguments[0]), 0))
    pointer, target = r.array(0), r.array(1)
    steps = zip(pointer.extents, pointer.strides, target.strides, strict=True)
    conditions = (
        b.icmp("ne", pointer.base, 0),
        b.icmp("eq", pointer.base, target.base),
        b.icmp("eq", pointer.element_size, target.element_size),
        b.icmp("ne", target.size(b), 0),
        pointer.conforms(b, target),
        *(b.binary("or", b.icmp("eq", n, 1), b.icmp("eq", *strides)) for n, *strides in steps),
    )
    return b.all(*conditions)


def _has_rank(site: Site, symbols: Symbols) -> bool:
    mask: Sequence[Attribute] = [type for type in site.types[_MASK:] if type != ptr]
    return all(map(has_known_rank, (site.types[0], *mask)))


def _are_alike(site: Site, symbols: Symbols) -> bool:
    x, y = site.types[:2]
    same = fir.scalar_type(x) == fir.scalar_type(y) and fir.rank_of(x) == fir.rank_of(y)
    return same and has_known_rank(x) and has_known_rank(y)


_NUMERIC = "(Integer[1248]|Real[48])"

REPLACEMENTS = (
    Replacement(f"Sum{_NUMERIC}", partial(_accumulate, "add", 0), _has_rank),
    Replacement(f"Product{_NUMERIC}", partial(_accumulate, "mul", 1), _has_rank),
    Replacement(f"Maxval{_NUMERIC}", partial(_extremum, 1), _has_rank),
    Replacement(f"Minval{_NUMERIC}", partial(_extremum, -1), _has_rank),
    Replacement(f"DotProduct{_NUMERIC}", _dot_product, _are_alike),
    Replacement("Norm2_[48]", _norm, _has_rank, on_cpu=True),
    Replacement("Count", _count, _has_rank),
    Replacement("Any", _any, _has_rank),
    Replacement("All", _all, _has_rank),
    Replacement("Size", _size, _has_rank),
    Replacement("IsContiguous", _is_contiguous, _has_rank),
    Replacement("PointerIsAssociatedWith", _is_associated, _are_alike),
    Replacement("CharacterCompareScalar[124]", _compare_text),
    Replacement("Mod(ulo)?Real[48]", _remainder),
)
