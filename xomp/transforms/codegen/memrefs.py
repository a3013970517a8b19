"""The `memref` dialect, on the views of `views.py`."""

from collections.abc import Iterable, Sequence

from xdsl.dialects import memref
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    IntegerAttr,
    MemRefType,
    NoneAttr,
    UnitAttr,
    i64,
)
from xdsl.ir import Operation, SSAValue

from xomp.abi.layout import is_memref, llvm_type, size_of, storage_type
from xomp.abi.names import link_name
from xomp.dialects import llvm
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Operand, ptr
from xomp.transforms.codegen.arrays import contiguous_strides, dot
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.globals import define_global, literal
from xomp.transforms.codegen.values import Address, Value, Zero, emit
from xomp.transforms.codegen.views import View, data_address, known, view_of, view_of_address

_MALLOC_ALIGNMENT = 16
_ATOMIC_KINDS = (
    *("fadd", "add", "_and", "xchg", "fmaximum", "fmax", "max", "umax"),
    *("fminimum", "fmin", "min", "umin", None, None, "_or", "_xor"),
)
"""`llvm.AtomicBinOp` by `arith::AtomicRMWKind`. LLVM cannot multiply atomically."""


def _result_type(op: Operation) -> MemRefType:
    if not is_memref(type := op.results[0].type):
        raise unsupported("a memref without a rank", op)
    return type


def _dense(c: Converter, type: MemRefType, address: Value, sizes: Sequence[Operand]) -> View:
    """A view of elements in row-major order."""
    return View(type, address, sizes, contiguous_strides(c, 1, sizes[::-1])[::-1])


def _mixed(c: Converter, static: Iterable[int], dynamic: Iterable[SSAValue]) -> list[Operand]:
    given = iter(c.indices(dynamic))
    return [next(given) if number == DYNAMIC_INDEX else number for number in static]


def _element(c: Converter, view: View, indices: Sequence[Operand]) -> SSAValue:
    index = dot(c, indices, known(c, view.strides))
    return c.gep(storage_type(view.type.element_type), emit(c, view.address, ptr), index)


@rule
def _allocate(c: Converter, op: memref.AllocOp | memref.AllocaOp) -> Results:
    type = _result_type(op)
    if not isinstance(type.layout, NoneAttr) or not isinstance(type.memory_space, NoneAttr):
        raise unsupported("allocating a memref with a layout or a memory space", op)
    sizes = _mixed(c, type.get_shape(), op.dynamic_sizes)
    element = storage_type(type.element_type)
    if isinstance(op, memref.AllocaOp):
        stated = {} if op.alignment is None else {"alignment": op.alignment}
        return _dense(c, type, c.alloca(element, c.times(*sizes), **stated), sizes)
    size = c.times(size_of(element), *sizes)
    if op.alignment is None or op.alignment.value.data <= _MALLOC_ALIGNMENT:
        return _dense(c, type, c.allocate(size), sizes)
    call = c.call_library("aligned_alloc", ptr, c.const(op.alignment.value.data), c.const(size))
    return _dense(c, type, call.results[0], sizes)


@rule
def _dealloc(c: Converter, op: memref.DeallocOp) -> None:
    c.call_library("free", None, data_address(c, op.memref))


@rule
def _alloca_scope(c: Converter, op: memref.AllocaScopeOp) -> Results:
    with c.reclaiming_stack():
        return c.run_emitted(op.scope)


@rule
def _load(c: Converter, op: memref.LoadOp) -> Results:
    address = _element(c, view_of(c, op.memref), c.indices(op.indices))
    return c.load(llvm_type(op.res.type), address)


@rule
def _store(c: Converter, op: memref.StoreOp) -> None:
    c.store(c.get(op.value), _element(c, view_of(c, op.memref), c.indices(op.indices)))


@rule
def _atomic_rmw(c: Converter, op: memref.AtomicRMWOp) -> Results:
    number = op.kind.value.data
    if not 0 <= number < len(_ATOMIC_KINDS) or (kind := _ATOMIC_KINDS[number]) is None:
        raise unsupported(f"memref.atomic_rmw of kind {number}", op)
    address, value = _element(c, view_of(c, op.memref), c.indices(op.indices)), c.get(op.value)
    return c.value(
        "llvm.atomicrmw",
        (address, value),
        value.type,
        bin_op=IntegerAttr(int(llvm.AtomicBinOp[kind]), 64),
        ordering=IntegerAttr(int(llvm.AtomicOrdering.acq_rel), 64),
    )


@rule
def _copy(c: Converter, op: memref.CopyOp) -> None:
    source, target = view_of(c, op.source), view_of(c, op.destination)
    sizes = known(c, source.sizes)

    def nest(indices: Sequence[Operand]) -> None:
        if len(indices) == len(sizes):
            element = c.load(storage_type(source.type.element_type), _element(c, source, indices))
            c.store(element, _element(c, target, indices))
            return
        with c.loop(0, sizes[len(indices)]) as index:
            nest([*indices, index])

    nest(())


@rule
def _global(c: Converter, op: memref.GlobalOp) -> None:
    type, value = storage_type(op.type), op.properties.get("initial_value")
    is_private = value is not None and op.sym_visibility.data == "private"
    variable = llvm.GlobalOp(
        type,
        link_name(op.sym_name.data),
        "internal" if is_private else "external",
        constant=op.constant is not None,
        alignment=op.alignment.value.data if op.alignment is not None else None,
    )

    def initial() -> Value:
        return Zero(type) if value is None or isinstance(value, UnitAttr) else literal(value, type)

    define_global(c, op, variable, None if value is None else initial)


@rule
def _get_global(c: Converter, op: memref.GetGlobalOp) -> Results:
    return view_of_address(Address(link_name(op.name_.root_reference.data)), _result_type(op))


@rule
def _dim(c: Converter, op: memref.DimOp) -> Results:
    sizes, wanted = view_of(c, op.source).sizes, c.as_index(op.index)
    if isinstance(wanted, int) and 0 <= wanted < len(sizes):
        return known(c, [sizes[wanted]])
    size: Operand = 0
    for axis, candidate in enumerate(known(c, sizes)):
        size = c.select(c.icmp("eq", wanted, axis), candidate, size)
    return size


@rule
def _rank(c: Converter, op: memref.RankOp) -> Results:
    return len(view_of(c, op.source).sizes)


@rule
def _same_elements(c: Converter, op: memref.CastOp | memref.AssumeAlignmentOp) -> Results:
    if not op.results:
        return None
    view = view_of(c, op.operands[0])
    return View(_result_type(op), view.address, view.sizes, view.strides)


@rule
def _as_index(c: Converter, op: memref.ExtractAlignedPointerAsIndexOp) -> Results:
    return c.convert("ptrtoint", _allocation(c, op.source), i64)


def _allocation(c: Converter, old: SSAValue) -> SSAValue:
    """The address that offsets count from. A view has only its first element's."""
    view = view_of(c, old)
    if (offset := view.type.get_offset()) is None:
        raise unsupported("the base of a memref whose offset is not constant", c.location)
    return c.gep(storage_type(view.type.element_type), emit(c, view.address, ptr), -offset)


def _window(
    c: Converter, op: memref.SubviewOp | memref.ReinterpretCastOp
) -> tuple[list[Operand], ...]:
    """Offsets, sizes and strides."""
    static = (op.static_offsets, op.static_sizes, op.static_strides)
    pairs = zip(static, (op.offsets, op.sizes, op.strides), strict=True)
    return tuple(_mixed(c, numbers.get_values(), values) for numbers, values in pairs)


@rule
def _reinterpret_cast(c: Converter, op: memref.ReinterpretCastOp) -> Results:
    type, (offsets, sizes, strides) = _result_type(op), _window(c, op)
    address = c.gep(storage_type(type.element_type), _allocation(c, op.source), *offsets)
    return View(type, address, sizes, strides)


@rule
def _subview(c: Converter, op: memref.SubviewOp) -> Results:
    source, type = view_of(c, op.source), _result_type(op)
    offsets, sizes, steps = _window(c, op)
    strides = list(map(c.times, steps, known(c, source.strides)))
    # The result may leave out dimensions of size one; their strides never count.
    kept: list[int] = []
    for axis, size in enumerate(op.static_sizes.get_values()):
        if type.get_shape()[len(kept) : len(kept) + 1] == (size,):
            kept.append(axis)
    address = _element(c, source, offsets)
    return View(type, address, [sizes[axis] for axis in kept], [strides[axis] for axis in kept])


@rule
def _view(c: Converter, op: memref.ViewOp) -> Results:
    type = _result_type(op)
    address = c.offset(data_address(c, op.source), c.as_index(op.byte_shift))
    return _dense(c, type, address, _mixed(c, type.get_shape(), op.sizes))


def _groups(op: memref.AlterShapeOperation) -> list[list[int]]:
    return [[axis.value.data for axis in group] for group in op.reassociation]


@rule
def _collapse_shape(c: Converter, op: memref.CollapseShapeOp) -> Results:
    source, groups = view_of(c, op.src), _groups(op)
    sizes = [c.times(*known(c, [source.sizes[axis] for axis in group])) for group in groups]
    # A dimension of size one may have any stride.
    inner = [[axis for axis in group if source.sizes[axis] != 1] or group for group in groups]
    return View(_result_type(op), source.address, sizes, [source.strides[g[-1]] for g in inner])


@rule
def _expand_shape(c: Converter, op: memref.ExpandShapeOp) -> Results:
    source = view_of(c, op.src)
    sizes = _mixed(c, op.static_output_shape.get_values(), op.output_shape)
    strides: list[Operand] = []
    for group, stride in zip(_groups(op), known(c, source.strides), strict=True):
        strides += contiguous_strides(c, stride, [sizes[axis] for axis in reversed(group)])[::-1]
    return View(_result_type(op), source.address, sizes, strides or [1] * len(sizes))
