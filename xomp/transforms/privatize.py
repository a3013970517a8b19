"""`omp-privatize`: give each construct its private copies, by one mechanism.

An `omp.private` is a recipe: allocate storage, `init` it from the original (the *mold*), `copy`
the value into it if it is firstprivate, and `dealloc` it at the end. Constructs differ only in
where those steps go:

| Construct            | Storage                 | Made                     | Destroyed      |
| -------------------- | ----------------------- | ------------------------ | -------------- |
| `parallel` and kin   | stack                   | on entry to the region   | at each exit   |
| a loop wrapper       | stack                   | before the whole loop    | after it       |
| `target`             | stack                   | on entry, from its map   | at each exit   |
| `task`               | the task's context      | before it is deferred    | at each exit   |

The pass runs on `llvm`, or on FIR, where it leaves casts for `fir-to-llvm` to resolve.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr, i64
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.passes import ModulePass

from xomp.abi.layout import align_of, field_offset, llvm_type, size_of, storage_type
from xomp.analysis.allocators import is_special, least_alignment
from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.rewrite import Builder, apply_patterns, pattern, ptr, struct
from xomp.rewrite.constructs import (
    before_exits,
    each_module,
    on_entry,
    remove_clause,
    whole_loop,
    wrappers_of,
    wsloop_of,
)
from xomp.transforms.threads import allocators

_LARGEST_CAPTURE = 32
"""Bytes up to which a task's plain variable travels by value."""


@dataclass
class _Item:
    """One variable of a private clause."""

    recipe: omp.PrivateClauseOp
    mold: SSAValue
    type: Attribute
    """Of the value that stands for the copy: an address, or a character's address and length."""
    allocator: SSAValue | None
    least_alignment: int
    copy: SSAValue | None = None
    allocation: SSAValue | None = None

    @property
    def storage_type(self) -> Attribute:
        return storage_type(self.recipe.type)

    @property
    def has_storage(self) -> bool:
        return llvm_type(self.type) == ptr

    @property
    def is_plain(self) -> bool:
        """Whether its bytes are all there is to it."""
        recipe = self.recipe
        is_managed = recipe.init_region.blocks or recipe.dealloc_region.blocks or self.allocator
        return self.has_storage and not is_managed

    @property
    def reads_mold(self) -> bool:
        regions = (self.recipe.init_region, self.recipe.copy_region)
        return any(region.blocks[0].args[0].uses for region in regions if region.blocks)

    def create(self, b: Builder, storage: SSAValue | None = None) -> None:
        if not self.has_storage:
            storage = b.undef(llvm_type(self.type))
        elif self.allocator:
            type = self.storage_type
            alignment = max(align_of(type), self.least_alignment)
            request = (alignment, size_of(type), self._allocator_handle(b))
            storage = self.allocation = b.ask_runtime("omp_aligned_alloc", *request)
        self.copy = b.cast(storage or b.alloca(self.storage_type), self.type)
        initialize = self.recipe.init_region
        if self.allocator:
            initialize = initialize.clone()
            allocators.align_mallocs(b, initialize, self.allocator, self.least_alignment)
        for region in (initialize, self.recipe.copy_region):
            if region.blocks:
                self.copy = b.cast(_run(b, region, self.mold, self.copy)[0], self.type)

    def destroy(self, b: Builder) -> None:
        assert self.copy is not None
        if self.recipe.dealloc_region.blocks:
            _run(b, self.recipe.dealloc_region, self.copy)
        if self.allocation:
            b.call_runtime("omp_free", self.allocation, self._allocator_handle(b))

    def _allocator_handle(self, b: Builder) -> SSAValue:
        assert self.allocator is not None
        return b.resize(self.allocator, i64)


def _run(b: Builder, region: Region, *arguments: SSAValue) -> Sequence[SSAValue]:
    parameters = zip(arguments, region.blocks[0].arg_types, strict=True)
    return b.inline(region, [b.cast(value, type) for value, type in parameters], clone=True)


def _destroy(items: Sequence[_Item], builders: Iterable[Builder]) -> None:
    for b in builders:
        for item in items:
            item.destroy(b)


def _items(b: Builder, op: omp.PrivateClause) -> list[_Item]:
    handles, least = _special_allocators(op), least_alignment(op)
    items: list[_Item] = []
    arguments = op.block_args("private_vars")
    for name, mold, argument in zip(op.private_syms or (), op.private_vars, arguments, strict=True):
        recipe = b.symbols.by_name.get(name.string_value())
        if not isinstance(recipe, omp.PrivateClauseOp):
            raise CompileError(f"{name} is not an omp.private", op)
        items.append(_Item(recipe, mold, argument.type, handles.pop(mold, None), least))
    if handles:
        raise unsupported("a user-defined allocator for this variable", op)
    return items


def _special_allocators(op: omp.OpenMPOp) -> dict[SSAValue, SSAValue]:
    """Takes the allocate clause off `op`."""
    if not isinstance(op, omp.AllocateClause) or not op.allocate_vars:
        return {}
    pairs = list(zip(op.allocate_vars, op.allocator_vars, strict=True))
    op.set_clause("allocate_vars", ())
    op.set_clause("allocator_vars", ())
    return {variable: handle for variable, handle in pairs if is_special(handle, op)}


def _use_copies(op: omp.PrivateClause, items: Sequence[_Item]) -> None:
    remove_clause(op, "private", [item.copy for item in items if item.copy])


@pattern
def privatize_region(
    op: omp.ParallelOp | omp.TeamsOp | omp.SectionsOp | omp.SingleOp, b: Builder
) -> None:
    if not (items := _items(b, op)):
        return
    b = b.in_llvm()
    inside = on_entry(b, op.region)
    for item in items:
        item.create(inside)
    if op.private_needs_barrier and isinstance(op, omp.ParallelOp):
        inside.insert(omp.BarrierOp.of(location=op.location))
    _destroy(items, before_exits(b, op.region))
    _use_copies(op, items)


@pattern
def privatize_loop(
    op: omp.WsloopOp | omp.SimdOp | omp.DistributeOp | omp.LoopOp, b: Builder
) -> None:
    if not (items := _items(b, op)):
        return
    b = b.in_llvm()
    loop, wsloop = whole_loop(op), wsloop_of(op.loop_nest)
    b = b.ahead_of(loop)
    outer_copies = {
        argument
        for outer in wrappers_of(op)
        if isinstance(outer, omp.PrivateClause)
        for argument in outer.block_args("private_vars")
    }
    own = [item for item in items if item.mold not in outer_copies]
    for item in items:
        # The wrappers of one loop run on one thread, so they can share a copy.
        item.copy = item.mold
    for item in own:
        item.create(b)
    # No thread may copy a lastprivate variable out before all have copied it in.
    if wsloop and "private_needs_barrier" in op.properties:
        b.insert(omp.BarrierOp.of(location=op.location))
    after = b.behind(loop)
    _destroy(own, [after])
    if wsloop and not wsloop.nowait and any(item.recipe.dealloc_region.blocks for item in own):
        # Copies are finalized before the barrier that ends the loop.
        wsloop.nowait = UnitAttr()
        after.insert(omp.BarrierOp.of(location=op.location))
    _use_copies(op, items)


@pattern
def privatize_kernel(op: omp.TargetOp, b: Builder) -> None:
    if not (items := _items(b, op)):
        return
    b = b.in_llvm()
    inside = on_entry(b, op.region)
    maps = op.private_maps.get_values() if op.private_maps else [-1] * len(items)
    for item, position in zip(items, maps, strict=True):
        if position >= 0:
            item.mold = op.block_args("map_vars")[position]
            if not item.has_storage and item.mold.type != item.type:
                item.mold = inside.load(llvm_type(item.type), inside.cast(item.mold, ptr))
        elif item.reads_mold:
            raise CompileError(f"private copy @{item.recipe.sym_name.data} needs a map", op)
        else:
            item.mold = inside.undef(llvm_type(item.type))
        item.create(inside)
    _destroy(items, before_exits(b, op.region))
    _use_copies(op, items)


@pattern
def privatize_task(op: omp.TaskOp, b: Builder) -> None:
    if not (items := _items(b, op)):
        return
    b = b.in_llvm()
    inside = on_entry(b, op.region)
    in_context: list[_Item] = []
    for item in items:
        if item.mold is op.event_handle:
            # The handle has its value only once the task exists; its lowering makes this copy.
            item.copy = item.mold
        elif item.is_plain and not item.recipe.copy_region.blocks:
            item.create(inside)
        elif item.is_plain and size_of(item.storage_type) <= _LARGEST_CAPTURE:
            item.create(b, staged := b.alloca(item.storage_type))
            storage = inside.alloca(item.storage_type)
            inside.store(b.load(item.storage_type, staged), storage)
            item.copy = inside.cast(storage, item.type)
        else:
            in_context.append(item)
    if in_context:
        _make_context(b, op, in_context)
    _use_copies(op, items)


def _make_context(b: Builder, op: omp.TaskOp, in_context: Sequence[_Item]) -> None:
    layout = struct(*(item.storage_type for item in in_context))
    context = b.ask_runtime("malloc", size_of(layout))
    for field, item in enumerate(in_context):
        item.create(b, b.offset(context, field_offset(layout, field), inbounds=True))
    for end in before_exits(b, op.region):
        _destroy(in_context, [end])
        end.call_runtime("free", context)


@pattern
def refuse_taskloop(op: omp.TaskloopOp, b: Builder) -> None:
    if op.private_vars:
        raise CompileError("run omp-expand-constructs first, to make a taskloop's tasks", op)


@pattern
def drop_allocate_clause(op: omp.TaskgroupOp, b: Builder) -> None:
    if _special_allocators(op):
        raise unsupported(f"a user-defined allocator on {op.name}", op)


PATTERNS = (
    privatize_region,
    privatize_loop,
    privatize_kernel,
    privatize_task,
    refuse_taskloop,
    drop_allocate_clause,
    allocators.lower_directive,
)


@dataclass(frozen=True)
class PrivatizePass(ModulePass):
    """Replaces private clauses by code that makes and destroys the copies."""

    name = "omp-privatize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for symbols, constructs in each_module(op):
            apply_patterns(symbols.module, PATTERNS, backwards=True, symbols=symbols, nested=False)
            for recipe in constructs:
                if isinstance(recipe, omp.PrivateClauseOp):
                    symbols.erase(recipe.sym_name.data)
