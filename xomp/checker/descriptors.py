"""Reads Fortran's descriptors out of memory, to learn which bytes flang-rt will touch."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from xomp.abi import descriptor
from xomp.abi.descriptor import Field, Kind
from xomp.interpreter.machine import INT
from xomp.interpreter.memory import ADDRESS_SPACE, Memory, read_bytes
from xomp.interpreter.translate.values import shape_of

_HEADER = shape_of(descriptor.struct_type(0, False))
_DIMENSION = struct.Struct("<3q")
_SIGNATURE = INT.pack(descriptor.VERSION)


class Descriptor(NamedTuple):
    address: int
    base: int
    element_size: int
    type_code: int
    kind: int
    dimensions: list[tuple[int, int]]
    """The extent and the stride in bytes of each."""

    @classmethod
    def at(cls, memory: Memory, address: int) -> Descriptor | None:
        """None if an address is not a descriptor's, which the version number tells."""
        if not memory.begin <= address < memory.end - descriptor.size(descriptor.MAX_RANK, True):
            return None
        if read_bytes(address + Field.VERSION.offset, INT.size) != _SIGNATURE:
            return None
        base, size, _, rank, code, kind, _ = _HEADER.fields(read_bytes(address, _HEADER.size))
        offsets = range(_HEADER.size, descriptor.addendum_offset(rank), descriptor.DIM_SIZE)
        dimensions = [_DIMENSION.unpack_from(ADDRESS_SPACE, address + at)[1:] for at in offsets]
        return cls(address, base, size, code, kind, dimensions)

    @property
    def size(self) -> int:
        """Of the descriptor itself."""
        return descriptor.addendum_offset(len(self.dimensions))

    @property
    def elements(self) -> int:
        return prod(max(extent, 0) for extent, _ in self.dimensions) if self.base else 0

    @property
    def is_derived(self) -> bool:
        return self.type_code == descriptor.STRUCT_CODE

    def runs(self, merge: bool = True) -> Iterator[tuple[int, int]]:
        """The address and size of each contiguous run of elements, or of each element, in order."""
        if not self.elements or self.element_size <= 0:
            return
        size, outer = self.element_size, list(self.dimensions)
        while merge and outer and (outer[0][1] == size or outer[0][0] == 1):
            size *= outer.pop(0)[0]
        offsets = ([i * stride for i in range(extent)] for extent, stride in reversed(outer))
        for parts in product(*offsets):
            yield self.base + sum(parts), size

    def allocated_components(self, memory: Memory) -> Iterator[Descriptor]:
        """The allocatable components of a derived type's elements, at any depth."""
        for address, size in self.runs() if self.is_derived else ():
            if not memory.begin <= address <= memory.end - size:
                continue
            data, found = read_bytes(address, size), -1
            while (found := data.find(_SIGNATURE, found + 1)) >= 0:
                component = Descriptor.at(memory, address + found - Field.VERSION.offset)
                if component is not None and component.kind == Kind.ALLOCATABLE:
                    yield component
                    yield from component.allocated_components(memory)
