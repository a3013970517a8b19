"""What the runtime models tell the checker, the trace and the statistics."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from xomp.dialects.diagnostics import Place
from xomp.interpreter.memory import Block

if TYPE_CHECKING:
    from xomp.interpreter.libomptarget.table import Item, Mapping


@dataclass(frozen=True, slots=True)
class Transfer:
    """A copy between the host and a device, or between two devices."""

    target: int
    source: int
    size: int
    device: int
    to_device: bool
    name: str
    place: Place | None
    mapping: Mapping | None = None
    """None for a firstprivate copy and for `omp_target_memcpy`."""
    is_attachment: bool = False
    """It aims a device pointer, so the bytes are not the ones at `source`."""
    between_devices: bool = False


class Observer:
    def allocated(self, block: Block, shared: bool) -> None:
        """`shared` memory, such as a table of constants, may be used from both sides."""

    def freeing(self, block: Block) -> None:
        pass

    def device_allocated(self, block: Block, place: Place | None, is_mapped: bool) -> None:
        """Memory for a mapping or from `omp_target_alloc`, which nothing has written yet."""

    def mapped(self, mapping: Mapping) -> None:
        pass

    def reused(self, mapping: Mapping, item: Item) -> None:
        """A map clause found its data present, and copied nothing."""

    def ignored(self, mapping: Mapping, item: Item) -> None:
        """A clause asked to copy data of which only a part is present, and nothing happened."""

    def unmapping(self, mapping: Mapping, place: Place | None) -> None:
        pass

    def transferring(self, transfer: Transfer) -> None:
        """Comes before the bytes move."""

    def kernel_started(self, name: str, device: int, place: Place | None) -> None:
        pass

    def kernel_ended(self) -> None:
        pass

    def finish(self) -> None:
        """The program has ended, in whatever way."""
