"""The checker's findings, as text or as JSON."""

import json
import re
import sys
from typing import Literal

from xomp.dialects.diagnostics import Place
from xomp.interpreter.faults import Finding, source_line

_SUBSCRIPTS = re.compile(r"\([^()]*\)")


def variable_of(item: str) -> str:
    """A clause's list item without its subscripts: `grid(k)%cells(1:n)` is `grid%cells`."""
    while (shorter := _SUBSCRIPTS.sub("", item)) != item:
        item = shorter
    return item


def _located(place: Place | None, message: str) -> dict[str, object]:
    path, line, column = place or (None, None, None)
    source = source_line(place) or None
    return {"message": message, "file": path, "line": line, "column": column, "source": source}


def _as_json(finding: Finding) -> dict[str, object]:
    return {
        "kind": finding.kind,
        "severity": finding.kind.severity,
        "variable": variable_of(finding.variable) or None,
        **_located(finding.place, finding.message),
        "notes": [_located(*note) for note in finding.notes],
        "fix": finding.fix or None,
    }


class Report:
    """The findings of one run, one for each line, kind and variable.

    Text is printed as it is found, because a program that has gone wrong may never end.
    """

    def __init__(self, format: Literal["text", "json"]) -> None:
        self.format = format
        self.findings: list[Finding] = []
        self._sites: set[tuple[object, ...]] = set()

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
            findings = [_as_json(finding) for finding in self.findings]
            # One line, so that a tool can tell it from whatever else was written to stderr.
            print(json.dumps({"findings": findings}), file=sys.stderr, flush=True)
