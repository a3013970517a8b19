"""FIR's structured control flow becomes blocks and branches."""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue

from xomp.abi.layout import llvm_type, storage_type
from xomp.dialects import fir
from xomp.dialects.diagnostics import CompileError
from xomp.rewrite import Operand, ptr
from xomp.transforms.codegen.converter import Converter, Results, rule, rule_for
from xomp.transforms.codegen.values import Value

Step = Callable[[Sequence[SSAValue]], Sequence[SSAValue]]


def loop_while(
    c: Converter,
    op: Operation,
    initial: Sequence[SSAValue],
    condition: Callable[[Sequence[SSAValue]], SSAValue],
    body: Step,
) -> Sequence[SSAValue]:
    """`while condition(state): state = body(state)`, which gives the last state."""
    after, inside = c.new_block(), c.new_block()
    header = c.new_block(*(value.type for value in initial))
    c.br(header, *initial)
    c.move_to(header)
    c.cond_br(condition(header.args), inside, after)
    c.move_to(inside)
    with c.reclaiming_stack():
        state = body(header.args)
    latch = c.br(header, *state)
    annotation = op.properties.get("loopAnnotation") or op.attributes.get("llvm.loop_annotation")
    if annotation is not None:
        latch.properties["loop_annotation"] = annotation
    c.move_to(after)
    return header.args


def _counted_loop(
    c: Converter, op: Operation, bounds: Sequence[Operand], carried: Sequence[SSAValue], body: Step
) -> Sequence[SSAValue]:
    """A DO loop. Its trips are counted beforehand, so the index never has to pass the limit.

    `body` takes the index and the carried values. The result is those after the last trip.
    """
    first, last, step = bounds

    def trip(state: Sequence[SSAValue]) -> Sequence[SSAValue]:
        carried = body(state[1:])
        return c.sub(state[0], 1, nsw=True), c.add(state[1], step, nsw=True), *carried

    initial = (c.const(c.trip_count(first, last, step)), c.const(first), *carried)
    return loop_while(c, op, initial, lambda state: c.icmp("sgt", state[0], 0), trip)[1:]


@rule
def _do_loop(c: Converter, op: fir.DoLoopOp) -> Results:
    """With `finalValue`, the body yields the next index first, and the loop gives the last."""
    has_index = op.finalValue is not None
    state = _counted_loop(
        c,
        op,
        c.indices((op.lowerBound, op.upperBound, op.step)),
        c.get_all(op.initArgs),
        lambda state: c.run_emitted(op.region, state)[has_index:],
    )
    return state[not has_index :]


@rule
def _iterate_while(c: Converter, op: fir.IterWhileOp) -> Results:
    has_index = op.finalValue is not None
    last, step = c.as_index(op.upperBound), c.as_index(op.step)

    def goes_on(state: Sequence[SSAValue]) -> SSAValue:
        if isinstance(step, int):
            in_range = c.icmp("sle" if step > 0 else "sge", state[0], last)
        else:
            ends = (c.icmp(predicate, state[0], last) for predicate in ("sle", "sge"))
            in_range = c.select(c.icmp("sgt", step, 0), *ends)
        return c.binary("and", state[1], in_range)

    def trip(state: Sequence[SSAValue]) -> Sequence[SSAValue]:
        carried = c.run_emitted(op.region, state)[has_index:]
        return c.add(state[0], step, nsw=True), *carried

    initial = c.get_all((op.lowerBound, op.iterateIn, *op.initArgs))
    return loop_while(c, op, initial, goes_on, trip)[not has_index :]


@rule_for("fir.if", "scf.if")
def _if(c: Converter, op: Operation) -> Results:
    then, otherwise = op.regions
    if isinstance(known := c[op.operands[0]], int):
        return c.run(then if known else otherwise)
    condition = c.get(op.operands[0])
    if otherwise.blocks:
        return c.if_else(condition, lambda: c.run_emitted(then), lambda: c.run_emitted(otherwise))
    with c.if_(condition):
        c.run(then)
    return ()


# DO CONCURRENT runs in order.


@rule
def _do_concurrent(c: Converter, op: fir.DoConcurrentOp) -> None:
    c.run(op.region)


def _localizer(c: Converter, name: Attribute) -> fir.LocalitySpecifierOp:
    assert isinstance(name, SymbolRefAttr)
    found = c.source.by_name.get(name.root_reference.data)
    if not isinstance(found, fir.LocalitySpecifierOp):
        raise CompileError(f"{name} is not a fir.local", c.location)
    return found


def _make_local(c: Converter, localizer: fir.LocalitySpecifierOp, original: SSAValue) -> Value:
    is_address = llvm_type(original.type) == ptr
    local: Value = c.alloca(storage_type(localizer.type)) if is_address else c[original]
    regions: Sequence[Region] = (localizer.init_region, localizer.copy_region)
    for region in regions:
        if region.blocks:
            (local,) = c.run(region, (c[original], local))
    return local


@rule
def _do_concurrent_loop(c: Converter, op: fir.DoConcurrentLoopOp) -> None:
    """With one thread, a reduction can use the variable itself."""
    ranges = list(zip(*map(c.indices, (op.lowerBound, op.upperBound, op.step)), strict=True))
    localizers = [_localizer(c, name) for name in op.local_syms or ()]

    def nest(indices: Sequence[SSAValue]) -> Sequence[SSAValue]:
        if len(indices) < len(ranges):
            _counted_loop(c, op, ranges[len(indices)], (), lambda state: nest([*indices, *state]))
            return ()
        pairs = zip(localizers, op.local_vars, strict=True)
        locals = [_make_local(c, localizer, original) for localizer, original in pairs]
        c.run(op.region, [*indices, *locals, *(c[variable] for variable in op.reduce_vars)])
        for localizer, local in zip(localizers, locals, strict=True):
            c.run(localizer.dealloc_region, (local,))
        return ()

    nest(())
