"""The `scf` dialect becomes blocks and branches. `scf.parallel` runs in order."""

from collections.abc import Sequence

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, Region, SSAValue

from xomp.abi.layout import llvm_type
from xomp.transforms.codegen.branches import switch
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.loops import Step, loop_while


def _range(
    c: Converter, op: Operation, bounds: Sequence[SSAValue], carried: Sequence[SSAValue], body: Step
) -> Sequence[SSAValue]:
    first, limit, step = c.get_all(bounds)
    below = "slt" if op.get_attr_or_prop("unsignedCmp") is None else "ult"

    def trip(state: Sequence[SSAValue]) -> Sequence[SSAValue]:
        carried = body(state)
        return c.add(state[0], step, nsw=below == "slt"), *carried

    initial = (first, *carried)
    return loop_while(c, op, initial, lambda state: c.icmp(below, state[0], limit), trip)[1:]


@rule
def _for(c: Converter, op: scf.ForOp) -> Results:
    bounds = (op.lb, op.ub, op.step)
    return _range(c, op, bounds, c.get_all(op.iter_args), lambda s: c.run_emitted(op.body, s))


@rule
def _parallel(c: Converter, op: scf.ParallelOp) -> Results:
    ranges = list(zip(op.lowerBound, op.upperBound, op.step, strict=True))
    end = op.body.block.last_op
    combiners = end.regions if end else ()

    def nest(indices: Sequence[SSAValue], totals: Sequence[SSAValue]) -> Sequence[SSAValue]:
        if len(indices) < len(ranges):
            bounds = ranges[len(indices)]
            return _range(c, op, bounds, totals, lambda s: nest([*indices, s[0]], s[1:]))
        terms = zip(combiners, totals, c.run(op.body, indices), strict=True)
        return [c.run_emitted(combiner, (total, term))[0] for combiner, total, term in terms]

    return nest((), c.get_all(op.initVals))


@rule
def _while(c: Converter, op: scf.WhileOp) -> Results:
    passed: list[SSAValue] = []

    def condition(state: Sequence[SSAValue]) -> SSAValue:
        goes_on, *passed[:] = c.run_emitted(op.before_region, state)
        return goes_on

    initial = c.get_all(op.arguments)
    loop_while(c, op, initial, condition, lambda _: c.run_emitted(op.after_region, passed))
    return passed


@rule
def _execute_region(c: Converter, op: scf.ExecuteRegionOp) -> Results:
    return c.run(op.region)


@rule
def _index_switch(c: Converter, op: scf.IndexSwitchOp) -> Results:
    after = c.new_block(*map(llvm_type, op.result_types))

    def arm(region: Region) -> tuple[Block, Sequence[SSAValue]]:
        with c.inside(block := c.new_block()):
            c.convert_region(region, after)
        return block, ()

    default = arm(op.default_region)
    cases = zip(op.cases.get_values(), map(arm, op.case_regions), strict=True)
    switch(c, c.get(op.arg), default, cases)
    c.move_to(after)
    return after.args
