"""Questions about FIR types.

An entity's type nests in a fixed order, each layer optional:

    ref < box < heap or ptr < array < scalar > > > >

The `unwrap_` functions peel layers off, and return a type without that layer as it is.
"""

from xdsl.dialects import builtin
from xdsl.ir import Attribute

from .records import RecordType
from .types import (
    AnyReference,
    BaseBoxType,
    BoxType,
    CharacterType,
    ClassType,
    HeapType,
    PointerType,
    SequenceType,
)


def unwrap_reference(type_: Attribute) -> Attribute:
    """What a ref, ptr, heap or llvm_ptr leads to."""
    return type_.element_type if isinstance(type_, AnyReference) else type_


def unwrap_box(type_: Attribute) -> Attribute:
    """The array or scalar that a box describes, without its `heap` or `ptr`."""
    return unwrap_reference(type_.element_type) if isinstance(type_, BaseBoxType) else type_


def unwrap_sequence(type_: Attribute) -> Attribute:
    """An array's element."""
    return type_.element_type if isinstance(type_, SequenceType) else type_


def data_type(type_: Attribute) -> Attribute:
    """The array or scalar behind a reference, a box, or a reference to a box."""
    return unwrap_box(unwrap_reference(type_))


def scalar_type(type_: Attribute) -> Attribute:
    """The innermost layer: an intrinsic type, a record, or `none`."""
    return unwrap_sequence(data_type(type_))


def box_of(type_: Attribute) -> BaseBoxType | None:
    """The box that a type is or refers to."""
    box = unwrap_reference(type_)
    return box if isinstance(box, BaseBoxType) else None


def rank_of(type_: Attribute) -> int:
    """The rank of the data; 0 for a scalar and for an assumed rank."""
    data = data_type(type_)
    return data.rank if isinstance(data, SequenceType) else 0


def is_assumed_rank(type_: Attribute) -> bool:
    data = data_type(type_)
    return isinstance(data, SequenceType) and data.is_assumed_rank


def is_allocatable(type_: Attribute) -> bool:
    """Whether this is the box of an ALLOCATABLE, or a reference to one."""
    return (box := box_of(type_)) is not None and isinstance(box.element_type, HeapType)


def is_pointer(type_: Attribute) -> bool:
    """Whether this is the box of a POINTER, or a reference to one."""
    return (box := box_of(type_)) is not None and isinstance(box.element_type, PointerType)


def is_assumed_type(type_: Attribute) -> bool:
    """Whether this is the box of a `TYPE(*)`, or a reference to one."""
    return isinstance(box_of(type_), BoxType) and isinstance(scalar_type(type_), builtin.NoneType)


def is_polymorphic(type_: Attribute) -> bool:
    """Whether the dynamic type is only known from the box: `CLASS` or `TYPE(*)`."""
    return isinstance(box_of(type_), ClassType) or is_assumed_type(type_)


def is_unlimited_polymorphic(type_: Attribute) -> bool:
    """Whether this is the box of a `CLASS(*)` or `TYPE(*)`, or a reference to one."""
    return box_of(type_) is not None and isinstance(scalar_type(type_), builtin.NoneType)


def has_addendum(box: Attribute) -> bool:
    """Whether a descriptor ends with the address of a type description."""
    return is_polymorphic(box) or isinstance(scalar_type(box), RecordType)


def has_dynamic_size(type_: Attribute) -> bool:
    """Whether the size of a value depends on extents or lengths that its type does not give."""
    match type_:
        case SequenceType():
            return not type_.has_constant_shape or has_dynamic_size(type_.element_type)
        case CharacterType():
            return type_.length is None
        case RecordType():
            return bool(type_.len_params) and any(map(has_dynamic_size, type_.field_types))
        case _:
            return False


def member_type(aggregate: Attribute, index: int | str | None) -> Attribute | None:
    """The type of one member of a record, tuple or complex number, or None if it has none such."""
    match aggregate:
        case RecordType():
            members = aggregate.field_types
            index = aggregate.field_index(index) if isinstance(index, str) else index
        case builtin.TupleType():
            members = aggregate.types.data
        case builtin.ComplexType():
            members = aggregate.parameters * 2
        case _:
            return None
    return members[index] if isinstance(index, int) and 0 <= index < len(members) else None
