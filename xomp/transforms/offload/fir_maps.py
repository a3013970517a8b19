"""Builds the FIR that maps need, and traces a mapped address back to its variable."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import DenseArrayBase, IndexType, IntegerAttr, i1, i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from xomp.abi import layout
from xomp.analysis.map_tree import MapNode
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags, VariableCaptureKind
from xomp.transforms.symbols import Symbols

INDEX = IndexType()
_SAME_VARIABLE = (fir.DeclareOp, fir.ConvertOp, fir.CoordinateOp, fir.ReboxOp, fir.VolatileCastOp)


def origins(value: SSAValue) -> Iterator[Operation]:
    """The ops that lead from an address back to the start of its variable."""
    while isinstance(op := value.owner, Operation):
        yield op
        if not isinstance(op, _SAME_VARIABLE):
            return
        value = op.operands[0]


def declaration_of(value: SSAValue) -> fir.DeclareOp | None:
    """The declaration of the whole variable that `value` is."""
    for op in origins(value):
        if isinstance(op, fir.DeclareOp | fir.CoordinateOp):
            return op if isinstance(op, fir.DeclareOp) else None
    return None


def is_declare_target(address: SSAValue, symbols: Symbols) -> bool:
    for op in origins(address):
        if isinstance(op, fir.AddrOfOp):
            variable = symbols.by_name.get(op.symbol.root_reference.data)
            return variable is not None and "omp.declare_target" in variable.attributes
    return False


def stored_value(temporary: SSAValue) -> SSAValue | None:
    """What Flang put in a temporary, so as to have an address to map."""
    if not isinstance(temporary.owner, fir.AllocaOp):
        return None
    users = (use.operation for use in temporary.uses)
    return next((op.operands[0] for op in users if isinstance(op, fir.StoreOp)), None)


def _held_variable(address: SSAValue) -> SSAValue:
    """The variable that a map names. Flang maps a dummy's descriptor through a temporary."""
    held = stored_value(address) or address
    if isinstance(held.owner, fir.LoadOp) and isinstance(held.type, fir.BaseBoxType):
        return held.owner.memref
    return held


def attributes_of(address: SSAValue) -> Collection[fir.FortranVariableFlags]:
    """The Fortran attributes of the whole variable that a map names."""
    declaration = declaration_of(_held_variable(address))
    return declaration.fortran_attrs.data if declaration and declaration.fortran_attrs else ()


def optional_variable(address: SSAValue) -> SSAValue | None:
    """The value to test with `fir.is_present`, if an address is that of an optional dummy."""
    is_optional = fir.FortranVariableFlags.OPTIONAL in attributes_of(address)
    return _held_variable(address) if is_optional else None


def descriptor_of(bounds: omp.MapBoundsOp) -> fir.BoxDimsOp | None:
    """The inquiry that Flang computed a dimension's bounds from."""
    parts = (bounds.extent, bounds.start_idx, bounds.stride)
    owners = (part.owner for part in parts if part is not None)
    return next((op for op in owners if isinstance(op, fir.BoxDimsOp)), None)


class MapBuilder:
    """Inserts ops before an anchor, at the anchor's source location."""

    def __init__(self, anchor: Operation) -> None:
        self.anchor = anchor
        self.location = anchor.location

    def insert(self, op: Operation) -> Sequence[SSAValue]:
        assert self.anchor.parent is not None
        op.location = self.location
        self.anchor.parent.insert_op_before(op, self.anchor)
        return op.results

    def make(
        self,
        kind: type[Operation],
        operands: Sequence[SSAValue],
        *results: Attribute,
        **properties: Attribute,
    ) -> Sequence[SSAValue]:
        op = kind.create(operands=operands, result_types=results, properties=properties)
        return self.insert(op)

    def index(self, value: int | SSAValue) -> SSAValue:
        if isinstance(value, int):
            return self.insert(arith.ConstantOp(IntegerAttr(value, INDEX)))[0]
        return value if value.type == INDEX else self.make(fir.ConvertOp, [value], INDEX)[0]

    def times(self, value: SSAValue, factor: int) -> SSAValue:
        value = self.index(value)
        return value if factor == 1 else self.insert(arith.MuliOp(value, self.index(factor)))[0]

    def temporary(self, type: Attribute) -> SSAValue:
        sizes = DenseArrayBase.from_list(i32, [0, 0])
        reference = fir.ReferenceType(type)
        return self.make(fir.AllocaOp, [], reference, in_type=type, operandSegmentSizes=sizes)[0]

    def load(self, address: SSAValue) -> SSAValue:
        return self.make(fir.LoadOp, [address], fir.unwrap_reference(address.type))[0]

    def component(self, address: SSAValue, number: int) -> SSAValue:
        record = fir.unwrap_reference(address.type)
        assert isinstance(record, fir.RecordType)
        return self.make(
            fir.CoordinateOp,
            [address],
            fir.ReferenceType(record.field_types[number]),
            baseType=address.type,
            field_indices=DenseArrayBase.from_list(i32, [number]),
        )[0]

    def data_address(self, box_address: SSAValue) -> SSAValue:
        data = fir.ReferenceType(fir.data_type(box_address.type))
        return self.inquire(box_address, lambda b, box: b.make(fir.BoxAddrOp, [box], data))[0]

    def is_present(self, variable: SSAValue) -> SSAValue:
        return self.make(fir.IsPresentOp, [variable], i1)[0]

    def inquire(
        self, box_address: SSAValue, ask: Callable[["MapBuilder", SSAValue], Sequence[SSAValue]]
    ) -> Sequence[SSAValue]:
        """Values read from a descriptor, or zeros if it is in something absent or unallocated."""
        if (holder := _nullable_holder(box_address)) is None:
            return ask(self, self.load(box_address))
        return self.choose(self.is_present(holder), lambda b: ask(b, b.load(box_address)))

    def choose(
        self,
        condition: SSAValue,
        build: Callable[["MapBuilder"], Sequence[SSAValue]],
        others: Sequence[SSAValue] = (),
    ) -> Sequence[SSAValue]:
        """Values that are computed only under a condition, or else the `others`, or zeros."""
        then, otherwise = fir.ResultOp.create(), fir.ResultOp.create()
        regions = [Region(Block([then])), Region(Block([otherwise]))]
        then.location = otherwise.location = self.location
        then.operands = build(MapBuilder(then))
        types, b = then.operand_types, MapBuilder(otherwise)
        otherwise.operands = others or [b.make(fir.ZeroOp, [], type)[0] for type in types]
        choice = fir.IfOp.create(operands=[condition], result_types=types, regions=regions)
        return self.insert(choice)

    def dimension(self, box: SSAValue, number: int) -> Sequence[SSAValue]:
        """Lower bound, extent and stride in bytes."""
        return self.make(fir.BoxDimsOp, [box, self.index(number)], INDEX, INDEX, INDEX)

    def whole(self, extent: SSAValue) -> SSAValue:
        """The bounds of all of a dimension."""
        return self.insert(omp.MapBoundsOp.of(lower_bound=self.index(0), extent=extent))[0]

    def map(self, address: SSAValue, flags: ClauseMapFlags, name: str, **more: Any) -> MapNode:
        fields: dict[str, Any] = {
            "var_type": fir.unwrap_reference(address.type),
            "map_capture_type": VariableCaptureKind.BY_REF,
            **more,
        }
        result = fields["var_ptr_ptr"].type if "var_ptr_ptr" in fields else address.type
        op = omp.MapInfoOp.of(
            var_ptr=address,
            map_type=flags,
            name=name,
            result_types=[result],
            **fields,
        )
        self.insert(op)
        return MapNode(op)

    def pointee(self, box_address: SSAValue, flags: ClauseMapFlags, **more: Any) -> MapNode:
        """The map of the data that a descriptor describes."""
        data = fir.data_type(box_address.type)
        (pointer,) = self.make(
            fir.BoxOffsetOp,
            [box_address],
            fir.LLVMPointerType(fir.ReferenceType(data)),
            field=IntegerAttr(fir.BoxField.BASE_ADDR, i32),
        )
        var_type = fir.unwrap_sequence(data) if fir.has_dynamic_size(data) else data
        node = self.map(box_address, flags, "", var_type=var_type, var_ptr_ptr=pointer, **more)
        node.path = (0,)
        return node

    def byte_bounds(self, size: SSAValue | Attribute) -> SSAValue:
        """An innermost dimension that covers the bytes of one element."""
        return self.whole(self.index(size if isinstance(size, SSAValue) else layout.size_of(size)))


def _nullable_holder(address: SSAValue) -> SSAValue | None:
    """What an address is, or is a part of, if that may be null."""
    while isinstance(op := address.owner, fir.CoordinateOp):
        address = op.ref
    # `omp-choose-captures` selects a null address for the temporary of an absent dummy.
    is_nullable = isinstance(op, arith.SelectOp | fir.BoxAddrOp | fir.IfOp)
    return address if is_nullable else optional_variable(address)
