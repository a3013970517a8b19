"""Memory for the variables of `allocate` directives, and for the data of private copies.

Fortran may free such memory itself, or outlive the allocator. So it comes from the C library, with
the allocator's alignment: the one trait that decides where a correct program finds its data.
"""

from xdsl.dialects.builtin import IntegerAttr, i64
from xdsl.ir import Operation, Region, SSAValue
from xdsl.utils.hints import isa

from xomp.abi.layout import size_of
from xomp.analysis.allocators import OF_DATA, is_predefined
from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, Operand, pattern, ptr
from xomp.rewrite.constructs import is_device_code, is_exit, on_entry
from xomp.rewrite.frames import allocation_block
from xomp.transforms.threads.task_reductions import data_size

_MALLOC_ALIGNMENT = 16
_WORD = 8


def _alignment(b: Builder, handle: Operand | None, least: int = _MALLOC_ALIGNMENT) -> SSAValue:
    """libomp does not tell an allocator's traits, so this is what two of its blocks share."""
    if handle is None:
        return b.const(least)
    handle = b.resize(handle, i64)
    blocks = [b.ask_runtime("omp_aligned_alloc", 1, 1, handle) for _ in range(2)]
    first, second = (b.convert("ptrtoint", block, i64) for block in blocks)
    bits = b.binary("or", first, second)
    for block in blocks:
        b.call_runtime("omp_free", block, handle)
    return b.max(b.binary("and", bits, b.sub(0, bits)), least)


def _round_up(b: Builder, size: SSAValue, unit: Operand) -> SSAValue:
    return b.binary("and", b.add(size, b.sub(unit, 1)), b.sub(0, unit))


def _allocate(b: Builder, size: SSAValue, alignment: SSAValue) -> SSAValue:
    return b.ask_runtime("aligned_alloc", alignment, _round_up(b, b.max(size, 1), alignment))


def align_mallocs(b: Builder, region: Region, handle: SSAValue, least: int) -> None:
    """For a region that is about to be inlined at the builder."""
    for call in list(region.walk()):
        if isinstance(call, llvm.CallOp) and call.callee and call.callee.string_value() == "malloc":
            here = b.at_op(call)
            alignment = _alignment(b, handle, max(least, _MALLOC_ALIGNMENT))
            memory = _allocate(here, call.operands[0], alignment)
            b.replace(call, memory)


def _move_data(b: Builder, box: SSAValue, alignment: SSAValue) -> None:
    old = b.load(ptr, box)
    excess = b.binary("and", b.convert("ptrtoint", old, i64), b.sub(alignment, 1))
    with b.if_(b.icmp("ne", excess, 0)):
        size = data_size(b, box)
        end = _round_up(b, size, _WORD)
        new = _allocate(b, b.add(end, _WORD), alignment)
        b.copy(new, old, size)
        # Flang's runtime checks this footer when it deallocates a pointer.
        b.store(b.binary("xor", b.convert("ptrtoint", new, i64), -1), b.offset(new, end))
        b.call_runtime("free", old)
        b.store(new, box)


def _move_to_heap(b: Builder, alloca: llvm.AllocaOp, handle: Operand | None, least: int) -> None:
    """The memory lasts until the directive is met again, or its frame ends."""
    slot = _freed_with_frame(b)
    size = b.mul(b.resize(alloca.operands[0], i64), size_of(alloca.elem_type))
    b.call_runtime("free", b.load(ptr, slot))
    b.store(memory := _allocate(b, size, _alignment(b, handle, least)), slot)
    b.replace(alloca, memory)


def _freed_with_frame(b: Builder) -> SSAValue:
    """A place for an address, which starts as null."""
    frame = allocation_block(b.block).parent
    assert frame is not None
    start = on_entry(b, frame)
    start.store(start.zero(), slot := start.alloca(ptr))
    for block in frame.blocks:
        if (last := block.last_op) and (is_exit(last) or last.name == "llvm.return"):
            end = b.at_op(last)
            end.call_runtime("free", end.load(ptr, slot))
    return slot


def _align_at_least(op: Operation, alignment: int) -> None:
    stated = op.properties.get("alignment")
    if not isa(stated, IntegerAttr) or stated.value.data < alignment:
        op.properties["alignment"] = IntegerAttr(alignment, i64)


@pattern
def lower_directive(op: omp.AllocateDirOp, b: Builder) -> None:
    b = b.in_llvm()
    least = max(op.align.value.data if op.align else 1, _MALLOC_ALIGNMENT)
    is_custom = op.allocator is not None and not is_predefined(op.allocator)
    # The program may have replaced the host's default allocator, whose handle is 0.
    is_default = op.allocator is None and not is_device_code(op)
    handle = op.allocator if is_custom else 0 if is_default else None
    for variable in tuple(op.varList):
        match variable.owner:
            case _ if OF_DATA in op.attributes:
                _move_data(b, variable, _alignment(b, handle, least))
            case llvm.AllocaOp() as alloca if handle is None:
                _align_at_least(alloca, least)
            case llvm.AllocaOp() as alloca:
                _move_to_heap(b, alloca, handle, least)
            case llvm.AddressOfOp() as address if not is_custom:
                _align_at_least(b.symbols[address.global_name.string_value()], least)
            case _:
                raise unsupported("this allocate directive on a variable that is not local", op)
    b.erase(op)
