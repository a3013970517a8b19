"""What a plugin can add to the pipeline, and what the commands then show of it."""

import json
import re

import pytest

HEAD = """
    from xdsl.dialects import func
    from xdsl.ir import Dialect
    from xdsl.irdl import IRDLOperation, irdl_op_definition
    from xdsl.passes import ModulePass

    from xomp import PATTERNS, STAGES, KernelPattern, fir, omp

    def ops(module, kind):
        return [op for op in module.walk() if isinstance(op, kind)]
"""
NOOP = """
    class Noop(ModulePass):
        name = "noop"
        def apply(self, ctx, module): pass
"""
NEVER_BACK = """
    class NeverBack(ModulePass):
        name = "never-back"
        def apply(self, ctx, module):
            for op in ops(module, omp.MapInfoOp):
                op.map_type = omp.ClauseMapFlagsAttr(op.map_type.data & ~omp.ClauseMapFlags.FROM)
"""


@pytest.fixture
def plugin(write):
    return lambda text: ("--plugin", write("mine.py", HEAD + text))


def test_opt_runs_only_what_is_named_and_needs_no_main_program(xomp, write, plugin):
    source = write("s.f90", "subroutine s(a)\n!$omp target map(a)\na = 1\n!$omp end target\nend")
    done = xomp("opt", *plugin(NEVER_BACK), "-p", "never-back", source, "-o", "s.mlir")
    assert done.returncode == 0, done.stderr
    printed = xomp("opt", "s.mlir").stdout
    assert "map_clauses(to)" in printed
    assert "llvm.func" in xomp("opt", "-p", "omp-lower", "s.mlir").stdout


def test_a_plugin_adds_a_dialect(xomp, write, plugin):
    dialect = """
    @irdl_op_definition
    class Mark(IRDLOperation):
        name = "my.mark"
    MY = Dialect("my", [Mark], [])
    """
    source = write("m.mlir", 'func.func @f() {\n"my.mark"() : () -> ()\nreturn\n}')
    assert '"my.mark"()' in xomp("opt", *plugin(dialect), source).stdout


def test_a_plugin_inserts_a_stage(xomp, kernel, plugin):
    inserted = NEVER_BACK + '\n    STAGES.insert_after("omp-size-maps", NeverBack)\n'
    done = xomp("run", *plugin(inserted), "--time-passes", kernel)
    assert done.stdout != "42\n"
    assert re.search(r"omp-size-maps\n.* never-back\n", done.stderr)


def test_a_plugin_replaces_a_stage_by_taking_its_name(xomp, kernel, plugin):
    done = xomp("opt", *plugin(NOOP.replace("noop", "fir-to-llvm")), kernel, "-p", "fir-to-llvm")
    assert "fir.load" in done.stdout
    pipeline = "omp-lower{until=fir-to-llvm}"
    done = xomp("opt", *plugin(NOOP.replace("noop", "fir-to-llvm")), kernel, "-p", pipeline)
    assert "fir.load" in done.stdout


def test_skip_survives_until_even_in_printed_ir(xomp, kernel):
    pipeline = "omp-lower{skip=fir-hoist-loads until=omp-classify-kernels}"
    assert xomp("opt", "-p", pipeline, kernel, "-o", "half.mlir").returncode == 0
    done = xomp("run", "--time-passes", "half.mlir")
    assert done.stdout == "42\n"
    assert "fir-tag-aliasing" in done.stderr
    assert "fir-hoist-loads" not in done.stderr


def test_time_passes_adds_up_to_the_whole_build(xomp, kernel):
    rows = re.findall(r"([\d.]+) ms  (.*)", xomp("build", "--time-passes", kernel).stderr)
    *phases, (total, last) = rows
    assert last == "total"
    assert {"wait for Flang", "fir-to-llvm", "link"} <= {name for _, name in phases}
    assert sum(float(ms) for ms, _ in phases) == pytest.approx(float(total), abs=len(rows) / 10)


def test_explain_sees_a_late_pass(xomp, kernel, plugin):
    pipeline = "omp-lower{until=omp-privatize},never-back"
    done = xomp("explain", *plugin(NEVER_BACK), "-p", pipeline, "--print-after", "all", kernel)
    assert re.search(r" to +4 bytes", done.stdout), done.stdout
    assert "// ----- after omp-finish" in done.stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("omp.TeamsOp.of(threads=3)", r"mine.py:\d+:\d+: error: TypeError.*\n.*in the pass 'bad'"),
        (
            "at = ops(module, omp.TargetOp)[0]; "
            "at.parent.insert_op_before(func.CallOp('hook', [], []), at)",
            r"f90:[2-9]:\d+: error: 'func.call' does not verify.*\n.*the pass 'bad' left this IR",
        ),
        (
            "at = ops(module, fir.LoadOp)[0]; at.parent.insert_op_before("
            "fir.LoadOp.build(operands=[at.memref], result_types=[at.memref.type]), at)",
            r"error: 'fir.load' does not verify: it gives !fir.ref<i32>, but its operand holds i32",
        ),
    ],
)
def test_a_failure_names_the_pass(xomp, kernel, plugin, body, message):
    done = xomp(
        "opt", *plugin(NOOP.replace("noop", "bad").replace("pass\n", body)), "-pbad", kernel
    )
    assert re.search(message, done.stderr), done.stderr


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("insert(0, KernelPattern((omp.SimdOp, omp.LoopNestOp, omp.ParallelOp)", "ends at its"),
        ("append(KernelPattern((omp.ParallelOp,)", "takes all its kernels"),
    ],
)
def test_a_kernel_pattern_that_can_never_match_is_an_error(xomp, kernel, plugin, row, message):
    done = xomp("explain", *plugin(f"\n    PATTERNS.{row}, omp.KernelType.SPMD, 'mine'))"), kernel)
    assert re.search(f"can never match.*{message}", done.stderr), done.stderr


def test_compare_gives_each_kernel_and_says_that_nothing_changed(xomp, kernel, plugin):
    done = xomp("compare", *plugin(NOOP), "-p", "noop", "--repeat", 2, "--format", "json", kernel)
    result = json.loads(done.stdout)
    assert (result["verdict"], result["changed"]) == ("agree", False)
    ((place, costs),) = result["pipeline"]["kernels"].items()
    assert re.fullmatch(r".*\.f90:\d+", place)
    assert (costs["launches"], costs["bytes_to_device"], len(costs["seconds"]["runs"])) == (1, 4, 2)


def test_compare_says_when_both_runs_failed(xomp, write, plugin):
    done = xomp("compare", *plugin(NOOP), "-p", "noop", write("p.f90", "error stop 3\nend"))
    assert done.returncode == 2
    assert "both runs failed" in done.stdout


def test_seeds_expose_a_pass_that_makes_a_race(xomp, write, plugin):
    unordered = """
    class Unordered(ModulePass):
        name = "unordered"
        def apply(self, ctx, module):
            for op in ops(module, omp.BarrierOp):
                op.detach()
    """
    program = """
    use omp_lib
    k = 0
    !$omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) k = 1
    !$omp barrier
    if (omp_get_thread_num() == 1) print *, k
    !$omp end parallel
    end
    """
    words = ("-p", "unordered", "--repeat", 1, "--seeds", 6, "-O0", write("p.f90", program))
    done = xomp("compare", *plugin(unordered), *words)
    assert done.returncode == 1
    assert "outputs differ in the interpreter, with --seed" in done.stdout
