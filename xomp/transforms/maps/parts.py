"""A kernel that uses records without a clause maps only the part that is present, if one is.

libomptarget does that for the record's own storage. But it would make storage, and never free it,
for each component outside the part. So the launch looks for a part, and leaves those out.
A *part* is one more than the number of the device that has it, or zero if there is none.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i64
from xdsl.ir import SSAValue

from xomp.dialects import llvm
from xomp.rewrite import Builder, Operand, ptr
from xomp.transforms.maps.presence import is_present

_FIND, _ADMITS = "xomp.part.find", "xomp.part.admits"


def _emit_find(b: Builder) -> None:
    begin, size, stride, offsets, count, device = b.block.args

    def has(record: Operand, field: Operand) -> SSAValue:
        offset = b.add(record, b.load(i64, b.gep(i64, offsets, field)))
        return is_present(b, b.offset(begin, offset), device)

    with b.loop(0, size, stride) as record, b.loop(0, count) as field, b.if_(has(record, field)):
        # Another thread may be mapping or unmapping all of it, hence the second look.
        with b.if_(b.all(has(0, 0), has(b.sub(size, stride), b.sub(count, 1)))):
            b.ret(b.const(0))
        b.ret(b.select(has(record, field), b.add(device, 1), 0))
    b.ret(b.const(0))


def find_part(
    b: Builder, records: Sequence[Operand], offsets: Sequence[int], device: SSAValue
) -> SSAValue:
    """Takes the records' address, their size and that of one, and the offsets of its fields."""
    signature = llvm.LLVMFunctionType([ptr, i64, i64, ptr, i64, i64], i64)
    if _FIND not in b.symbols:
        function = b.symbols.function(_FIND, signature.inputs.data, i64, b.location)
        _emit_find(b.at_end(function.body.block))
    if (key := (_FIND, *offsets)) not in b.symbols.shared:
        type = llvm.LLVMArrayType(len(offsets), i64)
        table = b.define(
            ".field_offsets", type, lambda b: b.aggregate(type, offsets), constant=True
        )
        b.symbols.shared[key] = table.sym_name.data
    arguments = (*records, b.address_of(b.symbols.shared[key]), len(offsets), device)
    return b.call(_FIND, signature, arguments).results[0]


def admits(b: Builder, part: SSAValue, component: SSAValue) -> SSAValue:
    """Whether the component at this address is to be mapped."""
    signature = llvm.LLVMFunctionType([i64, ptr], i1)
    if _ADMITS not in b.symbols:
        body = b.symbols.function(_ADMITS, signature.inputs.data, i1, b.location).body.block
        inside, (number, address) = b.at_end(body), body.args
        with inside.if_(is_whole := inside.icmp("eq", number, 0)):
            inside.ret(is_whole)
        inside.ret(is_present(inside, address, inside.sub(number, 1)))
    return b.call(_ADMITS, signature, (part, component)).results[0]
