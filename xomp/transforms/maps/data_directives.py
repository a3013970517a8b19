"""`omp-lower-data-directives`: `target data`, `enter data`, `exit data` and `update`."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i32, i64
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from xomp.abi import layout
from xomp.abi.map_types import MapType
from xomp.analysis.map_tree import read_tree, read_trees
from xomp.analysis.modules import modules_of
from xomp.dialects import omp, tgt
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.omp import ClauseMapFlags
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, Operand, apply_patterns, pattern, ptr
from xomp.rewrite.maps import erase_construct
from xomp.transforms.maps.entries import Entry, Flattener, Label
from xomp.transforms.maps.placement import Placement, place, readable
from xomp.transforms.maps.presence import define_accessibility, define_presence
from xomp.transforms.maps.strided import StridedArrays
from xomp.transforms.maps.transfers import as_written, call_data, device_number, refresh, update
from xomp.transforms.stage import Device


@contextmanager
def _if_enabled(b: Builder, construct: omp.IfClause) -> Generator[None]:
    if construct.if_expr is None:
        yield
    else:
        with b.if_(construct.if_expr):
            yield


def _flatten(b: Builder, construct: omp.MapClause) -> tuple[list[Placement], Flattener]:
    roots = [place(b, tree) for tree in read_trees(construct)]
    flattener = Flattener(b)
    flattener.add_trees(roots)
    return roots, flattener


@pattern
def enter_data(op: omp.TargetEnterDataOp, b: Builder) -> None:
    with _if_enabled(b, op):
        device, (roots, flattener) = device_number(b, op), _flatten(b, op)
        refresh(b, device, roots, ClauseMapFlags.TO)
        StridedArrays(b, device, flattener.groups).open()
        call_data(b, tgt.DataBeginOp, device, flattener.entries())
    erase_construct(op, b)


@pattern
def exit_data(op: omp.TargetExitDataOp, b: Builder) -> None:
    with _if_enabled(b, op):
        device, (_, flattener) = device_number(b, op), _flatten(b, op)
        call_data(b, tgt.DataEndOp, device, flattener.entries(leaving=True))
        StridedArrays(b, device, flattener.groups).close()
    erase_construct(op, b)


@pattern
def update_data(op: omp.TargetUpdateOp, b: Builder) -> None:
    with _if_enabled(b, op):
        update(b, device_number(b, op), [place(b, tree) for tree in read_trees(op)], as_written)
    erase_construct(op, b)


@dataclass
class _Lookup:
    """One item of `use_device_addr` or `use_device_ptr`."""

    root: Placement
    holds_address: bool
    """Whether the variable is a pointer or a descriptor, of which the region gets a copy."""
    entry: Entry

    @staticmethod
    def of(b: Builder, op: omp.TargetDataOp, value: SSAValue, is_pointer: bool) -> "_Lookup":
        root = place(b, read_tree(value, op))
        data = root.children[0] if root.node.described else root
        base, begin = data.base, data.begin
        if is_pointer and data is root:
            base = begin = b.load(ptr, readable(b, root.base, root.exists))
        name = Label(root.node.name, root.node.op.location)
        entry = Entry(base, begin, 0, MapType.RETURN_PARAM, name, active=data.exists)
        return _Lookup(root, is_pointer or data is not root, entry)

    def variable(self, b: Builder, address: SSAValue) -> SSAValue:
        """What the region sees, given the address on the device."""
        if not self.holds_address:
            return address
        root, type = self.root, self.root.node.op.var_type
        copy = b.alloca(type if root.node.described else ptr)
        if root.node.described:
            b.copy(copy, readable(b, root.base, root.exists), layout.size_of(type))
        b.store(address, copy)
        return b.select(root.exists, copy, b.zero()) if root.exists else copy


@pattern
def data_region(op: omp.TargetDataOp, b: Builder) -> None:
    device, (roots, flattener) = device_number(b, op), _flatten(b, op)
    lookups = [_Lookup.of(b, op, value, False) for value in op.use_device_addr_vars]
    lookups += [_Lookup.of(b, op, value, True) for value in op.use_device_ptr_vars]
    found = [lookup.entry for lookup in lookups]
    strided = StridedArrays(b, device, flattener.groups)

    def begin() -> Sequence[SSAValue]:
        refresh(b, device, roots, ClauseMapFlags.TO)
        strided.open()
        addresses = call_data(b, tgt.DataBeginOp, device, flattener.entries() + found)
        return addresses[len(addresses) - len(found) :]

    on_host = [entry.base for entry in found]
    addresses = b.if_else(op.if_expr, begin, lambda: on_host) if op.if_expr else begin()
    b.inline(op.region, [each.variable(b, at) for each, at in zip(lookups, addresses, strict=True)])
    with _if_enabled(b, op):
        leaving = flattener.entries(leaving=True) + found
        # The region may have deleted an item that had to be present on entry.
        for entry in leaving:
            entry.type &= ~MapType.PRESENT
        call_data(b, tgt.DataEndOp, device, leaving)
        strided.close()
        refresh(b, device, roots, ClauseMapFlags.FROM)
    erase_construct(op, b)


@pattern
def data_region_in_place(op: omp.TargetDataOp, b: Builder) -> None:
    values = (*op.use_device_addr_vars, *op.use_device_ptr_vars)
    b.inline(op.region, [read_tree(value, op).op.var_ptr for value in values])
    erase_construct(op, b)


def _bytes(b: Builder, op: omp.TargetAllocMemOp) -> Operand:
    size: Operand = layout.size_of(op.in_type)
    for count in (*op.typeparams, *op.shape):
        size = b.mul(size, b.resize(count, i64))
    return size


@pattern
def allocate(op: omp.TargetAllocMemOp, b: Builder) -> None:
    memory = b.ask_runtime("omp_target_alloc", _bytes(b, op), b.resize(op.device, i32))
    b.replace(op, b.convert("ptrtoint", memory, i64))


@pattern
def allocate_in_place(op: omp.TargetAllocMemOp, b: Builder) -> None:
    memory = b.ask_runtime("malloc", _bytes(b, op))
    b.replace(op, b.convert("ptrtoint", memory, i64))


@pattern
def free(op: omp.TargetFreeMemOp, b: Builder) -> None:
    memory = b.convert("inttoptr", op.heapref, ptr)
    b.call_runtime("omp_target_free", memory, b.resize(op.device, i32))
    erase_construct(op, b)


@pattern
def free_in_place(op: omp.TargetFreeMemOp, b: Builder) -> None:
    b.call_runtime("free", b.convert("inttoptr", op.heapref, ptr))
    erase_construct(op, b)


@pattern
def drop_directive(op: omp.StandaloneDataOp, b: Builder) -> None:
    erase_construct(op, b)


@pattern
def refuse_depend(op: omp.StandaloneDataOp, b: Builder) -> None:
    if op.depend_vars:
        raise unsupported("'depend' without 'omp-defer-targets'", op)


PATTERNS = (refuse_depend, data_region, enter_data, exit_data, update_data, allocate, free)
IN_PLACE = (refuse_depend, data_region_in_place, drop_directive, allocate_in_place, free_in_place)
"""For where the data never leave the memory that they are in."""


@dataclass(frozen=True)
class LowerDataDirectivesPass(ModulePass):
    name = "omp-lower-data-directives"

    device: Device = "cpu"
    check: bool = False
    """The checker holds a program to what any device allows."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        define_accessibility(Symbols(op), self.device != "cuda" and not self.check)
        # The device's module is inside the host's, so it goes first.
        for module in reversed(list(modules_of(op))):
            symbols = Symbols(module)
            in_place = module is not op or self.device == "host"
            define_presence(symbols, in_place)
            apply_patterns(
                module, IN_PLACE if in_place else PATTERNS, backwards=True, symbols=symbols
            )
