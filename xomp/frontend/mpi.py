"""Open MPI as distributions ship it, which is built for gfortran, made usable by Flang."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

from xomp.driver import cache
from xomp.driver.toolchain import find_flang
from xomp.frontend.flang import Flang, search_path

_GZIP = b"\x1f\x8b"
_C_FUNCTION = re.compile(r"\b(P?MPI_[A-Z][a-z0-9_]*)\s*\(")
_ONLY_IN_FORTRAN = ("mpi_f_sync_reg",)
_ADDRESS_FUNCTIONS = ("mpi_aint_add", "mpi_aint_diff")


def _headers(flang: Flang) -> Path | None:
    folders = flang.options.include_dirs
    return next((each for each in folders if (each / "mpif-sizeof.h").is_file()), None)


def adapt_mpi_header(flang: Flang) -> None:
    """`mpif.h` declares `MPI_Sizeof` for 128-bit reals, which Debian's Flang lacks."""
    if headers := _headers(flang):
        shutil.copyfile(headers / "mpif.h", flang.folder / "mpif.h")
        text = (headers / "mpif-sizeof.h").read_bytes()
        routines = re.split(rb"(?m)^(?= +(?:SUBROUTINE|END INTERFACE))", text)
        kept = b"".join(routine for routine in routines if b"REAL128" not in routine)
        (flang.folder / "mpif-sizeof.h").write_bytes(kept)


def provide_mpi_module(flang: Flang) -> None:
    """Makes the module `mpi` of `mpif.h`, unless there is one that Flang can read."""
    if (headers := _headers(flang)) is None:
        return
    folders = (flang.folder, *search_path(flang.source, flang.options))
    found = next((path for each in folders if (path := each / "mpi.mod").is_file()), None)
    if found and not found.read_bytes().startswith(_GZIP):
        return
    files = [*sorted(headers.glob("mpif*.h")), headers / "mpi.h"]
    key = cache.key_of(*map(cache.stamp, (*files, find_flang(), Path(__file__))))
    if module := cache.load(key):
        (flang.folder / "mpi.mod").write_bytes(module)
        return
    # The library's integers have the usual size, whatever the program's have.
    plain = replace(flang.options, fixed_form=False, language_flags=(), openmp=False)
    replace(flang, options=plain).check(_module_text(files))
    cache.store(key, (flang.folder / "mpi.mod").read_bytes())


def _module_text(files: list[Path]) -> str:
    """Its procedures have no interfaces, but can be named in `use mpi, only:`."""
    *fortran, c = (path.read_text(errors="replace") for path in files)
    code = re.sub("!.*", "", "\n".join(fortran)).lower()
    declared = {*re.findall(r"\w+", code), *_ADDRESS_FUNCTIONS}
    names = {*map(str.lower, _C_FUNCTION.findall(c)), *_ONLY_IN_FORTRAN} - declared
    functions = (name for name in _ADDRESS_FUNCTIONS if name not in code)
    lines = [
        *(f"external {name}" for name in sorted(names)),
        *(f"integer(mpi_address_kind), external :: {name}" for name in functions),
    ]
    return "\n".join(["module mpi", "include 'mpif.h'", *lines, "end module\n"])
