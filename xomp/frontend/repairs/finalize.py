"""`omp-finalize-privates`: end the life of private copies of derived types properly.

OpenMP finalizes a private copy at the end of its construct, and frees its allocatable components.
Flang's recipes do so only for a variable that is itself allocatable, and otherwise leak.

Assignment finalizes its target, so a firstprivate copy needs its default values first. Flang's
recipes leave them out for a scalar that has no allocatable components.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, NoneType, i8, i32
from xdsl.ir import Block, Region, SSAValue
from xdsl.passes import ModulePass

from xomp.dialects import fir, omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, apply_patterns, pattern

_ANY_BOX = fir.BoxType(NoneType())


def _facts(recipe: omp.PrivateClauseOp, symbols: Symbols) -> fir.TypeInfoOp | None:
    record = fir.scalar_type(recipe.type)
    if not isinstance(record, fir.RecordType) or fir.is_pointer(recipe.type):
        return None
    facts = symbols.by_name.get(record.type_name)
    return facts if isinstance(facts, fir.TypeInfoOp) else None


def _asks_runtime(region: Region) -> bool:
    return any(isinstance(op, fir.CallOp) for op in region.walk())


def _untyped_box(b: Builder, copy: SSAValue) -> SSAValue:
    type = fir.unwrap_reference(copy.type)
    box = b.load(copy) if fir.box_of(type) else b.embox(copy, fir.BoxType(type))
    return b.cast(box, _ANY_BOX)


@pattern
def finalize_copy(recipe: omp.PrivateClauseOp, b: Builder) -> None:
    facts, region = _facts(recipe, b.symbols), recipe.dealloc_region
    if facts is None or facts.no_destroy is not None or _asks_runtime(region):
        return
    if not region.blocks:
        end = omp.YieldOp.of(location=recipe.location)
        region.add_block(Block([end], arg_types=[fir.ReferenceType(recipe.type)]))
    b = b.at(region.blocks[0], region.blocks[0].first_op, on_fir=True)
    b.call_library("_FortranADestroy", None, _untyped_box(b, b.block.args[0]))
    if recipe.copy_region.blocks and not recipe.init_region.blocks and facts.no_init is None:
        b = b.at_start(recipe.copy_region.blocks[0])
        box, no_file = _untyped_box(b, b.block.args[1]), b.zero(fir.ReferenceType(i8))
        b.call_library("_FortranAInitialize", None, box, no_file, b.const(0, i32))


@dataclass(frozen=True)
class FinalizePrivatesPass(ModulePass):
    """Makes each `omp.private` of a derived type finalize its copy."""

    name = "omp-finalize-privates"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        for recipe in [each for each in op.ops if isinstance(each, omp.PrivateClauseOp)]:
            apply_patterns(recipe, [finalize_copy], symbols=symbols)
