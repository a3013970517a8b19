"""Turns the carriers of `respell.reduction_items` into reductions with recipes of ours.

An array is reduced through a descriptor of the section alone, so a copy holds nothing more. The
construct's body gets a *view* in the variable's own type: the bounds of the whole array, at an
address that makes the section fall on the copy.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.frontend.repairs.copies import Copy, add_reduction, copies_in, copies_of, ops_of_directive
from xomp.frontend.repairs.marks import take_mark
from xomp.frontend.repairs.reduction_recipes import Recipe
from xomp.frontend.repairs.shared_variables import SharedVariable
from xomp.rewrite import INDEX, Builder, pattern

_MARK = "xomp.reduce."
_Marked = omp.LoopNestOp | omp.ParallelOp | omp.TeamsOp | omp.TaskOp


class _Section:
    """The part of a variable that is reduced, worked out before the construct."""

    def __init__(self, b: Builder, original: SSAValue, bounds: Sequence[SSAValue | None]) -> None:
        self.own_type = original.type
        if isinstance(original.type, fir.BoxCharType):
            text = fir.CharacterType(original.type.kind, None)
            types = [fir.ReferenceType(text), INDEX]
            data, length = b.op(fir.UnboxCharOp, [original], types).results
            whole = b.embox(data, fir.BoxType(text), (), [length])
        elif fir.box_of(original.type) is None:
            self.variable = original
            return
        else:
            whole = b.load(original)
        self.shape, self.lengths = b.dimensions(whole), b.lengths(whole)
        ranges = self._ranges(b, bounds)
        element = fir.scalar_type(whole.type)
        type = fir.BoxType(fir.SequenceType((None,) * len(ranges), element) if ranges else element)
        self.offset, stride = b.index(0), b.element_size(whole)
        for (first, _), (lower, extent, _) in zip(ranges, self.shape, strict=True):
            skipped = b.mul(b.sub(first, lower), stride)
            self.offset = b.add(self.offset, skipped)
            stride = b.mul(stride, extent)
        self.variable = b.spill(self._slice(b, whole, ranges, type))

    def _ranges(
        self, b: Builder, bounds: Sequence[SSAValue | None]
    ) -> list[tuple[SSAValue, SSAValue]]:
        """A copy has no gaps, so all that is below a dimension with several indices is whole."""
        ranges: list[tuple[SSAValue, SSAValue]] = []
        is_whole: SSAValue | None = None
        for n, (lower, extent, _) in reversed(list(enumerate(self.shape))):
            upper = b.sub(b.add(lower, extent), 1)
            first, last = (
                (bounds[2 * n] or lower, bounds[2 * n + 1] or upper) if bounds else (lower, upper)
            )
            several = b.icmp("sgt", last, first)
            if is_whole is not None:
                first = b.select(is_whole, lower, first)
                last = b.select(is_whole, upper, last)
                several = b.binary("or", is_whole, several)
            is_whole = several
            ranges.insert(0, (first, last))
        return ranges

    def _slice(
        self,
        b: Builder,
        whole: SSAValue,
        ranges: list[tuple[SSAValue, SSAValue]],
        type: Attribute,
    ) -> SSAValue:
        if not ranges:
            return b.embox(b.box_address(whole), type, (), self.lengths)
        rank, lowers = len(ranges), [lower for lower, _, _ in self.shape]
        shift = b.value(fir.ShiftOp, lowers, fir.ShiftType(rank))
        triples = [value for pair in ranges for value in (*pair, b.index(1))]
        (part,) = b.insert(
            fir.SliceOp.build(operands=[triples, (), ()], result_types=[fir.SliceType(rank)])
        )
        return b.insert(fir.ReboxOp.build(operands=[whole, shift, part], result_types=[type]))[0]

    def view(self, b: Builder, copy: SSAValue) -> SSAValue:
        if fir.box_of(copy.type) is None:
            return copy
        data = b.box_address(b.load(copy))
        if (box := fir.box_of(self.own_type)) is None:
            return b.value(fir.EmboxCharOp, [data, *self.lengths], self.own_type)
        start = b.sub(b.cast(data, i64), b.cast(self.offset, i64))
        inside = box.element_type
        address = b.cast(
            start, inside if isinstance(inside, fir.AnyReference) else fir.ReferenceType(inside)
        )
        return b.spill(b.embox(address, box, self.shape, self.lengths))


def _take(name: str, ops: list[omp.RegionOp], marked: Operation) -> Copy:
    """Leaves one copy of a variable: that of the innermost op, made from the variable itself."""
    copies = copies_of(name, ops)
    if not copies or len({copy.op for copy in copies}) < len(copies):
        raise CompileError(f"cannot find the reduction variable '{name}' in Flang's IR", marked)
    for copy in copies[:-1]:
        copy.remove(copy.original)
    return copies[-1]


def _bound(b: Builder, text: str, ops: list[omp.RegionOp], marked: Operation) -> SSAValue | None:
    if not text.startswith("xomp"):
        return b.index(int(text)) if text else None
    copy = _take(text, ops, marked)
    copy.remove(variable := copy.original)
    return b.cast(b.load(variable), INDEX)


def _reduce(b: Builder, marked: _Marked, mark: list[str]) -> None:
    clause, carrier_clause, name, stem, scope, reads_original, *bounds = mark
    ops = ops_of_directive(marked)

    def declare_recipe(section: _Section) -> str:
        type = fir.unwrap_reference(section.variable.type)
        return Recipe(stem, scope, bool(reads_original), type, marked, b.symbols).declare()

    if isinstance(marked, omp.TeamsOp) and carrier_clause == "shared":
        values = [_bound(b, text, ops, marked) for text in bounds]
        if shared := SharedVariable.find(name, marked):
            section = _Section(b, shared.original(b), values)
            copy = add_reduction(marked, clause, declare_recipe(section), section.variable)
            inside = b.at_start(marked.entry_block)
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
    b = b.ahead_of(start)
    values = [_bound(b, text, ops, marked) for text in bounds]
    if not takers:
        # Flang has made `teams loop` a bare `distribute`, so the team's own copy serves.
        if not copies_of(name, ops_of_directive(start.enclosing_construct() or start)[:1]):
            raise unsupported(f"a reduction of '{name}' that its 'teams' does not have too", marked)
        carrier.remove(original)
        return
    section = _Section(b, original, values)
    recipe, copy = declare_recipe(section), section.variable
    for op in takers:
        copy = add_reduction(op, clause, recipe, copy)
    inside = b.at_start(body)
    view = section.view(inside, copy)
    if isinstance(carrier.op, omp.TaskOp | omp.TaskloopOp) and fir.box_of(original.type):
        # In a team of one a task works on the variable itself, which may have strides.
        given, own = (inside.cast(each, i64) for each in (copy, section.variable))
        view = inside.select(inside.icmp("eq", given, own), original, view)
    carrier.remove(view)
    for scan in marked.walk() if view is not copy else ():
        if isinstance(scan, omp.ScanOp) and scan.parent_op() is marked:
            # Each half of the body has a copy of its own.
            if fir.box_of(view.type) is None:
                raise unsupported("an inscan reduction of a string of assumed length", scan)
            after = Builder.after(scan, b.symbols)
            after.store(after.load(section.view(after, copy)), view)


@pattern
def unshadow_reductions(op: omp.TaskOp | omp.TaskloopOp, rewriter: PatternRewriter) -> None:
    """Flang may also privatize the host's variable that a task reduces, and then use that copy."""
    reduced = {copy.variable: copy.argument for copy in copies_in(op) if copy.clause != "private"}
    for copy in [copy for copy in copies_in(op) if copy.clause == "private"]:
        if copy.variable and (argument := reduced.get(copy.variable)):
            copy.remove(argument)


@pattern
def use_own_recipes(op: _Marked, b: Builder) -> None:
    for name in [name for name in op.attributes if name.startswith(_MARK)]:
        _reduce(b, op, take_mark(op, name.removeprefix("xomp.")) or [])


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


PATTERNS = (unshadow_reductions, use_own_recipes, move_to_taskgroup, let_tasks_reduce)
