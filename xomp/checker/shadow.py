"""Shadow memory: a state for each byte of the program's memory, and why it is in that state.

Both lie at a fixed distance from the byte, so generated code tests a whole access with one
load and one comparison. A state of zero means that no side may touch the byte.
"""

from __future__ import annotations

from array import array
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from xomp.dialects.diagnostics import Place
from xomp.interpreter.memory import Memory, fill, read_bytes, write_bytes

HOST = 1
DEVICE = 2
"""The sides that may access it."""
UNDEFINED = 4
"""It has never been written, or is a copy of a byte that has not."""
STALE = 8
"""The other side's copy has been written since the two last agreed."""
MIRRORED = 16
"""The other side has a copy, which a write makes stale."""

_ORIGIN_SIZE = 2
_MAX_ORIGINS = 1 << 8 * _ORIGIN_SIZE


@dataclass(frozen=True)
class Origin:
    """The history of an undefined byte, or of a stale one whose device copy is gone."""

    name: str = ""
    directive: Place | None = None
    """The one that allocated or discarded the device copy. None for a local variable."""
    is_mapped: bool = True
    """False for memory from `omp_target_alloc`."""
    skipped_by: Place | None = None
    """A later directive whose `to` copied nothing, because the data was present."""
    copied_back_by: Place | None = None
    first_read: tuple[Place | None, str] | None = None
    """The first statement to copy it, and the name that it used."""


class Taint(NamedTuple):
    """The undefined bytes of a value that is being copied."""

    undefined: bytes
    """`UNDEFINED` or 0, for each byte."""
    origins: bytes

    def fitted(self, size: int) -> Taint | None:
        """After a cast, or when one value fills many elements."""
        if size == len(self.undefined):
            return self
        if 0 in self.undefined:
            return None
        return Taint(self.undefined[:1] * size, self.origins[:_ORIGIN_SIZE] * size)

    def part(self, begin: int, size: int) -> Taint:
        origins = self.origins[begin * _ORIGIN_SIZE : (begin + size) * _ORIGIN_SIZE]
        return Taint(self.undefined[begin : begin + size], origins)

    @classmethod
    def clean(cls, size: int) -> Taint:
        return cls(bytes(size), bytes(size * _ORIGIN_SIZE))


@cache
def changing(set: int = 0, clear: int = 0) -> bytes:
    """A table for `bytes.translate`."""
    return bytes(state & ~clear | set for state in range(256))


def only(states: bytes, bits: int) -> bytes:
    return states.translate(changing(clear=0xFF ^ bits))


def first_with(states: bytes, bit: int) -> int:
    """The index of the first state with a bit, or -1."""
    return only(states, bit).find(bit)


def union(left: bytes, right: bytes) -> bytes:
    return (int.from_bytes(left) | int.from_bytes(right)).to_bytes(len(left))


class Shadow:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._states = memory.companion(1)
        self._origin_numbers = memory.companion(_ORIGIN_SIZE)
        self.distance = self._states.begin - memory.begin
        self._origins = [Origin()]
        self._numbers = {Origin(): 0}

    def covers(self, address: int, size: int) -> bool:
        return self._memory.begin <= address <= address + size <= self._memory.end

    def get(self, address: int, size: int) -> bytes:
        return read_bytes(address + self.distance, size)

    def put(self, address: int, states: bytes) -> None:
        write_bytes(address + self.distance, states)

    def fill(self, address: int, size: int, state: int) -> None:
        if state:
            fill(address + self.distance, state, size)
        else:
            self._states.clear(address + self.distance, size)

    def change(self, address: int, size: int, set: int = 0, clear: int = 0) -> None:
        if self.covers(address, size):
            self.put(address, self.get(address, size).translate(changing(set, clear)))

    # Origins

    def _origins_at(self, address: int) -> int:
        return self._origin_numbers.begin + (address - self._memory.begin) * _ORIGIN_SIZE

    def _number(self, origin: Origin) -> int:
        if origin not in self._numbers and len(self._origins) < _MAX_ORIGINS:
            self._numbers[origin] = len(self._origins)
            self._origins.append(origin)
        return self._numbers.get(origin, 0)

    def origin(self, address: int) -> Origin:
        return self._origins[array("H", read_bytes(self._origins_at(address), _ORIGIN_SIZE))[0]]

    def set_origin(self, address: int, size: int, origin: Origin) -> None:
        if number := self._number(origin):
            write_bytes(self._origins_at(address), array("H", [number]).tobytes() * size)
        else:
            self._origin_numbers.clear(self._origins_at(address), size * _ORIGIN_SIZE)

    def taint(self, address: int, states: bytes, **history: Any) -> Taint | None:
        """The undefined bytes of a range, with `history` added to origins that lack it."""
        undefined = only(states, UNDEFINED)
        if UNDEFINED not in undefined:
            return None
        origins = read_bytes(self._origins_at(address), len(states) * _ORIGIN_SIZE)
        if history:
            # An array nearly always has one origin throughout.
            repeats = len(states) if origins == origins[:_ORIGIN_SIZE] * len(states) else 1
            numbers = array("H", origins[: len(origins) // repeats])
            renamed = {number: self._extended(number, history) for number in set(numbers)}
            origins = array("H", map(renamed.__getitem__, numbers)).tobytes() * repeats
        return Taint(undefined, origins)

    def _extended(self, number: int, history: dict[str, Any]) -> int:
        origin = self._origins[number]
        news = {key: value for key, value in history.items() if getattr(origin, key) is None}
        return self._number(replace(origin, **news))

    def apply(self, address: int, taint: Taint) -> None:
        self.put(address, union(self.get(address, len(taint.undefined)), taint.undefined))
        write_bytes(self._origins_at(address), taint.origins)
