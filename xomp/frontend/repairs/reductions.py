"""Turns the carriers of `respell.reduction_items` into reductions with recipes of ours.

An array is reduced through a descriptor of the section alone, so a copy holds nothing more. The
construct's body gets a *view* in the variable's own type: the bounds of the whole array, at an
address that makes the section fall on the copy.
"""

from collections.abc import Sequence

from xdsl.dialects import arith
from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.frontend.repairs.copies import Copy, add_reduction, copies_in, copies_of, ops_of_directive
from xomp.frontend.repairs.marks import take_mark
from xomp.frontend.repairs.reduction_recipes import Recipe
from xomp.frontend.repairs.shared_variables import SharedVariable
from xomp.frontend.repairs.writing import INDEX, FirWriter
from xomp.rewrite import pattern

_MARK = "xomp.reduce."
_Marked = omp.LoopNestOp | omp.ParallelOp | omp.TeamsOp | omp.TaskOp


class _Section:
    """The part of a variable that is reduced, worked out before the construct."""

    def __init__(self, w: FirWriter, original: SSAValue, bounds: Sequence[SSAValue | None]) -> None:
        self.own_type = original.type
        if isinstance(original.type, fir.BoxCharType):
            text = fir.CharacterType(original.type.kind, None)
            types = [fir.ReferenceType(text), INDEX]
            data, length = w.add(fir.UnboxCharOp.create(operands=[original], result_types=types))
            whole = w.embox(data, fir.BoxType(text), (), [length])
        elif fir.box_of(original.type) is None:
            self.variable = original
            return
        else:
            whole = w.load(original)
        self.shape, self.lengths = w.dimensions(whole), w.lengths(whole)
        ranges = self._ranges(w, bounds)
        element = fir.scalar_type(whole.type)
        type = fir.BoxType(fir.SequenceType((None,) * len(ranges), element) if ranges else element)
        self.offset, stride = w.index(0), w.element_size(whole)
        for (first, _), (lower, extent, _) in zip(ranges, self.shape, strict=True):
            skipped = w.value(arith.MuliOp(w.value(arith.SubiOp(first, lower)), stride))
            self.offset = w.value(arith.AddiOp(self.offset, skipped))
            stride = w.value(arith.MuliOp(stride, extent))
        self.variable = w.spill(self._slice(w, whole, ranges, type))

    def _ranges(
        self, w: FirWriter, bounds: Sequence[SSAValue | None]
    ) -> list[tuple[SSAValue, SSAValue]]:
        """A copy has no gaps, so all that is below a dimension with several indices is whole."""
        ranges: list[tuple[SSAValue, SSAValue]] = []
        is_whole: SSAValue | None = None
        for n, (lower, extent, _) in reversed(list(enumerate(self.shape))):
            upper = w.value(arith.SubiOp(w.value(arith.AddiOp(lower, extent)), w.index(1)))
            first, last = (
                (bounds[2 * n] or lower, bounds[2 * n + 1] or upper) if bounds else (lower, upper)
            )
            several = w.value(arith.CmpiOp(last, first, "sgt"))
            if is_whole is not None:
                first = w.value(arith.SelectOp(is_whole, lower, first))
                last = w.value(arith.SelectOp(is_whole, upper, last))
                several = w.value(arith.OrIOp(is_whole, several))
            is_whole = several
            ranges.insert(0, (first, last))
        return ranges

    def _slice(
        self,
        w: FirWriter,
        whole: SSAValue,
        ranges: list[tuple[SSAValue, SSAValue]],
        type: Attribute,
    ) -> SSAValue:
        if not ranges:
            return w.embox(w.address(whole), type, (), self.lengths)
        rank, lowers = len(ranges), [lower for lower, _, _ in self.shape]
        shift = w.value(fir.ShiftOp.create(operands=lowers, result_types=[fir.ShiftType(rank)]))
        triples = [value for pair in ranges for value in (*pair, w.index(1))]
        part = w.value(
            fir.SliceOp.build(operands=[triples, (), ()], result_types=[fir.SliceType(rank)])
        )
        return w.value(fir.ReboxOp.build(operands=[whole, shift, part], result_types=[type]))

    def view(self, w: FirWriter, copy: SSAValue) -> SSAValue:
        if fir.box_of(copy.type) is None:
            return copy
        data = w.address(w.load(copy))
        if (box := fir.box_of(self.own_type)) is None:
            pair = fir.EmboxCharOp.create(
                operands=[data, *self.lengths], result_types=[self.own_type]
            )
            return w.value(pair)
        start = w.value(arith.SubiOp(w.convert(data, i64), w.convert(self.offset, i64)))
        inside = box.element_type
        address = w.convert(
            start, inside if isinstance(inside, fir.AnyReference) else fir.ReferenceType(inside)
        )
        return w.spill(w.embox(address, box, self.shape, self.lengths))


def _take(name: str, ops: list[omp.RegionOp], marked: Operation) -> Copy:
    """Leaves one copy of a variable: that of the innermost op, made from the variable itself."""
    copies = copies_of(name, ops)
    if not copies or len({copy.op for copy in copies}) < len(copies):
        raise CompileError(f"cannot find the reduction variable '{name}' in Flang's IR", marked)
    for copy in copies[:-1]:
        copy.remove(copy.original)
    return copies[-1]


def _bound(w: FirWriter, text: str, ops: list[omp.RegionOp], marked: Operation) -> SSAValue | None:
    if not text.startswith("xomp"):
        return w.index(int(text)) if text else None
    copy = _take(text, ops, marked)
    copy.remove(variable := copy.original)
    return w.convert(w.load(variable), INDEX)


def _reduce(marked: _Marked, mark: list[str]) -> None:
    clause, name, stem, scope, reads_original, *bounds = mark
    ops = ops_of_directive(marked)

    def declare_recipe(section: _Section) -> str:
        type = fir.unwrap_reference(section.variable.type)
        return Recipe(stem, scope, bool(reads_original), type, marked).declare()

    if isinstance(marked, omp.TeamsOp) and not copies_of(name, ops):
        w = FirWriter(InsertPoint.before(marked), marked.location)
        values = [_bound(w, text, ops, marked) for text in bounds]
        if shared := SharedVariable.find(name, marked):
            section = _Section(w, shared.original(w), values)
            copy = add_reduction(marked, clause, declare_recipe(section), section.variable)
            inside = FirWriter(InsertPoint.at_start(marked.entry_block), marked.location)
            shared.rebind(inside, section.view(inside, copy))
        return
    carrier = _take(name, ops, marked)
    if isinstance(marked, omp.LoopNestOp) and isinstance(carrier.op, omp.LoopWrapper):
        wrappers = [op for op in ops if isinstance(op, omp.LoopWrapper)]
        takers = [op for op in wrappers if not isinstance(op, omp.DistributeOp)]
        start, body = wrappers[0], marked.entry_block
    else:
        takers, start, body = [carrier.op], carrier.op, carrier.op.entry_block
    original = carrier.original
    w = FirWriter(InsertPoint.before(start), marked.location)
    values = [_bound(w, text, ops, marked) for text in bounds]
    if not takers:
        # Flang has made `teams loop` a bare `distribute`, so the team's own copy serves.
        if not copies_of(name, ops_of_directive(start.enclosing_construct() or start)[:1]):
            raise unsupported(f"a reduction of '{name}' that its 'teams' does not have too", marked)
        carrier.remove(original)
        return
    section = _Section(w, original, values)
    recipe, copy = declare_recipe(section), section.variable
    for op in takers:
        copy = add_reduction(op, clause, recipe, copy)
    carrier.remove(section.view(FirWriter(InsertPoint.at_start(body), marked.location), copy))


@pattern
def use_own_recipes(op: _Marked, rewriter: PatternRewriter) -> None:
    for name in [name for name in op.attributes if name.startswith(_MARK)]:
        _reduce(op, take_mark(op, name.removeprefix("xomp.")) or [])


@pattern
def move_to_taskgroup(op: omp.TaskOp, rewriter: PatternRewriter) -> None:
    if take_mark(op, "for_taskgroup") is None:
        return
    group = op.next_op
    while group is not None and not isinstance(group, omp.TaskgroupOp):
        group = group.next_op
    assert group is not None
    for copy in copies_in(op):
        if copy.clause == "in_reduction":
            add_reduction(group, "task_reduction", copy.recipe, copy.original)
    rewriter.erase(op)


@pattern
def let_tasks_reduce(op: omp.ReductionClause, rewriter: PatternRewriter) -> None:
    if take_mark(op, "task_reductions") is not None:
        op.reduction_mod = omp.ReductionModifierAttr(omp.ReductionModifier.TASK)


PATTERNS = (use_own_recipes, move_to_taskgroup, let_tasks_reduce)
