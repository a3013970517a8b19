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


class Folder:
    """64-bit arithmetic that emits nothing for what is known, as most of a map's is."""

    def __init__(self, b: Builder) -> None:
        self.b = b

    def of(self, value: SSAValue) -> Operand:
        known = constant_of(value)
        if known is not None:
            return known
        return self.b.resize(self.b.cast(value, layout.llvm_type(value.type)), i64)

    def add(self, lhs: Operand, rhs: Operand) -> Operand:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return lhs + rhs
        return rhs if lhs == 0 else lhs if rhs == 0 else self.b.add(lhs, rhs)

    def sub(self, lhs: Operand, rhs: Operand) -> Operand:
        return self.add(lhs, -rhs) if isinstance(rhs, int) else self.b.sub(lhs, rhs)

    def mul(self, lhs: Operand, rhs: Operand) -> Operand:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return lhs * rhs
        if lhs == 0 or rhs == 0:
            return 0
        return rhs if lhs == 1 else lhs if rhs == 1 else self.b.mul(lhs, rhs)

    def div(self, lhs: Operand, rhs: Operand) -> Operand:
        return lhs if rhs == 1 else self.b.binary("sdiv", lhs, rhs)

    def min(self, lhs: Operand, rhs: Operand) -> Operand:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return min(lhs, rhs)
        return self.b.min(lhs, rhs)

    def max(self, lhs: Operand, rhs: Operand) -> Operand:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return max(lhs, rhs)
        return self.b.max(lhs, rhs)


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
        f = Folder(b)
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
            lower = f.of(bounds.lower_bound) if bounds.lower_bound else 0
            extent = f.of(bounds.extent) if bounds.extent else None
            step = f.of(bounds.stride) if bounds.stride else 1
            if bounds.stride and bounds.stride_in_bytes.value.data:
                pitch, step = step, 1
            is_dense &= step == 1 and not (bounds.stride and bounds.stride_in_bytes.value.data)
            # Flang gives an assumed-size array one element and an extent of zero.
            if bounds.upper_bound and extent != 0:
                count = f.div(f.add(f.sub(f.of(bounds.upper_bound), lower), step), step)
            else:
                count = extent or 0
            first = f.add(first, f.mul(lower, pitch))
            dimensions.append(Dimension(f.max(count, 0), f.mul(pitch, step)))
            if number + 1 < len(op.bounds):
                declared = extents[number] if len(extents) == len(op.bounds) else extent
                pitch = f.mul(pitch, f.add(lower, count) if declared is None else declared)
                is_dense &= lower == 0 and count == declared
        return Section(first, layout.size_of(element), dimensions, is_dense)

    @property
    def record_size(self) -> Operand:
        """Of an element that is a record. A polymorphic one has a dimension for its bytes."""
        return self.dimensions[0].count if self.element == 1 and self.dimensions else self.element

    def payload(self, f: Folder) -> Operand:
        """The bytes of the elements themselves."""
        size: Operand = self.element
        for dimension in self.dimensions:
            size = f.mul(size, dimension.count)
        return size

    def span(self, f: Folder, payload: Operand) -> tuple[Operand, Operand]:
        """The offset and size of the least range that holds all the elements."""
        if self.is_dense:
            return self.first, payload
        start, size = self.first, self.element
        for dimension in self.dimensions:
            reach = f.mul(f.sub(dimension.count, 1), dimension.stride)
            backwards = f.min(reach, 0)
            start, size = f.add(start, backwards), f.add(size, f.sub(reach, f.mul(backwards, 2)))
        if isinstance(payload, int):
            return (start, size) if payload else (self.first, 0)
        is_empty = f.b.icmp("eq", payload, 0)
        return f.b.select(is_empty, self.first, start), f.b.select(is_empty, 0, size)

    def for_each_run(self, b: Builder, visit: Callable[[Operand, Operand], None]) -> None:
        """Visits the offset and size of each longest contiguous run."""
        f = Folder(b)
        run: Operand = self.element
        joined: SSAValue | None = None
        loops: list[Dimension] = []
        for dimension in self.dimensions:
            if dimension.count == 1:
                continue
            if not loops and isinstance(run, int) and dimension.stride == run:
                run = f.mul(run, dimension.count)
                continue
            adjoins = b.icmp("eq", dimension.stride, run)
            joined = adjoins if joined is None else b.binary("and", joined, adjoins)
            run = b.select(joined, f.mul(run, dimension.count), run)
            loops.append(Dimension(b.select(joined, 1, dimension.count), dimension.stride))

        def nest(offset: Operand, remaining: Sequence[Dimension]) -> None:
            if not remaining:
                visit(offset, run)
                return
            with b.loop(0, remaining[-1].count) as index:
                nest(f.add(offset, f.mul(index, remaining[-1].stride)), remaining[:-1])

        nest(self.first, loops)
