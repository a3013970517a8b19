"""Output for hand-written IR: the `printf` dialect, and `vector.print` of a scalar."""

from collections.abc import Sequence

from xdsl.dialects import printf
from xdsl.dialects.builtin import AnyFloat, f64, i32, i64
from xdsl.ir import Operation, SSAValue

from xomp.abi.calls import is_unsigned
from xomp.abi.layout import is_integer
from xomp.dialects import llvm
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import ptr
from xomp.transforms.codegen.converter import Converter, rule, rule_for
from xomp.transforms.codegen.scalars import convert_real

_PRINTF = llvm.LLVMFunctionType((ptr,), i32, is_variadic=True)


def _print(c: Converter, text: str, olds: Sequence[SSAValue], real: str = "%f") -> None:
    """Prints `text` with a value in the place of each `{}`."""
    format, *rest = text.replace("%", "%%").split("{}")
    arguments: list[SSAValue] = []
    for old, tail in zip(olds, rest, strict=True):
        value = c.get(old)
        if isinstance(value.type, AnyFloat):
            conversion, value = real, convert_real(c, value, f64)
        elif is_integer(value.type) and value.type.bitwidth <= i64.bitwidth:
            conversion, value = "%lu" if is_unsigned(old.type) else "%ld", c.const(c.as_index(old))
        else:
            raise unsupported(f"printing a value of type {old.type}", c.location)
        format += conversion + tail
        arguments.append(value)
    c.call("printf", _PRINTF, [c.string(format), *arguments])


@rule
def _print_format(c: Converter, op: printf.PrintFormatOp) -> None:
    _print(c, op.format_str.data, op.format_vals)


@rule
def _print_int(c: Converter, op: printf.PrintIntOp) -> None:
    _print(c, "{}", op.operands)


@rule
def _print_char(c: Converter, op: printf.PrintCharOp) -> None:
    c.call_library("putchar", i32, c.resize(c.get(op.char), i32, signed=False))


@rule_for("vector.print")
def _vector_print(c: Converter, op: Operation) -> None:
    _print(c, "{}\n", op.operands, real="%g")
