"""Ops on values: constants, conversions, aggregates and complex arithmetic."""

from collections.abc import Sequence
from enum import IntEnum
from typing import ClassVar, cast

from xdsl.dialects import builtin
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FunctionType,
    IndexType,
    IntegerAttr,
    StringAttr,
    i1,
    i64,
)
from xdsl.ir import Attribute
from xdsl.irdl import (
    attr_def,
    irdl_op_definition,
    operand_def,
    opt_attr_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import (
    Commutative,
)
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa

from .base import (
    SIGNATURE,
    PureOp,
)
from .constraints import (
    ARRAY,
    COMPLEX,
    COMPOSITE,
    OPTIONAL_ARGUMENT,
    REF_OR_BOX,
    TYPE,
    Is,
    Keyword,
    Number,
    require,
)
from .queries import (
    has_dynamic_size,
    is_polymorphic,
    member_type,
)
from .records import RecordType
from .syntax import Parts
from .types import (
    AnyInteger,
    AnyReference,
    BaseBoxType,
    BoxProcType,
    CharacterType,
    LogicalType,
    ReferenceType,
    SequenceType,
    TypeDescType,
    VectorType,
    WrapperType,
)


class _ConstantOp(PureOp):
    intype = result_def()

    SYNTAX: ClassVar[str] = "type($intype) attr-dict"


@irdl_op_definition
class UndefOp(_ConstantOp):
    """Any value of a type."""

    name = "fir.undefined"


@irdl_op_definition
class ZeroOp(_ConstantOp):
    """The value whose bits are all zero."""

    name = "fir.zero_bits"


@irdl_op_definition
class AbsentOp(_ConstantOp):
    """What is passed for an OPTIONAL argument that is left out."""

    name = "fir.absent"

    intype = result_def(OPTIONAL_ARGUMENT)


@irdl_op_definition
class StringLitOp(PureOp):
    """A string of `size` characters: the bytes of `value`, or the code points in `xlist`."""

    name = "fir.string_lit"

    value = opt_attr_def(StringAttr | BytesAttr)
    xlist = opt_attr_def(Is("a list of code points", ArrayAttr | DenseIntOrFPElementsAttr))
    size = attr_def(Number(i64))
    res = result_def(CharacterType)

    SYNTAX: ClassVar[str] = "custom<text>($value, $xlist) `(` $size `)` attr-dict `:` type($res)"

    @classmethod
    def parse_text(cls, parser: Parser, parts: Parts) -> None:
        text = parser.parse_attribute()
        parts.entries["value" if isinstance(text, StringAttr | BytesAttr) else "xlist"] = text

    def print_text(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_attribute(self.attributes["xlist" if self.value is None else "value"])

    def verify_(self) -> None:
        require((self.value is None) != (self.xlist is None), "needs one of value and xlist")
        require(self.size.value.data >= 0, "the size must not be negative")
        if isa(self.xlist, ArrayAttr):
            require(isa(self.xlist, ArrayAttr[IntegerAttr]), "code points must be integers")


@irdl_op_definition
class TypeDescOp(PureOp):
    """The runtime's description of a type."""

    name = "fir.type_desc"

    in_type = prop_def(TYPE)
    res = result_def(TypeDescType)

    SYNTAX: ClassVar[str] = "$in_type attr-dict"

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        parts.types["res"] = [TypeDescType(parts.entries["in_type"])]

    def verify_(self) -> None:
        require(self.res.type.element_type == self.in_type, "must return in_type's !fir.tdesc")


_ADDRESS = AnyReference | TypeDescType | FunctionType | builtin.MemRefType
_WHOLE = AnyInteger | LogicalType
_VECTOR = VectorType | builtin.VectorType
_CONVERSIONS = (
    _WHOLE | builtin.AnyFloat,
    _WHOLE | _ADDRESS,
    builtin.ComplexType,
    BaseBoxType,
    BoxProcType,
    RecordType,
    _VECTOR,
)
"""`fir.convert` goes between two types of one row."""


@irdl_op_definition
class ConvertOp(PureOp):
    """Fortran's conversion between numbers or logicals; otherwise the same bits, retyped."""

    name = "fir.convert"

    value = operand_def()
    res = result_def()

    SYNTAX: ClassVar[str] = "$value" + SIGNATURE

    def verify_(self) -> None:
        ends = self.value.type, self.res.type
        # An `!llvm.ptr` is an address too, and is told by name to keep that dialect unloaded.
        source, target = (ReferenceType(i1) if t.name == "llvm.ptr" else t for t in ends)
        if is_polymorphic(source) and is_polymorphic(target):
            return  # Flang passes an allocatable's descriptor in place, as a box.
        if source != target and not any(
            isinstance(source, row) and isinstance(target, row) for row in _CONVERSIONS
        ):
            raise VerifyException(f"invalid type conversion from {ends[0]} to {ends[1]}")


@irdl_op_definition
class VolatileCastOp(PureOp):
    """Adds or removes `volatile`."""

    name = "fir.volatile_cast"

    value = operand_def(REF_OR_BOX)
    res = result_def(REF_OR_BOX)

    SYNTAX: ClassVar[str] = "$value" + SIGNATURE

    def verify_(self) -> None:
        source, target = self.value.type, self.res.type
        # A volatile pointer has a volatile descriptor too.
        while isinstance(source, WrapperType) and type(source) is type(target):
            source, target = source.element_type, cast(WrapperType, target).element_type
        require(source == target, "the types must only differ in volatility")


def _verify_path(aggregate: Attribute, path: ArrayAttr[Attribute]) -> None:
    """Check the steps through records and tuples, as far as the first array or string."""
    steps = iter(path)
    for step in steps:
        if isinstance(aggregate, SequenceType | CharacterType | VectorType):
            return
        if isinstance(step, StringAttr):
            member = member_type(aggregate, step.data)
            next(steps, None)  # A component's name is followed by its record's type.
        else:
            member = member_type(aggregate, step.value.data) if isa(step, IntegerAttr) else None
        if member is None:
            raise VerifyException(f"{aggregate} has no member {step}")
        aggregate = member


@irdl_op_definition
class ExtractValueOp(PureOp):
    """A member of an aggregate value."""

    name = "fir.extract_value"

    adt = operand_def(COMPOSITE)
    coor = prop_def(ARRAY)
    res = result_def()

    SYNTAX: ClassVar[str] = "$adt `,` $coor" + SIGNATURE

    def verify_(self) -> None:
        _verify_path(self.adt.type, self.coor)


@irdl_op_definition
class InsertValueOp(PureOp):
    """An aggregate value with one member replaced."""

    name = "fir.insert_value"

    adt = operand_def(COMPOSITE)
    val = operand_def()
    coor = prop_def(ARRAY)
    res = result_def(COMPOSITE)

    SYNTAX: ClassVar[str] = "$adt `,` $val `,` $coor" + SIGNATURE

    def verify_(self) -> None:
        _verify_path(self.adt.type, self.coor)


@irdl_op_definition
class InsertOnRangeOp(PureOp):
    """An array value with a run of elements, consecutive in memory, set to one value."""

    name = "fir.insert_on_range"

    seq = operand_def(SequenceType)
    val = operand_def()
    coor = prop_def(DenseIntOrFPElementsAttr[IndexType])
    res = result_def(SequenceType)

    SYNTAX: ClassVar[str] = "$seq `,` $val custom<range>($coor)" + SIGNATURE

    @property
    def bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        """The indices, from zero, of the first and of the last element."""
        values = self.coor.get_values()
        return values[::2], values[1::2]

    @classmethod
    def parse_range(cls, parser: Parser, parts: Parts) -> None:
        def indices(keyword: str) -> list[int]:
            parser.parse_keyword(keyword)
            return parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_integer)

        first, last = indices("from"), indices("to")
        require(len(first) == len(last), "both ends of the range must have one rank")
        values = [index for pair in zip(first, last, strict=True) for index in pair]
        require(all(0 <= index < 2**63 for index in values), "an index is out of range")
        vector = builtin.VectorType(IndexType(), [len(values)])
        parts.entries["coor"] = DenseIntOrFPElementsAttr.from_list(vector, values)

    def print_range(self, printer: Printer) -> None:
        first, last = (", ".join(map(str, indices)) for indices in self.bounds)
        printer.print_string(f" from ({first}) to ({last})")

    def verify_(self) -> None:
        require(not has_dynamic_size(self.seq.type), "needs an array of constant size")
        first, last = self.bounds
        require(first and len(first) == len(last), "needs a pair of indices for each dimension")
        require(min(*first, *last) >= 0, "an index is negative")
        require(list(reversed(first)) <= list(reversed(last)), "the range is empty")


class _SameTypeOp(PureOp):
    """An op whose operands have the type of its result."""

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        (spelled,) = parts.types.values()
        parts.types |= dict.fromkeys(parts.operands, spelled)

    def verify_(self) -> None:
        types = {*self.operand_types, *self.result_types}
        require(len(types) == 1, "operands and result must have one type")


@irdl_op_definition
class NoReassocOp(_SameTypeOp):
    """Parentheses in the source, across which arithmetic may not be reordered."""

    name = "fir.no_reassoc"

    val = operand_def()
    res = result_def()

    SYNTAX: ClassVar[str] = "$val attr-dict `:` type($res)"


@irdl_op_definition
class NegcOp(_SameTypeOp):
    """Complex negation."""

    name = "fir.negc"

    operand = operand_def(COMPLEX)
    result = result_def()

    SYNTAX: ClassVar[str] = "$operand attr-dict `:` type($result)"


class _ComplexPairOp(PureOp):
    lhs = operand_def(COMPLEX)
    rhs = operand_def(COMPLEX)
    fastmath = prop_def(FastMathFlagsAttr, default_value=FastMathFlagsAttr("none"))


class ComplexArithmeticOp(_SameTypeOp, _ComplexPairOp):
    """Arithmetic on two complex numbers."""

    result = result_def()

    SYNTAX: ClassVar[str] = "$lhs `,` $rhs attr-dict `:` type($result)"


@irdl_op_definition
class AddcOp(ComplexArithmeticOp):
    name = "fir.addc"

    traits = traits_def(Commutative())


@irdl_op_definition
class SubcOp(ComplexArithmeticOp):
    name = "fir.subc"


@irdl_op_definition
class MulcOp(ComplexArithmeticOp):
    name = "fir.mulc"

    traits = traits_def(Commutative())


@irdl_op_definition
class DivcOp(ComplexArithmeticOp):
    name = "fir.divc"


CmpcPredicate = IntEnum(
    "CmpcPredicate", "FALSE OEQ OGT OGE OLT OLE ONE ORD UEQ UGT UGE ULT ULE UNE UNO TRUE", start=0
)
"""The predicates of `arith.cmpf`. Fortran's `==` is OEQ and its `/=` is UNE."""


@irdl_op_definition
class CmpcOp(_ComplexPairOp):
    """Compares two complex numbers."""

    name = "fir.cmpc"

    predicate = attr_def(Keyword(i64, CmpcPredicate, quoted=True))
    res = result_def(Is("a logical", builtin.IntegerType | LogicalType))

    SYNTAX: ClassVar[str] = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        parts.types |= {"rhs": parts.types["lhs"], "res": [i1]}

    def verify_(self) -> None:
        require(self.lhs.type == self.rhs.type, "both operands must have one type")
