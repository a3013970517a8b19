"""Keeps the shadow in step as memory is allocated, mapped, copied and freed."""

from xomp.abi.map_types import TOKEN_BIT, MapType
from xomp.checker.accesses import CheckingGuard
from xomp.checker.shadow import (
    DEVICE,
    HOST,
    MIRRORED,
    STALE,
    UNDEFINED,
    Origin,
    first_with,
)
from xomp.checker.twins import Pair
from xomp.dialects.diagnostics import Place
from xomp.interpreter.events import Observer, Transfer
from xomp.interpreter.libomptarget.table import Item, Mapping
from xomp.interpreter.memory import Block


class Movement(Observer):
    def __init__(self, guard: CheckingGuard) -> None:
        self._guard = guard
        self._shadow = guard.shadow
        self._diagnosis = guard.diagnosis

    def allocated(self, block: Block, shared: bool) -> None:
        side = HOST if block.device is None else DEVICE
        self._shadow.fill(block.address, block.size, HOST | DEVICE if shared else side)

    def device_allocated(self, block: Block, place: Place | None, is_mapped: bool) -> None:
        self._shadow.fill(block.address, block.size, DEVICE | UNDEFINED)
        self._shadow.set_origin(block.address, block.size, Origin(block.name, place, is_mapped))

    def freeing(self, block: Block) -> None:
        if block.device is None:
            self._diagnosis.released(block.address, block.size, "is deallocated")
        self._shadow.fill(block.address, block.size, 0)

    def mapped(self, mapping: Mapping) -> None:
        if mapping.begin & TOKEN_BIT:
            return
        size = mapping.end - mapping.begin
        with self._diagnosis.blaming(mapping.item.name, mapping.item.place):
            if not self._guard.states(mapping.begin, size, "map", 0, HOST):
                return
        if mapping.is_permanent:
            # The host may have changed a `declare target` variable long before this.
            self._shadow.change(mapping.address, size, set=STALE)
        else:
            self._shadow.change(mapping.begin, size, set=MIRRORED, clear=STALE)
            self._shadow.change(mapping.address, size, set=MIRRORED)

    def reused(self, mapping: Mapping, item: Item) -> None:
        if item.has(MapType.TO) and mapping.contains(item.begin, item.size):
            address = mapping.translate(item.begin)
            states = self._shadow.get(address, item.size)
            if taint := self._shadow.taint(address, states, skipped_by=item.place):
                self._shadow.apply(address, taint)

    def unmapping(self, mapping: Mapping, place: Place | None) -> None:
        """What the device wrote and did not copy back stays stale on the host."""
        shadow, size = self._shadow, mapping.end - mapping.begin
        if not shadow.covers(mapping.begin, size):
            return
        states = shadow.get(mapping.begin, size)
        shadow.change(mapping.begin, size, clear=STALE)
        if first_with(states, STALE) < 0:
            return
        host, device = Pair(mapping, mapping.begin, size).contents()
        if host != device:
            twins = shadow.get(mapping.address, size)
            kept = (
                state if mine != theirs and not (state | twin) & UNDEFINED else state & ~STALE
                for state, twin, mine, theirs in zip(states, twins, host, device, strict=True)
            )
            undefined = shadow.taint(mapping.begin, states)
            shadow.put(mapping.begin, bytes(kept))
            if undefined is None:
                shadow.set_origin(mapping.begin, size, Origin(mapping.item.name, place))

    def transferring(self, transfer: Transfer) -> None:
        guard, shadow, size = self._guard, self._shadow, transfer.size
        if transfer.cause == "attachment":
            shadow.change(transfer.target, size, set=MIRRORED, clear=UNDEFINED | STALE)
            shadow.change(transfer.source, size, set=MIRRORED, clear=STALE)
            return
        source_side = HOST if transfer.to_device else DEVICE
        history = {} if transfer.to_device else {"copied_back_by": transfer.place}
        with self._diagnosis.blaming(transfer.name, transfer.place):
            states = guard.states(transfer.source, size, "copy", 0, source_side)
            taint = shadow.taint(transfer.source, states, **history)
            guard.write(transfer.target, size, taint, side=DEVICE if transfer.to_device else HOST)
        if transfer.mapping is not None:
            for address in (transfer.source, transfer.target):
                shadow.change(address, size, set=MIRRORED, clear=STALE)
