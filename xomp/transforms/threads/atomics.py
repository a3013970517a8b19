"""Atomic reads, writes, updates and captures, each by the cheapest means that fits.

An update that the hardware has is one `atomicrmw`. Any other update of a word is a loop around
`cmpxchg`. Wider or unaligned types, such as complex numbers, take the lock that the caller gives.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager

from xdsl.dialects.builtin import IntegerAttr, IntegerType, i1, i64
from xdsl.dialects.llvm import LLVMArrayType, LLVMPointerType, LLVMStructType
from xdsl.ir import Attribute, Operation, Region, SSAValue

from xomp.abi.layout import size_of
from xomp.dialects import omp
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.llvm import AtomicBinOp, AtomicOrdering
from xomp.rewrite import Builder, pattern, struct
from xomp.rewrite.constructs import is_exit

Lock = Callable[[Builder], AbstractContextManager[object]]
AtomicOp = omp.AtomicReadOp | omp.AtomicWriteOp | omp.AtomicUpdateOp | omp.AtomicCaptureOp

_Order = omp.ClauseMemoryOrderKind
_ORDERINGS = {
    # Of a load, of a store, and of both in one.
    _Order.RELAXED: ("monotonic", "monotonic", "monotonic"),
    _Order.ACQUIRE: ("acquire", "monotonic", "acquire"),
    _Order.RELEASE: ("monotonic", "release", "release"),
    _Order.ACQ_REL: ("acquire", "release", "acq_rel"),
    _Order.SEQ_CST: ("seq_cst", "seq_cst", "seq_cst"),
}

_INSTRUCTIONS = {
    "llvm.add": "add",
    "llvm.sub": "sub",
    "llvm.and": "_and",
    "llvm.or": "_or",
    "llvm.xor": "_xor",
    "llvm.fadd": "fadd",
    "llvm.fsub": "fsub",
}
_NOT_COMMUTATIVE = ("sub", "fsub")
_SELECTIONS = {2: "min", 3: "min", 4: "max", 5: "max"}
"""`select(a P b, a, b)`, by the number of the predicate: slt, sle, sgt, sge."""


class _Location:
    """The variable of an atomic construct, if the hardware can access it in one step."""

    def __init__(self, b: Builder, address: SSAValue, type: Attribute, order: _Order) -> None:
        self.b, self.address, self.type = b, address, type
        self.word = IntegerType(8 * size_of(type))
        self.alignment = IntegerAttr(size_of(type), i64)
        self.load_order, self.store_order, self.update_order = (
            IntegerAttr(AtomicOrdering[name], i64) for name in _ORDERINGS[order]
        )

    def load(self, type: Attribute) -> SSAValue:
        how = {"ordering": self.load_order, "alignment": self.alignment}
        return self.b.value("llvm.load", (self.address,), type, **how)

    def store(self, value: SSAValue) -> None:
        how = {"ordering": self.store_order, "alignment": self.alignment}
        self.b.op("llvm.store", (value, self.address), **how)

    def modify(self, instruction: str, operand: SSAValue) -> SSAValue:
        """Gives the old value."""
        how = {"bin_op": IntegerAttr(AtomicBinOp[instruction], i64), "ordering": self.update_order}
        return self.b.value("llvm.atomicrmw", (self.address, operand), self.type, **how)

    def retry(self, update: Region) -> tuple[SSAValue, SSAValue]:
        """Applies `update` until no other thread gets in between. Gives the old and new values."""
        b = self.b
        word = self.type if isinstance(self.type, LLVMPointerType) else self.word
        seen = self.load(word)
        done = b.split()
        attempt = b.new_block(word)
        b.resume(attempt, seen)
        old = b.convert("bitcast", attempt.args[0], self.type)
        (new,) = b.inline(update, (old,))
        result = b.value(
            "llvm.cmpxchg",
            (self.address, attempt.args[0], b.convert("bitcast", new, word)),
            struct(word, i1),
            success_ordering=self.update_order,
            failure_ordering=self.load_order,
        )
        b.cond_br(b.extract(result, 1), done, attempt, (), (b.extract(result, 0),))
        b.resume(done)
        return old, new


def _fits_a_word(type: Attribute) -> bool:
    if isinstance(type, LLVMStructType | LLVMArrayType) or type == i1:
        return False
    return size_of(type) in (1, 2, 4, 8)


def _as_instruction(update: Region) -> tuple[str, SSAValue] | None:
    """The `atomicrmw` that does what the region does, and its operand."""
    block = update.blocks[0]
    (old,) = block.args
    work = [op for op in block.ops if op.name != "llvm.mlir.constant"]
    if len(update.blocks) > 1 or len(work) < 2 or work[-1].operands[0].owner is not work[-2]:
        return None
    match work[:-1]:
        case [op]:
            instruction = _INSTRUCTIONS.get(op.name)
        case [op, choice] if (op.name, choice.name) == ("llvm.icmp", "llvm.select"):
            predicate = op.properties["predicate"]
            assert IntegerAttr.constr().verifies(predicate)
            in_order = tuple(choice.operands) == (*op.results, *op.operands)
            instruction = _SELECTIONS.get(predicate.value.data) if in_order else None
        case _:
            return None
    if instruction is None:
        return None
    lhs, rhs = op.operands
    if lhs is old and rhs is not old:
        return instruction, rhs
    if rhs is old and lhs is not old and instruction not in _NOT_COMMUTATIVE:
        return instruction, lhs
    return None


def _steps(b: Builder, op: AtomicOp) -> list[Operation]:
    """The read and the change that make up a construct, in order."""
    if not isinstance(op, omp.AtomicCaptureOp):
        return [op]
    for other in list(op.entry_block.ops):
        if not isinstance(other, AtomicOp) and not is_exit(other):
            b.take([other])
    return [step for step in op.entry_block.ops if not is_exit(step)]


def _type_accessed(step: Operation) -> Attribute:
    match step:
        case omp.AtomicReadOp():
            return step.element_type
        case omp.AtomicWriteOp():
            return step.expr.type
        case _:
            return step.regions[0].blocks[0].args[0].type


def _change(x: _Location, step: Operation, is_captured: bool) -> tuple[SSAValue, SSAValue] | None:
    """Writes or updates. Gives the old and the new value, if they are to be captured."""
    if isinstance(step, omp.AtomicWriteOp):
        return (x.modify("xchg", step.expr), step.expr) if is_captured else x.store(step.expr)
    update = step.regions[0]
    if (found := _as_instruction(update)) is None:
        return x.retry(update)
    instruction, operand = found
    if isinstance(operand.owner, Operation) and operand.owner.parent_region() is update:
        x.b.take([operand.owner])
    old = x.modify(instruction, operand)
    return (old, x.b.inline(update, (old,))[0]) if is_captured else None


@pattern
def lower_atomic(op: AtomicOp, b: Builder, lock: Lock) -> None:
    """Replaces an atomic construct. The steps of a capture are left for the capture."""
    if isinstance(op.parent_op(), omp.AtomicCaptureOp):
        return
    steps = _steps(b, op)
    type = _type_accessed(steps[0])
    if any(_type_accessed(step) != type for step in steps):
        raise unsupported("an atomic capture that reads one type and writes another", op)
    read = next((step for step in steps if isinstance(step, omp.AtomicReadOp)), None)
    change = next((step for step in steps if step is not read), None)
    address = steps[0].operands[0]
    if not _fits_a_word(type):
        with lock(b):
            for step in steps:
                _run_plainly(b, step, type)
    else:
        order = op.memory_order.data if op.memory_order else _Order.RELAXED
        x = _Location(b, address, type, order)
        values = _change(x, change, read is not None) if change else None
        if read:
            b.store(values[steps.index(read)] if values else x.load(type), read.v)
    b.erase(op)


def _run_plainly(b: Builder, step: Operation, type: Attribute) -> None:
    address = step.operands[0]
    match step:
        case omp.AtomicReadOp():
            b.store(b.load(type, address), step.v)
        case omp.AtomicWriteOp():
            b.store(step.expr, address)
        case _:
            b.store(b.inline(step.regions[0], (b.load(type, address),))[0], address)


@pattern
def lower_flush(op: omp.FlushOp, b: Builder) -> None:
    b.op("llvm.fence", ordering=IntegerAttr(AtomicOrdering.seq_cst, i64))
    b.erase(op)
