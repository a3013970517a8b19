"""Ways to damage IR. Those on text try the parsers; those on ops get through to the passes."""

import re

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr, SymbolRefAttr, i32, i64
from xdsl.ir import Block, Region
from xdsl.rewriter import Rewriter

from xomp.dialects.reader import print_module

TOKEN = re.compile(r'"[^"\n]*"|->|[%^@!#]?[\w.$]+|\S')
NUMBER = re.compile(r"(?<![\w%^.])\d+")
NUMBERS = (-1, 0, 1, 2, 3, 7, 16, 255, 65536, 2**31 - 1, 2**31, 2**63 - 1, 2**64)
TYPES = (
    *("i1", "i8", "i32", "i64", "i0", "index", "f32", "f64", "none", "complex<f32>"),
    *("!llvm.ptr", "!llvm.void", "!llvm.struct<()>", "!llvm.array<4 x i32>", "memref<4xf32>"),
    *("!fir.ref<i32>", "!fir.box<i32>", "!fir.array<?xf32>", "!fir.array<*:f32>", "!fir.char<1,?>"),
    *("!fir.logical<4>", "!fir.type<t{a:i32}>", "!fir.shape<2>", "!fir.box<!fir.array<?xi32>>"),
    *("tuple<>", "vector<2xi32>", "tensor<2xi32>", "!omp.map_bounds_ty"),
)


# Each of these takes a source of chance, a text, and another text to borrow from.


def _splice(chance, text, pattern, replace):
    found = chance.choice(list(pattern.finditer(text)) or [re.match("", text)])
    return text[: found.start()] + replace(found[0]) + text[found.end() :]


def truncate(chance, text, other):
    return text[: chance.randrange(len(text))]


def drop_token(chance, text, other):
    return _splice(chance, text, TOKEN, lambda token: "")


def insert_token(chance, text, other):
    return _splice(
        chance, text, TOKEN, lambda token: f"{token} {chance.choice(TOKEN.findall(text))}"
    )


def replace_token(chance, text, other):
    """With one of the same sort: a name for a name, a type for a type."""

    def similar(token):
        tokens = TOKEN.findall(text + other)
        return chance.choice([each for each in tokens if each[0] == token[0]])

    return _splice(chance, text, TOKEN, similar)


def change_number(chance, text, other):
    return _splice(chance, text, NUMBER, lambda number: str(chance.choice(NUMBERS)))


def swap_type_everywhere(chance, text, other):
    simple = re.findall(r"!llvm\.ptr\b|!fir\.\w+<[^<>]*>|\b(?:[if]\d+|index)\b", text) or ["i32"]
    return text.replace(chance.choice(simple), chance.choice(TYPES))


# Each of these takes a source of chance, the ops of a module, and those of another.


def _pick(chance, ops, condition):
    return chance.choice([op for op in ops if condition(op)])


def _values(ops):
    arguments = [a for op in ops for region in op.regions for b in region.blocks for a in b.args]
    return arguments + [result for op in ops for result in op.results]


def drop_operand(chance, ops, others):
    op = _pick(chance, ops, lambda op: op.operands)
    position = chance.randrange(len(op.operands))
    op.operands = [value for n, value in enumerate(op.operands) if n != position]
    _resize_segment(op, position, -1)


def add_operand(chance, ops, others):
    op = _pick(chance, ops, lambda op: op.operands or "operandSegmentSizes" in op.properties)
    position = len(op.operands)
    if segments := op.properties.get("operandSegmentSizes"):
        sizes = list(segments.get_values())
        segment = chance.randrange(len(sizes))
        position, sizes[segment] = sum(sizes[:segment]), sizes[segment] + 1
        op.properties["operandSegmentSizes"] = DenseArrayBase.from_list(i32, sizes)
    op.operands = [*op.operands[:position], _visible(chance, op), *op.operands[position:]]


def _resize_segment(op, position, change):
    if segments := op.properties.get("operandSegmentSizes"):
        sizes = list(segments.get_values())
        sizes[[n for n, size in enumerate(sizes) for _ in range(size)][position]] += change
        op.properties["operandSegmentSizes"] = DenseArrayBase.from_list(i32, sizes)


def _visible(chance, op):
    """A value from earlier in the op's block or in one around it."""
    values = []
    while op.parent is not None:
        values += op.parent.args
        earlier = op
        while (earlier := earlier.prev_op) is not None:
            values += earlier.results
        op = op.parent_op()
    return chance.choice(values)


def swap_operand(chance, ops, others):
    op = _pick(chance, ops, lambda op: op.operands)
    op.operands[chance.randrange(len(op.operands))] = _visible(chance, op)


def retype_value(chance, ops, others):
    Rewriter.replace_value_with_new_type(
        chance.choice(_values(ops)), chance.choice(_values(ops + others)).type
    )


def drop_property(chance, ops, others):
    op = _pick(chance, ops, lambda op: op.properties)
    del op.properties[chance.choice(list(op.properties))]


def borrow_property(chance, ops, others):
    op = _pick(chance, ops, lambda op: op.properties)
    known = {name for name in type(op).get_irdl_definition().properties if "Segment" not in name}
    offered = [item for each in ops + others for item in each.properties.items()]
    name, value = chance.choice([item for item in offered if item[0] in known])
    op.properties[name] = value


def break_members_index(chance, ops, others):
    op = _pick(chance, ops, lambda op: "members_index" in op.properties)
    paths = list(op.properties["members_index"])
    steps = chance.choices((-1, 0, 0, 0, 1, 1, 2, 99), k=chance.randrange(4))
    paths[chance.randrange(len(paths))] = ArrayAttr([IntegerAttr(step, i64) for step in steps])
    op.properties["members_index"] = ArrayAttr(paths)


def name_another_symbol(chance, ops, others):
    names = [op.properties["sym_name"] for op in ops if "sym_name" in op.properties]
    symbol = SymbolRefAttr(chance.choice([*names, "missing"]))
    uses = [
        (op, name, ArrayAttr([symbol, *value.data[1:]]) if isinstance(value, ArrayAttr) else symbol)
        for op in ops
        for name, value in op.properties.items()
        if isinstance(value, SymbolRefAttr) or (name.endswith("_syms") and value.data)
    ]
    op, name, value = chance.choice(uses)
    op.properties[name] = value


def move_op(chance, ops, others):
    op = _pick(chance, ops, lambda op: op.name.startswith("omp.") or not op.results)
    anchor = _pick(chance, ops, lambda anchor: not op.is_ancestor(anchor))
    op.detach()
    anchor.parent.insert_op_before(op, anchor)


def borrow_op(chance, ops, others):
    """Misplaces a construct that needs no value from outside."""

    def is_closed(op):
        uses = (value for inner in op.walk() for value in inner.operands)
        return not op.successors and all(op.is_ancestor(v.owner) for v in uses)

    op = _pick(chance, ops + others, lambda op: op.name.startswith("omp.") and is_closed(op))
    anchor = chance.choice(ops)
    anchor.parent.insert_op_before(op.clone(), anchor)


def wrap_in_construct(chance, ops, others):
    from xomp.dialects import omp

    op = _pick(chance, ops, lambda op: op.next_op and not op.results)
    block = Block([omp.TerminatorOp.of()])
    kinds = (omp.ParallelOp, omp.TeamsOp, omp.TaskOp, omp.SingleOp, omp.TargetOp, omp.SectionOp)
    op.parent.insert_op_before(chance.choice(kinds).of(region=Region(block)), op)
    op.detach()
    block.insert_op_before(op, block.last_op)


def drop_op(chance, ops, others):
    op = _pick(chance, ops, lambda op: not any(result.first_use for result in op.results))
    op.detach()


def empty_region(chance, ops, others):
    region = chance.choice([region for op in ops for region in op.regions])
    for block in list(region.blocks):
        region.detach_block(block)


ON_TEXT = (truncate, drop_token, insert_token, replace_token, change_number, swap_type_everywhere)
ON_OPS = (
    *(drop_operand, add_operand, swap_operand, retype_value),
    *(drop_property, borrow_property, break_members_index, name_another_symbol),
    *(move_op, borrow_op, wrap_in_construct, drop_op, empty_region),
)


def mutate(chance, seeds):
    """The name of a mutation, and the text that it made of a seed."""
    mutation = chance.choice(ON_TEXT * 2 + ON_OPS)
    while True:
        seed, other = chance.choices(seeds, k=2)
        if mutation in ON_TEXT:
            syntax = chance.choice(("custom", "custom", "generic"))
            return mutation.__name__, mutation(
                chance, getattr(seed, syntax), getattr(other, syntax)
            )
        if mutation is break_members_index and "members_index" not in seed.generic:
            continue
        module = seed.module.clone()
        try:
            mutation(chance, list(module.walk())[1:], list(other.module.walk())[1:])
        except IndexError:
            continue  # There was nothing to choose from.
        return mutation.__name__, print_module(module, generic=True)
