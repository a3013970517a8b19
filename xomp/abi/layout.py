"""What each type becomes in `llvm`, and its size and alignment on x86-64.

A type has two images. `llvm_type` is the type of its SSA values and `storage_type` is its type
in memory. They differ for a box, whose value is the address of a descriptor, and for data of
run-time size, which is stored as a run of its elements. Every function accepts FIR, standard and
`llvm` types.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import NamedTuple, TypeGuard, TypeVar

from xdsl.dialects import builtin
from xdsl.dialects.builtin import IntegerType, Signedness, i8, i32, i64
from xdsl.ir import Attribute
from xdsl.utils.hints import isa

from xomp.abi import descriptor
from xomp.dialects import fir, llvm
from xomp.dialects.text.limits import MAX_OBJECT_BYTES

ptr = llvm.LLVMPointerType()
BOXCHAR = llvm.struct_type((ptr, i64))
CACHE_LINE = 64

_T = TypeVar("_T")
_REMEMBERED = 1 << 14


class LayoutError(ValueError):
    """A type that has no place in memory."""


def _by_identity(function: Callable[[Attribute], _T]) -> Callable[[Attribute], _T]:
    """Memoises without hashing the type, which would visit all of it."""
    known: dict[int, tuple[Attribute, _T]] = {}

    @wraps(function)
    def remembering(type: Attribute) -> _T:
        if (entry := known.get(id(type))) is None:
            if len(known) > _REMEMBERED:
                known.clear()
            # Holding the type keeps its id from being reused.
            entry = known[id(type)] = (type, function(type))
        return entry[1]

    return remembering


# `isinstance` alone would leave the parameters of these generic classes unknown, and `isa` is slow.


def is_integer(type: Attribute) -> TypeGuard[IntegerType]:
    return isinstance(type, IntegerType)


def is_complex(type: Attribute) -> TypeGuard[builtin.ComplexType]:
    return isinstance(type, builtin.ComplexType)


def is_memref(type: Attribute) -> TypeGuard[builtin.MemRefType]:
    return isinstance(type, builtin.MemRefType)


def _is_llvm_vector(type: builtin.VectorType) -> bool:
    element = type.element_type
    is_scalar = is_integer(element) or isinstance(element, builtin.AnyFloat) or element == ptr
    return is_scalar and type.get_num_dims() == 1


def static_strides(type: builtin.MemRefType) -> Sequence[int | None]:
    """A memref's strides in elements; None where only known at run time."""
    strides = type.get_strides()
    if strides is None:
        raise LayoutError(f"the layout of {type} is not supported")
    return [None if stride is None or stride < 0 else stride for stride in strides]


@_by_identity
def llvm_type(type: Attribute) -> Attribute:
    """The type of an SSA value. Types of other dialects, such as `omp`'s, stay as they are."""
    if is_memref(type):
        if min(type.get_shape(), default=0) >= 0 and None not in static_strides(type):
            return ptr
        each = llvm.LLVMArrayType(type.get_num_dims(), i64)
        return llvm.struct_type((ptr, each, each))  # The first element, sizes and strides.
    return ptr if isinstance(type, fir.BaseBoxType) else storage_type(type)


@_by_identity
def storage_type(type: Attribute) -> Attribute:
    """The type in memory. For a run-time size, that of one element, or of a byte of a string."""
    match type:
        case fir.ReferenceType() | fir.HeapType() | fir.PointerType() | fir.LLVMPointerType():
            return ptr
        case fir.BoxProcType() | fir.TypeDescType() | builtin.FunctionType():
            return ptr
        case IntegerType():
            return (
                type if type.signedness.data is Signedness.SIGNLESS else IntegerType(type.bitwidth)
            )
        case builtin.IndexType():
            return i64
        case fir.BaseBoxType():
            rank = descriptor.MAX_RANK if fir.is_assumed_rank(type) else fir.rank_of(type)
            return descriptor.struct_type(rank or 0, fir.has_addendum(type))
        case fir.BoxCharType():
            return BOXCHAR
        case fir.KindedType():
            return IntegerType(8 * type.kind)
        case fir.CharacterType():
            unit = IntegerType(8 * type.kind)
            return i8 if type.length is None else llvm.LLVMArrayType(type.length, unit)
        case fir.SequenceType():
            stored = storage_type(type.element_type)
            if not fir.has_dynamic_size(type):
                for extent in type.shape:
                    stored = llvm.LLVMArrayType(extent or 0, stored)
            return stored
        case fir.RecordType():
            if type.len_params:
                raise LayoutError("a derived type with length parameters is not supported")
            fields = [storage_type(field) for field in type.field_types]
            return llvm.struct_type(fields, packed=type.is_packed)
        case builtin.TupleType():
            return llvm.struct_type([storage_type(field) for field in type.types])
        case fir.FieldType() | fir.LenType():
            return i32
        case fir.VectorType():
            return builtin.VectorType(storage_type(type.element_type), (type.length,))
        case builtin.NoneType():
            return llvm.struct_type(())
        case _ if isa(type, builtin.VectorType) and not _is_llvm_vector(type):
            raise LayoutError(f"the type {type} is not supported")
        case _ if is_complex(type):
            return llvm.struct_type((type.element_type, type.element_type))
        case _ if is_memref(type):
            stored = storage_type(type.element_type)
            if min(type.get_shape(), default=0) >= 0:
                for extent in reversed(type.get_shape()):
                    stored = llvm.LLVMArrayType(extent, stored)
            return stored
        case _:
            return type


class _Layout(NamedTuple):
    size: int
    alignment: int
    offsets: tuple[int, ...] = ()


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _power_of_two(size: int) -> int:
    return 1 << max(size - 1, 0).bit_length()


@_by_identity
def _layout(type: Attribute) -> _Layout:
    match stored := storage_type(type):
        case llvm.LLVMPointerType():
            return _Layout(8, 8)
        case llvm.LLVMArrayType():
            element = _layout(stored.type)
            if not 0 <= stored.size.data * max(element.size, 1) <= MAX_OBJECT_BYTES:
                raise LayoutError(f"an array of {stored.size.data} elements cannot be in memory")
            return _Layout(element.size * stored.size.data, element.alignment)
        case llvm.LLVMStructType():
            end, widest, offsets = 0, 1, list[int]()
            for field in map(_layout, stored.types):
                alignment = 1 if llvm.is_packed(stored) else field.alignment
                offsets.append(_round_up(end, alignment))
                end, widest = offsets[-1] + field.size, max(widest, alignment)
            return _Layout(_round_up(end, widest), widest, tuple(offsets))
        case _ if isa(stored, builtin.VectorType):
            size = _power_of_two(size_of(stored.element_type) * stored.element_count())
            return _Layout(size, size)
        case _ if isinstance(stored, IntegerType | builtin.AnyFloat):
            size = _round_up(stored.bitwidth, 8) // 8
            alignment = min(_power_of_two(size), 16)
            return _Layout(_round_up(size, alignment), alignment)
        case _:
            raise LayoutError(f"{type} has no size")


def size_of(type: Attribute) -> int:
    """The bytes from one array element to the next."""
    return _layout(type).size


def align_of(type: Attribute) -> int:
    return _layout(type).alignment


def field_offset(type: Attribute, index: int) -> int:
    """The byte offset of a member of a record, tuple, complex number or struct."""
    return _layout(type).offsets[index]
