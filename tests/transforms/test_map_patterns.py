"""Each pattern for maps is needed by a filecheck test, and xDSL's own walker can apply them all."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
from filecheck.main import main as filecheck
from xdsl.pattern_rewriter import PatternRewriteWalker
from xdsl.traits import SymbolTable

import xomp
from xomp.dialects.context import make_context
from xomp.dialects.reader import print_module, read_module, verify_module
from xomp.transforms.maps.mappers import emit_mapper

FOLDER = Path(__file__).parents[1] / "filecheck/transforms"
TESTS = {
    "omp-expand-descriptor-maps": ["maps/expand-descriptor-maps.mlir"],
    "omp-repair-maps": ["maps/repair-maps.f90", "maps/repair-maps.mlir"],
    "omp-choose-captures": ["maps/choose-captures.f90"],
    "omp-deepen-maps": ["maps/deepen-maps.f90"],
    "omp-size-maps": ["maps/size-maps.mlir"],
    "omp-defer-targets": ["device/defer-targets.mlir"],
    "omp-limit-target-threads": ["device/limit-target-threads.mlir"],
    "omp-lower-data-directives": ["maps/lower-data-directives.mlir"],
    "tgt-to-llvm": ["tgt-to-llvm.mlir"],
}


def pass_of(stage):
    return xomp.STAGES[xomp.STAGES.position(stage)].load()


def home_of(stage):
    return import_module(pass_of(stage).__module__)


@cache
def inputs(stage, name):
    """The parts of a test, each after the passes that its first RUN line has before the stage."""
    path = FOLDER / name
    text = path.read_text()
    if path.suffix == ".f90":
        modules = [xomp.load(path).module]
    else:
        parts = text.split("// -----")
        padded = ["\n" * text.partition(part)[0].count("\n") + part for part in parts]
        modules = [read_module(part, str(path)) for part in padded]
    pipeline = re.search(r"-p (\S+)", text)[1].split(",")
    for module in modules:
        for earlier in pipeline[: pipeline.index(stage)]:
            pass_of(earlier)().apply(make_context(), module)
    return modules


def passes(stage, name, rewrite, folder):
    modules = [module.clone() for module in inputs(stage, name)]
    for module in modules:
        rewrite(module)
    (output := folder / "output.mlir").write_text("".join(map(print_module, modules)))
    with pytest.raises(SystemExit) as ended:
        filecheck(["filecheck", str(FOLDER / name), "--input-file", str(output)])
    return not ended.value.code


@pytest.mark.parametrize("stage", TESTS)
def test_a_test_fails_without_any_one_pattern(stage, monkeypatch, tmp_path):
    def apply(module):
        pass_of(stage)().apply(make_context(), module)

    def all_pass():
        return all(passes(stage, name, apply, tmp_path) for name in TESTS[stage])

    assert all_pass()
    table, untested = home_of(stage).PATTERNS, []
    # Refusals have tests of their own, since they leave no IR to check.
    for left_out in (each for each in table if not each.rewrite.__name__.startswith("refuse")):
        monkeypatch.setattr(home_of(stage), "PATTERNS", [p for p in table if p is not left_out])
        if all_pass():
            untested.append(left_out.rewrite.__name__)
    assert untested == []


@pytest.mark.parametrize("stage", [*TESTS, "omp-emit-mappers"])
def test_patterns_run_under_xdsls_walker(stage, tmp_path):
    table = home_of(stage).PATTERNS if stage in TESTS else [emit_mapper]

    def walk(module):
        # The pass chooses the mappers that are in use, and the pattern takes any.
        if unused := SymbolTable.lookup_symbol(module, "unused"):
            module.body.block.erase_op(unused)
        for each in table:
            PatternRewriteWalker(each).rewrite_module(module)
        verify_module(module)

    for name in TESTS.get(stage, ["maps/emit-mappers.mlir"]):
        assert passes(stage, name, walk, tmp_path)
