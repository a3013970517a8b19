"""Pairs each mapped byte with its twin on the other side."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from xomp.dialects.diagnostics import Place
from xomp.interpreter.events import Observer
from xomp.interpreter.libomptarget.devices import Devices
from xomp.interpreter.libomptarget.table import Mapping
from xomp.interpreter.machine import WORD
from xomp.interpreter.memory import Block, Memory, read_bytes


class Pair(NamedTuple):
    mapping: Mapping
    host: int
    size: int

    @property
    def device(self) -> int:
        return self.mapping.translate(self.host)

    def contents(self) -> tuple[bytes, bytes]:
        """The bytes on the host and on the device, an attached pointer being its host value."""
        on_device = bytearray(read_bytes(self.device, self.size))
        for pointer in self.mapping.pointers_in(self.host - WORD.size + 1, self.host + self.size):
            attachment = self.mapping.attachments[pointer]
            if (
                read_bytes(self.mapping.translate(pointer), WORD.size)
                == attachment.on_device[: WORD.size]
            ):
                for index, byte in enumerate(attachment.on_host[: WORD.size], pointer - self.host):
                    if 0 <= index < self.size:
                        on_device[index] = byte
        return read_bytes(self.host, self.size), bytes(on_device)


class Twins(Observer):
    def __init__(self, memory: Memory, devices: Devices) -> None:
        self._memory = memory
        self._devices = devices
        self._by_block: defaultdict[Block | None, list[Mapping]] = defaultdict(list)

    def mapped(self, mapping: Mapping) -> None:
        self._by_block[self._memory.block_near(mapping.address)].append(mapping)

    def unmapping(self, mapping: Mapping, place: Place | None) -> None:
        block = self._memory.block_near(mapping.address)
        self._by_block[block].remove(mapping)
        if not self._by_block[block]:
            del self._by_block[block]

    def in_block(self, block: Block | None) -> list[Mapping]:
        return self._by_block.get(block, [])

    def of_host(self, address: int, size: int) -> Iterator[Pair]:
        for device in self._devices.loaded.values():
            for mapping in device.table.overlapping(address, address + size):
                yield _overlap(mapping, address, size)

    def of_device(self, address: int, size: int) -> Iterator[Pair]:
        for mapping in self.in_block(self._memory.block_near(address)):
            pair = _overlap(mapping, address - mapping.address + mapping.begin, size)
            if pair.size > 0:
                yield pair

    def of(self, address: int, size: int, on_device: bool) -> Iterator[Pair]:
        return self.of_device(address, size) if on_device else self.of_host(address, size)


def _overlap(mapping: Mapping, host: int, size: int) -> Pair:
    begin = max(host, mapping.begin)
    return Pair(mapping, begin, min(host + size, mapping.end) - begin)
