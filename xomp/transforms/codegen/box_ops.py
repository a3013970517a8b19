"""Making descriptors (`fir.embox`, `fir.rebox`) and asking them questions."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i8, i32, i64
from xdsl.ir import Attribute, SSAValue

from xomp.abi import descriptor
from xomp.abi.descriptor import Dim, Field, Kind
from xomp.abi.layout import storage_type
from xomp.dialects import fir
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.rewrite import Operand, ptr
from xomp.transforms.codegen.arrays import (
    Slice,
    bounds_of,
    contiguous_strides,
    element_size,
    part_offset,
    slice_of,
)
from xomp.transforms.codegen.boxes import (
    NULL,
    Box,
    Dimension,
    Element,
    box_of,
    build_box,
    describe,
    kind_of,
)
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.values import Value, emit, member

_ASSUMED_SIZE_EXTENT = -1


def _declared_element(c: Converter, scalar: Attribute, lengths: Sequence[Operand] = ()) -> Element:
    size = element_size(c, scalar, lengths)
    return Element(size, descriptor.type_code(scalar), describe(c, scalar))


def _dynamic_element(c: Converter, box: Box) -> Element:
    return Element(box.field(c, Field.ELEM_LEN), box.field(c, Field.TYPE), box.description(c))


def _whole(c: Converter, lower: Operand, extent: Operand, stride: Operand) -> Dimension:
    """An empty dimension has the lower bound 1, whatever was declared."""
    if isinstance(extent, int):
        lower = lower if extent else 1
    elif lower != 1:
        lower = c.select(c.icmp("eq", extent, 0), 1, lower)
    return Dimension(lower, extent, stride)


def _section(
    c: Converter,
    type: Attribute,
    base: Value,
    element: Element,
    dims: Sequence[Dimension],
    slice: Slice,
    offset: Operand,
) -> Box:
    """The box of a slice of an array with these dimensions, `offset` bytes into each element."""
    if slice.subscripts:
        kept: list[Dimension] = []
        for (lower, _, stride), (first, last, step) in zip(dims, slice.subscripts, strict=True):
            offset = c.plus(offset, c.times(c.minus(first, lower), stride))
            if last is not None:
                extent = c.at_least(c.trip_count(first, last, step), 0)
                kept.append(Dimension(1, extent, c.times(stride, step)))
    elif slice.path or slice.substring:
        kept = [dimension._replace(lower_bound=1) for dimension in dims]
    else:
        kept = [_whole(c, *dimension) for dimension in dims]
    if len(kept) != fir.rank_of(type):
        raise CompileError(f"an array of rank {len(kept)} does not fit {type}", c.location)
    if offset != 0:
        base = c.offset(emit(c, base, ptr), offset)
    return build_box(c, type, base, element, kept)


def _substring(c: Converter, element: Element, part: Attribute, slice: Slice) -> Element:
    if slice.substring and isinstance(part, fir.CharacterType):
        return element._replace(size=c.times(slice.substring[1], part.kind))
    return element


@rule
def _embox(c: Converter, op: fir.EmboxOp) -> Results:
    if op.accessMap is not None or (op.allocator_idx is not None and op.allocator_idx.value.data):
        raise unsupported("fir.embox with a layout map or an allocator", op)
    type, array = op.results[0].type, fir.unwrap_reference(op.memref.type)
    whole, lengths = fir.unwrap_sequence(array), c.indices(op.typeparams)
    bounds, slice = bounds_of(c, op.shape), slice_of(c, op.slice)
    offset, part = part_offset(c, whole, slice)

    source = box_of(c, op.sourceBox) if op.sourceBox else None
    if source and fir.is_polymorphic(type) and not slice.path:
        element = _dynamic_element(c, source)
    else:
        # A polymorphic box takes its type from the data, and so does an open length.
        declared = fir.scalar_type(type)
        is_open = fir.is_polymorphic(type) or (fir.has_dynamic_size(declared) and not lengths)
        element = _declared_element(c, part if is_open else declared, lengths)
    if source:
        stride = source.field(c, Field.ELEM_LEN)
    else:
        stride = element_size(c, whole, lengths) if slice.path or slice.substring else element.size

    extents = bounds.extents
    if extents is None:
        shape = array.shape if isinstance(array, fir.SequenceType) else ()
        extents = [extent or 0 for extent in shape] or [0] * fir.rank_of(type)
    lower = bounds.lower or [1] * len(extents)
    dims = list(map(Dimension, lower, extents, contiguous_strides(c, stride, extents)))
    return _section(c, type, c[op.memref], _substring(c, element, part, slice), dims, slice, offset)


@rule
def _rebox(c: Converter, op: fir.ReboxOp) -> Results:
    box, type = box_of(c, op.box), op.results[0].type
    bounds, slice = bounds_of(c, op.shape), slice_of(c, op.slice)
    offset, part = part_offset(c, fir.scalar_type(op.box.type), slice)

    declared = fir.scalar_type(type)
    if slice.path:
        element = _declared_element(c, part)
    elif fir.is_polymorphic(type):
        element = _dynamic_element(c, box)
    elif fir.has_dynamic_size(declared):
        element = _declared_element(c, declared)._replace(size=box.field(c, Field.ELEM_LEN))
    else:
        element = _declared_element(c, declared)

    axes = range(fir.rank_of(op.box.type))
    if bounds.extents is not None and not op.slice:
        # A pointer's bounds are remapped: the target is contiguous after its first stride.
        first = box.dim(c, 0, Dim.STRIDE) if axes else element.size
        extents, strides = bounds.extents, contiguous_strides(c, first, bounds.extents)
    else:
        extents = [0 if slice.subscripts else box.dim(c, axis, Dim.EXTENT) for axis in axes]
        strides = [box.dim(c, axis, Dim.STRIDE) for axis in axes]
    dims = list(map(Dimension, bounds.lower or [1] * len(extents), extents, strides))
    return _section(c, type, box.base(c), _substring(c, element, part, slice), dims, slice, offset)


@rule
def _rebox_assumed_rank(c: Converter, op: fir.ReboxAssumedRankOp) -> Results:
    type = op.results[0].type
    result = c.alloca(storage_type(type))
    description = NULL if fir.is_polymorphic(type) else describe(c, fir.scalar_type(type))
    c.call_library(
        "_FortranACopyAndUpdateDescriptor",
        None,
        *(result, c.get(op.box), emit(c, description, ptr)),
        *(c.const(int(kind_of(type)), i8), c.const(op.lbs_modifier.value.data, i32)),
    )
    return result


# Inquiries


@rule
def _box_addr(c: Converter, op: fir.BoxAddrOp) -> Results:
    if isinstance(op.val.type, fir.BaseBoxType):
        return box_of(c, op.val).base(c)
    return member(c, c[op.val], 0) if isinstance(op.val.type, fir.BoxCharType) else c[op.val]


@rule
def _box_dims(c: Converter, op: fir.BoxDimsOp) -> Results:
    box, axis = box_of(c, op.val), c.as_index(op.dim)
    return [box.dim(c, axis, part) if op.results[part].first_use else 0 for part in Dim]


_FIELDS = {
    fir.BoxEleSizeOp: Field.ELEM_LEN,
    fir.BoxRankOp: Field.RANK,
    fir.BoxTypeCodeOp: Field.TYPE,
}
_TESTS = {
    fir.BoxIsAllocOp: (Field.ATTRIBUTE, "eq", Kind.ALLOCATABLE),
    fir.BoxIsPtrOp: (Field.ATTRIBUTE, "eq", Kind.POINTER),
    fir.BoxIsArrayOp: (Field.RANK, "ne", 0),
}


@rule
def _box_field(c: Converter, op: fir.BoxEleSizeOp | fir.BoxRankOp | fir.BoxTypeCodeOp) -> Results:
    return c.fit(box_of(c, op.operands[0]).field(c, _FIELDS[type(op)]), op.results[0])


@rule
def _box_test(c: Converter, op: fir.BoxIsAllocOp | fir.BoxIsPtrOp | fir.BoxIsArrayOp) -> Results:
    field, predicate, value = _TESTS[type(op)]
    return c.icmp(predicate, box_of(c, op.val).field(c, field), int(value))


@rule
def _box_tdesc(c: Converter, op: fir.BoxTypeDescOp) -> Results:
    return box_of(c, op.box).description(c)


@rule
def _type_desc(c: Converter, op: fir.TypeDescOp) -> Results:
    return describe(c, op.in_type)


@rule
def _box_offset(c: Converter, op: fir.BoxOffsetOp) -> Results:
    """Field 1 of a boxchar is its length, so both kinds of box start with the address."""
    if op.field.value.data == fir.BoxField.BASE_ADDR:
        return c[op.box_ref]
    offset = descriptor.addendum_offset(fir.rank_of(op.box_ref.type))
    return c.offset(c.get(op.box_ref), offset, inbounds=True)


@rule
def _assumed_size_extent(c: Converter, op: fir.AssumedSizeExtentOp) -> Results:
    return _ASSUMED_SIZE_EXTENT


@rule
def _is_assumed_size_extent(c: Converter, op: fir.IsAssumedSizeExtentOp) -> Results:
    return c.icmp("eq", c.as_index(op.val), _ASSUMED_SIZE_EXTENT)


@rule
def _is_assumed_size(c: Converter, op: fir.IsAssumedSizeOp) -> Results:
    return c.call_library("_FortranAIsAssumedSize", i1, c.get(op.val)).results


def _count(c: Converter, old: SSAValue) -> Operand:
    box = box_of(c, old)
    # `box<none>` is how the runtime's functions take a descriptor of any rank.
    if fir.is_assumed_rank(old.type) or (
        fir.is_assumed_type(old.type) and not fir.rank_of(old.type)
    ):
        no_place = c.zero(), c.const(0, i32)
        return c.call_library("_FortranASize", i64, box.emit(c), *no_place).results[0]
    return c.times(*(box.dim(c, axis, Dim.EXTENT) for axis in range(fir.rank_of(old.type))))


@rule
def _box_total_elements(c: Converter, op: fir.BoxTotalElementsOp) -> Results:
    return c.fit(_count(c, op.box), op.results[0])


def _is_contiguous(c: Converter, old: SSAValue, innermost: bool) -> SSAValue:
    box = box_of(c, old)
    if fir.is_assumed_rank(old.type):
        leading = c.const(1 if innermost else descriptor.MAX_RANK, i32)
        return c.call_library("_FortranAIsContiguousUpTo", i1, box.emit(c), leading).results[0]
    size, dense = box.field(c, Field.ELEM_LEN), c.const(1, i1)
    for axis in range(fir.rank_of(old.type))[: 1 if innermost else None]:
        extent = box.dim(c, axis, Dim.EXTENT)
        follows = c.icmp("eq", box.dim(c, axis, Dim.STRIDE), size)
        dense = c.binary("and", dense, c.binary("or", follows, c.icmp("eq", extent, 1)))
        size = c.times(size, extent)
    return c.binary("or", dense, c.icmp("eq", size, 0))


@rule
def _is_contiguous_box(c: Converter, op: fir.IsContiguousBoxOp) -> Results:
    return _is_contiguous(c, op.box, op.innermost is not None)


# Repacking of dummy arrays


def _shallow_copy(c: Converter, target: SSAValue, source: SSAValue) -> None:
    c.call_library("_FortranAShallowCopyDirect", None, target, source, c.zero(), c.const(0, i32))


@rule
def _pack_array(c: Converter, op: fir.PackArrayOp) -> Results:
    """The copy is on the heap even where `stack` would allow otherwise."""
    if fir.is_assumed_rank(op.array.type):
        raise unsupported("fir.pack_array of an assumed-rank array", op)
    original, box = c.get(op.array), box_of(c, op.array)

    def packed() -> Sequence[SSAValue]:
        element = _dynamic_element(c, box)
        axes = range(fir.rank_of(op.array.type))
        lower, extents = ([box.dim(c, i, part) for i in axes] for part in tuple(Dim)[:2])
        dims = list(map(Dimension, lower, extents, contiguous_strides(c, element.size, extents)))
        data = c.allocate(c.times(element.size, *extents))
        copy = build_box(c, op.array.type, data, element, dims).emit(c)
        if op.no_copy is None:
            _shallow_copy(c, copy, original)
        return (copy,)

    def present() -> Sequence[SSAValue]:
        is_empty = c.icmp("eq", emit(c, box.base(c), ptr), 0)
        is_fine = c.binary("or", is_empty, _is_contiguous(c, op.array, op.innermost is not None))
        return c.if_else(is_fine, lambda: (original,), packed)

    return c.if_else(c.icmp("ne", original, 0), present, lambda: (original,))


@rule
def _unpack_array(c: Converter, op: fir.UnpackArrayOp) -> None:
    copy, original = c.get(op.temp), c.get(op.original)
    with c.if_(c.icmp("ne", copy, original)):
        if op.no_copy is None:
            _shallow_copy(c, original, copy)
        c.call_library("free", None, c.load(ptr, copy))
