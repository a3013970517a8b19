"""The `math` dialect: LLVM's intrinsics where it has them, else the C library, and powers."""

from collections.abc import Callable, Sequence
from math import inf

from xdsl.dialects.builtin import AnyFloat, FloatAttr, IntegerAttr, f32, i1
from xdsl.ir import Attribute, Operation, SSAValue

from xomp.abi.layout import llvm_type
from xomp.dialects.diagnostics import unsupported
from xomp.transforms.codegen.converter import Converter, Results, rule_for
from xomp.transforms.codegen.scalars import call_intrinsic, convert_real, fast_math
from xomp.transforms.codegen.values import Constant

_SAME_NAME = """acos asin atan atan2 ceil copysign cos cosh ctpop exp exp2 floor fma log log10 log2
    round roundeven sin sinh sqrt tan tanh trunc"""
_INTRINSICS = {"absf": "fabs", "powf": "pow"} | {name: name for name in _SAME_NAME.split()}
_TOTAL_INTRINSICS = {"absi": "abs", "ctlz": "ctlz", "cttz": "cttz"}
"""These take a flag that says whether their one awkward input gives poison."""
_LIBRARY = ("acosh", "asinh", "atanh", "cbrt", "erf", "erfc", "expm1", "log1p")
_CLASSES = {"isinf": 1, "isfinite": 6, "isnan": 14}
"""How a magnitude compares with infinity: `oeq`, `one`, `uno`."""
_SUFFIXES = {"f32": "f", "f64": "", "f80": "l", "f128": "f128"}

_LARGEST_UNROLLED_POWER = 64


def real(c: Converter, number: float, type: Attribute) -> SSAValue:
    if not isinstance(type, AnyFloat):
        raise unsupported(f"this operation on {type}", c.location)
    return Constant(FloatAttr(number, type), type).emit(c)


def library_name(c: Converter, stem: str, type: Attribute) -> str:
    if type.name not in _SUFFIXES:
        raise unsupported(f"{stem} of {type}", c.location)
    return stem + _SUFFIXES[type.name]


def _stem(op: Operation) -> str:
    return op.name.removeprefix("math.")


@rule_for(*(f"math.{name}" for name in _INTRINSICS))
def _intrinsic(c: Converter, op: Operation) -> Results:
    return call_intrinsic(c, op, _INTRINSICS[_stem(op)], *c.get_all(op.operands))


@rule_for(*(f"math.{name}" for name in _TOTAL_INTRINSICS))
def _total_intrinsic(c: Converter, op: Operation) -> Results:
    name = _TOTAL_INTRINSICS[_stem(op)]
    return call_intrinsic(c, op, name, c.get(op.operands[0]), c.const(0, i1))


@rule_for(*(f"math.{name}" for name in _LIBRARY))
def _library(c: Converter, op: Operation) -> Results:
    value = c.get(op.operands[0])
    is_half = isinstance(value.type, AnyFloat) and value.type.bitwidth < f32.bitwidth
    type = f32 if is_half else value.type
    name = library_name(c, _stem(op), type)
    result = c.call_library(name, type, convert_real(c, value, type)).results[0]
    return convert_real(c, result, value.type)


@rule_for("math.rsqrt")
def _rsqrt(c: Converter, op: Operation) -> Results:
    root = call_intrinsic(c, op, "sqrt", c.get(op.operands[0]))
    return c.value("llvm.fdiv", (real(c, 1, root.type), root), root.type, **fast_math(op))


@rule_for("math.sincos")
def _sincos(c: Converter, op: Operation) -> Results:
    return [call_intrinsic(c, op, name, c.get(op.operands[0])) for name in ("sin", "cos")]


@rule_for(*(f"math.{name}" for name in _CLASSES))
def _classify(c: Converter, op: Operation) -> Results:
    magnitude = call_intrinsic(c, op, "fabs", c.get(op.operands[0]))
    predicate = IntegerAttr(_CLASSES[_stem(op)], 64)
    return c.value("llvm.fcmp", (magnitude, real(c, inf, magnitude.type)), i1, predicate=predicate)


def power(
    c: Converter,
    op: Operation,
    one: Callable[[], SSAValue],
    multiply: Callable[[SSAValue, SSAValue], SSAValue],
    invert: Callable[[SSAValue, SSAValue], SSAValue],
) -> SSAValue:
    """`base ** n` by repeated squaring. If `n` is negative, `invert` gets that and the base."""
    base, known = c.get(op.operands[0]), c[op.operands[1]]
    if isinstance(known, int) and 0 < known <= _LARGEST_UNROLLED_POWER:
        product = None
        while known:
            if known & 1:
                product = base if product is None else multiply(product, base)
            if known := known >> 1:
                base = multiply(base, base)
        assert product is not None
        return product

    def build(parameters: Sequence[SSAValue]) -> None:
        base, exponent = parameters
        is_negative = c.icmp("slt", exponent, 0)
        done = c.new_block(base.type)
        again = c.new_block()
        step = c.new_block(base.type, base.type, exponent.type)
        c.br(step, one(), base, c.select(is_negative, c.sub(0, exponent), exponent))
        c.move_to(step)
        product, square, bits = step.args
        # A product that is not wanted might overflow, and raise an IEEE flag.
        (product,) = c.if_else(
            c.resize(bits, i1), lambda: (multiply(step.args[0], square),), lambda: step.args[:1]
        )
        bits = c.binary("lshr", bits, 1)
        c.cond_br(c.icmp("eq", bits, 0), done, again, (product,))
        c.move_to(again)
        c.br(step, product, multiply(square, square), bits)
        c.move_to(done)
        c.ret(*c.if_else(is_negative, lambda: (invert(done.args[0], base),), lambda: done.args))

    exponent = c.get(op.operands[1])
    name = "".join(letter for letter in f"{op.operands[0].type}.{exponent.type}" if letter != ">")
    inputs = (base.type, exponent.type)
    function = c.helper(f"xomp.power.{name.replace('<', '.')}", inputs, base.type, build)
    return c.call_function(function, base, exponent).results[0]


@rule_for("math.fpowi")
def _real_power(c: Converter, op: Operation) -> Results:
    type, flags = op.results[0].type, fast_math(op)
    return power(
        c,
        op,
        lambda: real(c, 1, type),
        lambda lhs, rhs: c.value("llvm.fmul", (lhs, rhs), type, **flags),
        lambda result, _: c.value("llvm.fdiv", (real(c, 1, type), result), type, **flags),
    )


@rule_for("math.ipowi")
def _integer_power(c: Converter, op: Operation) -> Results:
    def invert(result: SSAValue, base: SSAValue) -> SSAValue:
        """Only 1 and -1 have a reciprocal that is not truncated to zero."""
        is_unit = c.binary("or", c.icmp("eq", base, 1), c.icmp("eq", base, -1))
        return c.select(is_unit, result, 0)

    return power(c, op, lambda: c.const(1, llvm_type(op.results[0].type)), c.mul, invert)
