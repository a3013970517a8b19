"""What the link hands to a unit that is compiled again, and what both must agree on."""

from collections.abc import Container
from dataclasses import dataclass

from xomp.abi.names import is_mangled
from xomp.driver.imports import Imports
from xomp.driver.record import Facts, Record

COMMON_SIZE, INITIALISED_SIZE = "size of '{}'", "initialised size of '{}'"


@dataclass(frozen=True)
class Plan:
    """All that a unit's lowering knows of the other units."""

    imports: Imports
    host_only: list[str]
    known: Facts

    @property
    def digest(self) -> str:
        return self.imports.digest(self.host_only)


def host_only_among(missing: list[str], unit: Record, defined: Container[str] = ()) -> list[str]:
    """The others are taken for C functions, and called where they are."""
    return [
        name
        for name in missing
        if unit.is_strict or name in defined or is_mangled(name) or name.endswith("_")
    ]
