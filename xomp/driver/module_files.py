"""What a source leaves for the files that use its modules: `NAME.mod`, and `NAME.xomp`.

The second holds the unit's offers, so that a kernel can import them as soon as it is compiled. It
only saves time: the link checks every import against the objects.
"""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from xomp.abi.names import NAMED_CONSTANT, module_name
from xomp.driver.imports import Finder
from xomp.driver.outputs import write_output
from xomp.driver.record import BINDING, Offers

_OFFERS_SUFFIX = ".xomp"

ModuleFiles = Mapping[str, bytes | None]
"""By file name. None stands for a file that must not exist."""


def file_of(module: str) -> str:
    return f"{module.replace(':', '-')}.mod"


def files_of(modules: Iterable[str]) -> Iterator[str]:
    for module in modules:
        yield from (file_of(module), module + _OFFERS_SUFFIX)


def module_files(modules: Sequence[str], folder: Path, offers: Offers | None = None) -> ModuleFiles:
    """Flang has written the `.mod` files to the folder."""
    files: dict[str, bytes | None] = {}
    data = offers.to_bytes() if offers and _are_worth_a_file(offers) else None
    for module in modules:
        files[file_of(module)] = (folder / file_of(module)).read_bytes()
        if ":" not in module:
            files[module + _OFFERS_SUFFIX] = data
    return files


def _are_worth_a_file(offers: Offers) -> bool:
    """Flang folds scalar constants, which most modules have."""
    offered = ((name, piece.text) for name, piece in offers.pieces.items() if piece.is_offered)
    return bool(offers.extensions) or any(
        not NAMED_CONSTANT.fullmatch(name) or "!fir." in text for name, text in offered
    )


def publish(files: ModuleFiles, folder: Path) -> None:
    """A file that is already right keeps its time stamp."""
    for name, data in files.items():
        path = folder / name
        if data is None:
            path.unlink(missing_ok=True)
        elif not (path.is_file() and path.read_bytes() == data):
            write_output(path, data)


def finder(folders: Sequence[Path], used: Sequence[str], own: Sequence[str]) -> Finder:
    """Looks beside the `.mod` files. `used` and `own` are the modules that the source names."""

    @cache
    def offers_of(module: str) -> Offers | None:
        with suppress(OSError, ValueError, zlib.error):
            for folder in folders:
                if (folder / file_of(module)).is_file():
                    return _parsed((folder / f"{module}{_OFFERS_SUFFIX}").read_bytes())
        return None

    def find(want: str) -> list[Offers]:
        # A `bind(C)` name, or an extension of a type, may be from any module.
        home = None if BINDING in want else module_name(want)
        modules = (name for name in ([home] if home else used) if name not in own)
        return list({id(each): each for each in map(offers_of, modules) if each}.values())

    return find


_parsed = cache(Offers.from_bytes)
"""The modules of one file have the same offers, which must not be imported twice."""
