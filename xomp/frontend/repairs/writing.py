"""Writing FIR at a point, with the few ops that the repairs need."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager

from xdsl.dialects import arith, func
from xdsl.dialects.builtin import IndexType, IntegerAttr, LocationAttr, ModuleOp, SymbolRefAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from xomp.dialects import fir

INDEX = IndexType()


def module_of(op: Operation) -> ModuleOp:
    module = op.get_toplevel_object()
    assert isinstance(module, ModuleOp)
    return module


def symbol_in(module: ModuleOp, name: str) -> Operation | None:
    names = ((op, op.get_attr_or_prop("sym_name")) for op in module.ops)
    return next((op for op, own in names if getattr(own, "data", None) == name), None)


class FirWriter:
    def __init__(self, point: InsertPoint, location: LocationAttr) -> None:
        self.point, self.location = point, location

    def add(self, op: Operation) -> Sequence[SSAValue]:
        op.location = self.location
        Rewriter.insert_op(op, self.point)
        return op.results

    def value(self, op: Operation) -> SSAValue:
        return self.add(op)[0]

    def index(self, number: int) -> SSAValue:
        return self.value(arith.ConstantOp(IntegerAttr(number, INDEX)))

    def convert(self, value: SSAValue, type: Attribute) -> SSAValue:
        if value.type == type:
            return value
        return self.value(fir.ConvertOp.create(operands=[value], result_types=[type]))

    def load(self, address: SSAValue) -> SSAValue:
        type = fir.unwrap_reference(address.type)
        return self.value(fir.LoadOp.create(operands=[address], result_types=[type]))

    def store(self, value: SSAValue, address: SSAValue) -> SSAValue:
        self.add(fir.StoreOp.create(operands=[value, address]))
        return address

    def alloca(self, type: Attribute) -> SSAValue:
        reference, properties = fir.ReferenceType(type), {"in_type": type}
        op = fir.AllocaOp.build(operands=[(), ()], result_types=[reference], properties=properties)
        return self.value(op)

    def spill(self, value: SSAValue) -> SSAValue:
        return self.store(value, self.alloca(value.type))

    def call(self, callee: func.FuncOp, *arguments: SSAValue) -> None:
        typed = list(map(self.convert, arguments, callee.function_type.inputs.data))
        name = {"callee": SymbolRefAttr(callee.sym_name)}
        self.add(fir.CallOp.build(operands=[typed], result_types=[()], properties=name))

    def address(self, box: SSAValue) -> SSAValue:
        assert isinstance(box.type, fir.BaseBoxType)
        inside = box.type.element_type
        type = inside if isinstance(inside, fir.AnyReference) else fir.ReferenceType(inside)
        return self.value(fir.BoxAddrOp.create(operands=[box], result_types=[type]))

    def dimensions(self, box: SSAValue) -> list[Sequence[SSAValue]]:
        """The lower bound, extent and stride in bytes of each."""
        return [
            self.add(fir.BoxDimsOp.create(operands=[box, self.index(n)], result_types=[INDEX] * 3))
            for n in range(fir.rank_of(box.type))
        ]

    def element_size(self, box: SSAValue) -> SSAValue:
        return self.value(fir.BoxEleSizeOp.create(operands=[box], result_types=[INDEX]))

    def lengths(self, box: SSAValue) -> list[SSAValue]:
        """The length of a box's characters, if their type does not give it."""
        element = fir.scalar_type(box.type)
        if not isinstance(element, fir.CharacterType) or element.length is not None:
            return []
        return [self.value(arith.DivSIOp(self.element_size(box), self.index(element.kind)))]

    def embox(
        self,
        address: SSAValue,
        type: Attribute,
        shape: Sequence[Sequence[SSAValue]] = (),
        lengths: Sequence[SSAValue] = (),
    ) -> SSAValue:
        """`shape` starts with a lower bound and an extent for each dimension."""
        pairs = [value for dimension in shape for value in dimension[:2]]
        types = [fir.ShapeShiftType(len(shape))] if shape else []
        bounds = (
            self.value(fir.ShapeShiftOp.create(operands=pairs, result_types=types))
            if shape
            else None
        )
        operands = [address, bounds, None, lengths, None]
        return self.value(fir.EmboxOp.build(operands=operands, result_types=[type]))

    @contextmanager
    def loops(self, extents: Sequence[SSAValue]) -> Generator[list[SSAValue]]:
        """A nest that counts from 1 to each extent, the first one fastest."""
        outside, one = self.point, self.index(1)
        indices: list[SSAValue] = []
        for extent in reversed(extents):
            end = fir.ResultOp.create(location=self.location)
            body = Block([end], arg_types=[INDEX])
            operands = [one, extent, one, (), ()]
            self.add(
                fir.DoLoopOp.build(operands=operands, result_types=[()], regions=[Region(body)])
            )
            self.point = InsertPoint.before(end)
            indices.insert(0, body.args[0])
        yield indices
        self.point = outside
