"""The modules that a file uses, and the `.mod` files that Flang will read for them."""

import re
from collections.abc import Iterator

from xomp.frontend.flang import search_path
from xomp.frontend.source import Source
from xomp.frontend.statements import split_label
from xomp.frontend.text import squeezed
from xomp.frontend.tree import Directive, Unit

_USE = re.compile(r"use(?:,non_intrinsic)?(?:::)?([\w$]+)(?:,.*)?")
_SUBMODULE = re.compile(r"submodule\(([\w$]+)(:[\w$]+)?\).*")
_NEEDED = re.compile(r"^!need\$ \w+ n (\S+)|^submodule\(([\w$:]+)\)", re.M)
_REQUIRES = re.compile(r"^!\$omp requires (.*)", re.M)


def modules_defined(source: Source) -> Iterator[str]:
    """A submodule's name is `module:submodule`."""
    for unit in source.root.body:
        if isinstance(unit, Unit) and unit.head and unit.kind in ("module", "submodule"):
            parent = _SUBMODULE.fullmatch(squeezed(unit.head.text))
            yield f"{parent[1]}:{unit.name}" if parent else unit.name


def modules_used(source: Source) -> Iterator[str]:
    for line in source.lines:
        text = squeezed(split_label(line.text)[1])
        if use := _USE.fullmatch(text):
            yield use[1]
        elif parent := _SUBMODULE.fullmatch(text):
            yield "".join(parent.groups(""))


def module_files(source: Source) -> Iterator[str]:
    """The text of each module from another file that this one uses, directly or not."""
    flang = source.flang
    folders = [flang.folder, *search_path(flang.source, flang.options)]
    pending = list(modules_used(source))
    seen = set(modules_defined(source)) if pending else set[str]()
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        paths = (folder / f"{name.replace(':', '-')}.mod" for folder in folders)
        if path := next((each for each in paths if each.is_file()), None):
            yield (text := path.read_text(errors="replace"))
            pending += map("".join, _NEEDED.findall(text))


def requirements(source: Source) -> set[str]:
    """The clauses, squeezed, of the `requires` directives in a file and in the modules it uses."""
    own = (each for each in source.root.find(Directive) if each.name == "requires")
    clauses = [str(clause) for directive in own for clause in directive.clauses]
    clauses += (each for text in module_files(source) for each in _REQUIRES.findall(text))
    return set(map(squeezed, clauses))
