"""Finding LLVM 22: Flang, which parses Fortran, and the runtimes that native programs run on.

All of it lies under one prefix: `XOMP_LLVM_DIR`, or else wherever the Flang on `PATH` is installed.
"""

import os
import shutil
from pathlib import Path

from xomp.backend.link import Runtimes, find_linker
from xomp.backend.tools import ToolError, run_tool, scratch_folder

LLVM_VERSION = "22"
PREFIX_VARIABLE = "XOMP_LLVM_DIR"
_FLANG_NAMES = (f"flang-{LLVM_VERSION}", "flang", "flang-new")
_ADVICE = (
    "On Debian: apt-get install gcc flang-22 libomp-22-dev liboffload-22-dev. "
    f"Elsewhere, set {PREFIX_VARIABLE} to the folder that holds LLVM 22's bin and lib."
)


def _prefix() -> Path:
    if chosen := os.environ.get(PREFIX_VARIABLE):
        prefix = Path(chosen).absolute()
    elif flang := next(filter(None, map(shutil.which, _FLANG_NAMES)), None):
        prefix = Path(flang).resolve().parents[1]
    else:
        raise ToolError.general(f"Flang {LLVM_VERSION} is not installed. {_ADVICE}")
    # The resource folder is named after the major version, so no process is needed to learn it.
    versions = sorted(folder.name for folder in prefix.glob("lib/clang/*"))
    if versions and LLVM_VERSION not in versions:
        raise ToolError.general(
            f"{prefix} holds Flang {versions[-1]}, but xomp needs Flang {LLVM_VERSION}: "
            f"FIR and the runtimes change with each major version. {_ADVICE}"
        )
    return prefix


def _find(what: str, *patterns: str) -> Path:
    prefix = _prefix()
    for pattern in patterns:
        for path in prefix.glob(pattern):
            return path
    raise ToolError.general(f"there is no {what} in {prefix}. {_ADVICE}")


def find_flang() -> Path:
    return _find(f"Flang {LLVM_VERSION}", *(f"bin/{name}" for name in _FLANG_NAMES))


def find_fortran_runtime() -> Path:
    return _find("flang-rt", f"lib/clang/{LLVM_VERSION}/lib/x86_64-*/libflang_rt.runtime.a")


def find_runtimes() -> Runtimes:
    """All that a native run needs."""
    find_linker()
    openmp, offload = (
        _find(name, f"lib/{name}.so", f"lib/x86_64-*/{name}.so")
        for name in ("libomp", "libomptarget")
    )
    return Runtimes(find_fortran_runtime(), openmp, offload)


def knows_cpu(name: str) -> bool:
    with scratch_folder() as folder:
        listing = run_tool([find_flang(), "-fc1", "-print-supported-cpus"], folder)
    return f"\t{name}\n" in listing.stdout + listing.stderr
