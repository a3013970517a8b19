"""`omp-emit-mappers`: each `omp.declare_mapper` in use becomes the function `.omp_mapper.NAME`.

The runtime calls it in place of mapping an entry, and it answers by pushing components:

    push a placeholder, if this is the first component
    if there are several elements: push the whole array, so that they stay contiguous
    for each element:
        for each entry of the mapper's own maps:
            push it, or call its mapper

A component moves in a direction only if the construct's map type allows that too ("decay"), and
takes on the construct's modifiers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.abi import layout, offload
from xomp.abi.map_types import MAX_MEMBER_OF, MAX_PART, MEMBER_OF_SHIFT, PART_SHIFT, MapType
from xomp.analysis.map_tree import MapNode, read_trees
from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, Operand, ptr
from xomp.rewrite.maps import erase_construct
from xomp.transforms.offload.entries import MODIFIERS, MOTION, Entry, Flattener, map_type_of
from xomp.transforms.offload.placement import both, mapper_function, place_in_mapper

_INHERITED = MODIFIERS | MapType.ALWAYS | MapType.DELETE
_MEMBER_OF = -1 << MEMBER_OF_SHIFT


def _whole_element(mapper: omp.DeclareMapperOp, trees: Sequence[MapNode]) -> MapNode | None:
    """The map that moves all of an element, if there is one."""
    for tree in trees:
        is_plain = not (tree.is_partial or tree.is_pointee or tree.mapper or tree.op.bounds)
        if is_plain and layout.size_of(tree.op.var_type) == layout.size_of(mapper.type):
            return tree
    return None


class MapperEmitter:
    def __init__(self, mapper: omp.DeclareMapperOp, symbols: Symbols) -> None:
        self.mapper = mapper
        name = mapper_function(mapper.sym_name.data)
        function = symbols.function(name, offload.MAPPER.inputs.data, None, mapper.location)
        entry = function.body.block
        self.handle, self.base, self.begin, self.size, self.type, self.name = entry.args
        self.b = Builder(symbols, entry, mapper.location)

    def count(self) -> SSAValue:
        return self.b.ask_runtime("__tgt_mapper_num_components", self.handle)

    def member_of_next(self) -> SSAValue:
        """The bits that name the component about to be pushed. They saturate, and never wrap."""
        b = self.b
        return b.binary("shl", b.min(b.add(self.count(), 1), MAX_MEMBER_OF), MEMBER_OF_SHIFT)

    def push(self, *component: Operand) -> None:
        self.b.call_runtime("__tgt_push_mapper_component", self.handle, *component)

    def decayed(self, type: MapType) -> SSAValue:
        allowed = self.b.binary("and", self.type, int(type & MOTION | _INHERITED))
        own = int(type & ~MOTION)
        return self.b.binary("or", allowed, own) if own else allowed

    def emit(self) -> None:
        b = self.b
        with b.if_(b.icmp("eq", self.count(), 0)):
            # The runtime counts no reference for a mapper's first component.
            self.push(0, 0, 0, int(MapType.LITERAL), 0)
        body = self.mapper.body.clone()
        info = body.blocks[-1].last_op
        if not isinstance(info, omp.DeclareMapperInfoOp):
            raise CompileError("a mapper must end in 'omp.declare_mapper.info'", self.mapper)
        trees = read_trees(info)
        whole = _whole_element(self.mapper, trees)
        stride = max(layout.size_of(self.mapper.type), 1)
        is_array = b.icmp("sgt", self.size, stride)

        # An element inside storage that is counted already must not be counted again.
        enclosing = b.binary("and", self.type, _MEMBER_OF)
        in_array = b.select(b.icmp("ne", enclosing, 0), enclosing, self.member_of_next())
        owner = b.select(is_array, in_array, enclosing)
        with b.if_(is_array):
            # First even for `delete`: the runtime frees storage only through its first entry.
            type = self.decayed(map_type_of(whole) if whole else MapType.NONE)
            self.push(self.base, self.begin, self.size, b.binary("or", type, enclosing), self.name)

        part = b.binary("and", b.binary("lshr", self.type, PART_SHIFT), MAX_PART)
        with b.loop(0, self.size, stride) as offset:
            body.blocks[-1].add_op(omp.TerminatorOp.of())
            element = b.cast(b.offset(self.begin, offset), body.blocks[0].args[0].type)
            b.inline(body, [element])
            flattener = Flattener(b, keeps_always=True)
            flattener.add_trees(place_in_mapper(b, tree, part) for tree in trees)
            if whole:
                entry = flattener.entry_of[whole]
                entry.active = both(b, entry.active, b.negated(is_array))
            self.push_entries(flattener.entries(), owner)
            erase_construct(info)
        b.ret()

    def push_entries(self, entries: Sequence[Entry], owner: SSAValue) -> None:
        b = self.b
        parents = {entry.parent for entry in entries}
        member_of: dict[Entry, SSAValue] = {}
        for entry in entries:
            if entry in parents:
                member_of[entry] = self.member_of_next()
            type: Operand = int(entry.type) if entry.is_bookkeeping else self.decayed(entry.type)
            if entry.parent:
                type = b.binary("or", type, member_of[entry.parent])
            elif not (entry.is_pointee or entry.is_bookkeeping):
                type = b.binary("or", type, owner)
            name = b.string(entry.name) if entry.name else self.name
            component = (entry.base, entry.begin, entry.size, entry.type_word(b, type), name)
            if entry.mapper is None:
                self.push(*component)
                continue
            # The test ends the recursion of a mapper that reaches itself through a pointer.
            with b.if_(entry.active or b.icmp("ne", entry.begin, b.zero(ptr))):
                b.call(entry.mapper, offload.MAPPER, (self.handle, *component))


def _mappers_named(root: Operation) -> Iterator[tuple[Operation, str]]:
    for node in (MapNode(op) for op in root.walk() if isinstance(op, omp.MapInfoOp)):
        yield from ((node.op, name) for name in (node.mapper, *node.type_mappers.values()) if name)


@dataclass(frozen=True)
class EmitMappersPass(ModulePass):
    name = "omp-emit-mappers"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        pending = [each for each in op.ops if not isinstance(each, omp.DeclareMapperOp)]
        emitters: list[MapperEmitter] = []
        while pending:
            for user, name in _mappers_named(pending.pop()):
                if mapper_function(name) in symbols:
                    continue
                mapper = symbols.by_name.get(name)
                if not isinstance(mapper, omp.DeclareMapperOp):
                    raise CompileError(f"there is no mapper named '{name}'", user)
                emitters.append(MapperEmitter(mapper, symbols))
                pending.append(mapper)
        # All the functions exist by now, so they can call each other.
        for emitter in emitters:
            emitter.emit()
