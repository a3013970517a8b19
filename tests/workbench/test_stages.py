"""The IR between any two stages is a program: it prints, reads back, takes a pass, and runs."""

import subprocess
from pathlib import Path

import pytest

import xomp as api
from xomp.dialects.reader import print_module
from xomp.driver.pipeline import LowerPass

ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / "tests/programs"
STAGES = [stage.name for stage in LowerPass().passes()]


def assert_prints_its_output(done, source, note=""):
    assert (done.returncode, done.stdout) == (0, source.with_suffix(".out").read_text()), (
        note + done.stderr
    )


@pytest.mark.parametrize(
    "source",
    [ROOT / "examples/nested-mappers.mlir", Path(__file__).with_name("every_stage.f90")],
    ids=lambda path: path.name,
)
def test_the_ir_after_each_stage_runs(source):
    program, seen = api.load(source), set()
    for stage in STAGES:
        if (text := str(program.lower(until=stage))) not in seen:
            seen.add(text)
            done = api.loads(text, "stage.mlir").run(timeout=60)
            assert_prints_its_output(done, source, f"after {stage}: ")
    assert len(seen) > 5


@pytest.mark.parametrize(
    "name",
    [
        "mappers/mapper-names-mapper.f90",
        "host/tile-and-unroll.f90",
        "ir/kernel-over-scf.mlir",
    ],
)
def test_a_stage_needs_nothing_but_the_text_of_the_one_before(name):
    program, before = api.load(PROGRAMS / name), ""
    for number, stage in enumerate(LowerPass().passes()):
        if (text := str(program)) != before:
            generic = print_module(program.module, generic=True, locations=True)
            program = api.loads(generic if number % 2 else text, "stage.mlir")
        before = text
        program.apply(stage)
    assert_prints_its_output(program.run(timeout=60), PROGRAMS / name)


def test_a_plugin_pass_fits_between_any_two_stages(xomp, tmp_path):
    (tmp_path / "probe.py").write_text(
        "import sys\nfrom xdsl.passes import ModulePass\nclass Probe(ModulePass):\n"
        "    name = 'probe'\n    def apply(self, ctx, op):\n"
        "        print(any(o.name == 'omp.target' for o in op.walk()), file=sys.stderr)\n"
    )
    source = ROOT / "examples/nested-mappers.mlir"
    pipeline = ",".join(f"omp-lower{{until={stage}}},probe" for stage in STAGES)
    done = xomp("run", "--plugin", tmp_path / "probe.py", "-p", pipeline, source)
    assert_prints_its_output(done, source)
    outlined = STAGES.index("omp-outline-kernels")
    assert done.stderr.split() == [str(number < outlined) for number in range(len(STAGES))]


@pytest.mark.parametrize(
    "converter",
    [
        ["xdsl-opt", "-p", "convert-scf-to-openmp,omp-lower"],
        ["xdsl-opt", "-p", "convert-scf-to-openmp"],
        ["mlir-opt-22", "--convert-scf-to-openmp"],
    ],
    ids=" ".join,
)
def test_scf_converted_to_openmp_runs(xomp, converter, tmp_path):
    source, converted = PROGRAMS / "ir/scf-parallel.mlir", tmp_path / "converted.mlir"
    subprocess.run([*converter, source, "-o", converted], check=True)
    assert "omp.wsloop" in converted.read_text() or "__kmpc_fork_call" in converted.read_text()
    for engine in "native", "interp":
        done = xomp("run", "--engine", engine, converted, env={"OMP_NUM_THREADS": 3})
        assert_prints_its_output(done, source)
