"""Where a mapped array section lies: its bytes from first to last, and its contiguous runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from xomp.abi import layout
from xomp.analysis.structure import constant_of
from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import CompileError
from xomp.rewrite import Builder, Operand


def _number(b: Builder, value: SSAValue) -> Operand:
    known = constant_of(value)
    return b.resize(b.cast(value, layout.llvm_type(value.type)), i64) if known is None else known


@dataclass(frozen=True)
class Dimension:
    count: Operand
    stride: Operand
    """Bytes from one chosen element to the next. It may be negative."""


@dataclass(frozen=True)
class Section:
    first: Operand
    """Bytes from the array's start to the section's first element."""
    element: int
    dimensions: Sequence[Dimension]
    is_dense: bool = False
    """Whether its form alone shows that it has no gaps."""

    @staticmethod
    def of(b: Builder, op: omp.MapInfoOp) -> "Section":
        element = layout.storage_type(op.var_type)
        extents: list[int] = []
        while len(extents) < len(op.bounds) and isinstance(element, llvm.LLVMArrayType):
            extents.insert(0, element.size.data)
            element = element.type
        first: Operand = 0
        pitch: Operand = layout.size_of(element)
        dimensions: list[Dimension] = []
        is_dense = True
        for number, value in enumerate(op.bounds):
            bounds = value.owner
            if not isinstance(bounds, omp.MapBoundsOp):
                raise CompileError("the bounds of a map must be an 'omp.map.bounds'", op)
            lower = _number(b, bounds.lower_bound) if bounds.lower_bound else 0
            extent = _number(b, bounds.extent) if bounds.extent else None
            step = _number(b, bounds.stride) if bounds.stride else 1
            if bounds.stride and bounds.stride_in_bytes.value.data:
                pitch, step = step, 1
            is_dense &= step == 1 and not (bounds.stride and bounds.stride_in_bytes.value.data)
            # Flang gives an assumed-size array one element and an extent of zero.
            if bounds.upper_bound and extent != 0:
                count = b.over(b.plus(b.minus(_number(b, bounds.upper_bound), lower), step), step)
            else:
                count = extent or 0
            first = b.plus(first, b.times(lower, pitch))
            dimensions.append(Dimension(b.at_least(count, 0), b.times(pitch, step)))
            if number + 1 < len(op.bounds):
                declared = extents[number] if len(extents) == len(op.bounds) else extent
                pitch = b.times(pitch, b.plus(lower, count) if declared is None else declared)
                is_dense &= lower == 0 and count == declared
        return Section(first, layout.size_of(element), dimensions, is_dense)

    @property
    def record_size(self) -> Operand:
        """Of an element that is a record. A polymorphic one has a dimension for its bytes."""
        return self.dimensions[0].count if self.element == 1 and self.dimensions else self.element

    def payload(self, b: Builder) -> Operand:
        """The bytes of the elements themselves."""
        size: Operand = self.element
        for dimension in self.dimensions:
            size = b.times(size, dimension.count)
        return size

    def span(self, b: Builder, payload: Operand) -> tuple[Operand, Operand]:
        """The offset and size of the least range that holds all the elements."""
        if self.is_dense:
            return self.first, payload
        start, size = self.first, self.element
        for dimension in self.dimensions:
            reach = b.times(b.minus(dimension.count, 1), dimension.stride)
            backwards = b.at_most(reach, 0)
            start, size = (
                b.plus(start, backwards),
                b.plus(size, b.minus(reach, b.times(backwards, 2))),
            )
        if isinstance(payload, int):
            return (start, size) if payload else (self.first, 0)
        is_empty = b.icmp("eq", payload, 0)
        return b.select(is_empty, self.first, start), b.select(is_empty, 0, size)

    def for_each_run(self, b: Builder, visit: Callable[[Operand, Operand], None]) -> None:
        """Visits the offset and size of each longest contiguous run."""
        run: Operand = self.element
        joined: SSAValue | None = None
        loops: list[Dimension] = []
        for dimension in self.dimensions:
            if dimension.count == 1:
                continue
            if not loops and isinstance(run, int) and dimension.stride == run:
                run = b.times(run, dimension.count)
                continue
            adjoins = b.icmp("eq", dimension.stride, run)
            joined = adjoins if joined is None else b.binary("and", joined, adjoins)
            run = b.select(joined, b.times(run, dimension.count), run)
            loops.append(Dimension(b.select(joined, 1, dimension.count), dimension.stride))

        def nest(offset: Operand, remaining: Sequence[Dimension]) -> None:
            if not remaining:
                visit(offset, run)
                return
            with b.loop(0, remaining[-1].count) as index:
                nest(b.plus(offset, b.times(index, remaining[-1].stride)), remaining[:-1])

        nest(self.first, loops)
