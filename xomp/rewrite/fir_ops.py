"""What `Builder` makes only on FIR: subscripts, descriptors, and loops and choices as ops."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Block, Region, SSAValue

from xomp.dialects import fir
from xomp.rewrite.arithmetic import INDEX, Arithmetic, Operand
from xomp.rewrite.llvm_ops import dense


class FirOps(Arithmetic):
    def index(self, value: Operand) -> SSAValue:
        return self.const(value, INDEX) if isinstance(value, int) else self.cast(value, INDEX)

    def component(self, address: SSAValue, number: int) -> SSAValue:
        """The address of a record's component."""
        record = fir.unwrap_reference(address.type)
        assert isinstance(record, fir.RecordType)
        type = fir.ReferenceType(record.field_types[number])
        path = dense(32, number)
        return self.value(
            fir.CoordinateOp, [address], type, baseType=address.type, field_indices=path
        )

    def is_present(self, variable: SSAValue) -> SSAValue:
        return self.value(fir.IsPresentOp, [variable], i1)

    # Descriptors

    def box_address(self, box: SSAValue) -> SSAValue:
        assert isinstance(box.type, fir.BaseBoxType)
        inside = box.type.element_type
        type = inside if isinstance(inside, fir.AnyReference) else fir.ReferenceType(inside)
        return self.value(fir.BoxAddrOp, [box], type)

    def dimension(self, box: SSAValue, number: int) -> Sequence[SSAValue]:
        """Lower bound, extent and stride in bytes."""
        return self.op(fir.BoxDimsOp, [box, self.index(number)], [INDEX] * 3).results

    def dimensions(self, box: SSAValue) -> list[Sequence[SSAValue]]:
        return [self.dimension(box, number) for number in range(fir.rank_of(box.type))]

    def element_size(self, box: SSAValue) -> SSAValue:
        return self.value(fir.BoxEleSizeOp, [box], INDEX)

    def lengths(self, box: SSAValue) -> list[SSAValue]:
        """The length of a box's characters, if their type does not give it."""
        element = fir.scalar_type(box.type)
        if not isinstance(element, fir.CharacterType) or element.length is not None:
            return []
        return [self.binary("sdiv", self.element_size(box), element.kind)]

    def embox(
        self,
        address: SSAValue,
        type: Attribute,
        shape: Sequence[Sequence[SSAValue]] = (),
        lengths: Sequence[SSAValue] = (),
    ) -> SSAValue:
        """`shape` starts with a lower bound and an extent for each dimension."""
        pairs = [value for dimension in shape for value in dimension[:2]]
        rank = len(shape)
        bounds = self.value(fir.ShapeShiftOp, pairs, fir.ShapeShiftType(rank)) if rank else None
        operands = [address, bounds, None, lengths, None]
        return self.insert(fir.EmboxOp.build(operands=operands, result_types=[type]))[0]

    # Control flow

    def do_loop(
        self, first: Operand, last: Operand, step: Operand = 1, carried: Sequence[SSAValue] = ()
    ) -> tuple[fir.DoLoopOp, fir.ResultOp]:
        """An empty `fir.do_loop`, and its terminator."""
        types = [value.type for value in carried]
        end = fir.ResultOp.create(location=self.location)
        body = Region(Block([end], arg_types=[INDEX, *types]))
        operands = [*map(self.index, (first, last, step)), (), carried]
        self.insert(
            op := fir.DoLoopOp.build(operands=operands, result_types=[types], regions=[body])
        )
        return op, end

    @contextmanager
    def counting(self, first: Operand, last: Operand, step: Operand = 1) -> Generator[SSAValue]:
        """Builds in a `fir.do_loop`, and gives its index."""
        loop, end = self.do_loop(first, last, step)
        with self.inside(body := loop.regions[0].block, end):
            yield body.args[0]

    @contextmanager
    def each_element(self, extents: Sequence[SSAValue]) -> Generator[list[SSAValue]]:
        """Builds in a nest that counts from 1 to each extent, the first one fastest."""
        one = self.index(1)
        with ExitStack() as nest:
            yield [nest.enter_context(self.counting(one, n, one)) for n in extents[::-1]][::-1]

    def branch(
        self, condition: SSAValue, *types: Attribute
    ) -> tuple[fir.IfOp, fir.ResultOp, fir.ResultOp]:
        """An empty `fir.if`, and the terminators of its two regions."""
        ends = [fir.ResultOp.create(location=self.location) for _ in range(2)]
        regions = [Region(Block([end])) for end in ends]
        self.insert(
            op := fir.IfOp.create(operands=[condition], result_types=types, regions=regions)
        )
        return op, ends[0], ends[1]
