"""`llvm-align-arrays`: start arrays on a cache line.

`malloc` and LLVM align to 16 bytes, so every other 32-byte vector straddles two cache lines.
That matters only for arrays that are long enough to vectorise and short enough to stay in cache.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerAttr, LocationAttr, ModuleOp, SymbolRefAttr, i64
from xdsl.dialects.llvm import LLVMArrayType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.utils.hints import isa

from xomp.abi import runtime
from xomp.abi.layout import CACHE_LINE, size_of
from xomp.analysis.call_graph import callee_of
from xomp.analysis.structure import constant_of, descendants
from xomp.dialects import llvm
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr

SMALLEST = 4096
LARGEST = 4 << 20
"""In bytes. The C library reuses aligned blocks less readily, which would waste large ones."""

_ALLOCATOR = "xomp.allocate"


def _define_allocator(symbols: Symbols, location: LocationAttr) -> None:
    function = symbols.function(_ALLOCATOR, (i64,), ptr, location)
    b, size = Builder(symbols, function.body.block, location), function.body.block.args[0]

    def aligned() -> Sequence[SSAValue]:
        rounded = b.binary("and", b.add(size, CACHE_LINE - 1), -CACHE_LINE)
        return b.call_runtime("aligned_alloc", CACHE_LINE, rounded).results

    gains = b.icmp("ule", b.sub(size, SMALLEST), LARGEST - SMALLEST)
    b.ret(*b.if_else(gains, aligned, lambda: [b.ask_runtime("malloc", size)]))


def _may_gain(call: Operation) -> bool:
    if not isinstance(call, llvm.CallOp) or callee_of(call) != "malloc" or not call.operands:
        return False
    size = constant_of(call.operands[0])
    return size is None or SMALLEST <= size <= LARGEST


def _is_from_c_library(malloc: Operation) -> bool:
    is_declared = isinstance(malloc, llvm.FuncOp) and not malloc.body.blocks
    return is_declared and malloc.properties["function_type"] == runtime.SIGNATURES["malloc"]


def _align(op: Operation, type: Attribute) -> None:
    if isinstance(type, LLVMArrayType) and size_of(type) >= SMALLEST:
        stated = op.properties.get("alignment")
        if not isa(stated, IntegerAttr) or stated.value.data < CACHE_LINE:
            op.properties["alignment"] = IntegerAttr(CACHE_LINE, i64)


@dataclass(frozen=True)
class AlignArraysPass(ModulePass):
    """Aligns the host's static, stack and heap arrays to a cache line."""

    name = "llvm-align-arrays"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols, calls = Symbols(op), list[Operation]()
        for symbol in op.ops:
            if isinstance(symbol, llvm.GlobalOp) and symbol.linkage.linkage.data != "common":
                if symbol.value is not None or symbol.body.blocks:
                    _align(symbol, symbol.global_type)
            elif isinstance(symbol, llvm.FuncOp):
                for inner in descendants(symbol):
                    if isinstance(inner, llvm.AllocaOp):
                        _align(inner, inner.properties["elem_type"])
                    elif _may_gain(inner):
                        calls.append(inner)
        if calls and _ALLOCATOR not in symbols and _is_from_c_library(symbols["malloc"]):
            _define_allocator(symbols, calls[0].location)
            for call in calls:
                call.properties["callee"] = SymbolRefAttr(_ALLOCATOR)
