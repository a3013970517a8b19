"""Finds directives that copy the same data again and again.

A copy is redundant if its target already holds those bytes, or would, had the data been left on
the device. A few are the price of simple code, so a directive is reported when they add up.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from zlib import crc32

from xomp.checker.report import Report
from xomp.checker.shadow import UNDEFINED, Shadow, first_with
from xomp.dialects.diagnostics import Place
from xomp.interpreter.events import Observer, Transfer
from xomp.interpreter.faults import Finding, Kind, Note
from xomp.interpreter.libomptarget.table import Mapping
from xomp.interpreter.memory import read_bytes

_MIN_REPEATS = (4, 1024)
"""The copies and bytes at which a directive that sends the very same data is reported."""
_MIN_ROUND_TRIPS = (8, 4096)
"""Likewise for one that sends back what has just been fetched, different each time."""
_SCALAR_SIZE = 16


@dataclass
class _Waste:
    copies: int = 0
    bytes: int = 0
    repeats: int = 0
    checksum: int | None = None
    """Of the directive's latest copy."""
    first: Place | None = None
    is_resident: bool = False


class Redundancy(Observer):
    def __init__(self, shadow: Shadow, report: Report) -> None:
        self._shadow = shadow
        self._report = report
        self._discarded: dict[tuple[int, int, int], int] = {}
        """The checksum of each device copy when it was last unmapped."""
        self._waste: defaultdict[tuple[Place | None, str, bool], _Waste] = defaultdict(_Waste)

    def unmapping(self, mapping: Mapping, place: Place | None) -> None:
        size = mapping.end - mapping.begin
        self._discarded[mapping.device, mapping.begin, size] = crc32(
            read_bytes(mapping.address, size)
        )

    def transferring(self, transfer: Transfer) -> None:
        mapping, size = transfer.mapping, transfer.size
        if (
            transfer.cause not in ("clause", "routine")
            or size <= _SCALAR_SIZE
            or (mapping and mapping.pointers)
        ):
            return
        data, target = read_bytes(transfer.source, size), transfer.target
        checksum = crc32(data)
        is_fresh = self._shadow.covers(target, size) and (
            first_with(self._shadow.get(target, size), UNDEFINED) >= 0
        )
        if not is_fresh:
            is_redundant = read_bytes(target, size) == data
        else:
            key = (transfer.device, transfer.source, size)
            is_redundant = mapping is not None and self._discarded.get(key) == checksum
        waste = self._waste[transfer.place, transfer.name, transfer.to_device]
        is_repeat, waste.checksum = waste.checksum == checksum, checksum
        if is_redundant:
            waste.repeats += is_repeat
            waste.copies += 1
            waste.bytes += size
            waste.first = mapping.item.place if mapping else None
            waste.is_resident |= waste.first != transfer.place

    def finish(self) -> None:
        totals: dict[tuple[Place | None, str], _Waste] = {}
        for (place, name, _), waste in self._waste.items():
            limits = ((waste.repeats, _MIN_REPEATS), (waste.copies, _MIN_ROUND_TRIPS))
            if any(count >= copies and waste.bytes >= size for count, (copies, size) in limits):
                total = totals.setdefault((place, name), replace(waste, copies=0, bytes=0))
                total.copies += waste.copies
                total.bytes += waste.bytes
        for (place, name), total in totals.items():
            self._report.add(_finding(place, name, total))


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
