"""Puts a module's `declare target` variables into its `.mod` file, where Flang leaves them out.

Without that, a kernel in another file would take the host's value of each as `firstprivate`.
"""

import re
from collections.abc import Iterator

from xomp.frontend.source import Source
from xomp.frontend.text import split, squeezed
from xomp.frontend.tree import Directive, Unit

_END_OF_DECLARATIONS = re.compile(r"^contains\n(?!procedure|generic|final|private)|^end\n\Z", re.M)
_SUM_LENGTH = 16
_FNV_START, _FNV_PRIME = 0xCBF29CE484222325, 0x100000001B3


def _checksum(text: str) -> str:
    value = _FNV_START
    for byte in text.encode(errors="surrogateescape"):
        value = (value ^ byte) * _FNV_PRIME % (1 << 64)
    return f"{value:0{_SUM_LENGTH}x}"


def _lines(module: Unit, declarations: str) -> Iterator[str]:
    for directive in module.body:
        if isinstance(directive, Directive) and directive.name == "declare target":
            clauses = directive.named("to", "enter", "link")
            items = [*split(directive.argument or ""), *(i for c in clauses for i in c.items)]
            for item in map(squeezed, items):
                declared = f"common{item}" if item.startswith("/") else rf"::{re.escape(item)}\b"
                if item and re.search(declared, declarations):
                    yield f"!$omp declare target({item})\n"


def record_device_variables(source: Source) -> None:
    """A module names the checksums of those that it uses, so later ones in the file change too."""
    new_sums: dict[str, str] = {}
    units = (each for each in source.root.body if isinstance(each, Unit))
    for unit in (each for each in units if each.kind in ("module", "submodule")):
        pattern = f"{unit.name}.mod" if unit.kind == "module" else f"*-{unit.name}.mod"
        for path in source.flang.folder.glob(pattern):
            head, _, old = path.read_bytes().decode(errors="surrogateescape").partition("\n")
            end = match.start() if (match := _END_OF_DECLARATIONS.search(old)) else len(old)
            new = "".join([old[:end], *_lines(unit, old[:end]), old[end:]])
            for old_sum, new_sum in new_sums.items():
                new = new.replace(f"!need$ {old_sum}", f"!need$ {new_sum}")
            if new != old:
                new_sums[head[-_SUM_LENGTH:]] = new_sum = _checksum(new)
                text = f"{head[:-_SUM_LENGTH]}{new_sum}\n{new}"
                path.write_bytes(text.encode(errors="surrogateescape"))
