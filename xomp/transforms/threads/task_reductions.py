"""Reductions across tasks.

A taskgroup registers each variable with libomp, which keeps one copy for each thread and combines
them when the group ends. A task looks up its thread's copy by a *key*: the address of the
original, or any address within a copy (for a task made by a task).

A descriptor's own address is no use as a key, since each procedure makes its own descriptor. The
key is then the address of the data, and a copy keeps its data inside itself:

    { address of the original's descriptor, the recipe's memory, the copy's descriptor, its data }

The data goes back to the recipe's memory to be destroyed, since elements may own more.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import i64
from xdsl.dialects.llvm import LLVMArrayType
from xdsl.ir import Attribute, SSAValue

from xomp.abi import descriptor
from xomp.abi.descriptor import Dim, Field
from xomp.abi.layout import size_of
from xomp.abi.runtime import TASK_REDUCTION
from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, Operand, ptr
from xomp.rewrite.constructs import on_entry, remove_clause
from xomp.transforms.threads.libomp import Thread, combining
from xomp.transforms.threads.outline import helper_function
from xomp.transforms.threads.reductions import Reduction, reductions_of

_MEMORY = 8
_DESCRIPTOR = 16
_DATA = _DESCRIPTOR + descriptor.size(descriptor.MAX_RANK, addendum=True)


def begin_taskgroup(b: Builder, items: Sequence[Reduction], totals: Sequence[SSAValue]) -> None:
    """`totals` are the originals, or this thread's copies under `reduction(task, ...)`."""
    thread = Thread(b)
    thread.call("__kmpc_taskgroup")
    if not items:
        return
    entries = [(item, total, False) for item, total in zip(items, totals, strict=True)]
    # A task in a called procedure may know only the original, which the whole team shares.
    entries += [
        (item, item.original, True) for item, total, _ in entries if total is not item.original
    ]
    type = LLVMArrayType(len(entries), TASK_REDUCTION)
    table = b.alloca(type)
    for position, (item, total, shared) in enumerate(entries):
        describe = _describe_array if item.has_descriptor else _describe_scalar
        fields = (_key(b, item, total), total, *describe(b, item, total, shared))
        b.store(b.aggregate(TASK_REDUCTION, fields), b.gep(type, table, 0, position))
    b.call_runtime("__kmpc_taskred_init", thread.id, len(entries), table)


def end_taskgroup(b: Builder) -> None:
    Thread(b).call("__kmpc_end_taskgroup")


def join_reductions(b: Builder, op: omp.TaskOp) -> None:
    """Replaces a task's `in_reduction` clause by look-ups at the start of its region."""
    items = reductions_of(op, b.symbols, "in_reduction")
    if not items:
        return
    inside = on_entry(b, op.region)
    thread = Thread(inside)
    copies: list[SSAValue] = []
    for item in items:
        key = _key(b, item, item.original)
        copy = inside.ask_runtime("__kmpc_task_reduction_get_th_data", thread.id, 0, key)
        if item.has_descriptor:
            # A team of one has no copies, and runs its tasks at once.
            is_alone = inside.icmp("eq", copy, key)
            copy = inside.select(is_alone, item.original, inside.offset(copy, _DESCRIPTOR))
        copies.append(copy)
    remove_clause(op, "in_reduction", copies)


def _key(b: Builder, item: Reduction, variable: SSAValue) -> SSAValue:
    return b.load(ptr, variable) if item.has_descriptor else variable


def _callback(b: Builder, role: str, arity: int) -> tuple[SSAValue, Builder, Sequence[SSAValue]]:
    """A new function's address, a builder before its return, and its arguments."""
    function, inside = helper_function(b, f"reduction.{role}", [ptr] * arity)
    inside.ret()
    return b.address_of(function), inside.at_start(inside.block), inside.block.args


def _describe_scalar(
    b: Builder, item: Reduction, original: SSAValue, shared: bool
) -> list[Operand]:
    """A copy's size, and the functions that initialise, destroy and combine one."""
    initialize, inside, (copy, mold) = _callback(b, "init", 2)
    item.initialize(inside, copy, mold)
    destroy, inside, (copy,) = _callback(b, "destroy", 1)
    item.destroy(inside, copy)
    combine, inside, (total, copy) = _callback(b, "combine", 2)
    with combining(inside, shared):
        item.combine(inside, total, copy)
    return [size_of(_storage_type(item)), initialize, destroy, combine]


def _storage_type(item: Reduction) -> Attribute:
    if not item.by_reference:
        return item.value_type
    for op in item.recipe.allocRegion.walk():
        if isinstance(op, llvm.AllocaOp):
            return op.elem_type
    raise unsupported("a task reduction by reference without an alloc region", item.recipe)


def _describe_array(b: Builder, item: Reduction, original: SSAValue, shared: bool) -> list[Operand]:
    initialize, inside, (copy, mold) = _callback(b, "init", 2)
    inside.store(mold, copy)
    box, data = inside.offset(copy, _DESCRIPTOR), inside.offset(copy, _DATA)
    item.initialize(inside, box, mold)
    inside.copy(data, inside.load(ptr, box), data_size(inside, box))
    inside.store(inside.load(ptr, box), inside.offset(copy, _MEMORY))
    inside.store(data, box)
    destroy, inside, (copy,) = _callback(b, "destroy", 1)
    box, memory = inside.offset(copy, _DESCRIPTOR), inside.load(ptr, inside.offset(copy, _MEMORY))
    inside.copy(memory, inside.offset(copy, _DATA), data_size(inside, box))
    inside.store(memory, box)
    item.destroy(inside, box)
    combine, inside, (_, copy) = _callback(b, "combine", 2)
    with combining(inside, shared):
        item.combine(inside, inside.load(ptr, copy), inside.offset(copy, _DESCRIPTOR))
    return [b.add(data_size(b, original), _DATA), initialize, destroy, combine]


def data_size(b: Builder, box: SSAValue) -> SSAValue:
    size = b.alloca(i64)
    b.store(b.load(i64, b.offset(box, Field.ELEM_LEN.offset)), size)
    rank = b.resize(b.load(Field.RANK.type, b.offset(box, Field.RANK.offset)), i64)
    extents = b.offset(box, descriptor.dim_offset(0, Dim.EXTENT))
    with b.loop(0, rank) as dimension:
        extent = b.load(i64, b.offset(extents, b.mul(dimension, descriptor.DIM_SIZE)))
        b.store(b.mul(b.load(i64, size), extent), size)
    return b.load(i64, size)
