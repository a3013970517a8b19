"""From a Python value to what a procedure receives, with every check that its dummy allows.

Each argument first becomes a NumPy array. That is the caller's own, uncopied, unless the caller
gave a plain number or string. What is passed is then the array's address, its descriptor or its
one value.
"""

import ctypes
import struct
from collections.abc import Mapping
from functools import cache
from numbers import Complex, Integral, Real
from typing import Any, NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from xomp.abi import descriptor
from xomp.analysis.formulas import size_name
from xomp.api.interfaces import ANY_STRING, Dummy, Flag, Way
from xomp.dialects import fir

Array = NDArray[Any]
_SCALARS: dict[str, type | tuple[type, ...]] = {
    "b": (bool, np.bool_),
    "i": Integral,
    "u": Integral,
    "f": Real,
    "c": Complex,
    "S": (str, bytes),
}
"""The Python values that each kind of dtype takes."""
_ORDERS = {
    "F": "contiguous in Fortran order; see numpy.asfortranarray",
    "C": "contiguous in C order; see numpy.ascontiguousarray",
}


def as_array(dummy: Dummy, value: object) -> Array:
    """Raises TypeError for all that is wrong with a value whatever the other arguments are."""
    array = cast(Array, value) if isinstance(value, np.ndarray) else _scalar(dummy, value)
    is_any_string = dummy.dtype == ANY_STRING and array.dtype.kind == "S"
    if array.dtype.hasobject or not (
        dummy.dtype is None or is_any_string or array.dtype == dummy.dtype
    ):
        _refuse(dummy, f"must have dtype {_spell(dummy.dtype)}, not {array.dtype}")
    if dummy.extents is not None and array.ndim != len(dummy.extents):
        _refuse(dummy, f"must have rank {len(dummy.extents)}, not {array.ndim}")
    if array.ndim > descriptor.MAX_RANK:
        _refuse(dummy, f"must have a rank of at most {descriptor.MAX_RANK}")
    if dummy.order and not array.flags[dummy.order]:
        _refuse(dummy, f"must be {_ORDERS[dummy.order]}")
    if not array.flags.aligned:
        _refuse(dummy, "must be aligned")
    if dummy.may_be_written and not array.flags.writeable:
        _refuse(dummy, "is read-only, but is not declared intent(in)")
    # With `value`, what is passed by address is a copy that the caller makes.
    return array.copy("F") if Flag.VALUE in dummy.flags else array


def _spell(dtype: np.dtype[Any] | None) -> str:
    return "of plain data" if dtype is None else "S" if dtype == ANY_STRING else str(dtype)


def _scalar(dummy: Dummy, value: Any) -> Array:
    given = type(value).__name__
    if dummy.extents or dummy.dtype is None or dummy.dtype.kind not in _SCALARS:
        _refuse(dummy, f"must be a NumPy array, not {given}")
    if {Flag.INTENT_OUT, Flag.INTENT_INOUT} & dummy.flags:
        _refuse(dummy, f"is written, so it must be a NumPy array of rank 0, not {given}")
    kind = "b" if dummy.is_logical else dummy.dtype.kind
    if not isinstance(value, _SCALARS[kind]) or (isinstance(value, bool) and kind != "b"):
        wanted = "bool" if dummy.is_logical else _spell(dummy.dtype)
        _refuse(dummy, f"must have dtype {wanted}, not {given}")
    if kind in "iu" and not np.iinfo(dummy.dtype).min <= value <= np.iinfo(dummy.dtype).max:
        _refuse(dummy, f"must fit in {dummy.dtype}, and {value} does not")
    if kind != "S":
        return np.array(value, dummy.dtype)
    text = bytearray(value.encode() if isinstance(value, str) else value)
    length = dummy.dtype.itemsize or (dummy.length.constant if dummy.length else 0) or 0
    # Unlike `np.array`, this can make a string of no characters.
    return np.ndarray((), f"S{max(len(text), length)}", text.ljust(length))


def facts_of(dummy: Dummy, array: Array) -> dict[str, int]:
    """What this argument gives the formulas of the others' extents."""
    if array.ndim == 0:
        return {dummy.name: int(array)} if array.dtype.kind == "i" else {}
    facts = {size_name(dummy.name, number): size for number, size in enumerate(array.shape)}
    return facts if dummy.way is Way.DESCRIPTOR else {}


def check_shape(dummy: Dummy, array: Array, facts: Mapping[str, int]) -> None:
    """The last extent may be greater than declared: no element changes its place for that."""
    wanted = [extent and extent.value(facts) for extent in dummy.extents or ()]
    for number, (extent, size) in enumerate(zip(wanted, array.shape, strict=False)):
        may_be_longer = dummy.order == "F" and number == array.ndim - 1
        if extent is not None and (size < extent if may_be_longer else size != extent):
            shape = ", ".join("*" if each is None else str(each) for each in wanted)
            _refuse(dummy, f"is declared with shape ({shape}), but has shape {array.shape}")
    length = dummy.length and dummy.length.value(facts)
    if length and (array.itemsize != length if array.ndim else array.itemsize < length):
        _refuse(dummy, f"is declared with length {length}, but has length {array.itemsize}")


def untangle(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Copies of the views that have another argument in their gaps, as two columns may.

    A device maps all the bytes from a view's first element to its last, and two such ranges must
    not overlap.
    """
    return {
        name: array.copy("F")
        for name, array in arrays.items()
        if not array.flags.forc
        and any(np.may_share_memory(array, arrays[other]) for other in arrays if other != name)
        and array.size * array.itemsize < _span(array)
    }


def _span(array: Array) -> int:
    reaches = zip(array.shape, array.strides, strict=True)
    return array.itemsize + sum((size - 1) * abs(stride) for size, stride in reaches)


def new_array(dummy: Dummy, facts: Mapping[str, int]) -> Array:
    """Room for a result, or for an `intent(out)` scalar."""
    sizes = [formula and formula.value(facts) for formula in (*(dummy.extents or ()), dummy.length)]
    *shape, length = sizes
    if None in shape or (dummy.length and length is None):
        _refuse(dummy, "has a size that does not follow from the arguments")
    dtype = f"S{length}" if dummy.length else dummy.dtype
    return np.zeros([size or 0 for size in shape], dtype, "F")


def as_python(dummy: Dummy, array: Array) -> object:
    if array.ndim or array.dtype.kind == "V":
        return array
    if array.dtype.kind == "S":
        return array.item().decode(errors="backslashreplace")
    return bool(array) if dummy.is_logical else array.item()


def words_of(dummy: Dummy, array: Array | None) -> list[Any]:
    """The `ctypes` arguments that stand in a dummy's place. None is an absent optional."""
    if array is None:
        return [None]
    address = ctypes.c_void_p(array.ctypes.data)
    match dummy.way:
        case Way.VALUE:
            return [c_type(array.dtype).from_buffer_copy(array.tobytes())]
        case Way.DESCRIPTOR:
            return [_descriptor(dummy, array)]
        case Way.VIEW:
            strides = (stride // array.itemsize for stride in array.strides)
            return [address, *map(ctypes.c_int64, (*array.shape, *strides))]
        case Way.ADDRESS | Way.STRING:
            return [address]


@cache
def c_type(dtype: np.dtype[Any]) -> Any:
    """A complex number travels as the C structure of its two parts does."""
    if dtype.kind != "c":
        return np.ctypeslib.as_ctypes_type(dtype) if dtype.char != "g" else ctypes.c_longdouble
    part = c_type(np.dtype(dtype.char.lower()))
    return type("Complex", (ctypes.Structure,), {"_fields_": [("real", part), ("imag", part)]})


def _descriptor(dummy: Dummy, array: Array) -> Any:
    """Strides are in bytes on both sides, so any view that NumPy can make has a descriptor."""
    has_addendum = isinstance(dummy.element, fir.RecordType)
    packed = struct.pack(
        "PqiBbBB",
        *(array.ctypes.data, array.itemsize, descriptor.VERSION, array.ndim),
        *(descriptor.type_code(dummy.element), descriptor.Kind.OTHER),
        descriptor.HAS_ADDENDUM * has_addendum,
    )
    for extent, stride in zip(array.shape, array.strides, strict=True):
        packed += struct.pack("qqq", 1, extent, stride)
    # A procedure may copy the descriptor of an assumed rank at its greatest size.
    return ctypes.create_string_buffer(packed, descriptor.size(descriptor.MAX_RANK, True))


def _refuse(dummy: Dummy, complaint: str) -> NoReturn:
    raise TypeError(f"'{dummy.name}' {complaint}")
