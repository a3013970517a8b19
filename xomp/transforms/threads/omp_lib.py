"""`omp-repair-library`: make `omp_init_allocator` callable from Fortran.

Flang's `omp_lib` declares it without `bind(c)` and `value`, so calls pass addresses where libomp
expects numbers, and abort. The Fortran name is given a body that calls the C function.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i32, i64
from xdsl.ir import Block
from xdsl.passes import ModulePass

from xomp.dialects import llvm
from xomp.transforms.builder import Builder
from xomp.transforms.symbols import Symbols


@dataclass(frozen=True)
class RepairLibraryPass(ModulePass):
    """Defines Fortran's `omp_init_allocator` in terms of C's."""

    name = "omp-repair-library"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        function = symbols.by_name.get("omp_init_allocator_")
        if not isinstance(function, llvm.FuncOp) or function.body.blocks:
            return
        function.linkage = llvm.LinkageAttr("internal")
        function.body.add_block(body := Block(arg_types=function.function_type.inputs))
        b = Builder(symbols, body, function.location)
        space, count, traits = body.args
        b.ret(b.ask_runtime("omp_init_allocator", b.load(i64, space), b.load(i32, count), traits))
