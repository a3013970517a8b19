"""Finds directives that copy the same data again and again.

A copy is redundant if its target already holds those bytes, or would, had the data been left on
the device. One or two are the price of simple code; a directive is reported when it repeats.
"""

from collections import defaultdict
from dataclasses import dataclass
from zlib import crc32

from xomp.dialects.diagnostics import Place
from xomp.interpreter.checker.shadow import UNDEFINED, Shadow, first_with
from xomp.interpreter.events import Observer, Transfer
from xomp.interpreter.findings import Finding, Kind, Note, Report
from xomp.interpreter.libomptarget.table import Mapping
from xomp.interpreter.memory import read_bytes

_MIN_COPIES = 3
_MIN_BYTES = 512
_SCALAR_SIZE = 16


@dataclass
class _Waste:
    copies: int = 0
    bytes: int = 0
    first: Place | None = None
    is_resident: bool = False


class Redundancy(Observer):
    def __init__(self, shadow: Shadow, report: Report) -> None:
        self._shadow = shadow
        self._report = report
        self._discarded: dict[tuple[int, int, int], int] = {}
        """The checksum of each device copy when it was last unmapped."""
        self._waste: defaultdict[tuple[Place | None, str], _Waste] = defaultdict(_Waste)

    def unmapping(self, mapping: Mapping, place: Place | None) -> None:
        size = mapping.end - mapping.begin
        self._discarded[mapping.device, mapping.begin, size] = crc32(
            read_bytes(mapping.address, size)
        )

    def transferring(self, transfer: Transfer) -> None:
        mapping, size = transfer.mapping, transfer.size
        if transfer.is_attachment or size <= _SCALAR_SIZE or (mapping and mapping.pointers):
            return
        data, target = read_bytes(transfer.source, size), transfer.target
        is_fresh = self._shadow.covers(target, size) and (
            first_with(self._shadow.get(target, size), UNDEFINED) >= 0
        )
        if not is_fresh:
            is_redundant = read_bytes(target, size) == data
        else:
            key = (transfer.device, transfer.source, size)
            is_redundant = mapping is not None and self._discarded.get(key) == crc32(data)
        if is_redundant:
            waste = self._waste[transfer.place, transfer.name]
            waste.copies += 1
            waste.bytes += size
            waste.first = mapping.item.place if mapping else None
            waste.is_resident |= waste.first != transfer.place

    def finish(self) -> None:
        for (place, name), waste in self._waste.items():
            if waste.copies >= _MIN_COPIES and waste.bytes >= _MIN_BYTES:
                self._report.add(_finding(place, name, waste))


def _finding(place: Place | None, name: str, waste: _Waste) -> Finding:
    what = f"'{name}'" if name else "the data"
    message = (
        f"{what} is copied {waste.copies} times without having changed, wasting {waste.bytes} bytes"
    )
    notes = [Note(waste.first, "it is mapped here")] if waste.is_resident and waste.first else []
    fix = (
        "copy it only after it changes"
        if waste.is_resident
        else f"keep it on the device, with 'target data map(to: {name})' around the loop"
    )
    return Finding(Kind.REDUNDANT_TRANSFER, message, place, name, notes, fix)
