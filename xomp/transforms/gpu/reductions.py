"""Reductions: a tree of shuffles in each warp, one more over the warps, and one atomic per team.

A thread's stack is its own, so a private copy travels as plain words. They arrive in a second
copy, which the recipe's combiner then reads. One mechanism thus serves scalars, arrays and
user-defined reductions; for a scalar, LLVM keeps both copies in registers.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from xdsl.dialects.builtin import IntegerType, i8, i32, i64
from xdsl.ir import SSAValue

from xomp.abi import descriptor, gpu
from xomp.abi.descriptor import Dim, Field
from xomp.abi.layout import align_of, size_of
from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, Operand, ptr
from xomp.transforms.gpu import hardware
from xomp.transforms.gpu.team import Team
from xomp.transforms.threads.atomics import lower_atomic
from xomp.transforms.threads.reductions import Reduction

_SLOT = 64
"""The bytes that each warp passes on at a time, through shared memory."""
_SCRATCH = llvm.LLVMArrayType(gpu.WARP_SIZE * _SLOT, i8)
_lock = partial(hardware.locked, name="reduction")


@dataclass(frozen=True)
class _Bytes:
    """The data of a thread's copy and of its spare one, which have the same size."""

    own: SSAValue
    spare: SSAValue
    size: Operand
    word: IntegerType

    @staticmethod
    def of(b: Builder, item: Reduction, own: SSAValue, spare: SSAValue) -> "_Bytes":
        type = item.recipe.byref_element_type if item.by_reference else item.value_type
        word = i32 if type is not None and align_of(type) >= 4 else i8
        if item.by_reference and item.has_descriptor:
            return _Bytes(b.load(ptr, own), b.load(ptr, spare), _described_size(b, own), word)
        if type is None or item.recipe.cleanupRegion.blocks:
            raise unsupported("a reduction of this type on a GPU", b.location)
        return _Bytes(own, spare, size_of(type), word)

    def each_word(self, b: Builder, size: Operand, visit: Callable[[Operand], None]) -> None:
        if isinstance(size, int):
            for offset in range(0, size, size_of(self.word)):
                visit(offset)
            return
        with b.loop(0, size, size_of(self.word)) as offset:
            visit(offset)

    def move(self, b: Builder, target: SSAValue, source: SSAValue, size: Operand) -> None:
        def move_word(offset: Operand) -> None:
            b.store(b.load(self.word, b.offset(source, offset)), b.offset(target, offset))

        self.each_word(b, size, move_word)

    @property
    def small_size(self) -> int | None:
        return self.size if isinstance(self.size, int) and self.size <= _SLOT else None

    @contextmanager
    def slots(self, b: Builder) -> Generator[tuple[SSAValue, Operand]]:
        """The thread's own data, in pieces that fit a slot."""
        if self.small_size is not None:
            yield self.own, self.size
            return
        with b.loop(0, self.size, _SLOT) as start:
            yield b.offset(self.own, start), b.min(b.sub(self.size, start), _SLOT)


def _described_size(b: Builder, box: SSAValue) -> SSAValue:
    """A private copy is contiguous, or not allocated."""
    b.store(b.load(i64, b.offset(box, Field.ELEM_LEN.offset)), size := b.alloca(i64))
    rank = b.resize(b.load(i8, b.offset(box, Field.RANK.offset)), i64)
    with b.loop(0, rank) as dimension:
        offset = b.add(b.mul(dimension, descriptor.DIM_SIZE), descriptor.dim_offset(0, Dim.EXTENT))
        b.store(b.mul(b.load(i64, size), b.load(i64, b.offset(box, offset))), size)
    return b.select(b.icmp("ne", b.load(ptr, box), 0), b.load(i64, size), 0)


def _across_threads(b: Builder, team: Team, item: Reduction, copy: SSAValue) -> None:
    """Leaves the combination of all the team's copies in that of thread 0."""
    spare = item.create(b)
    data = _Bytes.of(b, item, copy, spare)
    thread, size = team.thread_num(b), team.size(b)
    warp, lane = b.binary("udiv", thread, gpu.WARP_SIZE), b.binary("urem", thread, gpu.WARP_SIZE)
    warps = b.binary("udiv", b.add(size, gpu.WARP_SIZE - 1), gpu.WARP_SIZE)
    lanes = b.min(b.sub(size, b.sub(thread, lane)), gpu.WARP_SIZE)

    def in_warp(filled: SSAValue) -> None:
        def pass_down(offset: Operand) -> None:
            word = b.resize(b.load(data.word, b.offset(data.own, offset)), i32)
            word = hardware.shuffle_down(b, lanes, word, distance)
            b.store(b.resize(word, data.word), b.offset(data.spare, offset))

        with b.loop(b.const(1, i32), gpu.WARP_SIZE.bit_length()) as step:
            distance = b.binary("lshr", gpu.WARP_SIZE, step)
            data.each_word(b, data.small_size or b.const(data.size), pass_down)
            # Only the lower half goes on, so that no copy is combined twice.
            with b.if_(b.icmp("slt", lane, b.min(distance, b.sub(filled, distance)))):
                item.combine(b, copy, spare)

    in_warp(lanes)
    scratch = hardware.shared_variable(b, "omp.reduction", _SCRATCH)
    with data.slots(b) as (piece, length):
        with b.if_(b.icmp("eq", lane, 0)):
            data.move(b, b.offset(scratch, b.mul(warp, _SLOT)), piece, length)
        team.barrier(b)
        with b.if_(b.icmp("slt", thread, warps)):
            data.move(b, piece, b.offset(scratch, b.mul(thread, _SLOT)), length)
        team.barrier(b)
    with b.if_(b.icmp("eq", warp, 0)):
        in_warp(warps)
    item.destroy(b, spare)


def combine_atomically(b: Builder, item: Reduction, copy: SSAValue) -> None:
    """Combines a copy into an original that other teams may be updating."""
    if item.by_reference:
        with _lock(b):
            item.combine(b, item.original, copy)
        return
    region = item.recipe.reductionRegion.clone()
    part = region.blocks[0].args[1]
    part.replace_all_uses_with(b.load(item.value_type, copy))
    region.blocks[0].erase_arg(part)
    update = omp.AtomicUpdateOp.of(location=b.location, x=item.original, region=region)
    rest = b.split()
    b.insert(update)
    b.br(rest)
    lower_atomic.rewrite(update, b.at_op(update), _lock)
    b.move_to(rest, rest.first_op)


def finish(b: Builder, team: Team, items: Sequence[Reduction], copies: Sequence[SSAValue]) -> None:
    """Combines the copies of a team's threads into the originals, and destroys them."""
    mapped = team.kernel.function.body.blocks[0].args
    for item, copy in zip(items, copies, strict=True):
        if team.is_shared:
            _across_threads(b, team, item, copy)
        with b.if_(b.icmp("eq", team.thread_num(b), 0)):
            if item.original in mapped:
                combine_atomically(b, item, copy)
            else:
                item.combine(b, item.original, copy)
        item.destroy(b, copy)
