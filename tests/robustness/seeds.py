"""Small valid modules to damage: each function of the other tests' IR, with what it names."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from xdsl.dialects.builtin import ArrayAttr, ModuleOp, SymbolRefAttr

from xomp.dialects.context import make_context
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.reader import print_module, read_module, verify_module
from xomp.driver import program
from xomp.driver.options import Options
from xomp.driver.pipeline import LowerPass

ROOT = Path(__file__).parents[2]
FOLDERS = ("tests/filecheck", "tests/programs", "examples")
MAX_FILE_BYTES = 16 << 10
CONTEXT = make_context()


@dataclass
class Seed:
    module: ModuleOp

    @cached_property
    def custom(self):
        return print_module(self.module)

    @cached_property
    def generic(self):
        return print_module(self.module, generic=True)


def _symbols_in(attribute):
    if isinstance(attribute, SymbolRefAttr):
        yield attribute.root_reference
    elif isinstance(attribute, ArrayAttr):
        for each in attribute:
            yield from _symbols_in(each)


def _slices(module):
    """A module for each top-level op that no other needs, or the whole if values join them."""
    if any(op.results for op in module.ops):
        return [module]
    named = {op.properties.get("sym_name"): op for op in module.ops}
    slices, covered = [], set()
    for root in reversed(list(module.ops)):
        if root in covered:
            continue
        needed = [root]
        for op in (inner for top in needed for inner in top.walk()):
            for name in _symbols_in(ArrayAttr([*op.properties.values()])):
                if name in named and named[name] not in needed:
                    needed.append(named[name])
        covered.update(needed)
        slices.append(ModuleOp([op.clone() for op in reversed(needed)], module.attributes))
    return slices


def load_seeds():
    seeds = []
    for path in sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.mlir")):
        if path.stat().st_size > MAX_FILE_BYTES:
            continue
        for text in path.read_text().split("// -----"):
            try:
                module = read_module(text, path.name, CONTEXT)
                verify_module(module)
            except CompileError:
                continue  # The tests of the verifiers are invalid on purpose.
            seeds += map(Seed, _slices(module))
    _, module = program.read_sources([Path(__file__).with_name("seeds.f90")], Options(level=0))
    LowerPass(until="fir-prune").apply(CONTEXT, module)
    # Flang's output is the most like real input, so it is drawn more often.
    return seeds + 4 * [Seed(each) for each in _slices(module)]
