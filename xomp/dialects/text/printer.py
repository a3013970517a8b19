"""A printer that loses nothing: where custom syntax would, an op is printed generically."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import AnyFloat, FloatAttr, IntegerAttr, ModuleOp
from xdsl.ir import Attribute, Operation
from xdsl.printer import Printer
from xdsl.targets.mlir import MLIRTarget

from xomp.dialects.standard.constants import ExactFloatAttr, float_bits, is_wide
from xomp.dialects.standard.func import print_func

_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')
_INBOUNDS = 3

_LOSSY: dict[str, Callable[[Any], bool]] = {
    "arith.cmpi": lambda op: bool(op.attributes),
    "arith.cmpf": lambda op: bool(op.attributes),
}
"""When the custom syntax of one of xDSL's ops would drop something."""


def _needs_generic_syntax(op: Operation) -> bool:
    if (is_lossy := _LOSSY.get(op.name)) is not None:
        return is_lossy(op)
    own_answer: Callable[[], bool] = getattr(op, "needs_generic_syntax", bool)
    return own_answer()


class LosslessPrinter(Printer):
    _generic_once = False

    def print_op(self, op: Operation) -> None:
        if self.print_generic_format:
            super().print_op(op)
        elif type(op) is func.FuncOp and (op.arg_attrs or op.res_attrs):
            self._print_func(op)
        else:
            self.print_generic_format = self._generic_once = _needs_generic_syntax(op)
            super().print_op(op)

    def print_op_with_default_format(self, op: Operation) -> None:
        if self._generic_once:
            self.print_generic_format = self._generic_once = False
        super().print_op_with_default_format(op)

    def _print_op_properties(self, properties: dict[str, Attribute]) -> None:
        # xDSL's `llvm.trunc` and `llvm.getelementptr` hold flags that MLIR 22 spells as integers.
        spelled: dict[str, Any] = dict(properties)
        if "overflowFlags" in spelled and spelled["overflowFlags"].name == "llvm.overflow":
            spelled["overflowFlags"] = IntegerAttr(spelled["overflowFlags"].to_int(), 32)
        if "noWrapFlags" in spelled and spelled.pop("inbounds", None) is not None:
            spelled["noWrapFlags"] = IntegerAttr(spelled["noWrapFlags"].value.data | _INBOUNDS, 32)
        super()._print_op_properties(spelled)

    def _print_func(self, op: func.FuncOp) -> None:
        self.enter_scope()
        self.print_string(op.name)
        print_func(op, self)
        if self.print_debuginfo:
            self.print_string(" ")
            self.print_attribute(op.location)
        self.exit_scope()

    def print_float(self, value: float, type: AnyFloat) -> None:
        if is_wide(type):
            ExactFloatAttr(float_bits(FloatAttr(value, type)), type).print_without_type(self)
        else:
            super().print_float(value, type)

    def print_bytes_literal(self, bytestring: bytes) -> None:
        escaped = _NEEDS_ESCAPE.sub(
            lambda byte: b"\\\\" if byte[0] == b"\\" else b"\\%02X" % byte[0][0], bytestring
        )
        self.print_string(f'"{escaped.decode()}"')


@dataclass(frozen=True)
class LosslessTarget(MLIRTarget):
    """The `mlir` target of `xdsl-opt`."""

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        if self.syntax_highlight:
            return super().emit(ctx, module, output)
        printer = LosslessPrinter(
            stream=output,
            print_generic_format=self.print_generic_format,
            print_properties_as_attributes=self.print_properties_as_attributes,
            print_debuginfo=self.print_debuginfo,
        )
        printer.print_op(module)
        printer.print_metadata(ctx.loaded_dialects)
        output.write("\n\n")
