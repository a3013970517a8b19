"""Array and structure constructors on a GPU, for elements that are nothing but their bytes."""

from collections.abc import Iterator

from xdsl.dialects.builtin import SymbolRefAttr, i64
from xdsl.ir import Attribute, SSAValue

from xomp.abi.descriptor import Dim, Field
from xomp.abi.layout import field_offset, size_of
from xomp.abi.names import type_description_name
from xomp.dialects import fir
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr, struct
from xomp.transforms.inline_runtime.arrays import dim_address, elements
from xomp.transforms.inline_runtime.assignment import is_flat
from xomp.transforms.inline_runtime.routine import Replacement, Routine, Site, has_known_rank

# Array constructors

_VECTOR = struct(ptr, i64)
"""What we keep in the space that Flang sets aside: the result's descriptor, and the bytes used."""


def _start_vector(r: Routine) -> None:
    vector, result, *_ = r.arguments
    r.b.store(r.b.aggregate(_VECTOR, [result]), vector)


def _element_size(b: Builder, result: SSAValue) -> SSAValue:
    return b.load(i64, b.offset(result, Field.ELEM_LEN.offset))


def _extend(r: Routine, count: SSAValue) -> tuple[SSAValue, SSAValue]:
    """Gives the place for `count` more elements, and the size of one.

    If Flang could tell the length, the result is allocated already. Otherwise it grows here.
    """
    b, vector = r.b, r.arguments[0]
    result, used = (b.extract(b.load(_VECTOR, vector), field) for field in range(2))
    size, old = _element_size(b, result), b.load(ptr, result)
    needed = b.add(used, b.mul(count, size))
    extent = b.load(i64, dim_address(b, result, 0, Dim.EXTENT))
    with b.if_(b.binary("or", b.icmp("eq", old, 0), b.icmp("sgt", needed, b.mul(extent, size)))):
        b.store(new := r.allocate(needed), result)
        b.copy(new, old, used)
        b.call_runtime("free", old)
        for part, value in zip(Dim, (1, b.binary("udiv", needed, size), size), strict=True):
            b.store(b.const(value), dim_address(b, result, 0, part))
    b.store(b.aggregate(_VECTOR, [result, needed]), vector)
    return b.offset(b.load(ptr, result), used), size


def _push_scalar(r: Routine) -> None:
    place, size = _extend(r, r.b.const(1))
    r.b.copy(place, r.arguments[1], size)


def _push_array(r: Routine) -> None:
    b, source = r.b, r.array(1)
    place, _ = _extend(r, source.count(b))
    with elements(b, source, source.packed(b, place)) as (from_, to):
        b.copy(to, from_, source.element_size)


def _has_plain_elements(site: Site, symbols: Symbols) -> bool:
    type, element = site.types[1], fir.scalar_type(site.types[1])
    is_typed = has_known_rank(type) and not fir.is_polymorphic(type)
    is_text = isinstance(element, fir.CharacterType)
    return is_typed and not is_text and is_flat(element, symbols) and size_of(element) > 0


# Default initialisation, with which a structure constructor starts too


def _default_of(record: fir.RecordType, field: str) -> str:
    """The global that holds a component's default value, if it has one."""
    return f"{type_description_name(record.type_name).replace('E.dt.', 'E.di.')}.{field}"


def _is_static(type: Attribute, symbols: Symbols) -> bool:
    """Whether all of its initialisation is in globals that we can name."""
    if not isinstance(type, fir.RecordType):
        return not isinstance(type, fir.BaseBoxType | fir.BoxProcType)
    info = symbols.by_name.get(type.type_name)
    if not isinstance(info, fir.TypeInfoOp):
        return False
    components = (op for op in info.component_info.walk() if isinstance(op, fir.DTComponentOp))
    defaults = (_default_of(type, op.component_name.data) for op in components if op.init_val)
    return all(name in symbols for name in defaults) and all(
        _is_static(fir.unwrap_sequence(field), symbols) for field in type.field_types
    )


def _defaults(type: Attribute, symbols: Symbols, start: int = 0) -> Iterator[tuple[int, str]]:
    """Each offset that has a default value, with the global that holds it."""
    record = fir.unwrap_sequence(type)
    if not isinstance(record, fir.RecordType) or not size_of(record):
        return
    for element in range(start, start + size_of(type), size_of(record)):
        for index, (field, field_type) in enumerate(record.fields):
            offset, name = element + field_offset(record, index), _default_of(record, field)
            yield from (
                [(offset, name)] if name in symbols else _defaults(field_type, symbols, offset)
            )


def _initialize(r: Routine) -> None:
    b = r.b
    with elements(b, r.array(0)) as (address,):
        for offset, name in _defaults(fir.scalar_type(r.site.types[0]), b.symbols):
            variable = b.symbols[name]
            assert isinstance(variable, fir.GlobalOp)
            default = fir.AddrOfOp.create(
                result_types=[fir.ReferenceType(variable.type)],
                properties={"symbol": SymbolRefAttr(name)},
                location=b.location,
            )
            b.insert(default)
            source = b.cast(default.results[0], ptr)
            b.copy(b.offset(address, offset), source, size_of(variable.type))


def _destroy(r: Routine) -> None:
    """A plain record has nothing to free or finalise."""


def _is_plain_record(site: Site, symbols: Symbols) -> bool:
    type, record = site.types[0], fir.scalar_type(site.types[0])
    is_typed = has_known_rank(type) and not fir.is_polymorphic(type)
    return is_typed and is_flat(record, symbols) and _is_static(record, symbols)


REPLACEMENTS = (
    Replacement("InitArrayConstructorVector", _start_vector, _has_plain_elements),
    Replacement("PushArrayConstructorValue", _push_array, _has_plain_elements),
    Replacement("PushArrayConstructorSimpleScalar", _push_scalar),
    Replacement("Initialize", _initialize, _is_plain_record),
    Replacement("Destroy(WithoutFinalization)?", _destroy, _is_plain_record),
)
