"""`omp-finalize-privates`: end the life of private copies of derived types properly.

OpenMP finalizes a private copy at the end of its construct, and frees its allocatable components.
Flang's recipes do so only for a variable that is itself allocatable, and otherwise leak.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, NoneType, SymbolRefAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.dialects import fir, omp
from xomp.transforms.symbols import Symbols

_DESTROY = "_FortranADestroy"
_ANY_BOX = fir.BoxType(NoneType())


def _leaks(recipe: omp.PrivateClauseOp, symbols: Symbols) -> bool:
    record = fir.scalar_type(recipe.type)
    if not isinstance(record, fir.RecordType) or fir.is_pointer(recipe.type):
        return False
    facts = symbols.by_name.get(record.type_name)
    asks_runtime = any(isinstance(op, fir.CallOp) for op in recipe.dealloc_region.walk())
    return isinstance(facts, fir.TypeInfoOp) and facts.no_destroy is None and not asks_runtime


def _destroy(copy: SSAValue) -> list[Operation]:
    type = fir.unwrap_reference(copy.type)
    if isinstance(type, fir.BaseBoxType):
        box = fir.LoadOp.build(operands=[copy], result_types=[type])
    else:
        box = fir.EmboxOp.build(
            operands=[copy, None, None, (), None], result_types=[fir.BoxType(type)]
        )
    untyped = fir.ConvertOp.build(operands=box.results, result_types=[_ANY_BOX])
    callee = {"callee": SymbolRefAttr(_DESTROY)}
    call = fir.CallOp.build(operands=[untyped.results], result_types=[()], properties=callee)
    return [box, untyped, call]


def _finalize(recipe: omp.PrivateClauseOp) -> None:
    region = recipe.dealloc_region
    if not region.blocks:
        end = omp.YieldOp.of(location=recipe.location)
        region.add_block(Block([end], arg_types=[fir.ReferenceType(recipe.type)]))
    entry = region.blocks[0]
    assert entry.first_op is not None
    ops = _destroy(entry.args[0])
    for op in ops:
        op.location = recipe.location
    entry.insert_ops_before(ops, entry.first_op)


@dataclass(frozen=True)
class FinalizePrivatesPass(ModulePass):
    """Makes each `omp.private` of a derived type finalize its copy."""

    name = "omp-finalize-privates"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        for recipe in list(op.ops):
            if isinstance(recipe, omp.PrivateClauseOp) and _leaks(recipe, symbols):
                _finalize(recipe)
                if _DESTROY not in symbols:
                    symbols.add(func.FuncOp.external(_DESTROY, [_ANY_BOX], []))
