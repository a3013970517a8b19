"""What each procedure expects of its caller, read from the IR before lowering erases it.

A function's type says how an argument is passed. Only the `fir.declare` of a dummy has its intent,
and the formulas of its extents.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, Literal

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import (
    ComplexType,
    IndexType,
    IntegerType,
    MemRefType,
    ModuleOp,
    NoneAttr,
    Signedness,
    StringAttr,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.utils.hints import isa

from xomp.abi import layout
from xomp.abi.names import ENTRY_POINTS, PROCEDURE, link_name, source_name
from xomp.analysis.formulas import Formula, formula_of
from xomp.dialects import fir, llvm
from xomp.dialects.fir import FortranVariableFlags as Flag

_REALS = {"f16": "e", "f32": "f", "f64": "d", "f80": "g"}
_COMPLEXES = {"f32": "F", "f64": "D", "f80": "G"}
ANY_STRING = np.dtype("S")


class Way(Enum):
    VALUE = auto()
    ADDRESS = auto()
    DESCRIPTOR = auto()
    STRING = auto()
    """An address, with a length after all other arguments."""
    VIEW = auto()
    """A memref of dynamic shape: an address, then its sizes, then its strides."""


@dataclass(frozen=True)
class Dummy:
    """An argument, or a function's result."""

    name: str
    way: Way
    element: Attribute
    dtype: np.dtype[Any] | None
    """None for an `!llvm.ptr`, which takes any."""
    extents: tuple[Formula | None, ...] | None = ()
    """None for any rank; an extent is None where it is assumed or beyond a formula."""
    order: Literal["F", "C"] | None = None
    """In which the elements must be contiguous, if they must."""
    length: Formula | None = None
    """Of a string, unless that is assumed."""
    flags: frozenset[str] = frozenset()

    @property
    def is_optional(self) -> bool:
        return Flag.OPTIONAL in self.flags

    @property
    def may_be_written(self) -> bool:
        return not (self.way is Way.VALUE or {Flag.INTENT_IN, Flag.VALUE} & self.flags)

    @property
    def is_returned(self) -> bool:
        """Whether a call that leaves this argument out gets its value back."""
        is_sized = self.dtype != ANY_STRING or self.length is not None
        is_out = Flag.INTENT_OUT in self.flags and not self.is_optional
        return is_out and self.extents == () and is_sized

    @property
    def is_logical(self) -> bool:
        return isinstance(self.element, fir.LogicalType) or self.element == IntegerType(1)


@dataclass(frozen=True)
class Interface:
    name: str
    """`module.procedure`, or a name alone."""
    symbol: str
    dummies: tuple[Dummy, ...] = ()
    result: Dummy | None = None
    obstacle: str | None = None
    """Why Python cannot call it."""


class _Unsupported(Exception):
    pass


def read_interfaces(module: ModuleOp) -> list[Interface]:
    """Those of the procedures that the module defines, but not of its main program."""
    functions = (op for op in module.ops if isinstance(op, func.FuncOp | llvm.FuncOp))
    return [
        _interface(function)
        for function in functions
        if function.body.blocks and function.sym_name.data not in ENTRY_POINTS
    ]


def _interface(function: func.FuncOp | llvm.FuncOp) -> Interface:
    symbol = function.sym_name.data
    parts = PROCEDURE.fullmatch(symbol)
    known = Interface(
        ".".join(filter(None, parts.groups())) if parts else symbol, link_name(symbol)
    )
    try:
        return replace(known, result=_result(function), dummies=tuple(_dummies(function)))
    except _Unsupported as reason:
        return replace(known, obstacle=str(reason))


def _dummies(function: func.FuncOp | llvm.FuncOp) -> Iterator[Dummy]:
    entry = function.body.blocks[0]
    declarations = {
        source_name(op.uniq_name.data): op
        for op in entry.ops
        if isinstance(op, fir.DeclareOp) and op.dummy_scope
    }
    for position, argument in enumerate(entry.args):
        stated: Mapping[str, Attribute] = (
            function.arg_attrs.data[position].data if function.arg_attrs else {}
        )
        given = stated.get("fir.bindc_name")
        name = given.data if isinstance(given, StringAttr) else f"arg{position}"
        if "llvm.byval" in stated:
            raise _Unsupported(f"'{name}' is a structure passed by value")
        yield _declared(_dummy(name, argument.type), declarations.get(name))


def _result(function: func.FuncOp | llvm.FuncOp) -> Dummy | None:
    ends = (block.last_op for block in function.body.blocks)
    end = next((op for op in ends if isinstance(op, func.ReturnOp | llvm.ReturnOp)), None)
    if end is None or not end.operands:
        return None
    value, *others = end.operands
    is_array = isinstance(value.type, fir.SequenceType)
    result = _dummy("result", fir.ReferenceType(value.type) if is_array else value.type)
    if is_array and isinstance(load := value.owner, fir.LoadOp):
        declaration = load.memref.owner
        result = _declared(result, declaration if isinstance(declaration, fir.DeclareOp) else None)
    is_plain = result.way is Way.VALUE or (is_array and result.dtype != ANY_STRING)
    if others or not is_plain or None in (result.extents or ()):
        raise _Unsupported("its result is not a number, a logical or an array of known shape")
    return result


def _dummy(name: str, type: Attribute) -> Dummy:
    """As much as the type alone says."""
    if fir.is_allocatable(type) or fir.is_pointer(type) or fir.is_polymorphic(type):
        raise _Unsupported(f"'{name}' is allocatable, a pointer or polymorphic")
    if isinstance(type, llvm.LLVMPointerType):
        return Dummy(name, Way.ADDRESS, type, None, None, "C")
    if isa(type, MemRefType) and isinstance(type.layout, NoneAttr):
        sizes = tuple(Formula.of(size) if size >= 0 else None for size in type.get_shape())
        way = Way.VIEW if None in sizes else Way.ADDRESS
        return Dummy(name, way, type.element_type, _dtype(name, type.element_type), sizes, "C")
    if isinstance(type, fir.BoxCharType):
        element = fir.CharacterType(type.kind, None)
        return Dummy(name, Way.STRING, element, _dtype(name, element), order="F")
    data, element = fir.data_type(type), fir.scalar_type(type)
    dtype = _dtype(name, element)
    if isinstance(type, fir.BaseBoxType):
        extents = None if fir.is_assumed_rank(type) else (None,) * fir.rank_of(type)
        return Dummy(name, Way.DESCRIPTOR, element, dtype, extents)
    if isinstance(type, fir.AnyReference):
        shape = data.shape if isinstance(data, fir.SequenceType) else ()
        extents = tuple(None if extent is None else Formula.of(extent) for extent in shape)
        return Dummy(name, Way.ADDRESS, element, dtype, extents, "F")
    if dtype.char in "eGVS":
        raise _Unsupported(f"'{name}' is a {element} passed by value")
    return Dummy(name, Way.VALUE, element, dtype)


def _declared(dummy: Dummy, declaration: fir.DeclareOp | None) -> Dummy:
    if declaration is None:
        return dummy
    is_record = isinstance(fir.scalar_type(declaration.res.type), fir.RecordType)
    if is_record and not isinstance(dummy.element, fir.RecordType):
        # A `type(c_ptr), value` is passed as the address that it holds.
        return _dummy(dummy.name, llvm.LLVMPointerType())
    flags = frozenset[str](declaration.fortran_attrs.data if declaration.fortran_attrs else ())
    dummy = replace(dummy, flags=flags, order="F" if Flag.CONTIGUOUS in flags else dummy.order)
    if dummy.dtype == ANY_STRING and declaration.typeparams:
        dummy = replace(dummy, length=formula_of(declaration.typeparams[0]))
    if declaration.shape and dummy.way is not Way.DESCRIPTOR:
        dummy = replace(dummy, extents=tuple(map(formula_of, _extents(declaration.shape))))
    return dummy


def _extents(shape: SSAValue) -> tuple[SSAValue, ...]:
    op = shape.owner
    if not isinstance(op, fir.ShapeOp | fir.ShapeShiftOp):
        raise _Unsupported("an array's shape is not a 'fir.shape'")
    return tuple(op.operands)[1::2] if isinstance(op, fir.ShapeShiftOp) else tuple(op.operands)


def _dtype(name: str, element: Attribute) -> np.dtype[Any]:
    match element:
        case IntegerType(bitwidth=1) | fir.LogicalType(kind=1):
            return np.dtype(bool)
        case IntegerType(bitwidth=8 | 16 | 32 | 64) | IndexType() | fir.LogicalType():
            signedness = element.signedness.data if isinstance(element, IntegerType) else None
            return np.dtype(f"{'iu'[signedness is Signedness.UNSIGNED]}{layout.size_of(element)}")
        case fir.CharacterType(kind=1):
            return np.dtype(f"S{element.length or ''}")
        case fir.RecordType() if not fir.has_dynamic_size(element):
            return _structure(name, element)
        case _ if isa(element, ComplexType) and element.element_type.name in _COMPLEXES:
            return np.dtype(_COMPLEXES[element.element_type.name])
        case _ if element.name in _REALS:
            return np.dtype(_REALS[element.name])
        case _:
            raise _Unsupported(f"NumPy has no dtype for the {element.name} of '{name}'")


def _structure(name: str, record: fir.RecordType) -> np.dtype[Any]:
    """An array component has its dimensions reversed, as NumPy's are always in C order."""
    formats: list[Any] = []
    for field, type in record.fields:
        shape = type.shape[::-1] if isinstance(type, fir.SequenceType) else ()
        formats.append((_dtype(f"{name}%{field}", fir.unwrap_sequence(type)), shape))
    return np.dtype(
        {
            "names": [field for field, _ in record.fields],
            "formats": formats,
            "offsets": [layout.field_offset(record, index) for index in range(len(formats))],
            "itemsize": layout.size_of(record),
        }
    )
