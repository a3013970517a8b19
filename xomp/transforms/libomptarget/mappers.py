"""A `tgt.mapper` becomes the function that libomptarget calls:

push a placeholder, if this is the first component
if there are several elements: push the whole array, so that they stay contiguous
for each element: run the body
"""

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import SSAValue

from xomp.abi import offload
from xomp.abi.map_types import (
    MAX_MEMBER_OF,
    MAX_PART,
    MEMBER_OF_SHIFT,
    MODIFIERS,
    MOTION,
    PART_SHIFT,
)
from xomp.dialects import llvm, tgt
from xomp.dialects.tgt import MapType
from xomp.rewrite import Builder, Operand, pattern
from xomp.rewrite.linking import call_linked
from xomp.transforms.libomptarget.words import erase_with_entries, name_word, type_word

_INHERITED = MODIFIERS | MapType.ALWAYS | MapType.DELETE
_MEMBER_OF = -1 << MEMBER_OF_SHIFT
_MOST_OPTIMISED_PUSHES = 128
"""LLVM's time grows with the square of such straight code, whose own time is in the runtime."""


class _Function:
    def __init__(self, b: Builder) -> None:
        self.b = b
        # No launch can be direct unless start-up code chooses a device for that.
        self.serves_surveys = "xomp.launch.choose_device" in b.symbols
        self.handle, self.base, self.begin, self.size, self.type, self.name = b.block.args

    def count(self) -> SSAValue:
        if self.serves_surveys:
            return call_linked(self.b, "xomp.launch.count", self.handle)[0]
        return self.b.ask_runtime("__tgt_mapper_num_components", self.handle)

    def push(self, *component: Operand) -> None:
        if self.serves_surveys:
            call_linked(self.b, "xomp.launch.push", self.handle, *component)
        else:
            self.b.call_runtime("__tgt_push_mapper_component", self.handle, *component)

    def member_of_next(self) -> SSAValue:
        """The bits that name the component about to be pushed. They saturate, and never wrap."""
        b = self.b
        return b.binary("shl", b.min(b.add(self.count(), 1), MAX_MEMBER_OF), MEMBER_OF_SHIFT)

    def decayed(self, type: MapType) -> SSAValue:
        allowed = self.b.binary("and", self.type, int(type & MOTION | _INHERITED))
        return self.b.binary("or", allowed, int(type & ~MOTION))

    def bits(self, push: tgt.PushOp) -> Operand:
        return self.decayed(push.pushed.type) if push.decay else int(push.pushed.type)

    def emit(self, mapper: tgt.MapperOp) -> None:
        b, pushes, stride = self.b, mapper.pushes, mapper.stride.value.data
        with b.if_(b.icmp("eq", self.count(), 0)):
            # The runtime counts no reference for a mapper's first component.
            self.push(0, 0, 0, int(MapType.LITERAL), 0)
        is_array = b.icmp("sgt", self.size, stride)

        # An element inside storage that is counted already must not be counted again.
        enclosing = b.binary("and", self.type, _MEMBER_OF)
        in_array = b.select(b.icmp("ne", enclosing, 0), enclosing, self.member_of_next())
        owner = b.select(is_array, in_array, enclosing)
        with b.if_(is_array):
            # First even for `delete`: the runtime frees storage only through its first entry.
            whole = next((push for push in pushes if push.whole), None)
            type = self.bits(whole) if whole else self.decayed(MapType.NONE)
            self.push(self.base, self.begin, self.size, b.binary("or", type, enclosing), self.name)

        part = b.binary("and", b.binary("lshr", self.type, PART_SHIFT), MAX_PART)
        with b.loop(0, self.size, stride) as offset:
            b.inline(mapper.body, [b.offset(self.begin, offset), part])
        b.ret()

        parents = {push.pushed.storage for push in pushes}
        member_of: dict[tgt.EntryOp, SSAValue] = {}
        for push in pushes:
            self.b = b = b.ahead_of(push)
            entry, bits, active = push.pushed, self.bits(push), push.pushed.active
            if entry in parents:
                member_of[entry] = self.member_of_next()
            if entry.storage or push.inside:
                bits = b.binary("or", bits, member_of[entry.storage] if entry.storage else owner)
            if push.whole:
                active = b.all(b.negated(is_array), *filter(None, [active]))
            self.push_entry(entry, type_word(b, entry, bits, active), active)
        for push in pushes:
            erase_with_entries(push, b)

    def push_entry(self, entry: tgt.EntryOp, type: Operand, active: SSAValue | None) -> None:
        b = self.b
        name = b.address_of(label) if (label := name_word(b, entry)) else self.name
        component = (entry.base, entry.begin, b.const(entry.bytes), b.const(type), name)
        if (mapper := entry.mapper_function) is None:
            self.push(*component)
            return
        # The test ends the recursion of a mapper that reaches itself through a pointer.
        with b.if_(active or b.icmp("ne", entry.begin, 0)):
            if isinstance(mapper, str):
                # By name, although that may not be a function yet.
                b.insert(llvm.CallOp(mapper, self.handle, *component))
            else:
                b.call(mapper, offload.MAPPER, (self.handle, *component))


@pattern
def lower_mapper(op: tgt.MapperOp, b: Builder) -> None:
    del b.symbols.by_name[op.sym_name.data]
    function = b.symbols.function(op.sym_name.data, offload.MAPPER.inputs.data, None, op.location)
    if len(op.pushes) > _MOST_OPTIMISED_PUSHES:
        function.properties |= {"optimize_none": UnitAttr(), "no_inline": UnitAttr()}
    _Function(b.at_end(function.body.block)).emit(op)
    b.erase(op)
