"""`omp-finalize-privates`: end the life of private copies of derived types properly.

OpenMP finalizes a private copy at the end of its construct, and frees its allocatable components.
Flang's recipes do so only for a variable that is itself allocatable, and otherwise leak.

Assignment finalizes its target, so a firstprivate copy needs its default values first. Flang's
recipes leave them out for a scalar that has no allocatable components.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith, func
from xdsl.dialects.builtin import ModuleOp, NoneType, SymbolRefAttr, i8
from xdsl.ir import Block, BlockArgument, Operation, Region
from xdsl.passes import ModulePass

from xomp.dialects import fir, omp
from xomp.dialects.symbols import Symbols

_ANY_BOX = fir.BoxType(NoneType())


def _facts(recipe: omp.PrivateClauseOp, symbols: Symbols) -> fir.TypeInfoOp | None:
    record = fir.scalar_type(recipe.type)
    if not isinstance(record, fir.RecordType) or fir.is_pointer(recipe.type):
        return None
    facts = symbols.by_name.get(record.type_name)
    return facts if isinstance(facts, fir.TypeInfoOp) else None


def _asks_runtime(region: Region) -> bool:
    return any(isinstance(op, fir.CallOp) for op in region.walk())


def _call_first(symbols: Symbols, name: str, copy: BlockArgument, *more: Operation) -> None:
    """Starts a region with a call that takes the copy's descriptor, then the results of `more`."""
    type = fir.unwrap_reference(copy.type)
    if isinstance(type, fir.BaseBoxType):
        box = fir.LoadOp.build(operands=[copy], result_types=[type])
    else:
        box = fir.EmboxOp.build(
            operands=[copy, None, None, (), None], result_types=[fir.BoxType(type)]
        )
    untyped = fir.ConvertOp.build(operands=box.results, result_types=[_ANY_BOX])
    arguments = [op.results[0] for op in (untyped, *more)]
    callee = {"callee": SymbolRefAttr(name)}
    call = fir.CallOp.build(operands=[arguments], result_types=[()], properties=callee)
    first = copy.block.first_op
    assert first is not None
    for op in box, untyped, *more, call:
        op.location = first.location
        copy.block.insert_op_before(op, first)
    if name not in symbols:
        symbols.add(func.FuncOp.external(name, [value.type for value in arguments], []))


def _finalize(recipe: omp.PrivateClauseOp, symbols: Symbols) -> None:
    region = recipe.dealloc_region
    if not region.blocks:
        end = omp.YieldOp.of(location=recipe.location)
        region.add_block(Block([end], arg_types=[fir.ReferenceType(recipe.type)]))
    _call_first(symbols, "_FortranADestroy", region.blocks[0].args[0])


def _initialize(recipe: omp.PrivateClauseOp, symbols: Symbols) -> None:
    no_file = fir.ZeroOp.build(result_types=[fir.ReferenceType(i8)])
    no_line = arith.ConstantOp.from_int_and_width(0, 32)
    copy = recipe.copy_region.blocks[0].args[1]
    _call_first(symbols, "_FortranAInitialize", copy, no_file, no_line)


@dataclass(frozen=True)
class FinalizePrivatesPass(ModulePass):
    """Makes each `omp.private` of a derived type finalize its copy."""

    name = "omp-finalize-privates"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        for recipe in list(op.ops):
            if not isinstance(recipe, omp.PrivateClauseOp) or not (
                facts := _facts(recipe, symbols)
            ):
                continue
            if facts.no_destroy is None and not _asks_runtime(recipe.dealloc_region):
                _finalize(recipe, symbols)
                is_raw = recipe.copy_region.blocks and not recipe.init_region.blocks
                if is_raw and facts.no_init is None:
                    _initialize(recipe, symbols)
