"""Branches: those of `cf`, and FIR's multi-way SELECT CASE, SELECT RANK and SELECT TYPE."""

from collections.abc import Iterable, Sequence

from xdsl.dialects import cf
from xdsl.dialects.builtin import IntegerAttr, UnitAttr, i1, i32
from xdsl.ir import Attribute, Block, SSAValue

from xomp.abi import descriptor
from xomp.abi.calls import is_unsigned
from xomp.abi.layout import is_integer, llvm_type
from xomp.dialects import fir, llvm
from xomp.dialects.diagnostics import place_of, unsupported
from xomp.rewrite import ptr
from xomp.transforms.codegen.bindings import type_info
from xomp.transforms.codegen.boxes import box_of, describe
from xomp.transforms.codegen.converter import Converter, rule, wrap
from xomp.transforms.codegen.values import emit

Edge = tuple[Block, Sequence[SSAValue]]
"""A block and the values for its arguments."""

_STANDARD_ERROR = 2


def _edge(c: Converter, block: Block, operands: Iterable[SSAValue]) -> Edge:
    return c.blocks[block], c.get_all(operands)


def switch(
    c: Converter, selector: SSAValue, default: Edge, cases: Iterable[tuple[int, Edge]]
) -> None:
    """Of equal labels, the first counts."""
    distinct: dict[int, Edge] = {}
    for label, edge in cases:
        distinct.setdefault(wrap(label, selector.type), edge)
    op = llvm.SwitchOp.from_cases(selector, default, list(distinct.items()))
    op.location = c.location
    c.insert(op)


def _leave_if(c: Converter, condition: SSAValue, edge: Edge) -> None:
    rest = c.new_block()
    c.cond_br(condition, edge[0], rest, edge[1])
    c.move_to(rest)


def _leave(c: Converter, edge: Edge | None) -> None:
    if edge is None:
        c.op("llvm.unreachable")
    else:
        c.br(edge[0], *edge[1])


@rule
def _branch(c: Converter, op: cf.BranchOp) -> None:
    branch = c.br(c.blocks[op.successor], *c.get_all(op.arguments))
    if (annotation := op.get_attr_or_prop("loop_annotation")) is not None:
        branch.properties["loop_annotation"] = annotation


@rule
def _conditional_branch(c: Converter, op: cf.ConditionalBranchOp) -> None:
    targets = c.blocks[op.then_block], c.blocks[op.else_block]
    c.cond_br(c.get(op.cond), *targets, c.get_all(op.then_arguments), c.get_all(op.else_arguments))


@rule
def _cf_switch(c: Converter, op: cf.SwitchOp) -> None:
    labels = op.case_values.get_values() if op.case_values is not None else ()
    edges = [_edge(c, *pair) for pair in zip(op.case_blocks, op.case_operand, strict=True)]
    default = _edge(c, op.default_block, op.default_operands)
    switch(c, c.get(op.flag), default, zip(map(int, labels), edges, strict=True))


@rule
def _assert(c: Converter, op: cf.AssertOp) -> None:
    text = f"{place_of(op) or 'xomp'}: error: {op.msg.data}\n"
    with c.if_(c.negated(c.get(op.arg))):
        length = c.const(len(text.encode()))
        c.call_library("write", length.type, c.const(_STANDARD_ERROR, i32), c.string(text), length)
        c.call_library("abort", None)
        c.op("llvm.unreachable")


def _cases(
    c: Converter, op: fir.SwitchOp
) -> tuple[list[tuple[Attribute, Sequence[SSAValue], Edge]], Edge | None]:
    """Each tag with the values it compares with and its target; and the default target."""
    cases = [(case.tag, case.values, _edge(c, case.target, case.arguments)) for case in op.cases]
    default = next((edge for tag, _, edge in cases if isinstance(tag, UnitAttr)), None)
    return [case for case in cases if not isinstance(case[0], UnitAttr)], default


@rule
def _select(c: Converter, op: fir.SelectOp | fir.SelectRankOp) -> None:
    cases, default = _cases(c, op)
    labelled = [(tag.value.data, edge) for tag, _, edge in cases if isinstance(tag, IntegerAttr)]
    switch(c, c.get(op.selector), default or labelled[-1][1], labelled)


_TESTS: dict[type[Attribute], tuple[str, ...]] = {
    fir.PointIntervalAttr: ("eq",),
    fir.LowerBoundAttr: ("ge",),
    fir.UpperBoundAttr: ("le",),
    fir.ClosedIntervalAttr: ("ge", "le"),
}
"""How the selector must compare with each of a case's values."""


@rule
def _select_case(c: Converter, op: fir.SelectCaseOp) -> None:
    if not is_integer(llvm_type(op.selector.type)):
        raise unsupported(f"fir.select_case on {op.selector.type}", op)
    selector, sign = c.get(op.selector), "u" if is_unsigned(op.selector.type) else "s"
    cases, default = _cases(c, op)
    for tag, compared, edge in cases:
        tests = [
            c.icmp(test if test == "eq" else sign + test, selector, c.get(value))
            for test, value in zip(_TESTS[type(tag)], compared, strict=True)
        ]
        _leave_if(c, c.all(*tests), edge)
    _leave(c, default)


def _ancestors(c: Converter, type: Attribute) -> int:
    parent = type_info(c, type).parent_type
    return 0 if parent is None else 1 + _ancestors(c, parent)


@rule
def _select_type(c: Converter, op: fir.SelectTypeOp) -> None:
    """TYPE IS comes before CLASS IS, and an extension before its parent."""
    box = box_of(c, op.selector)
    cases, default = _cases(c, op)
    for tag, _, edge in cases:
        if isinstance(tag, fir.ExactTypeAttr):
            if isinstance(tag.type, fir.RecordType):
                actual, wanted = box.description(c), describe(c, tag.type)
                matches = c.icmp("eq", emit(c, actual, ptr), emit(c, wanted, ptr))
            else:
                code = box.field(c, descriptor.Field.TYPE)
                matches = c.icmp("eq", code, descriptor.type_code(tag.type))
            _leave_if(c, matches, edge)
    classes = [(tag.type, edge) for tag, _, edge in cases if isinstance(tag, fir.SubclassAttr)]
    for type, edge in sorted(classes, key=lambda case: -_ancestors(c, case[0])):
        wanted = emit(c, describe(c, type), ptr)
        _leave_if(c, c.call_library("_FortranAClassIs", i1, box.emit(c), wanted).results[0], edge)
    _leave(c, default)
