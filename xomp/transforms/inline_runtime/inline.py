"""`fir-inline-runtime-calls`: aims simple calls of flang-rt at functions that LLVM will inline.

flang-rt takes `!fir.box<none>`, and finds out the rank and type at run time. Here both are read
off the `fir.convert` before the call, and a function is written for exactly that case. Only the
callee changes: `_FortranAAssign` becomes `xomp.rt.Assign`, with the same arguments.
"""

import re
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr, UnitAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.abi.layout import llvm_type
from xomp.analysis.call_graph import CallGraph
from xomp.dialects import fir, omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr
from xomp.transforms.inline_runtime import assignment, constructors, intrinsics
from xomp.transforms.inline_runtime.routine import Replacement, Routine, Site
from xomp.transforms.stage import Device

RUNTIME_PREFIX = "_FortranA"
HELPER_PREFIX = "xomp.rt."
_MAIN_PROGRAM = "_QQmain"
_REPLACEMENTS = (*assignment.REPLACEMENTS, *constructors.REPLACEMENTS, *intrinsics.REPLACEMENTS)


def _known_type(argument: SSAValue) -> Attribute:
    """A box's type before it was erased. Anything else, even an absent box, has its `llvm` type."""
    source = argument.owner
    if isinstance(source, fir.ConvertOp) and fir.is_assumed_type(argument.type):
        return _known_type(source.operands[0])
    if isinstance(source, fir.AbsentOp | fir.ZeroOp):
        return ptr
    return argument.type if fir.box_of(argument.type) else llvm_type(argument.type)


def _runs_once(call: Operation) -> bool:
    """Straight-line code of the main program, where inlining would only cost compile time."""
    function = call.parent_op()
    if not isinstance(function, func.FuncOp):
        return False
    return function.sym_name.data == _MAIN_PROGRAM and call.parent is function.body.first_block


def _write(replacement: Replacement, site: Site, call: fir.CallOp, symbols: Symbols) -> str:
    function = symbols.function(
        site.name.replace(RUNTIME_PREFIX, HELPER_PREFIX),
        [llvm_type(type) for type in call.operand_types],
        next(map(llvm_type, call.result_types), None),
        call.location,
    )
    function.always_inline = UnitAttr()
    b = Builder(symbols, function.body.block, call.location)
    result = replacement.write(Routine(b, site, b.block.args))
    b.ret(*filter(None, [result]))
    return function.sym_name.data


def _replacement(site: Site, symbols: Symbols) -> Replacement | None:
    for row in _REPLACEMENTS:
        is_named = re.fullmatch(row.pattern, site.name.removeprefix(RUNTIME_PREFIX))
        if is_named and (site.on_gpu or row.on_cpu) and row.applies(site, symbols):
            return row
    return None


@dataclass(frozen=True)
class InlineRuntimeCallsPass(ModulePass):
    """Replaces assignment, and on a GPU simple intrinsics too, by code made for the types."""

    name = "fir-inline-runtime-calls"

    device: Device = "cpu"
    optimize: bool = True
    """Whether to touch code that has flang-rt to call."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        code = [top for name, top in symbols.by_name.items() if not name.startswith(HELPER_PREFIX)]
        ops = [inner for top in code if not isinstance(top, fir.GlobalOp) for inner in top.walk()]
        on_gpu: set[Operation] = set()
        if self.device == "cuda":
            targets = (each for each in ops if isinstance(each, omp.TargetOp))
            roots = CallGraph(symbols).needed_by(*targets)
            on_gpu = {inner for root in roots for inner in root.walk()}
        helpers: dict[Site, str | None] = {}
        for call in ops:
            if not isinstance(call, fir.CallOp) or call.callee is None:
                continue
            name = call.callee.root_reference.data
            is_wanted = call in on_gpu or (self.optimize and not _runs_once(call))
            if not is_wanted or not name.startswith(RUNTIME_PREFIX):
                continue
            site = Site(name, tuple(map(_known_type, call.operands)), call in on_gpu)
            if site not in helpers:
                row = _replacement(site, symbols)
                helpers[site] = row and _write(row, site, call, symbols)
            if helper := helpers[site]:
                call.callee = SymbolRefAttr(helper)
