"""`gpu-share-locals`: moves off the stack the variables that cannot work there.

A GPU thread's stack is invisible to other threads, and atomic instructions cannot address it.
A main thread's variable goes to shared memory while there is room. One that is large, in a
recursive procedure or each thread's own, goes to the heap. So does any whose size is only known
at run time: the stack is cut to the size that `ptxas` can work out, and overflows unnoticed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i64
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.abi.layout import size_of
from xomp.analysis.points_to import GLOBAL, SHARED, Object, Pointers
from xomp.analysis.structure import constant_of
from xomp.dialects import llvm
from xomp.rewrite import Builder, ptr
from xomp.transforms.gpu.hardware import ordering_of, shared_ptr, shared_variable
from xomp.transforms.gpu.program import SEQUENTIAL, Program, enclosing_function

_SHARED_BYTES = 32 << 10
"""Of the 48 KiB that a block can have. The rest is for captures, settings and reductions."""
_ALIGNMENT = 16


def _atomic_address(op: Operation) -> SSAValue | None:
    if op.name in ("llvm.atomicrmw", "llvm.cmpxchg"):
        return op.operands[0]
    is_access = op.name in ("llvm.load", "llvm.store")
    return op.operands[-1] if is_access and ordering_of(op) else None


def _to_move(program: Program, kernel: llvm.FuncOp) -> Iterator[llvm.AllocaOp]:
    code = list(program.code(kernel))
    atomics = list(filter(None, map(_atomic_address, code)))
    by_any: set[Object] = set()
    by_main: set[Object] = set()
    if atomics or any(shared_ptr in op.result_types for op in code):
        pointers = Pointers(program.graph, kernel)
        by_any = pointers.reachable_from(SHARED)
        by_any.update(*(pointers.targets[address] for address in atomics))
        # Workers also find the main thread's variables through pointers in mapped data.
        by_main = by_any | pointers.reachable_from(GLOBAL)
    for op in code:
        if isinstance(op, llvm.AllocaOp):
            is_main = SEQUENTIAL in enclosing_function(op).attributes
            if _size(op) is None or op.res in (by_main if is_main else by_any):
                yield op


def _size(op: llvm.AllocaOp) -> int | None:
    count = constant_of(op.size)
    return None if count is None else count * size_of(op.elem_type)


def _to_heap(b: Builder, op: llvm.AllocaOp, function: llvm.FuncOp) -> SSAValue:
    """It is freed on return, or before then if control comes round to it again."""
    start = b.at_start(function.body.blocks[0])
    slot = start.value("llvm.alloca", (start.const(1),), ptr, elem_type=ptr)
    start.store(start.zero(), slot)
    if op.parent is not function.body.blocks[0]:
        b.call_runtime("free", b.load(ptr, slot))
    size = b.mul(b.resize(op.size, i64), size_of(op.elem_type))
    b.store(address := b.ask_runtime("malloc", b.max(size, 1)), slot)
    for block in function.body.blocks:
        if block.last_op is not None and block.last_op.name == "llvm.return":
            end = b.at_op(block.last_op)
            end.call_runtime("free", end.load(ptr, slot))
    return address


def _share(program: Program, kernel: llvm.FuncOp) -> None:
    room = _SHARED_BYTES
    for op in sorted(_to_move(program, kernel), key=lambda op: _size(op) or 0):
        function, size = enclosing_function(op), _size(op)
        b = Builder.before(op, program)
        is_single = SEQUENTIAL in function.attributes and not program.is_recursive(function)
        if is_single and size is not None and size <= room:
            room -= size + -size % _ALIGNMENT
            name = program.unique(f"{function.sym_name.data}.local")
            type = llvm.LLVMArrayType(constant_of(op.size) or 1, op.elem_type)
            address = shared_variable(b, name, type)
        else:
            address = _to_heap(b, op, function)
        b.replace(op, address)


@dataclass(frozen=True)
class ShareLocalsPass(ModulePass):
    """Moves the locals that other threads or atomics use to shared memory or the heap."""

    name = "gpu-share-locals"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        program = Program.of(op)
        for kernel in program.kernels():
            _share(program, kernel)
