"""`lastprivate` on `distribute`, which `respell.last_values` wrote as `firstprivate`."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import CompileError
from xomp.frontend.repairs.copies import Copy, copies_of, ops_of_directive
from xomp.frontend.repairs.marks import take_mark
from xomp.frontend.repairs.writing import FirWriter, module_of, symbol_in
from xomp.rewrite import pattern


def _recipe(copy: Copy) -> omp.PrivateClauseOp:
    recipe = symbol_in(module_of(copy.op), copy.recipe)
    assert isinstance(recipe, omp.PrivateClauseOp)
    return recipe


def _copies(name: str, nest: omp.LoopNestOp) -> list[Copy]:
    if not (copies := copies_of(name, ops_of_directive(nest))):
        raise CompileError(f"cannot find the lastprivate variable '{name}' in Flang's IR", nest)
    return copies


def _copy_out(w: FirWriter, copies: list[Copy]) -> None:
    *steps, _ = (model := _recipe(copies[0]).copy_region.block).ops
    ends = copies[-1].argument, copies[0].original
    values = dict[SSAValue, SSAValue](zip(model.args, ends, strict=True))
    for op in steps:
        w.add(op.clone(values))


def _skip_copy_in(copy: Copy, rewriter: PatternRewriter) -> None:
    recipe, name = _recipe(copy), f"{copy.recipe}_last"
    if symbol_in(module_of(recipe), name) is None:
        plain = recipe.clone()
        plain.sym_name = StringAttr(name)
        plain.data_sharing_type = omp.DataSharingClauseTypeAttr(omp.DataSharingClauseType.PRIVATE)
        plain.copy_region.erase_block(0, safe_erase=False)
        rewriter.insert(plain, InsertPoint.after(recipe))
    copy.use_recipe(name)


@pattern
def copy_out_last(nest: omp.LoopNestOp, rewriter: PatternRewriter) -> None:
    if (names := take_mark(nest, "copies_out")) is None:
        return
    indices = take_mark(nest, "steps_out") or []
    for end in (block.last_op for block in nest.region.blocks):
        if not isinstance(end, omp.YieldOp):
            continue
        body = Block([omp.TerminatorOp.of()])
        rewriter.insert(omp.LastprivateOp.of(region=Region(body)), InsertPoint.before(end))
        w = FirWriter(InsertPoint.before(next(iter(body.ops))), nest.location)
        for name in names:
            _copy_out(w, _copies(name, nest))
        for name, index, step in zip(indices, nest.entry_block.args, nest.loop_steps, strict=True):
            if name:
                variable, final = (
                    _copies(name, nest)[0].original,
                    w.value(arith.AddiOp(index, step)),
                )
                w.store(w.convert(final, fir.unwrap_reference(variable.type)), variable)
    for name in take_mark(nest, "copies_nothing_in") or ():
        for copy in _copies(name, nest):
            _skip_copy_in(copy, rewriter)


PATTERNS = (copy_out_last,)
