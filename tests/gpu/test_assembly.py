"""`ptxas` accepts the benchmarks' kernels, which need no memory but their arrays."""

from pathlib import Path

import pytest

from tests.gpu.ptxas import assemble_kernels, has_kernels
from xomp.driver.options import Options
from xomp.driver.program import lower_sources

ROOT = Path(__file__).parents[2]
KERNELS = [path for path in sorted(ROOT.glob("benchmarks/kernels/*.f90")) if has_kernels(path)]
SIZES = "LENGTH=100000000", "SIDE=8192", "REPETITIONS=10"


def assemble(program, level=2, arch="sm_90"):
    module = lower_sources([program], Options(device="cuda", level=level, defines=SIZES))
    return assemble_kernels(module, level, arch)


@pytest.mark.parametrize("program", KERNELS, ids=lambda path: path.stem)
def test_kernels_assemble(program):
    assemble(program)


@pytest.mark.parametrize(("level", "arch"), [(0, "sm_75"), (3, "sm_120")])
def test_other_levels_and_architectures(level, arch):
    _, report = assemble(ROOT / "tests/programs/gpu/team-constructs.f90", level, arch)
    assert f"for '{arch}'" in report


@pytest.mark.parametrize("name", ["triad", "dot", "jacobi"])
def test_benchmark_stays_in_registers(name):
    ptx, report = assemble(ROOT / f"benchmarks/gpu/{name}.F90")
    assert "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads" in report
    assert "ld.global" in ptx
    assert "call" not in ptx
    assert ("shfl.sync" in ptx, "atom.global.add.f64" in ptx) == (name == "dot",) * 2
