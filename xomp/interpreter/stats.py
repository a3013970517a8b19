"""`--stats`: the bytes that moved between the host and the devices."""

import sys
from collections import defaultdict
from dataclasses import astuple, dataclass
from pathlib import Path

from xomp.interpreter.events import Observer, Transfer


@dataclass
class _Totals:
    to_device: int = 0
    from_device: int = 0
    copies: int = 0


class Statistics(Observer):
    def __init__(self) -> None:
        self._rows: defaultdict[tuple[str, str], _Totals] = defaultdict(_Totals)
        self._total = _Totals()

    def transferring(self, transfer: Transfer) -> None:
        place = transfer.place
        directive = f"{Path(place.path).name}:{place.line}" if place else "?"
        for totals in (self._rows[transfer.name or "?", directive], self._total):
            totals.to_device += transfer.size * transfer.to_device
            totals.from_device += transfer.size * (not transfer.to_device)
            totals.copies += 1

    def finish(self) -> None:
        busiest = sorted(self._rows.items(), key=lambda row: -row[1].to_device - row[1].from_device)
        table = [("variable", "directive", "bytes to device", "bytes from device", "copies")]
        for labels, totals in (*busiest, (("total", ""), self._total)):
            table.append((*labels, *map(str, astuple(totals))))  # pyright: ignore[reportArgumentType]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for row in table:
            cells = zip(row, "<<>>>", widths, strict=True)
            print(
                "  ".join(f"{cell:{side}{width}}" for cell, side, width in cells), file=sys.stderr
            )
