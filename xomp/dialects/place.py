"""A position in a user's file. Importing it does not import xDSL."""

from typing import NamedTuple


class Place(NamedTuple):
    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"
