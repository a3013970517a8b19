"""Mathematics on a GPU: libdevice has the real functions, and the complex ones are written here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import FloatAttr, IntegerAttr, f32, f64, i1, i32, i64
from xdsl.ir import Attribute, Block, SSAValue

from xomp.abi import gpu
from xomp.dialects import llvm
from xomp.rewrite import Builder

_NAMES = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc exp
    exp10 exp2 expm1 fabs floor fma fmax fmin fmod hypot j0 j1 jn ldexp lgamma llrint llround log
    log10 log1p log2 nextafter pow remainder rint round sin sinh sinpi sqrt tan tanh tgamma trunc y0
    y1 yn"""
SUFFIXES: dict[Attribute, str] = {f32: "f", f64: ""}
LIBDEVICE = frozenset(name + suffix for name in _NAMES.split() for suffix in SUFFIXES.values())
"""By their names in the C library."""

_GREATER_OR_EQUAL, _EQUAL = IntegerAttr(3, 64), IntegerAttr(1, 64)


def libdevice(b: Builder, name: str, arguments: Sequence[SSAValue], output: Attribute) -> SSAValue:
    signature = llvm.LLVMFunctionType([argument.type for argument in arguments], output)
    return b.call(gpu.LIBDEVICE_PREFIX + name, signature, arguments).results[0]


@dataclass(frozen=True)
class _Real:
    """An SSA value with Python's operators, so that a formula reads as one."""

    b: Builder
    value: SSAValue

    def _binary(self, opcode: str, other: _Real) -> _Real:
        return _Real(self.b, self.b.binary(opcode, self.value, other.value))

    def __add__(self, other: _Real) -> _Real:
        return self._binary("fadd", other)

    def __sub__(self, other: _Real) -> _Real:
        return self._binary("fsub", other)

    def __mul__(self, other: _Real) -> _Real:
        return self._binary("fmul", other)

    def __truediv__(self, other: _Real) -> _Real:
        return self._binary("fdiv", other)

    def __neg__(self) -> _Real:
        return _Real(self.b, self.b.value("llvm.fneg", [self.value], self.value.type))

    def number(self, value: float) -> _Real:
        type = f32 if self.value.type == f32 else f64
        constant = self.b.value("llvm.mlir.constant", (), type, value=FloatAttr(value, type))
        return _Real(self.b, constant)

    def apply(self, name: str, *others: _Real) -> _Real:
        type, arguments = self.value.type, [each.value for each in (self, *others)]
        return _Real(self.b, libdevice(self.b, name + SUFFIXES[type], arguments, type))

    def compare(self, predicate: Attribute, other: _Real) -> SSAValue:
        return self.b.value("llvm.fcmp", (self.value, other.value), i1, predicate=predicate)

    def where(self, condition: SSAValue, otherwise: _Real) -> _Real:
        return _Real(self.b, self.b.select(condition, self.value, otherwise.value))


def _divide(a: _Real, b: _Real, c: _Real, d: _Real) -> Sequence[_Real]:
    """Smith's method, which scales by the larger part of the divisor so as not to overflow."""
    is_flat = c.apply("fabs").compare(_GREATER_OR_EQUAL, d.apply("fabs"))
    # Otherwise both numbers are first multiplied by -i.
    a, b, c, d = (x.where(is_flat, y) for x, y in ((a, b), (b, -a), (c, d), (d, -c)))
    ratio = d / c
    scale = c + d * ratio
    return (a + b * ratio) / scale, (b - a * ratio) / scale


def _square_root(x: _Real, y: _Real) -> Sequence[_Real]:
    half, zero = x.number(0.5), x.number(0.0)
    large = (x.apply("hypot", y) * half + x.apply("fabs") * half).apply("sqrt")
    small = zero.where(large.compare(_EQUAL, zero), y.apply("fabs") / large * half)
    is_right = x.compare(_GREATER_OR_EQUAL, zero)
    return large.where(is_right, small), small.where(is_right, large).apply("copysign", y)


def _exponential(x: _Real, y: _Real) -> Sequence[_Real]:
    size = x.apply("exp")
    return size * y.apply("cos"), size * y.apply("sin")


def _logarithm(x: _Real, y: _Real) -> Sequence[_Real]:
    return x.apply("hypot", y).apply("log"), y.apply("atan2", x)


def _sine(x: _Real, y: _Real) -> Sequence[_Real]:
    return x.apply("sin") * y.apply("cosh"), x.apply("cos") * y.apply("sinh")


def _cosine(x: _Real, y: _Real) -> Sequence[_Real]:
    return x.apply("cos") * y.apply("cosh"), -(x.apply("sin") * y.apply("sinh"))


def _magnitude(x: _Real, y: _Real) -> Sequence[_Real]:
    return (x.apply("hypot", y),)


_FORMULAS = {
    "cabs": _magnitude,
    "ccos": _cosine,
    "cexp": _exponential,
    "clog": _logarithm,
    "csin": _sine,
    "csqrt": _square_root,
}
COMPLEX: dict[str, tuple[Callable[..., Sequence[_Real]], Attribute]] = {
    "__divsc3": (_divide, f32),
    "__divdc3": (_divide, f64),
    **{
        name + suffix: (formula, type)
        for name, formula in _FORMULAS.items()
        for type, suffix in SUFFIXES.items()
    },
}
"""Each function's formula, and the type of a part."""


def define_complex(b: Builder, function: llvm.FuncOp) -> None:
    """As on the host, a `complex(4)` travels in the bits of one `f64`."""
    formula, part = COMPLEX[function.sym_name.data]
    function.linkage = llvm.LinkageAttr("internal")
    function.body.add_block(entry := Block(arg_types=function.function_type.inputs))
    b = b.at_end(entry)

    def parts(argument: SSAValue) -> list[SSAValue]:
        if argument.type == part:
            return [argument]
        bits = b.convert("bitcast", argument, i64)
        halves = bits, b.binary("lshr", bits, 32)
        return [b.convert("bitcast", b.resize(half, i32), f32) for half in halves]

    arguments = [_Real(b, value) for argument in entry.args for value in parts(argument)]
    results = [each.value for each in formula(*arguments)]
    if len(results) == 1:
        b.ret(*results)
    elif part == f64:
        b.ret(b.aggregate(function.function_type.output, results))
    else:
        low, high = (b.resize(b.convert("bitcast", x, i32), i64, signed=False) for x in results)
        b.ret(b.convert("bitcast", b.binary("or", low, b.binary("shl", high, 32)), f64))
