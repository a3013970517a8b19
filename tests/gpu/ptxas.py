"""Taking a lowered module's kernels as far as a cubin."""

import re

from xomp.backend import cuda
from xomp.backend.llvm_text import nested_modules, to_llvm_text


def has_kernels(program):
    return bool(re.search(r"omp target(?! (enter|exit|data|update))", program.read_text()))


def assemble_kernels(module, level=2, arch="sm_90"):
    """The PTX, and the report of `ptxas`."""
    (device,) = nested_modules(module)
    ptx = cuda.emit_ptx(to_llvm_text(device), level, arch)
    cubin, report = cuda.assemble(ptx, arch)
    assert cubin.startswith(b"\x7fELF")
    assert "Compiling entry function '__omp_offloading_" in report
    return ptx, report
