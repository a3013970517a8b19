"""Intrinsic assignment between descriptors, for elements that are nothing but their bytes.

The usual case is that both sides exist, conform and do not overlap: a loop, or on a CPU one
`memmove`. A target that is not yet allocated gets its storage first. A CPU leaves every other case
to flang-rt. A GPU also reallocates, and copies through a temporary, by itself.
"""

from dataclasses import replace

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, SSAValue

from xomp.abi import descriptor
from xomp.abi.descriptor import Dim
from xomp.abi.layout import size_of, storage_type
from xomp.dialects import fir
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr
from xomp.transforms.inline_runtime.arrays import Array, dim_address, elements
from xomp.transforms.inline_runtime.routine import Replacement, Routine, Site, has_known_rank


def is_flat(type: Attribute, symbols: Symbols, is_component: bool = False) -> bool:
    """Whether assignment copies its bytes, with no allocation, finalisation or defined part."""
    if not isinstance(type, fir.RecordType):
        return not fir.is_allocatable(type)
    info = symbols.by_name.get(type.type_name)
    if not isinstance(info, fir.TypeInfoOp) or not info.no_final or type.len_params:
        return False
    # FIR does not say which binding is an assignment.
    if is_component and any(isinstance(op, fir.DTEntryOp) for op in info.dispatch_table.walk()):
        return False
    return all(is_flat(fir.unwrap_sequence(field), symbols, True) for field in type.field_types)


def _is_simple(site: Site, symbols: Symbols) -> bool:
    target, source = site.types[:2]
    if not all(has_known_rank(type) and not fir.is_polymorphic(type) for type in (target, source)):
        return False
    if fir.rank_of(source) not in (0, fir.rank_of(target)):
        return False
    element, other = fir.scalar_type(target), fir.scalar_type(source)
    if isinstance(element, fir.CharacterType) and isinstance(other, fir.CharacterType):
        # Assignment to an allocatable may change its length.
        return element.kind == other.kind and not (fir.is_allocatable(target) and _assigns(site))
    return element == other and is_flat(element, symbols)


def _assigns(site: Site) -> bool:
    return "Copy" not in site.name


def _copy(r: Routine, target: Array, source: Array) -> None:
    """The two do not overlap, except that a scalar that is no character may be an element."""
    b, element = r.b, fir.scalar_type(r.site.types[0])
    if isinstance(element, fir.CharacterType):
        with elements(b, target, source) as (to, from_):
            _copy_text(b, element.kind, to, target.element_size, from_, source.element_size)
    elif isinstance(element, fir.RecordType):
        with elements(b, target, source) as (to, from_):
            b.copy(to, from_, size_of(element))
    else:
        type = storage_type(element)
        scalar = None if source.extents else b.load(type, source.base)
        with elements(b, target, source) as (to, from_):
            b.store(scalar or b.load(type, from_), to)


def _copy_text(
    b: Builder, kind: int, to: SSAValue, room: SSAValue, from_: SSAValue, size: SSAValue
) -> None:
    b.copy(to, from_, b.min(room, size))
    with b.loop(size, room, kind) as offset:
        b.store(b.const(ord(" "), storage_type(fir.IntegerType(kind))), b.offset(to, offset))


def _is_text(r: Routine) -> bool:
    return isinstance(fir.scalar_type(r.site.types[0]), fir.CharacterType)


def _may_allocate(r: Routine) -> bool:
    target, source = r.site.types[:2]
    return fir.is_allocatable(target) and fir.rank_of(source) == fir.rank_of(target)


def _assign_on_cpu(r: Routine) -> None:
    b, target, source = r.b, r.array(0), r.array(1)
    if _may_allocate(r):
        with b.if_(b.binary("and", b.icmp("eq", target.base, 0), b.icmp("ne", source.base, 0))):
            _give_storage(r, source)
        target = r.array(0)
    exists = b.all(*(b.icmp("ne", side.base, 0) for side in (target, source)))
    conforms = b.binary("and", exists, target.conforms(b, source))
    contiguous = b.binary("and", conforms, target.is_contiguous(b))
    if len(source.extents) == len(target.extents):
        same_length = b.icmp("eq", target.element_size, source.element_size)
        with b.if_(b.all(contiguous, source.is_contiguous(b), same_length)):
            b.copy(target.base, source.base, target.size(b), "memmove")
            b.ret()
    elif not _is_text(r):
        with b.if_(contiguous):
            _copy(r, target.flattened(b), source)
            b.ret()
    b.if_else(
        b.binary("and", conforms, b.negated(target.may_overlap(b, source))),
        lambda: _copy(r, target, source),
        lambda: r.call(r.site.name, *r.arguments),
    )


def _give_storage(r: Routine, shape: Array) -> None:
    """Allocates the first argument with the bounds of the second."""
    b, (target, source, *_) = r.b, r.arguments
    b.store(r.allocate(shape.size(b)), target)
    strides = shape.packed(b, shape.base).strides
    for d, (extent, stride) in enumerate(zip(shape.extents, strides, strict=True)):
        lower = b.load(i64, dim_address(b, source, d, Dim.LOWER_BOUND))
        lower = b.select(b.icmp("eq", extent, 0), 1, lower)
        for part, value in zip(Dim, (lower, extent, stride), strict=True):
            b.store(value, dim_address(b, target, d, part))


def _assign_on_gpu(r: Routine) -> None:
    b, target, source = r.b, r.array(0), r.array(1)
    garbage: list[SSAValue] = []
    if _may_allocate(r):
        old = target.base
        fits = b.binary("and", b.icmp("ne", old, 0), target.conforms(b, source))
        with b.if_(b.negated(fits)):
            _give_storage(r, source)
        # The source may be part of the old array, which is therefore freed last.
        garbage.append(b.select(fits, b.zero(), old))
        target = r.array(0)
    is_valid = b.binary("and", b.icmp("ne", target.base, 0), target.conforms(b, source))
    with b.if_(b.binary("and", b.negated(is_valid), b.icmp("ne", source.count(b), 0))):
        r.fail("assignment to an array that is not allocated, or has another shape")
    with b.if_(is_valid):
        if source.extents or _is_text(r):
            source, temporary = _apart_from(r, target, source)
            _copy(r, target, source)
            _free(b, temporary)
        else:
            _copy(r, target, source)
    for address in garbage:
        _free(b, address)


def _apart_from(r: Routine, target: Array, source: Array) -> tuple[Array, SSAValue]:
    """The source or a copy of it, and what to free afterwards."""
    b = r.b

    def copied() -> list[SSAValue]:
        copy = source.packed(b, r.allocate(source.size(b)))
        _copy(r, copy, source)
        return [copy.base, copy.base, *copy.strides]

    temporary, base, *strides = b.if_else(
        target.may_overlap(b, source), copied, lambda: [b.zero(), source.base, *source.strides]
    )
    return replace(source, base=base, strides=strides), temporary


def _free(b: Builder, address: SSAValue) -> None:
    with b.if_(b.icmp("ne", address, 0)):
        b.call_runtime("free", address)


def _assign(r: Routine) -> None:
    return _assign_on_gpu(r) if r.site.on_gpu else _assign_on_cpu(r)


def _copy_in(r: Routine) -> None:
    """Makes a contiguous copy of an argument, for a procedure that needs one."""
    type, source = r.site.types[1], r.array(1)
    size = descriptor.size(fir.rank_of(type), fir.has_addendum(type))
    r.b.copy(r.arguments[0], r.arguments[1], size)
    _give_storage(r, source)
    _copy(r, r.array(0), source)


def _copy_out(r: Routine) -> None:
    _copy(r, r.array(0), r.array(1))
    _discard_copy(r)


def _discard_copy(r: Routine) -> None:
    r.b.call_runtime("free", r.b.load(ptr, r.arguments[1]))
    r.b.store(r.b.zero(), r.arguments[1])


def _has_no_target(site: Site, symbols: Symbols) -> bool:
    """The copy of an `intent(in)` argument goes nowhere."""
    target, copy = site.types[:2]
    return target == ptr and _is_simple(site._replace(types=(copy, copy)), symbols)


REPLACEMENTS = (
    Replacement("Assign|AssignTemporary", _assign, _is_simple, on_cpu=True),
    Replacement("CopyInAssign", _copy_in, _is_simple),
    Replacement("CopyOutAssign", _discard_copy, _has_no_target),
    Replacement("CopyOutAssign", _copy_out, _is_simple),
)
