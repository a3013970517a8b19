"""What all `omp` ops share: clause editing, a keyword constructor, syntax and verification.

An op is a list of clause mixins. Its operands follow the method resolution order: the op's own,
then each clause's, left to right, which is how MLIR lays them out.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any, ClassVar, Self, TypeVar

from xdsl.dialects.builtin import (
    BoolAttr,
    DenseArrayBase,
    IndexType,
    IntegerAttr,
    IntegerType,
    LocationAttr,
    StringAttr,
    UnitAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.irdl import (
    AttrConstraint,
    AttrSizedOperandSegments,
    IRDLOperation,
    VerificationContext,
    base,
    region_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

POINTER_TYPES = ("fir.ref", "fir.ptr", "fir.heap", "fir.llvm_ptr", "llvm.ptr", "memref")


@dataclass(frozen=True)
class _PointerLike(AttrConstraint):
    """An address. Types go by name, so that `omp` depends on no other dialect."""

    def verify(self, attr: Attribute, constraint_context: VerificationContext) -> None:
        if attr.name not in POINTER_TYPES:
            raise VerifyException(f"expected a reference, a pointer or a memref, but got {attr}")

    def mapping_type_vars(self, type_var_mapping: object) -> Self:
        return self


POINTER_LIKE = _PointerLike()
INT_LIKE = base(IntegerType) | base(IndexType)
SEGMENTED = (AttrSizedOperandSegments(as_property=True),)
SEGMENT_SIZES = AttrSizedOperandSegments.attribute_name

BLOCK_ARGUMENT_ORDER = (
    "has_device_addr_vars",
    "host_eval_vars",
    "in_reduction_vars",
    "map_vars",
    "private_vars",
    "reduction_vars",
    "task_reduction_vars",
    "use_device_addr_vars",
    "use_device_ptr_vars",
    "loop_lower_bounds",
    "tripCount",
)
"""The operand groups that can have one region argument for each operand, in argument order."""

RULES: dict[type[Operation], list[Callable[[Any], None]]] = {}
"""The verifier's rules for each op or clause class. See `clause_rules.py` and `op_rules.py`."""

_Rule = TypeVar("_Rule", bound=Callable[[Any], None])


def rule(*kinds: type[Operation]) -> Callable[[_Rule], _Rule]:
    """Makes a function part of the verifier of some ops or clauses."""

    def register(check: _Rule) -> _Rule:
        for kind in kinds:
            RULES.setdefault(kind, []).append(check)
        return check

    return register


def require(condition: object, message: str) -> None:
    if not condition:
        raise VerifyException(message)


class OpenMPOp(IRDLOperation):
    """An op of the `omp` dialect, or a clause of one. `templates.py` explains their syntax."""

    FORMAT: ClassVar[str] = "$clauses$attributes"
    """The template of the whole op."""
    SYNTAX: ClassVar[str] = ""
    """The templates of the clauses that this class adds, separated by ` | `."""
    READER: ClassVar[type[Any]]
    WRITER: ClassVar[type[Any]]
    """These follow the templates. The dialect sets them, as they need its ops."""

    @classmethod
    def of(
        cls,
        *,
        location: LocationAttr | None = None,
        result_types: Sequence[Attribute] | None = None,
        attributes: Mapping[str, Attribute] | None = None,
        **fields: Any,
    ) -> Self:
        """Build an op from operands, properties and regions, given by their ODS names.

        A property may be an attribute, or a plain bool, int, str or enum member. Regions that are
        left out are empty, and result types that are fixed need not be given.
        """
        definition = cls.get_irdl_definition()
        operands = [fields.pop(name, None) for name, _ in definition.operands]
        regions = [fields.pop(name, None) or Region() for name, _ in definition.regions]
        if unknown := fields.keys() - definition.properties.keys():
            raise TypeError(f"{cls.name} has no field {', '.join(sorted(unknown))}")
        if result_types is None:
            result_types = [cls.fixed_type(name) for name, _ in definition.results]
        op = cls.build(
            operands=operands,
            result_types=result_types,
            properties={name: cls._as_property(name, value) for name, value in fields.items()},
            attributes=attributes,
            regions=regions,
        )
        if location is not None:
            op.location = location
        return op

    @classmethod
    def property_class(cls, name: str) -> type[Attribute]:
        """The class of attribute that a property holds."""
        constraint = cls.get_irdl_definition().properties[name].constr
        return next(iter(constraint.get_bases() or ()), Attribute)

    @classmethod
    def fixed_type(cls, name: str) -> Attribute:
        """The one type that an operand or result may have."""
        definition = cls.get_irdl_definition()
        constraint = dict((*definition.operands, *definition.results))[name].constr
        return constraint.infer(VerificationContext(), length=1)[0]

    @classmethod
    def _as_property(cls, name: str, value: Any) -> Attribute | None:
        match value:
            case bool() if cls.property_class(name) is UnitAttr:
                return UnitAttr() if value else None
            case bool():
                return BoolAttr.from_bool(value)
            case Enum():
                kind: Any = cls.property_class(name)
                return kind(value)
            case int():
                return IntegerAttr(value, i64)
            case str():
                return StringAttr(value)
            case _:
                return value

    def clause(self, name: str) -> tuple[SSAValue, ...]:
        """The operands of one group, as a tuple even where there is at most one."""
        values: SSAValue | Sequence[SSAValue] | None = getattr(self, name)
        return (values,) if isinstance(values, SSAValue) else tuple(values or ())

    def set_clause(self, name: str, values: Sequence[SSAValue]) -> None:
        """Replace the operands of one group. Region arguments and properties are left alone."""
        groups = {group: self.clause(group) for group, _ in self.get_irdl_definition().operands}
        if name not in groups:
            raise KeyError(f"{self.name} has no operand {name}")
        groups[name] = tuple(values)
        self.operands = [value for group in groups.values() for value in group]
        if SEGMENT_SIZES in self.properties:
            sizes = [len(group) for group in groups.values()]
            self.properties[SEGMENT_SIZES] = DenseArrayBase.from_list(i32, sizes)

    @classmethod
    def bound_clauses(cls) -> tuple[str, ...]:
        """The operand groups that have region arguments, in argument order."""
        return _bound_clauses(cls)

    @classmethod
    def clause_templates(cls) -> Iterator[str]:
        for mixin in cls.__mro__:
            yield from filter(None, vars(mixin).get("SYNTAX", "").split(" | "))

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls.READER(cls, parser).read()

    def print(self, printer: Printer) -> None:
        self.WRITER(self, printer).write()

    def needs_generic_syntax(self) -> bool:
        """Whether MLIR could not read this op back from its custom syntax."""
        return False

    def enclosing_construct(self) -> "OpenMPOp | None":
        """The nearest `omp` op around this one."""
        parent = self.parent_op()
        while parent is not None and not isinstance(parent, OpenMPOp):
            parent = parent.parent_op()
        return parent

    def verify_(self) -> None:
        for mixin in reversed(type(self).__mro__):
            for rule in RULES.get(mixin, ()):
                rule(self)


@cache
def _bound_clauses(kind: type[OpenMPOp]) -> tuple[str, ...]:
    text = kind.FORMAT + "".join(kind.clause_templates())
    return tuple(name for name in BLOCK_ARGUMENT_ORDER if f"$arg({name})" in text)


class RegionOp(OpenMPOp):
    """A construct with one region, whose entry arguments stand for operands of its clauses."""

    region = region_def()

    FORMAT: ClassVar[str] = "$clauses $region$attributes"

    @property
    def entry_block(self) -> Block:
        return self.region.blocks[0]

    def block_args(self, name: str) -> tuple[BlockArgument, ...]:
        """The region arguments that stand for the operands of one group."""
        start = self._first_block_arg(name)
        return self.entry_block.args[start : start + len(self.clause(name))]

    def bind(self, name: str, value: SSAValue) -> BlockArgument:
        """Append an operand to a group, and return the new region argument that stands for it."""
        values = self.clause(name)
        index = self._first_block_arg(name) + len(values)
        self.set_clause(name, (*values, value))
        return self.entry_block.insert_arg(value.type, index)

    def needs_generic_syntax(self) -> bool:
        # Flang maps an assumed-shape dummy by reference, but gives the region its box.
        return any(
            value.type != argument.type
            for name in self.bound_clauses()
            for value, argument in zip(self.clause(name), self.block_args(name), strict=False)
        )

    def _first_block_arg(self, name: str) -> int:
        bound = self.bound_clauses()
        if name not in bound:
            raise KeyError(f"{self.name} has no region arguments for {name}")
        return sum(len(self.clause(earlier)) for earlier in bound[: bound.index(name)])
