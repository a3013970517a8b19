"""`fir-to-llvm`: rebuilds a module in the `llvm` dialect, around its `omp` ops.

Functions and globals are declared first, so that code can refer to those that come later. Then
each is filled in by the rules of `converter.py`.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import VerifyException

from xomp.abi.layout import LayoutError
from xomp.abi.names import link_name
from xomp.dialects import fir
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.symbols import Symbols, symbol_name
from xomp.transforms.codegen import calls, closures, openmp
from xomp.transforms.codegen.converter import Converter


def _is_defined(op: Operation) -> bool:
    return any(region.blocks for region in op.regions) or "initVal" in op.properties


def _choose_symbols(module: ModuleOp) -> dict[str, Operation]:
    """One op for each link name: `external f` and `bind(c, name="f_")` are the same function."""
    chosen: dict[str, Operation] = {}
    for op in module.ops:
        if (name := symbol_name(op)) is None or isinstance(op, fir.TypeInfoOp):
            continue
        other = chosen.setdefault(link_name(name), op)
        if other is not op and _is_defined(op):
            if _is_defined(other):
                raise CompileError(f"'{link_name(name)}' is defined twice", op)
            chosen[link_name(name)] = op
    return chosen


@dataclass(frozen=True)
class ToLLVMPass(ModulePass):
    """Converts FIR and the standard dialects to `llvm`, inside and around `omp` ops."""

    name = "fir-to-llvm"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if all(map(openmp.is_converted, op.walk())):
            return
        result = ModuleOp([])
        c = Converter(Symbols(op), Symbols(result), op.location)
        chosen = _choose_symbols(op)
        # Names are taken from the start, and each op takes its place in turn.
        c.symbols.by_name.update(chosen)
        for name, symbol in chosen.items():
            if isinstance(symbol, func.FuncOp):
                try:
                    c.symbols.by_name[name] = calls.declare(symbol)
                except (LayoutError, VerifyException) as error:
                    raise CompileError(str(error), symbol) from None
        c.move_to(result.body.block)
        for child in list(op.ops):
            if isinstance(child, ModuleOp):
                c.insert(op.body.block.detach_op(child))
            elif chosen.get(link_name(symbol_name(child) or ""), child) is child:
                c.convert_op(child)
        closures.finish(c)
        op.body.detach_block(0)
        result.body.move_blocks(op.body)
        op.attributes = {k: v for k, v in op.attributes.items() if not k.startswith("fir.")}
