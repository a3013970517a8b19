"""What went wrong in a program, and how it is shown: as a compiler's diagnostic, or as JSON."""

import json
import linecache
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from xomp.dialects.diagnostics import Place
from xomp.interpreter.sites import running_place


class Kind(StrEnum):
    OUT_OF_BOUNDS = "out-of-bounds"
    UNMAPPED_ACCESS = "unmapped-access"
    UNINITIALIZED_READ = "uninitialized-read"
    USE_AFTER_FREE = "use-after-free"
    PARTIAL_OVERLAP = "partial-overlap"
    NOT_PRESENT = "not-present"
    STALE_READ = "stale-read"
    FREED_WHILE_MAPPED = "freed-while-mapped"
    REDUNDANT_TRANSFER = "redundant-transfer"
    WILD_POINTER = "wild-pointer"
    DEADLOCK = "deadlock"
    RUNTIME_ERROR = "runtime-error"

    @property
    def severity(self) -> Literal["error", "warning"]:
        return "warning" if self in _WARNINGS else "error"


_SUBSCRIPTS = re.compile(r"\([^()]*\)")
_WARNINGS = (Kind.STALE_READ, Kind.FREED_WHILE_MAPPED, Kind.REDUNDANT_TRANSFER)


def variable_of(item: str) -> str:
    """A clause's list item without its subscripts: `grid(k)%cells(1:n)` is `grid%cells`."""
    while (shorter := _SUBSCRIPTS.sub("", item)) != item:
        item = shorter
    return item


class Note(NamedTuple):
    place: Place | None
    message: str


@dataclass(frozen=True)
class Finding:
    kind: Kind
    message: str
    place: Place | None
    variable: str = ""
    notes: Sequence[Note] = ()
    fix: str = ""

    def __str__(self) -> str:
        lines = _quote(self.place, f"{self.kind.severity}: {self.message} [{self.kind}]")
        for note in self.notes:
            lines += _quote(note.place, f"note: {note.message}")
        if self.fix:
            lines.append(f"  fix: {self.fix}")
        return "\n".join(lines)

    def as_json(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "severity": self.kind.severity,
            "variable": variable_of(self.variable) or None,
            **_located(self.place, self.message),
            "notes": [_located(*note) for note in self.notes],
            "fix": self.fix or None,
        }


def _source_line(place: Place | None) -> str:
    return linecache.getline(place.path, place.line).rstrip() if place else ""


def _quote(place: Place | None, text: str) -> list[str]:
    lines = [f"{place or 'xomp'}: {text}"]
    if place and (source := _source_line(place)):
        lines.append(f"{place.line:5} | {source}")
    return lines


def _located(place: Place | None, message: str) -> dict[str, object]:
    path, line, column = place or (None, None, None)
    source = _source_line(place) or None
    return {"message": message, "file": path, "line": line, "column": column, "source": source}


class Fault(Exception):
    """A finding after which the program cannot go on."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding

    @classmethod
    def here(cls, message: str, kind: Kind = Kind.RUNTIME_ERROR) -> "Fault":
        return cls(Finding(kind, message, running_place()))


class Report:
    """The findings of one run, one for each line, kind and variable.

    Text is printed as it is found, because a program that has gone wrong may never end.
    """

    def __init__(self, format: Literal["text", "json"]) -> None:
        self.format = format
        self.findings: list[Finding] = []
        self._sites: set[tuple[object, ...]] = set()
        linecache.checkcache()

    @property
    def has_errors(self) -> bool:
        return any(finding.kind.severity == "error" for finding in self.findings)

    def add(self, finding: Finding) -> None:
        site = (finding.place and finding.place[:2], finding.kind, finding.variable)
        if site not in self._sites:
            self._sites.add(site)
            self.findings.append(finding)
            if self.format == "text":
                print(finding, file=sys.stderr, flush=True)

    def finish(self) -> None:
        if self.format == "json":
            findings = [finding.as_json() for finding in self.findings]
            # One line, so that a tool can tell it from whatever else was written to stderr.
            print(json.dumps({"findings": findings}), file=sys.stderr, flush=True)
