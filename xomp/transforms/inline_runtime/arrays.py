"""An array of known rank as SSA values, read from its descriptor, and loops over its elements."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import reduce

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, SSAValue

from xomp.abi.descriptor import Dim, Field, dim_offset
from xomp.abi.layout import size_of
from xomp.dialects import fir
from xomp.rewrite import Builder, ptr


def dim_address(b: Builder, descriptor: SSAValue, dimension: int, part: Dim) -> SSAValue:
    return b.offset(descriptor, dim_offset(dimension, part), inbounds=True)


@dataclass(frozen=True)
class Array:
    base: SSAValue
    element_size: SSAValue
    extents: Sequence[SSAValue]
    strides: Sequence[SSAValue]
    """In bytes."""

    @staticmethod
    def read(b: Builder, descriptor: SSAValue, type: Attribute) -> Array:
        """`type` is the box's, or a reference to it."""
        extents, strides = (
            [b.load(i64, dim_address(b, descriptor, d, part)) for d in range(fir.rank_of(type))]
            for part in (Dim.EXTENT, Dim.STRIDE)
        )
        element = fir.scalar_type(type)
        if fir.has_dynamic_size(element) or fir.is_polymorphic(type):
            size = b.load(i64, b.offset(descriptor, Field.ELEM_LEN.offset, inbounds=True))
        else:
            size = b.const(size_of(element))
        return Array(b.load(ptr, descriptor), size, extents, strides)

    def count(self, b: Builder) -> SSAValue:
        return reduce(b.mul, self.extents, b.const(1))

    def size(self, b: Builder) -> SSAValue:
        return b.mul(self.count(b), self.element_size)

    def packed(self, b: Builder, base: SSAValue) -> Array:
        """An array of this shape whose elements follow one another from `base`."""
        strides = [self.element_size]
        for extent in self.extents[:-1]:
            strides.append(b.mul(strides[-1], extent))
        return replace(self, base=base, strides=strides[: len(self.extents)])

    def flattened(self, b: Builder) -> Array:
        """A contiguous array as a vector."""
        return replace(self, extents=[self.count(b)], strides=[self.element_size])

    def is_contiguous(self, b: Builder) -> SSAValue:
        dimensions = zip(self.extents, self.strides, self.packed(b, self.base).strides, strict=True)
        fits = (
            b.binary("or", b.icmp("eq", stride, packed), b.icmp("eq", extent, 1))
            for extent, stride, packed in dimensions
        )
        return b.binary("or", b.all(*fits), b.icmp("eq", self.size(b), 0))

    def conforms(self, b: Builder, other: Array) -> SSAValue:
        """A scalar conforms with any array."""
        pairs = zip(self.extents, other.extents, strict=False)
        return b.all(*(b.icmp("eq", *pair) for pair in pairs))

    def may_overlap(self, b: Builder, other: Array) -> SSAValue:
        (low, high), (other_low, other_high) = self._span(b), other._span(b)
        return b.binary("and", b.icmp("ult", low, other_high), b.icmp("ult", other_low, high))

    def _span(self, b: Builder) -> tuple[SSAValue, SSAValue]:
        low, high = self.base, b.offset(self.base, self.element_size)
        for extent, stride in zip(self.extents, self.strides, strict=True):
            reach = b.mul(b.sub(extent, 1), stride)
            low, high = b.offset(low, b.min(reach, 0)), b.offset(high, b.max(reach, 0))
        return low, high


@contextmanager
def elements(b: Builder, *arrays: Array) -> Generator[Sequence[SSAValue]]:
    """Loops over the first array in element order, with the address in each. Scalars stay put."""
    addresses = [array.base for array in arrays]
    with ExitStack() as loops:
        for dimension, extent in reversed(list(enumerate(arrays[0].extents))):
            index = loops.enter_context(b.loop(0, extent))
            addresses = [
                b.offset(address, b.mul(index, array.strides[dimension], nsw=True), inbounds=True)
                if array.strides
                else address
                for address, array in zip(addresses, arrays, strict=True)
            ]
        yield addresses
