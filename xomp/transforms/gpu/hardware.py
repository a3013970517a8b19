"""The GPU's primitives as `llvm` IR: registers, barriers, shuffles, shared memory and locks."""

from collections.abc import Generator
from contextlib import contextmanager

from xdsl.dialects.builtin import IntAttr, IntegerAttr, StringAttr, UnitAttr, i1, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.utils.hints import isa

from xomp.abi import gpu
from xomp.dialects import llvm
from xomp.rewrite import Builder, ptr, struct

shared_ptr = llvm.LLVMPointerType(IntAttr(gpu.SHARED_SPACE))

_ALIGNMENT = IntegerAttr(16, i64)
_WHOLE_GPU = StringAttr("device")


def register(b: Builder, name: str) -> SSAValue:
    return b.intrinsic(name, (), i32).results[0]


def barrier(b: Builder) -> None:
    b.intrinsic(gpu.BARRIER, [b.const(0, i32)])


def vote(b: Builder, goes_on: bool, *, bystander: bool = False) -> SSAValue:
    """A barrier of the whole block, which tells each thread whether any has work left."""
    op = b.intrinsic(gpu.VOTING_BARRIER, [b.const(0, i32), b.const(int(goes_on), i1)], i1)
    if bystander:
        op.attributes[gpu.BYSTANDER] = UnitAttr()
    return op.results[0]


def stand_by(b: Builder) -> None:
    """A barrier counts whole warps, so a thread with no work attends each until the last."""
    done = b.split()
    b.resume(again := b.new_block())
    b.cond_br(vote(b, goes_on=False, bystander=True), again, done)
    b.resume(done)


def shuffle_down(b: Builder, lanes: SSAValue, word: SSAValue, distance: SSAValue) -> SSAValue:
    """The word of the lane `distance` further on. The first `lanes` lanes all take part."""
    mask = b.binary("lshr", b.const(-1, i32), b.sub(gpu.WARP_SIZE, lanes))
    last = b.const(gpu.WARP_SIZE - 1, i32)
    return b.intrinsic(gpu.SHUFFLE_DOWN, [mask, word, distance, last], i32).results[0]


def shared_variable(b: Builder, name: str, type: Attribute) -> SSAValue:
    """The address of the block's own copy of a variable, which is defined if it is new."""
    if name not in b.symbols:
        variable = b.symbols.variable(name, type, b.location)
        variable.addr_space, variable.alignment = IntegerAttr(gpu.SHARED_SPACE, i32), _ALIGNMENT
    return b.convert("addrspacecast", b.address_of(name, shared_ptr), ptr)


def ordering(name: str) -> Attribute:
    return IntegerAttr(llvm.AtomicOrdering[name], i64)


def ordering_of(op: Operation) -> llvm.AtomicOrdering:
    number = op.properties.get("ordering")
    return llvm.AtomicOrdering(number.value.data if isa(number, IntegerAttr) else 0)


@contextmanager
def locked(b: Builder, name: str) -> Generator[None]:
    """A spin lock. Since Volta, the holder runs on even while its warp's other lanes spin."""
    symbol = f".omp.lock.{name}"
    if symbol not in b.symbols:
        b.define(symbol, i32)
    lock, free, held = b.address_of(symbol), b.const(0, i32), b.const(1, i32)
    acquired = b.split()
    b.resume(attempt := b.new_block())
    outcome = b.value(
        "llvm.cmpxchg",
        (lock, free, held),
        struct(i32, i1),
        success_ordering=ordering("acquire"),
        failure_ordering=ordering("monotonic"),
        syncscope=_WHOLE_GPU,
    )
    b.cond_br(b.extract(outcome, 1), acquired, attempt)
    b.resume(acquired)
    yield
    how = {"ordering": ordering("release"), "alignment": IntegerAttr(4, i64)}
    b.op("llvm.store", (free, lock), syncscope=_WHOLE_GPU, **how)
