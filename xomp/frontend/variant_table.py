"""The `declare variant` directives that a file can see.

Each travels to other files as a private named constant, which Flang writes to the `.mod` file.
"""

import json
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from xomp.frontend.modules import module_files, requirements
from xomp.frontend.selectors import Trait
from xomp.frontend.source import Source

CONSTANT_ROLE = "variant"
_CONSTANT = re.compile(rf'::xomp_{CONSTANT_ROLE}\d+="(.*)"')


class Variant(NamedTuple):
    """Procedures are given by their names in the IR."""

    base: str
    variant: str
    selector: list[Trait]
    condition: str
    """The function that says whether the selector holds now, if it takes one."""
    device_pointers: list[tuple[int, str]]
    """The position and name of each argument that `adjust_args` makes a device pointer."""
    within: str
    """The procedure whose calls it concerns, if not all."""

    def encoded(self) -> str:
        return quote(json.dumps(self, separators=(",", ":")), safe="[],")

    @staticmethod
    def decoded(text: str) -> "Variant":
        variant = Variant(*json.loads(unquote(text)))
        traits = [Trait(set, name, tuple(each), score) for set, name, each, score in variant[2]]
        return variant._replace(selector=traits)


def note_variants(source: Source, *encoded: str) -> None:
    """Tells the repair of these variants, and of what their selectors are matched against."""
    if encoded:
        options = source.flang.options
        source.marks.setdefault("variants", []).extend(encoded)
        source.marks["device"] = [options.device, options.arch or ""]
        source.marks["requirements"] = sorted(requirements(source))


def import_variants(source: Source) -> None:
    note_variants(source, *(e for text in module_files(source) for e in _CONSTANT.findall(text)))
