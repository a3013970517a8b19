"""Builds the FIR that maps need, and traces a mapped address back to its variable."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import DenseArrayBase, IndexType, IntegerAttr, i1, i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from xomp.abi import layout
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags, VariableCaptureKind
from xomp.transforms.offload.map_tree import MapNode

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


def stored_value(temporary: SSAValue) -> SSAValue | None:
    """What Flang put in a temporary, so as to have an address to map."""
    if not isinstance(temporary.owner, fir.AllocaOp):
        return None
    users = (use.operation for use in temporary.uses)
    return next((op.operands[0] for op in users if isinstance(op, fir.StoreOp)), None)


def attributes_of(address: SSAValue) -> Collection[fir.FortranVariableFlags]:
    """The Fortran attributes of the whole variable that a map names."""
    declaration = declaration_of(stored_value(address) or address)
    return declaration.fortran_attrs.data if declaration and declaration.fortran_attrs else ()


def optional_variable(address: SSAValue) -> SSAValue | None:
    """The value to test with `fir.is_present`, if an address is that of an optional dummy."""
    is_optional = fir.FortranVariableFlags.OPTIONAL in attributes_of(address)
    return (stored_value(address) or address) if is_optional else None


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
        return self.make(fir.BoxAddrOp, [self.load(box_address)], data)[0]

    def is_present(self, variable: SSAValue) -> SSAValue:
        return self.make(fir.IsPresentOp, [variable], i1)[0]

    def inquire(
        self, box_address: SSAValue, ask: Callable[["MapBuilder", SSAValue], Sequence[SSAValue]]
    ) -> Sequence[SSAValue]:
        """Integers read from a descriptor, or zeros if it is that of an absent dummy."""
        if optional_variable(box_address) is None and not _may_be_absent(box_address):
            return ask(self, self.load(box_address))
        present = self.is_present(optional_variable(box_address) or box_address)
        then, otherwise = fir.ResultOp.create(), fir.ResultOp.create()
        regions = [Region(Block([then])), Region(Block([otherwise]))]
        then.location = otherwise.location = self.location
        inside = MapBuilder(then)
        then.operands = ask(inside, inside.load(box_address))
        otherwise.operands = [MapBuilder(otherwise).index(0)] * len(then.operands)
        types = then.operand_types
        return self.insert(fir.IfOp.create(operands=[present], result_types=types, regions=regions))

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


def _may_be_absent(address: SSAValue) -> bool:
    """Whether this is a temporary that `omp-choose-captures` made null for an absent dummy."""
    return isinstance(address.owner, arith.SelectOp)
